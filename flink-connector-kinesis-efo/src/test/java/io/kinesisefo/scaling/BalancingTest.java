package io.kinesisefo.scaling;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.simulation.SteadyJob;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.testing.Warnings;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code source.shard.balancing} makes of uneven traffic, in simulated time. */
public class BalancingTest {
  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  @ParameterizedTest
  @ValueSource(strings = {"EFO", "POLLING"})
  void spreadsHotNeighboursWithinAMinuteAndThenRests(String type) {
    SteadyJob job = hotNeighbours("LOAD");
    job.scenario.set("source.reader.type", type);
    job.start(4).time.run(MINUTE);

    assertEven(job);
    job.time.run(MINUTE);
    assertThat(job.unread()).isLessThan(300);
    assertThat(job.simulation.lateRecords).isZero();
    assertThat(job.simulation.job.downstream.passage.watermark())
        .isGreaterThan(job.world.now() - 5 * SECOND);
    job.time.run(2 * MINUTE);
    assertThat(job.simulation.metrics.moves()).isEqualTo(3);
  }

  @Test
  void leavesThemAloneByDefault() {
    SteadyJob job = hotNeighbours("NONE").start(4);
    job.time.run(MINUTE);

    assertThat(job.unread()).isGreaterThan(15_000);
    assertThat(job.simulation.metrics.moves()).isZero();
  }

  @Test
  void evensOutWhatMergesLeaveBehind() {
    SteadyJob job = balanced(8, 40).start(2);
    job.time.run(5 * SECOND);
    // The children of all three merges follow the parent on the first subtask, which ends last.
    job.simulation.job.tasks.get(0).blockedUntil = job.time.now + 3 * SECOND;
    Log merged = job.stream.logs.get(3);
    for (int key = 4; key < 7; key++) {
      job.stream.add(3, key + 1, merged, job.stream.logs.get(key));
      merged = job.stream.logs.get(job.stream.logs.size() - 1);
    }
    job.time.run(6 * SECOND);
    assertThat(job.loads()).containsExactly(280, 40);

    job.time.run(MINUTE);
    assertEven(job);
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void evensOutWhatARescaleLeavesBehind() {
    SteadyJob job = balanced(6, 10);
    job.rates[0] = job.rates[3] = 100;
    job.start(2).time.run(30 * SECOND);
    job.simulation.job.fail();
    job.simulation.start(3);
    job.time.run(8 * SECOND);
    assertThat(job.loads()).contains(200);

    job.time.run(MINUTE);
    assertThat(Arrays.stream(job.loads()).max().orElseThrow()).isLessThanOrEqualTo(120);
  }

  @Test
  void evensOutAMixOfLargeAndSmallStreams() {
    SteadyJob job = balanced(6, 5);
    for (int key = 0; key < 3; key++) {
      job.elsewhere.put(key, job.world.create(1));
    }
    job.rates[0] = job.rates[2] = 100;
    job.scenario.set("stream.arn", String.join(";", job.world.streams.keySet()));
    job.start(2).time.run(6 * SECOND);
    assertThat(Arrays.stream(job.loads()).max().orElseThrow()).isGreaterThanOrEqualTo(200);

    job.time.run(MINUTE);
    assertEven(job);
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void movesNothingForAShardThatNoSubtaskWouldCarryMoreEasily() {
    SteadyJob job = balanced(4, 5);
    job.rates[0] = 200;
    job.start(2).time.run(2 * MINUTE);

    assertThat(job.simulation.metrics.moves()).isZero();
  }

  @Test
  void neitherStallsNorMakesLateUnderAlignment() {
    SteadyJob job = hotNeighbours("LOAD");
    job.scenario.driftMillis = 5 * SECOND;
    job.start(4);

    for (int i = 0; i < 36; i++) {
      assertThat(job.emitRateOver(5 * SECOND)).isGreaterThan(100);
    }
    assertEven(job);
    assertThat(job.unread()).isLessThan(300);
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void movesWithoutCheckpoints() {
    SteadyJob job = balanced(4, 1);
    job.rates[0] = job.rates[1] = 50;

    job.startWithoutCheckpoints(2).time.run(MINUTE);

    assertEven(job);
    assertThat(job.unread()).isLessThan(20);
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void movesByWhatItKnowsWhileATaskKeepsCrashing() {
    SteadyJob job = balanced(4, 1);
    job.rates[0] = job.rates[1] = 50;
    job.start(2);

    for (int i = 0; i < 15; i++) {
      job.time.run(7 * SECOND);
      job.simulation.job.failRegion(job.simulation.job.tasks.get(1));
    }

    assertEven(job);
  }

  @Test
  void spreadsTheOpenShardsOfABackfillWithNoOptionSet() {
    SteadyJob job = new SteadyJob(6);
    Arrays.fill(job.rates, 5);
    job.scenario.set("source.watermark.delay", "5s");
    Log all = job.stream.logs.get(0);
    for (int key = 1; key < 6; key++) {
      job.backlog(0, 100);
      job.stream.add(0, key + 1, all, job.stream.logs.get(key));
      all = job.stream.logs.get(job.stream.logs.size() - 1);
    }
    for (int key = 0; key < 5; key++) {
      job.backlog(5, 100);
      job.stream.add(key, key + 1, all);
      job.stream.add(key + 1, 6, all);
      all = job.stream.logs.get(job.stream.logs.size() - 1);
    }

    job.start(3).time.run(MINUTE);

    assertThat(job.loads()).containsExactly(10, 10, 10);
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void leavesChildrenTogetherWithUnalignedCheckpointsAndSaysSo() {
    SteadyJob job = new SteadyJob(2);
    Arrays.fill(job.rates, 5);
    job.scenario.isUnaligned = true;
    job.stream.add(0, 2, job.stream.logs.get(0), job.stream.logs.get(1));
    job.stream.add(0, 1, job.stream.logs.get(2));
    job.stream.add(1, 2, job.stream.logs.get(2));

    job.start(2).time.run(MINUTE);

    assertThat(job.loads()).containsExactlyInAnyOrder(0, 10);
    assertThat(WARNINGS.mentioning("Without aligned checkpoints a move")).hasSize(1);
  }

  /** One subtask can do 250 records a second, and the first is given 560. */
  private static SteadyJob hotNeighbours(String balancing) {
    SteadyJob job = new SteadyJob(16);
    job.scenario.set("source.shard.balancing", balancing);
    job.scenario.recordCostMillis = 4;
    Arrays.fill(job.rates, 2);
    Arrays.fill(job.rates, 0, 4, 140);
    return job;
  }

  public static SteadyJob balanced(int shards, double rate) {
    SteadyJob job = new SteadyJob(shards);
    job.scenario.set("source.shard.balancing", "LOAD");
    Arrays.fill(job.rates, rate);
    return job;
  }

  private static void assertEven(SteadyJob job) {
    double mean = Arrays.stream(job.loads()).average().orElseThrow();
    assertThat(Arrays.stream(job.loads()).boxed()).allMatch(load -> load <= 1.2 * mean);
  }
}
