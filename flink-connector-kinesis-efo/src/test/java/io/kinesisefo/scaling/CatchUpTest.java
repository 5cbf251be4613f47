package io.kinesisefo.scaling;

import static io.kinesisefo.simulation.SteadyJob.MINUTE;
import static io.kinesisefo.simulation.SteadyJob.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.metrics.Condition;
import io.kinesisefo.simulation.SteadyJob;
import io.kinesisefo.testing.Warnings;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Backlogs that Kinesis's quotas, or watermark alignment, hold up. */
class CatchUpTest {
  @RegisterExtension static final Warnings LOG = new Warnings();

  private static final String OPTION = "source.efo.poll-when-behind";

  @Test
  void clearsABacklogOverTwiceAsFastAndThenOnlySubscribes() {
    long alone = millisToClear(behind(2 * MINUTE).start(1));
    SteadyJob job = behind(2 * MINUTE);
    job.scenario.set(OPTION, "10s");

    assertThat(millisToClear(job.start(1))).isLessThan((long) (alone / 2.2));

    long polled = job.world.quotas.polledRecords;
    job.time.run(MINUTE);
    assertThat(job.world.quotas.polledRecords).isEqualTo(polled);
    assertThat(job.world.quotas.refusedPolls).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ProvisionedThroughputExceededException",
        "AccessDeniedException",
        "ResourceNotFoundException"
      })
  void refusedPollsBackOffAndCostNothing(String error) {
    long alone = millisToClear(behind(5 * MINUTE).start(1));
    SteadyJob job = behind(5 * MINUTE);
    job.scenario.set(OPTION, "10s");
    job.world.quotas.pollError = error;
    job.start(1).time.run(5 * SECOND);
    for (int i = 0; i < 200; i++) {
      job.time.run(100);
      assertThat(job.simulation.job.tasks.get(0).conditions()).containsOnly(Condition.READING);
    }

    assertThat(25 * SECOND + millisToClear(job)).isLessThanOrEqualTo(alone + SECOND);
    assertThat(job.world.quotas.refusedPolls).isBetween(8, 12);
    assertThat(job.world.quotas.eventRecords).isLessThanOrEqualTo(job.world.items.size());
    assertThat(LOG.mentioning(error)).anyMatch(line -> line.contains(OPTION));
  }

  @Test
  void doesNotPollForAJobThatIsItselfTooSlow() {
    SteadyJob job = behind(2 * MINUTE);
    job.scenario.set(OPTION, "10s");
    job.scenario.recordCostMillis = 40;
    job.start(1).time.run(MINUTE);

    assertThat(job.unread()).isGreaterThan(1000);
    assertThat(job.world.quotas.polledRecords).isZero();
  }

  @Test
  void namesTheOptionOnlyWhenTheSubscriptionHasLongBeenTheLimit() {
    SteadyJob slow = behind(10 * MINUTE);
    slow.scenario.recordCostMillis = 40;
    slow.start(1).time.run(7 * MINUTE);
    SteadyJob job = behind(10 * MINUTE).start(1);
    job.time.run(4 * MINUTE);
    assertThat(LOG.mentioning("set " + OPTION)).isEmpty();

    job.time.run(3 * MINUTE);
    assertThat(LOG.mentioning("set " + OPTION)).as("the subtask's and the JobManager's").hasSize(2);
    assertThat(job.world.quotas.polledRecords).isZero();
  }

  @Test
  void pausedShardsKeepWhatIsLeftOfEventsThatWouldNotFitWhole() {
    long roomy = millisToRead(aligned(512), 512);
    SteadyJob job = aligned(16);

    assertThat(millisToRead(job, 16)).isLessThan(roomy * 3 / 2);
    assertThat(job.world.quotas.eventRecords).isLessThan(job.world.items.size() * 11L / 10);
  }

  @Test
  void pausedShardsFetchAgainWhatDoesNotFitEvenSo() {
    SteadyJob job = aligned(4);
    millisToRead(job, 4);

    assertThat(job.world.quotas.eventRecords).isGreaterThan(job.world.items.size());
  }

  /** Two shards, whose producer writes half of what a subscription can bring. */
  private static SteadyJob behind(long millis) {
    SteadyJob job = new SteadyJob(2);
    job.world.mostRecordsInEvent = 10;
    job.world.quotas.recordsPerSecond = 20;
    for (int key = 0; key < 2; key++) {
      job.rates[key] = 10;
    }
    for (long written = 0; written < millis; written += 100) {
      job.stream.write(0, 1);
      job.stream.write(1, 1);
      job.time.run(100);
    }
    return job;
  }

  /** Twelve shards with events of 1 MB, of which two have five times the traffic. */
  private static SteadyJob aligned(int bufferMib) {
    SteadyJob job = new SteadyJob(12);
    job.world.recordBytes = 10_000;
    job.world.mostRecordsInEvent = 100;
    job.world.quotas.recordsPerSecond = 200;
    job.scenario.set("source.reader.buffer-size", bufferMib + "mb");
    job.scenario.isPunctuated = true;
    job.scenario.driftMillis = 20 * SECOND;
    for (int step = 0; step < 1500; step++) {
      for (int key = 0; key < 12; key++) {
        if (key % 6 == 0 || step % 5 == 0) {
          job.stream.write(key, 1);
        }
      }
      job.time.run(200);
    }
    return job.start(1);
  }

  private static long millisToRead(SteadyJob job, int bufferMib) {
    long eventBytes = 2_400_000;
    return millisUntil(
        job,
        () -> {
          assertThat(job.simulation.metrics.bufferedBytes())
              .isLessThan(((long) bufferMib << 20) + eventBytes);
          return job.unread() == 0;
        });
  }

  private static long millisToClear(SteadyJob job) {
    return millisUntil(job, () -> job.unread() < 20);
  }

  private static long millisUntil(SteadyJob job, BooleanSupplier condition) {
    long start = job.time.now;
    assertThat(job.time.runUntil(condition, 10 * MINUTE)).isTrue();
    return job.time.now - start;
  }
}
