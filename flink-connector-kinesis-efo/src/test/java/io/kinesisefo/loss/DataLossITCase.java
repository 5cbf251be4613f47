package io.kinesisefo.loss;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Records that are gone raise source.on-data-loss, and nothing else does. */
class DataLossITCase extends FaultTest {
  private static final String WARN = "source.on-data-loss=WARN";
  private static final Duration PAST_RETENTION = Duration.ofHours(25);

  @TempDir Path directory;

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, false", "EFO, true", "POLLING, false", "POLLING, true"})
  void reportsRecordsThatWereTrimmedWhileTheJobWasStopped(String type, boolean refuseNumbers)
      throws Exception {
    String shard = createStream(1).get(0);
    emulator.settings().refuseTrimmedNumbers(refuseNumbers);
    String savepoint = readAndStop();
    new Traffic().write(stream, 200);
    emulator.shiftClock(PAST_RETENTION);
    traffic.write(stream, 200);

    failsOrReadsOn(savepoint, shard, "source.reader.type=" + type);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"FAIL", "WARN"})
  void reportsRecordsThatWereTrimmedDuringAnOutage(String policy) throws Exception {
    createStream(1);
    Job job = run(job("source.on-data-loss=" + policy));
    writeAndRead(job, 200);
    Rule outage = faults.refuse(SUBSCRIBE, "InternalFailureException");
    faults.expireSubscriptions();
    job.await(() -> outage.hits() > 0);

    new Traffic().write(stream, 200);
    emulator.shiftClock(PAST_RETENTION);
    traffic.write(stream, 200);
    outage.cancel();

    assertLoss(job, policy, "may have been trimmed");
  }

  @Test
  @Concurrent
  void reportsRecordsThatAShortRetentionTrimmedBeforeItWasRaised() throws Exception {
    String shard = createStream(1).get(0);
    String savepoint = readAndStop();
    new Traffic().write(stream, 200);
    emulator.shiftClock(PAST_RETENTION);
    stream.retention(Duration.ofDays(7));
    traffic.write(stream, 200);

    failsOrReadsOn(savepoint, shard);
  }

  @Test
  @Concurrent
  void reportsAnExpiredParentAndItsChildrenAndFindsTheGrandchildren() throws Exception {
    String parent = createStream(1).get(0);
    String savepoint = readAndStop();
    List<String> children = stream.split(parent);
    new Traffic().write(stream, 200);
    children.forEach(stream::split);
    emulator.shiftClock(PAST_RETENTION);
    traffic.write(stream, 200);

    failsOrReadsOn(savepoint, "shardId-");

    Predicate<String> expiry = w -> w.contains(parent) && w.contains("has expired");
    Awaitility.await().atMost(Job.PATIENCE).until(() -> warnings().stream().anyMatch(expiry));
    for (String child : children) {
      assertThat(warnings()).anyMatch(w -> w.contains(child) && w.contains("created and expired"));
    }
  }

  @Test
  @Concurrent
  void reportsAStreamThatWasCreatedAgainWhileTheJobWasStopped() throws Exception {
    createStream(2);
    String savepoint = readAndStop();
    emulator.deleteStream(name);
    createStream(3);
    traffic.write(stream, 200);

    failsOrReadsOn(savepoint, "deleted and created again");
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"FAIL, true", "WARN, true", "FAIL, false", "WARN, false"})
  void reportsAStreamThatIsDeletedWhileItIsRead(String policy, boolean backAtOnce)
      throws Exception {
    createStream(2);
    Job job = run(job("source.on-data-loss=" + policy, "source.shard.discovery.interval=1s"));
    writeAndRead(job, 200);

    emulator.deleteStream(name);
    if (!backAtOnce && policy.equals("WARN")) {
      job.await(() -> warnings().stream().anyMatch(w -> w.contains("is still gone")));
    }
    if (backAtOnce || policy.equals("WARN")) {
      createStream(3);
      traffic.write(stream, 200);
    }

    assertLoss(job, policy, "has been deleted");
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, false", "EFO, true", "POLLING, true"})
  void raisesNoAlarmOnAShardThatIsQuietForLongerThanTheRetention(
      String restoredType, boolean refuseNumbers) throws Exception {
    String shard = createStream(1).get(0);
    emulator.settings().refuseTrimmedNumbers(refuseNumbers);
    Job job = run(job());
    writeAndRead(job, 200);
    for (int step = 0; step < 2; step++) {
      emulator.shiftClock(Duration.ofHours(13));
      renewSubscriptions(job);
    }
    String savepoint = stop(job, directory);
    emulator.shiftClock(Duration.ofHours(13));
    assertThat(stream.records(shard)).isEmpty();

    writeAndRead(run(job("source.reader.type=" + restoredType).from(savepoint)), 200);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void raisesNoAlarmWhereRecordsOutliveTheRetention(boolean refuseNumbers) throws Exception {
    List<String> shards = createStream(2);
    emulator.settings().trimDelay(Duration.ofHours(6)).refuseTrimmedNumbers(refuseNumbers);
    String savepoint = readAndStop();
    traffic.write(stream, 200);
    stream.split(shards.get(0));
    traffic.write(stream, 200);
    emulator.shiftClock(PAST_RETENTION);

    writeAndRead(run(job().from(savepoint)), 200);

    assertThat(emulator.calls("GetRecords")).as("looks at the oldest record").isNotEmpty();
  }

  @Test
  @Concurrent
  void raisesNoAlarmWhenStartingAtAHorizonThatHasMovedPastAReshard() throws Exception {
    String parent = createStream(1).get(0);
    emulator.settings().trimDelay(Duration.ofHours(6)).maxEventRecords(50);
    new Traffic().write(stream, 200);
    stream.split(parent);
    emulator.shiftClock(Duration.ofHours(10));
    traffic.write(stream, 200);
    emulator.shiftClock(PAST_RETENTION);

    writeAndRead(run(job()), 200);
  }

  private String readAndStop() throws Exception {
    Job job = run(job());
    writeAndRead(job, 200);
    return stop(job, directory);
  }

  /** Restores with FAIL, and then with WARN as the failure advises. */
  private void failsOrReadsOn(String savepoint, String cause, String... options) throws Exception {
    assertLoss(run(job(options).from(savepoint)), "FAIL", cause);
    String[] lenient = Stream.concat(Stream.of(options), Stream.of(WARN)).toArray(String[]::new);
    assertLoss(run(job(lenient).from(savepoint)), "WARN", cause);
  }

  private void assertLoss(Job job, String policy, String cause) throws Exception {
    if (policy.equals("FAIL")) {
      assertThat(job.awaitFailure())
          .contains("Data loss: ", stream.arn(), cause, "set source.on-data-loss to WARN");
      assertThat(job.read()).as("nothing after the gap").hasSizeLessThanOrEqualTo(200);
    } else {
      job.awaitExactly(traffic);
      writeAndRead(job, 200);
      job.await(
          () -> warnings().stream().anyMatch(w -> w.contains("Data loss") && w.contains(cause)));
      assertThat(metric(job, "numDataLossEvents")).isPositive();
    }
  }
}
