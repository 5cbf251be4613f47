package io.kinesisefo.scaling;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kinesisefo.simulation.SteadyJob;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code pendingRecords} and {@code pendingBytes}, and what an autoscaler makes of them. */
class BacklogTest {
  @ParameterizedTest
  @CsvSource({"EFO, false", "EFO, true", "POLLING, false"})
  void followsTheTrueBacklogAndGrowsUnderBackPressure(String type, boolean zeroLagWithRecords) {
    SteadyJob job = steady(4, 50);
    job.world.unknowns.zeroLagWithRecords = zeroLagWithRecords;
    job.scenario.set("source.reader.type", type);
    job.scenario.recordCostMillis = 20;
    job.start(2).time.run(MINUTE);
    assertPendingIsTrue(job);

    job.simulation
        .job
        .tasks
        .values()
        .forEach(task -> task.blockedUntil = job.time.now + 2 * MINUTE);
    job.time.run(2 * MINUTE - SECOND);
    assertPendingIsTrue(job);

    job.scenario.recordCostMillis = 0;
    job.time.run(MINUTE);
    assertThat(job.simulation.metrics.pendingRecords()).isLessThan(100);
  }

  @Test
  void countsWhatArrivesInAChildThatWaitsForOneParent() {
    SteadyJob job = steady(2, 100).start(2);
    job.world.unknowns.closedShardsLagFromTheirEnd = true;
    job.time.run(30 * SECOND);
    job.simulation.job.tasks.get(0).blockedUntil = job.time.now + 2 * MINUTE;
    job.time.run(SECOND);
    job.stream.add(0, 2, job.stream.logs.get(0), job.stream.logs.get(1));
    job.time.run(MINUTE);
    assertPendingIsTrue(job);

    job.time.run(2 * MINUTE);
    assertThat(job.simulation.metrics.pendingRecords()).isLessThan(100);
  }

  @Test
  void anAutoscalerScalesALaggingJobUp() {
    SteadyJob job = steady(4, 25);
    job.scenario.recordCostMillis = 20;
    job.start(1).time.run(MINUTE);

    // One subtask reads half of what arrives. Seeing no lag, the autoscaler would ask for two.
    assertThat(autoscale(job, job.simulation.metrics::pendingRecords)).isEqualTo(3);
    assertThat(autoscale(job, () -> 0)).isEqualTo(2);
  }

  @Test
  void anAutoscalerLeavesACaughtUpJobAlone() {
    SteadyJob job = steady(6, 17);
    job.scenario.recordCostMillis = 20;
    job.start(3).time.run(MINUTE);

    assertThat(autoscale(job, job.simulation.metrics::pendingRecords)).isEqualTo(3);
  }

  /**
   * The Kubernetes operator's formula, with its defaults: the read rate plus the growth of the lag,
   * at 70% utilisation, and the lag itself within 30 minutes.
   */
  private static int autoscale(SteadyJob job, LongSupplier pendingRecords) {
    long lagBefore = pendingRecords.getAsLong();
    double readRate = job.emitRateOver(MINUTE);
    long lag = pendingRecords.getAsLong();
    double arrivalRate = readRate + (lag - lagBefore) / 60.0;
    double capacityOfSubtask = 1000.0 / job.scenario.recordCostMillis;
    return (int) Math.ceil((arrivalRate / 0.7 + lag / 1800.0) / capacityOfSubtask);
  }

  private static void assertPendingIsTrue(SteadyJob job) {
    assertThat(job.unread()).isGreaterThan(5000);
    assertThat(job.simulation.metrics.pendingRecords())
        .isCloseTo(job.unread(), withinPercentage(10));
    assertThat(job.simulation.metrics.pendingBytes())
        .isCloseTo(4 * job.unread(), withinPercentage(10));
  }

  private static SteadyJob steady(int shards, double rate) {
    SteadyJob job = new SteadyJob(shards);
    Arrays.fill(job.rates, rate);
    return job;
  }
}
