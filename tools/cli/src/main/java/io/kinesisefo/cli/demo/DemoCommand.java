package io.kinesisefo.cli.demo;

import static io.kinesisefo.KinesisEfoOptions.AWS_ENDPOINT;
import static io.kinesisefo.KinesisEfoOptions.AWS_REGION;

import io.kinesisefo.cli.flink.Endpoints;
import io.kinesisefo.cli.flink.LocalFlink;
import io.kinesisefo.cli.flink.Shared;
import io.kinesisefo.emulator.Faults;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.KinesisFailure;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Sets up the demo, on the emulator or on a real service, and reports its verdict. */
@Command(
    name = "demo",
    sortOptions = false,
    header =
        "Read a stream through reshards, a crash and an outage, and check every record and window.",
    description =
        "Starts the emulator and a local Flink job, writes keyed records, scales the stream from 2"
            + " shards to 8 and down to 1, makes two shards hot until the source moves one, and"
            + " crashes a task. Then come an outage and a silence. The verdict compares what"
            + " checkpoints committed with what was written, and any fault makes the exit code 1."
            + " Without --aws it needs no AWS account.%n")
public final class DemoCommand implements Callable<Integer> {
  @Option(
      names = "--seconds",
      paramLabel = "N",
      description =
          "How long to write, from 1 to 60. From "
              + Demo.LEAST_SECONDS_FOR_MOVE
              + " up, the demo also waits for a hot shard to move, which adds about 20"
              + " seconds. Default: ${DEFAULT-VALUE}.")
  int seconds = 18;

  @Option(
      names = "--sabotage",
      description = "Drop one record, repeat one and delay one, to see the verdict fail.")
  boolean sabotage;

  @Option(names = "--plain", description = "Print plain lines, even on a terminal.")
  boolean plain;

  @Option(
      names = "--aws",
      description =
          "Run on a temporary stream in your AWS account, which COSTS MONEY, and report how the"
              + " service behaves. This has only ever been tested on the emulator.")
  boolean aws;

  @Option(names = "--region", paramLabel = "REGION", description = "With --aws: where to run.")
  String region = "";

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description = "With --aws: talk to this server instead of AWS.")
  String endpoint = "";

  @Option(
      names = "--stall",
      paramLabel = "N",
      description =
          "With --aws: for how many seconds a probe stops reading, from 1 to 240."
              + " Default: ${DEFAULT-VALUE}.")
  int stallSeconds = 180;

  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    check(seconds >= 1 && seconds <= 60, "--seconds must be from 1 to 60.");
    check(stallSeconds >= 1 && stallSeconds <= 240, "--stall must be from 1 to 240.");
    check(!aws || !region.isEmpty(), "--aws needs --region, such as us-east-1.");
    check(aws || (region + endpoint).isEmpty(), "--region and --endpoint need --aws.");
    try {
      return (aws ? runOnService() : runOnEmulator()) ? 0 : 1;
    } catch (KinesisFailure e) {
      throw new IllegalStateException(e.getMessage() + ". " + e.remedy(), e);
    }
  }

  private boolean runOnEmulator() throws Exception {
    try (KinesisEmulator emulator =
        KinesisEmulator.start(Settings.aws().shortWaits().logCalls(false))) {
      Map<String, String> options = new HashMap<>(Endpoints.DUMMY_CREDENTIALS);
      options.put(AWS_REGION.key(), "us-east-1");
      options.put(AWS_ENDPOINT.key(), emulator.endpoint().toString());
      try (Service service = new Service(options)) {
        // The stream ends with the emulator.
        return runScript(service, newStream(service, Pace.LOCAL), Pace.LOCAL, emulator.faults());
      }
    }
  }

  private boolean runOnService() throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    try (Service service = openService()) {
      DemoStream stream = newStream(service, Pace.AWS);
      // The hook also runs on a normal exit, and then finds nothing to do.
      Runtime.getRuntime().addShutdownHook(new Thread(stream::close, "demo-shutdown"));
      boolean passed;
      try (stream) {
        announce(stream, out);
        passed = runScript(service, stream, Pace.AWS, null);
        out.printf("%nWhat this run shows of %s:%n", endpoint.isEmpty() ? "AWS" : endpoint).flush();
        new OpenQuestions(service, stream, Duration.ofSeconds(stallSeconds)).report(out);
      }
      return passed && !stream.mayExist();
    }
  }

  private Service openService() {
    Map<String, String> options = new HashMap<>();
    options.put(AWS_REGION.key(), region);
    if (!endpoint.isEmpty()) {
      options.put(AWS_ENDPOINT.key(), endpoint);
    }
    Endpoints.addDummyCredentialsIfLocal(options, System.getenv());
    try {
      return new Service(options);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
  }

  private void announce(DemoStream stream, PrintWriter out) {
    out.printf(
            "This creates, in %s%s:%n"
                + "  the provisioned stream %s, with up to 8 shards%n"
                + "  three enhanced fan-out consumers on it%n"
                + "AWS bills their shard-hours, and about 20 MB of data. Each of six reshards can"
                + " take minutes.%n"
                + "All is deleted at the end, on a failure and on Ctrl-C. If this process is"
                + " killed, run:%n  %s%n"
                + "This command has been tested on the emulator only, and has not run on AWS.%n%n",
            region,
            endpoint.isEmpty() ? "" : " at " + endpoint,
            stream.name,
            stream.deleteCommand())
        .flush();
  }

  private DemoStream newStream(Service service, Pace pace) {
    return new DemoStream(service, pace.patience, spec.commandLine().getErr());
  }

  private boolean runScript(Service service, DemoStream stream, Pace pace, @Nullable Faults faults)
      throws Exception {
    stream.create(Demo.FIRST_SHARDS);
    PrintWriter out = spec.commandLine().getOut();
    Progress progress = new Progress();
    try (Shared<Progress> shared = new Shared<>(progress);
        LocalFlink flink = DemoJob.startCluster()) {
      Producer producer = new Producer(stream::putRecords, sabotage);
      Display display = new Display(out, !plain && Ansi.AUTO.enabled(), stream, producer, progress);
      LocalFlink.Job job = DemoJob.submit(flink, service.options, stream.arn(), pace, shared);
      Verdict verdict =
          new Demo(pace, stream, producer, progress, display, job).run(seconds, faults);
      job.cancel();
      out.printf("%n%s%n", verdict).flush();
      return verdict.passed();
    }
  }

  private void check(boolean condition, String message) {
    if (!condition) {
      throw new ParameterException(spec.commandLine(), message);
    }
  }
}
