package io.kinesisefo.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import picocli.CommandLine;

@Tag("long")
class BenchITCase {
  @Test
  void writesATableJsonAndAChart(@TempDir Path output) throws Exception {
    StringWriter progress = new StringWriter();
    int exitCode =
        new CommandLine(new BenchCommand())
            .setOut(new PrintWriter(new StringWriter()))
            .setErr(new PrintWriter(progress))
            .execute("--scale=0.01", "--scenario=latency,polling-100b,sql", "--output=" + output);

    assertThat(exitCode).as(progress.toString()).isZero();
    assertThat(progress.toString())
        .contains(
            "[2/6] latency, With the option", "[4/6] polling-100b, Floor", "[6/6] sql, In memory");
    assertThat(output.resolve("report.md")).content().contains("p99, ms", "CPU a record", "rows/s");
    Results results = new Results();
    results.read(output.resolve("results.json"));
    assertThat(results.median(Scenario.LATENCY, Measure.P99, Contender.OURS)).isPositive();
    Document chart =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(output.resolve("chart.svg").toFile());
    assertThat(chart.getDocumentElement().getTextContent()).contains(Scenario.LATENCY.title);
  }

  @Test
  void theRightNumberOfWrongRecordsDoesNotPass() {
    try (KinesisEmulator emulator = KinesisEmulator.start()) {
      EmulatedStream stream = emulator.createStream("orders", 2);
      Traffic traffic = new Traffic();
      traffic.onePerShard(stream);
      long first = Traffic.id(stream.records(stream.openShardIds().get(0)).get(0).data());
      long second = Traffic.id(stream.records(stream.openShardIds().get(1)).get(0).data());

      traffic.verify(new Reading(2, first + second, 0, 0));
      assertThatIllegalStateException()
          .isThrownBy(() -> traffic.verify(new Reading(2, first + first, 0, 0)));
    }
  }
}
