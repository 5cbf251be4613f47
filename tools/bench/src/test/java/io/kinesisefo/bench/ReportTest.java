package io.kinesisefo.bench;

import static io.kinesisefo.bench.Contender.APACHE;
import static io.kinesisefo.bench.Contender.OURS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private final Results results = new Results();

  @Test
  void givesEachFigureAsAMedianWithItsRange() {
    for (double value : new double[] {1, 2, 90}) {
      results.add(Scenario.IDLE, OURS, Measure.CPU, value);
    }
    results.add(Scenario.IDLE, Contender.OURS_TUNED, Measure.CPU, 3);
    results.add(Scenario.IDLE, APACHE, Measure.CPU, 7);
    results.add(Scenario.IDLE, Contender.FLOOR, Measure.CPU, 0.5);

    assertThat(Report.of(results).replaceAll(" +", " "))
        .contains(Scenario.IDLE.option, "| 2 (1–90) | 3 | 7 | 0.5 |");
    assertThat(Chart.of(results)).contains(">2 % of a core<", "With the option", "Floor");
  }

  @Test
  void leavesOutWhatWasNotMeasured() {
    results.add(Scenario.STEADY, OURS, Measure.CPU_PER_RECORD, 5);

    assertThat(Report.of(results) + Chart.of(results))
        .contains(Scenario.STEADY.title)
        .doesNotContain("Apache", Scenario.IDLE.title);
  }

  @Test
  void resultsSurviveTheirFile(@TempDir Path directory) throws Exception {
    results.add(Scenario.STEADY, OURS, Measure.CPU_PER_RECORD, 1.5);
    results.write(directory.resolve("results.json"));

    Results again = new Results();
    again.read(directory.resolve("results.json"));
    again.add(Scenario.STEADY, OURS, Measure.CPU_PER_RECORD, 2.5);

    assertThat(again.of(Scenario.STEADY, Measure.CPU_PER_RECORD, OURS)).containsExactly(1.5, 2.5);
  }
}
