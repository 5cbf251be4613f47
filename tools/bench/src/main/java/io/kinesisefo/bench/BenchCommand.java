package io.kinesisefo.bench;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.flink.util.FileUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the scenarios in turn, and writes the report after each run. */
@Command(
    name = "kinesis-efo bench",
    sortOptions = false,
    abbreviateSynopsis = true,
    header = "Measure this source, and Apache's beside it, against the emulator.",
    description =
        "Each run reads in a fresh JVM, is warmed up, and fails unless every record arrived. The"
            + " sources take turns. It writes report.md, results.json and chart.svg, and needs"
            + " about 8 GB of memory and an otherwise idle machine.%n",
    footer = {
      "%nExamples:",
      "  kinesis-efo bench --scenario latency,idle",
      "  kinesis-efo bench --peer-classpath flink-sql-connector-aws-kinesis-streams.jar",
    })
public final class BenchCommand implements Callable<Integer> {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--peer-classpath",
      paramLabel = "PATH",
      description =
          "Apache's connector for Flink 1.20, with its dependencies and flink-connector-base."
              + " Without it, Apache's source is left out.")
  String peerClassPath = "";

  @Option(
      names = "--scenario",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}. Default: those before hot-shard.")
  List<Scenario> scenarios = new ArrayList<>(Scenario.DEFAULT);

  @Option(
      names = "--contender",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these of ${COMPLETION-CANDIDATES}.")
  List<Contender> chosen = new ArrayList<>(List.of(Contender.values()));

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Runs of each scenario on each source. Default: ${DEFAULT-VALUE}.")
  int repeats = 1;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "Where the files go. Default: ${DEFAULT-VALUE}.")
  Path output = Path.of("target", "bench");

  @Option(names = "--append", description = "Add to the results that are there already.")
  boolean append;

  @Option(names = "--jfr", description = "Also write a flight recording of each reading process.")
  boolean record;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description = "Pass this to each reading process. May be repeated.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies durations and backlogs. Far below 1, the figures mean nothing.")
  double scale = 1;

  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  private final Results results = new Results();

  public static void main(String[] args) {
    System.exit(new CommandLine(new BenchCommand()).setUsageHelpWidth(100).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (repeats < 1 || !(scale >= 0.01 && scale <= 10)) {
      throw new ParameterException(
          spec.commandLine(), "--repeats must be at least 1, and --scale from 0.01 to 10.");
    }
    Files.createDirectories(output);
    if (append && Files.exists(output.resolve("results.json"))) {
      results.read(output.resolve("results.json"));
    }
    Certificate certificate = Certificate.create(output);
    PrintWriter progress = spec.commandLine().getErr();
    int runs = repeats * scenarios.stream().mapToInt(each -> contenders(each).size()).sum();
    int run = 0;
    for (int repeat = 0; repeat < repeats; repeat++) {
      for (Scenario scenario : scenarios) {
        for (Contender contender : contenders(scenario)) {
          progress.printf("[%d/%d] %s, %s: ", ++run, runs, scenario, contender.label).flush();
          long start = System.nanoTime();
          Map<Measure, Double> figures = new TreeMap<>(run(scenario, contender, certificate));
          figures.forEach((measure, value) -> results.add(scenario, contender, measure, value));
          double seconds = (System.nanoTime() - start) / 1e9;
          progress.printf("%s (took %.0f s)%n", describe(figures), seconds).flush();
          save();
        }
      }
    }
    spec.commandLine().getOut().printf("%n%s%nWritten to %s%n", Report.of(results), output).flush();
    return 0;
  }

  /** Who goes first changes with each repeat, so that a drift of the machine favours nobody. */
  private List<Contender> contenders(Scenario scenario) {
    List<Contender> order = new ArrayList<>(scenario.contenders);
    order.removeIf(each -> !chosen.contains(each) || (each.isApache() && peerClassPath.isEmpty()));
    Collections.rotate(order, results.runs(scenario));
    return order;
  }

  private Map<Measure, Double> run(Scenario scenario, Contender contender, Certificate certificate)
      throws Exception {
    // The last run's records must not be collected in the middle of this one.
    System.gc();
    Path directory = Files.createTempDirectory(output, "run").toAbsolutePath();
    ReaderProcess reader = startReader(scenario, contender, certificate, directory);
    try (Trial trial = new Trial(contender, reader, certificate, scale);
        reader) {
      if (contender == Contender.OURS_TUNED) {
        reader.setOption(scenario.option);
      }
      Map<Measure, Double> figures = scenario.workload.run(trial);
      trial.catchUp();
      return figures;
    } finally {
      FileUtils.deleteDirectory(directory.toFile());
    }
  }

  private ReaderProcess startReader(
      Scenario scenario, Contender contender, Certificate certificate, Path directory)
      throws IOException {
    List<String> options = new ArrayList<>(jvmOptions);
    options.addAll(certificate.trustOptions());
    if (record) {
      Path file = output.resolve(scenario + "-" + contender.name() + ".jfr");
      options.add("-XX:StartFlightRecording=settings=profile,filename=" + file);
    }
    String peer = contender.isApache() ? peerClassPath + File.pathSeparator : "";
    return new ReaderProcess(
        contender, peer + System.getProperty("java.class.path"), options, directory);
  }

  private void save() throws IOException {
    results.write(output.resolve("results.json"));
    Files.writeString(output.resolve("report.md"), Report.of(results));
    Files.writeString(output.resolve("chart.svg"), Chart.of(results));
  }

  private static String describe(Map<Measure, Double> figures) {
    return figures.entrySet().stream()
        .map(e -> e.getKey().label + " " + Report.number(e.getValue()) + " " + e.getKey().unit)
        .collect(joining(", "));
  }
}
