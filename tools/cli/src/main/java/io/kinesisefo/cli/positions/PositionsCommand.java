package io.kinesisefo.cli.positions;

import io.kinesisefo.cli.savepoint.Savepoint;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code kinesis-efo positions}. */
@Command(
    name = "positions",
    sortOptions = false,
    description = "Show where a savepoint, a checkpoint or a KCL application stands in each shard.")
public final class PositionsCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SAVEPOINT",
      description = "A local savepoint or checkpoint, or a job's directory of checkpoints.")
  @Nullable String savepoint;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "LATER",
      description = "A later one. Prints source.replay.ranges for the records between the two.")
  @Nullable String later;

  @Option(
      names = "--kcl-leases",
      paramLabel = "FILE",
      description = "In place of a savepoint: the JSON of 'aws dynamodb scan' on a lease table.")
  @Nullable Path leases;

  @Option(names = "--json", description = "Print JSON instead of tables.")
  boolean json;

  @Option(names = "--shard-positions", description = "Print source.init.shard-positions.")
  boolean shardPositions;

  @Option(
      names = "--source",
      paramLabel = "UID",
      description = "Only the source with this uid or operator id.")
  @Nullable String source;

  @Option(
      names = "--inexact",
      description = "Print an option's value even if it cannot express some shards.")
  boolean inexact;

  @Mixin MissingFacts facts = new MissingFacts();

  @Override
  public Integer call() throws IOException {
    CommandLine command = spec.commandLine();
    if ((json && shardPositions) || (later != null && (json || shardPositions))) {
      throw new ParameterException(
          command, "--json, --shard-positions and a second savepoint exclude each other.");
    }
    if (inexact && !shardPositions && later == null) {
      throw new ParameterException(
          command, "--inexact needs --shard-positions or a second savepoint.");
    }
    if (leases != null && savepoint == null && source == null) {
      return printLeases(KclLeases.read(leases, facts));
    }
    if (leases != null || savepoint == null) {
      throw new ParameterException(
          command, "Give either a SAVEPOINT, or --kcl-leases FILE without --source.");
    }
    if (later != null) {
      return print(RangeExport.of(only(savepoint).streams, only(later).streams));
    }
    return shardPositions ? print(StartExport.of(only(savepoint))) : list(chosen(savepoint));
  }

  private int printLeases(SourcePositions application) throws IOException {
    if (!shardPositions) {
      return list(List.of(application));
    }
    int exitCode = print(StartExport.of(application));
    spec.commandLine()
        .getErr()
        .println(
            "This is exact if every worker checkpointed as it stopped, before the scan. Otherwise "
                + "what a worker processed after its last checkpoint is read again.");
    return exitCode;
  }

  private int list(List<SourcePositions> sources) throws IOException {
    Listing listing = new Listing(Instant.now());
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      listing.json(sources, out);
    } else {
      out.print(listing.table(sources));
    }
    out.flush();
    return ExitCode.OK;
  }

  private int print(Export export) {
    PrintWriter errors = spec.commandLine().getErr();
    export.problems.forEach(problem -> errors.println("Cannot express " + problem + "."));
    if (!export.problems.isEmpty() && !inexact) {
      throw new IllegalStateException(
          "The value would not be exact. Use another savepoint or scan, or accept that with --inexact.");
    }
    if (export.entries.isEmpty()) {
      throw new IllegalStateException("There is no position or record to print.");
    }
    spec.commandLine().getOut().println(export.value());
    return ExitCode.OK;
  }

  private List<SourcePositions> chosen(String location) throws IOException {
    Savepoint stored = Savepoint.read(location);
    stored.choice().ifPresent(spec.commandLine().getErr()::println);
    return SourcePositions.read(stored, source, facts);
  }

  private SourcePositions only(String location) throws IOException {
    List<SourcePositions> sources = chosen(location);
    if (sources.size() > 1) {
      throw new IOException(
          location
              + " has several sources. Choose one with --source:"
              + SourcePositions.describe(sources));
    }
    if (sources.get(0).replay) {
      throw new IOException(
          location + " is a replay's, whose positions only have a meaning within its ranges.");
    }
    MissingFacts.requireAll(sources.get(0).streams.values());
    return sources.get(0);
  }
}
