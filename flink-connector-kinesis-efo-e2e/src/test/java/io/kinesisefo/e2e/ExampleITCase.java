package io.kinesisefo.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README of tools/example. Its own tests run on Flink 1.20, so the cluster is 2.x. */
@Tag("long")
class ExampleITCase {
  @AutoClose
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());

  @Test
  void aCopyPassesItsTestsAndRunsOnACluster(@TempDir Path directory) throws Exception {
    Project project = new Project(Build.ROOT.resolve("tools/example"), directory);
    project.maven("verify", "-DfailIfNoTests");
    EmulatedStream stream = emulator.createStream("orders", 2);
    Instant placed = Instant.now();
    String order = "{\"customer\":\"ada\",\"cents\":100,\"placed\":\"" + placed + "\"}";
    for (String record : List.of(order, "no order", order)) {
      stream.put("ada", record.getBytes(UTF_8));
    }
    Path output = directory.resolve("output");

    try (Cluster cluster = new Cluster(Flink.V2, "example")) {
      cluster.environment.putAll(Program.DUMMY_KEYS);
      cluster.start(1);
      String job =
          cluster.submit(
              List.of(
                  project.folder.resolve("target/order-totals.jar").toString(),
                  "--stream.arn",
                  stream.arn(),
                  "--source.efo.consumer.name",
                  "order-totals",
                  "--source.init.position",
                  "TRIM_HORIZON",
                  "--source.stop.position",
                  "LATEST",
                  "--aws.endpoint",
                  emulator.endpoint().toString(),
                  "--output",
                  output.toString()));
      cluster.awaitState(job, "FINISHED");
      cluster.assertCleanLogs();
    }

    assertThat(linesUnder(output.resolve("totals")))
        .containsExactly(
            "{\"customer\":\"ada\",\"minute\":\""
                + placed.truncatedTo(ChronoUnit.MINUTES)
                + "\",\"cents\":200}");
    assertThat(linesUnder(output.resolve("dead-letters"))).hasSize(1);
  }

  private static List<String> linesUnder(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file :
          files.filter(f -> f.getFileName().toString().startsWith("part-")).toArray(Path[]::new)) {
        lines.addAll(Files.readAllLines(file));
      }
    }
    return lines;
  }
}
