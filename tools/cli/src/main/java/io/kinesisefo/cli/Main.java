package io.kinesisefo.cli;

import io.kinesisefo.cli.check.CheckCommand;
import io.kinesisefo.cli.demo.DemoCommand;
import io.kinesisefo.cli.migrate.MigrateCommand;
import io.kinesisefo.cli.positions.PositionsCommand;
import io.kinesisefo.cli.seek.SeekCommand;
import io.kinesisefo.cli.status.StatusCommand;
import io.kinesisefo.cli.tail.TailCommand;
import io.kinesisefo.deserializer.guard.RecordFailure;
import java.util.ResourceBundle;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It exits with 0 on success, 1 on a failure and 2 on bad arguments. */
@Command(
    name = "kinesis-efo",
    description = "Tools for the Flink source that reads Kinesis through enhanced fan-out.",
    versionProvider = Main.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nRun 'kinesis-efo COMMAND --help' for a command's options.",
    subcommands = {
      DemoCommand.class,
      CheckCommand.class,
      TailCommand.class,
      StatusCommand.class,
      PositionsCommand.class,
      SeekCommand.class,
      MigrateCommand.class,
      EmulatorCommand.class,
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    int exitCode = ExitCode.SOFTWARE;
    try {
      exitCode = commandLine().execute(args);
    } catch (OutOfMemoryError e) {
      System.err.println("kinesis-efo: this input needs more memory. Give Java a larger -Xmx.");
    }
    System.exit(exitCode);
  }

  /** The command, ready to execute. */
  public static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(30)
        .setParameterExceptionHandler(Main::refuse)
        .setExecutionExceptionHandler(Main::fail);
  }

  private static int refuse(ParameterException refusal, String[] args) {
    CommandLine command = refusal.getCommandLine();
    if (args.length == 0) {
      command.usage(command.getErr());
    } else {
      String name = command.getCommandSpec().qualifiedName();
      command.getErr().println(name + ": " + refusal.getMessage());
      UnmatchedArgumentException.printSuggestions(refusal, command.getErr());
      command.getErr().println("Run '" + name + " --help' for usage.");
    }
    return ExitCode.USAGE;
  }

  private static int fail(Exception failure, CommandLine command, ParseResult parsed) {
    Throwable cause = failure;
    while (cause.getCause() != null && isWrapper(cause)) {
      cause = cause.getCause();
    }
    Object message = cause.getMessage() == null ? cause : cause.getMessage();
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
    if (cause instanceof RecordFailure) {
      command.getErr().println("The record's fault: " + cause.getCause());
    }
    return ExitCode.SOFTWARE;
  }

  /** Flink wraps a job's failure in several layers, none of which says what went wrong. */
  private static boolean isWrapper(Throwable failure) {
    StackTraceElement[] trace = failure.getStackTrace();
    return failure instanceof ExecutionException
        || failure instanceof CompletionException
        || (trace.length > 0 && trace[0].getClassName().startsWith("org.apache.flink."));
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      ResourceBundle built = ResourceBundle.getBundle("io.kinesisefo.cli.version");
      return new String[] {
        "kinesis-efo " + built.getString("connector"),
        "Flink "
            + built.getString("flink")
            + ", AWS SDK "
            + built.getString("sdk")
            + ", Java "
            + Runtime.version()
      };
    }
  }
}
