package io.kinesisefo.cli.migrate;

import io.kinesisefo.cli.positions.MissingFacts;
import io.kinesisefo.cli.savepoint.Savepoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kinesis-efo migrate}. */
@Command(
    name = "migrate",
    sortOptions = false,
    description = "Copy a savepoint of FlinkKinesisConsumer, so that this source restores it.")
public final class MigrateCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "SAVEPOINT",
      description = "A local savepoint or retained checkpoint. It is not changed.")
  String savepoint = "";

  @Parameters(index = "1", paramLabel = "OUTPUT", description = "A new directory for the copy.")
  String output = "";

  @Mixin MissingFacts facts = new MissingFacts();

  @Option(
      names = "--chain",
      paramLabel = "OPERATOR_ID",
      description = {
        "For a job without uids: a sink or an asynchronous call that followed the old source's task"
            + " by FORWARD. Flink will chain it to this source, which changes the generated ids."
      })
  List<String> chain = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    Savepoint stored = Savepoint.read(savepoint);
    stored.choice().ifPresent(spec.commandLine().getErr()::println);
    Migration migration = new Migration(stored, facts);
    migration.chain(chain);
    migration.writeTo(output);
    PrintWriter out = spec.commandLine().getOut();
    out.println(migration.report());
    out.println("Wrote " + output + ". Restore the job from it, with the same uids.");
    out.flush();
    return ExitCode.OK;
  }
}
