package io.kinesisefo.eventtime;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.simulation.FakeSubscription;
import io.kinesisefo.simulation.Fields;
import io.kinesisefo.simulation.SteadyJob;
import io.kinesisefo.split.Position;
import io.kinesisefo.testing.Warnings;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How soon the watermark moves, and when it must not, in simulated time. */
class EventTimeTest {
  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  /** A subscription's first event comes after anything from 0 to 5 s here. */
  @ParameterizedTest
  @CsvSource({"EFO, -60000, 20", "EFO, 60000, 20", "POLLING, 60000, 10"})
  void keepsUpWithASilentStreamWhateverTheJobsClock(String type, long skew, long mostSeconds) {
    SteadyJob job = withSourceWatermarks(4);
    job.time.run(2 * MINUTE);
    job.world.skewMillis = skew;
    job.scenario.set("source.reader.type", type);
    job.scenario.set("source.reader.empty-records-fetch-interval", "250ms");
    Arrays.fill(job.rates, 2);
    job.start(6).time.run(30 * SECOND);
    Arrays.fill(job.rates, 0);

    for (int i = 0; i < 3000; i++) {
      job.time.run(100);
      assertThat(job.world.now() - watermark(job)).isBetween(5 * SECOND, mostSeconds * SECOND);
    }
  }

  @Test
  void leavesABusyShardsSubscriptionAlone() {
    SteadyJob job = withSourceWatermarks(1);
    job.rates[0] = 1;
    job.start(1).time.run(10 * SECOND);
    FakeSubscription first = job.stream.logs.get(0).subscription;

    job.time.run(4 * MINUTE);

    assertThat(job.stream.logs.get(0).subscription).isSameAs(first);
    assertThat(job.world.now() - watermark(job)).isLessThan(7 * SECOND);
  }

  @Test
  void takesNoProofFromEventsThatWaitedForABlockedTask() {
    SteadyJob job = withSourceWatermarks(2);
    job.rates[0] = 5;
    job.start(1).time.run(MINUTE);
    job.simulation.job.tasks.get(0).blockedUntil = job.time.now + 3 * MINUTE;
    job.time.run(MINUTE);
    job.rates[1] = 5;

    job.time.run(3 * MINUTE);

    assertThat(job.simulation.lateRecords).isZero();
    assertThat(job.world.now() - watermark(job)).isLessThan(7 * SECOND);
  }

  @Test
  void letsNoShardGoIdleThatWaitsForTheBudgetOrTheRateLimit() {
    SteadyJob job = new SteadyJob(32);
    job.scenario.idleness = Duration.ofSeconds(1);
    job.scenario.set("source.reader.buffer-size", "64kb");
    job.scenario.set("source.rate-limit.records-per-second", "200");
    for (int i = 0; i < 200 * 32; i++) {
      job.backlog(i % 32, 1);
    }

    job.start(1).simulation.catchUp("under the limit", item -> true);

    assertThat(job.simulation.lateRecords).isZero();
  }

  /** Making Flink's idleness time-out start over would lose the watermark of each in turn. */
  @Test
  void movesOnWithSparseShardsThatTakeTurnsAndNoIdleness() {
    SteadyJob job = new SteadyJob(2).start(1);
    long before = 0;
    for (int i = 0; i < 6; i++) {
      job.backlog(i % 2, 1);
      job.time.run(40 * SECOND);
      assertThat(watermark(job)).isGreaterThanOrEqualTo(i == 0 ? Long.MIN_VALUE : before - 10);
      before = job.world.now() - 40 * SECOND;
    }
  }

  @Test
  void namesTheQuietShardsThatKeepEveryWindowFromFiring() {
    SteadyJob job = new SteadyJob(2);
    job.rates[0] = 5;

    String warning = "Subtask 0: No window can fire";
    int ofOtherTests = WARNINGS.mentioning(warning).size();

    job.start(1).time.run(2 * MINUTE);

    assertThat(WARNINGS.mentioning(warning).stream().skip(ofOtherTests))
        .singleElement()
        .asString()
        .contains(job.stream.logs.get(1).toString(), "SOURCE_WATERMARK()")
        .doesNotContain(job.stream.logs.get(0).toString());
  }

  /** Each of Flink's outputs keeps its last value, which may be of 10 MiB. */
  @Test
  void leavesNoValueInTheOutputsOfItsShards() {
    SteadyJob job = withSourceWatermarks(4);
    Arrays.fill(job.rates, 2);

    job.start(1).time.run(10 * SECOND);

    Object main = job.simulation.job.tasks.get(0).eventTime.output;
    Map<String, Object> outputs = Fields.read(main, "splitLocalOutputs", "localOutputs");
    assertThat(job.emitted()).isPositive();
    assertThat(outputs.values())
        .hasSizeGreaterThan(3)
        .allMatch(output -> Fields.read(output, "reusingRecord", "value") == null);
  }

  @Test
  void storesWhenAQuietShardWasLastHeardOfWithoutRenewingItsSubscription() {
    SteadyJob job = new SteadyJob(1).start(1);

    job.time.run(4 * MINUTE);

    Position stored = job.simulation.completed.splits().get(0).position();
    assertThat(job.world.now() - stored.readUpToMillis()).isGreaterThan(3 * MINUTE);
    assertThat(job.world.now() - stored.quietMillis()).isLessThan(8 * SECOND);
  }

  private static SteadyJob withSourceWatermarks(int shards) {
    SteadyJob job = new SteadyJob(shards);
    job.scenario.hasUsersWatermarks = false;
    job.scenario.set("source.watermark.delay", "5s");
    return job;
  }

  private static long watermark(SteadyJob job) {
    return job.simulation.job.downstream.passage.watermark();
  }
}
