package io.kinesisefo.scaling;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.simulation.FakeJob;
import io.kinesisefo.simulation.FakeKinesis;
import io.kinesisefo.simulation.SteadyJob;
import io.kinesisefo.testing.Warnings;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How shards share a subtask, and subtasks a rate limit, in simulated time. */
class SharingTest {
  @Test
  void savesUpNoMoreThanAQuarterOfASecondOfTheRateLimit() {
    SteadyJob job = new SteadyJob(1);
    job.scenario.set("source.rate-limit.records-per-second", "200");
    job.start(1).backlog(0, 1);
    job.time.run(20 * SECOND);
    job.backlog(0, 1);
    job.time.run(20 * SECOND);

    for (int i = 0; i < 500; i++) {
      job.stream.write(0, 1);
    }
    job.time.run(20);

    assertThat(job.emitted() - 2).isBetween(45L, 55L);
  }

  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  @ParameterizedTest
  @CsvSource({"4, 64mb", "40, 2mb"})
  void smallShardsDoNotWaitForABacklog(int shards, String buffer) {
    SteadyJob job = new SteadyJob(shards);
    job.scenario.recordCostMillis = 1;
    job.scenario.set("source.reader.buffer-size", buffer);
    for (int key = 3; key < shards; key++) {
      job.backlog(key, 40_000 / (shards - 3));
    }
    job.start(1).time.run(3 * SECOND);
    Arrays.fill(job.rates, 0, 3, 5);
    job.time.run(30 * SECOND);
    Arrays.fill(job.rates, 0);
    job.time.run(SECOND);

    assertThat(job.unread()).as("the backlog").isGreaterThan(1000);
    assertThat(job.world.items.subList(40_000, job.world.items.size()))
        .hasSizeGreaterThan(400)
        .allMatch(
            item ->
                item.emittedBy != null && item.emittedMillis - item.stored.arrivalMillis() < 300);
  }

  @Test
  void aShardThatWaitsItsTurnDoesNotGoIdle() {
    SteadyJob job = new SteadyJob(2);
    job.scenario.recordCostMillis = 3;
    job.scenario.idleness = Duration.ofSeconds(1);
    for (int i = 0; i < 3000; i++) {
      job.backlog(0, 1);
      job.backlog(1, 1);
    }
    job.stream.consumerArn = job.stream.arn + "/consumer/job:1";
    job.start(1).time.run(30 * SECOND);

    assertThat(job.unread()).isZero();
    assertThat(job.simulation.lateRecords).isZero();
  }

  @Test
  void moreQuietShardsGetNoFewerPolls() {
    double few = pollsASecond(200);

    assertThat(few).isGreaterThan(490);
    assertThat(pollsASecond(800)).isGreaterThanOrEqualTo(few);
  }

  @Test
  void pausesAfterAPollThatBroughtRecords() {
    SteadyJob job = new SteadyJob(1);
    job.scenario.set("source.reader.type", "POLLING");
    job.scenario.set("source.reader.nonempty-records-fetch-interval", "2s");
    job.rates[0] = 20;
    job.start(1).time.run(MINUTE);

    assertThat(job.simulation.job.tasks.get(0).kinesis.polls).isBetween(28, 32);
  }

  @ParameterizedTest
  @CsvSource({"records, 400, 1", "records, 400, 4", "bytes, 1600, 1"})
  void aRateLimitHoldsForTheSourceWhereverTheBacklogIs(String unit, int limit, int backlogs) {
    SteadyJob job = new SteadyJob(4);
    job.scenario.set("source.rate-limit." + unit + "-per-second", "" + limit);
    Arrays.fill(job.rates, 2);
    for (int key = 0; key < backlogs; key++) {
      job.backlog(key, 40_000 / backlogs);
    }
    job.start(4).time.run(10 * SECOND);
    long checkpoint = job.simulation.completed.id;

    assertThat(job.emitRateOver(MINUTE)).isBetween(0.93 * 400, 1.01 * 400);
    assertThat(job.simulation.completed.id).isGreaterThanOrEqualTo(checkpoint + 29);
    assertThat(WARNINGS.mentioning("nothing came for")).isEmpty();
  }

  @Test
  void aRateLimitFollowsTheBacklogToAnotherSubtask() {
    SteadyJob job = new SteadyJob(4);
    job.scenario.set("source.rate-limit.records-per-second", "400");
    job.backlog(0, 4000);
    job.start(4).time.run(30 * SECOND);
    job.rates[3] = 1000;

    assertThat(job.emitRateOver(5 * SECOND)).isLessThan(420);
    assertThat(job.emitRateOver(20 * SECOND)).isBetween(0.93 * 400, 1.02 * 400);
  }

  @Test
  void aSubtaskThatStartsAfterTheWholeRateLimitWasGivenAwayGetsAShare() {
    SteadyJob job = new SteadyJob(2);
    job.scenario.set("source.rate-limit.records-per-second", "100");
    job.backlog(1, 1000);
    FakeJob flink = job.start(2).simulation.job;
    flink.hasSlots = false;
    job.time.run(SECOND);
    flink.hasSlots = true;
    flink.deploy(1);
    job.time.run(30 * SECOND);
    flink.deploy(0);
    job.backlog(0, 1000);
    job.time.run(30 * SECOND);

    assertThat(job.unread()).isZero();
  }

  private static double pollsASecond(int shards) {
    SteadyJob job = new SteadyJob(shards);
    job.time.fixedLatencyMillis = 50;
    job.scenario.set("source.reader.type", "POLLING");
    job.scenario.set("source.reader.empty-records-fetch-interval", "250ms");
    job.startWithoutCheckpoints(1).time.run(40 * SECOND);
    FakeKinesis kinesis = job.simulation.job.tasks.get(0).kinesis;
    int before = kinesis.polls;
    job.time.run(20 * SECOND);
    return (kinesis.polls - before) / 20.0;
  }
}
