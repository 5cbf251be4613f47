package io.kinesisefo.loss;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.state.EnumeratorStateSerializer;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.LocalFaultTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading near the end of the retention period, which the emulator enforces promptly. */
class RetentionTest extends LocalFaultTest {
  private static final Duration RETENTION = Duration.ofHours(24);

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, false", "EFO, true", "POLLING, false"})
  void aNewJobAtTheHorizonReadsOnWithAWarningIfItsSinkOpensLate(String type, boolean refuseNumbers)
      throws Exception {
    emulator.settings().refuseTrimmedNumbers(refuseNumbers);
    try (LocalSource source = stallAtTheHorizon(type)) {
      emulator.shiftClock(Duration.ofMinutes(5));
      resume();

      assertThat(writeAndRead(source, 1).subList(1, source.emitted().size()))
          .isEqualTo(writtenAfter(2));
    }
    assertThat(warnings()).anyMatch(warning -> warning.contains("end of the retention period"));
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"EFO", "POLLING"})
  void aBackfillThatIsStillOvertakenAfterItsFirstMinutesIsDataLoss(String type) throws Exception {
    try (LocalSource source = stallAtTheHorizon(type)) {
      emulator.shiftClock(Duration.ofMinutes(11));
      traffic.write(stream, 1);
      resume();

      assertThatThrownBy(() -> source.runUntilEmitted(2))
          .hasMessageContainingAll("Data loss", "may have been trimmed");
    }
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void aBackfillThatIsStoppedUntilItsBacklogIsTrimmedIsDataLoss(boolean hadRecord)
      throws Exception {
    traffic.write(stream, 10);
    emulator.shiftClock(Duration.ofHours(22));
    Snapshot snapshot;
    try (LocalSource source = start()) {
      source.runUntil(() -> source.snapshot().splits.size() == 1);
      snapshot = source.runUntilEmitted(hadRecord ? 1 : 0).snapshot();
      assertThat(source.emitted()).hasSize(hadRecord ? 1 : 0);
    }
    emulator.shiftClock(Duration.ofHours(3));
    traffic.write(stream, 1);

    assertLossBeforeAnyRecord(restore(snapshot));
  }

  @Test
  @Concurrent
  void aRetentionThatIsShortenedWhileTheJobIsStoppedIsDataLoss() throws Exception {
    writeThirtyHoursAgo();
    Snapshot snapshot;
    try (LocalSource source = startSlowly("EFO")) {
      snapshot = runUntilDescribed(source.runUntilEmitted(1)).snapshot();
    }
    resume();
    stream.retention(RETENTION);

    assertLossBeforeAnyRecord(restore(snapshot));
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, true", "POLLING, true", "EFO, false"})
  void aJumpFromAnOldPositionIsHeldAgainstTheRetentionOfNow(String type, boolean shortened)
      throws Exception {
    writeThirtyHoursAgo();
    try (LocalSource source = startSlowly(type)) {
      runUntilDescribed(source.runUntilEmitted(1));
      stream.retention(shortened ? RETENTION : stream.retention());
      resume();

      if (shortened) {
        assertThatThrownBy(() -> writeAndRead(source, 1)).hasMessageContaining("Data loss");
        assertThat(source.emitted()).doesNotContain(traffic.written().get(50));
      } else {
        emulator.settings().maxEventRecords(100);
        assertThat(writeAndRead(source, 1)).isEqualTo(traffic.written());
      }
    }
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {23, 25})
  void aStreamThatAPatternFindsIsOwedFromItsCreation(int hoursAgo) throws Exception {
    String[] pattern = {"stream.arn=", "stream.pattern=events.*", "aws.region=us-east-1"};
    stream.retention(Duration.ofDays(7));
    traffic.write(stream, 1);
    Snapshot snapshot = snapshotAfter(1, pattern);
    EmulatedStream later = emulator.createStream(stream.name() + "-later", 1);
    traffic.write(later, 1);
    emulator.shiftClock(Duration.ofHours(hoursAgo));
    traffic.write(later, 1);

    if (hoursAgo > 24) {
      assertLossBeforeAnyRecord(restore(snapshot, pattern));
      return;
    }
    try (LocalSource source = restore(snapshot, pattern)) {
      assertThat(source.runUntilEmitted(2).emitted()).isEqualTo(writtenAfter(1));
    }
  }

  @Test
  @Concurrent
  void aStartTimeBeforeTheHorizonIsDataLossUnlessTheStreamIsYounger() throws Exception {
    String[] options = {
      "source.init.position=AT_TIMESTAMP", "source.init.timestamp=2020-01-01T00:00:00Z"
    };
    try (LocalSource source = start(options)) {
      assertThat(writeAndRead(source, 1)).isEqualTo(traffic.written());
    }
    emulator.shiftClock(RETENTION.plusHours(1));
    traffic.write(stream, 1);

    assertLossBeforeAnyRecord(start(options));
  }

  @Test
  @Concurrent
  void crossingAQuietDayForLongerThanTheFirstMinutesRaisesNoAlarm() throws Exception {
    traffic.write(stream, 1);
    emulator.shiftClock(RETENTION.minusMinutes(5));
    emulator.settings().emptyTimePerPoll(Duration.ofMinutes(30));
    traffic.write(stream, 1);
    try (LocalSource source = runUntilDescribed(start(POLLING).runUntilEmitted(1))) {
      for (int i = 0; i < 4; i++) {
        int polls = calls("GetRecords");
        source.runUntil(() -> calls("GetRecords") >= polls + 2);
        emulator.shiftClock(Duration.ofMinutes(4));
      }
      emulator.settings().emptyTimePerPoll(RETENTION);

      assertThat(writeAndRead(source, 1)).isEqualTo(traffic.written());
    }
  }

  @Test
  @Concurrent
  void pollingResumesALongQuietShardInAFewCalls() throws Exception {
    Snapshot snapshot;
    try (LocalSource source = start()) {
      writeAndRead(source, 1);
      emulator.shiftClock(Duration.ofHours(23));
      // Only a new subscription tells the reader the time.
      long quietUntil = emulator.now().minusSeconds(10).toEpochMilli();
      faults.expireSubscriptions();
      snapshot =
          source
              .runUntil(
                  () -> source.snapshot().splits.get(0).position().readUpToMillis() > quietUntil)
              .snapshot();
    }

    try (LocalSource source = restore(snapshot, POLLING)) {
      assertThat(writeAndRead(source, 1)).isEqualTo(writtenAfter(1));
    }
    assertThat(calls("GetRecords")).isLessThanOrEqualTo(3);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void anExpiredParentDoesNotHideALossInItsChild(boolean lingers) throws Exception {
    emulator.settings().expiredShardsLinger(lingers);
    traffic.write(stream, 1);
    stream.split(shard);
    Snapshot snapshot;
    try (LocalSource source = start()) {
      writeAndRead(source, 20);
      source.runUntilEmitted(21).runUntil(() -> source.snapshot().splits.size() == 2);
      snapshot = source.snapshot();
    }
    new Traffic().write(stream, 20);
    emulator.shiftClock(RETENTION.plusHours(1));
    traffic.write(stream, 20);

    try (LocalSource source = restore(snapshot)) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll("Data loss", "may have been trimmed");
    }
    assertThat(emulator.calls("GetShardIterator"))
        .filteredOn(call -> shard.equals(call.shardId()))
        .isNotEmpty()
        .allMatch(call -> lingers == (call.error() == null));
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {NOT_FOUND, INVALID, "ExpiredIteratorException"})
  void oneRefusalDuringTheCheckOfAnOldPositionRaisesNoAlarm(String error) throws Exception {
    emulator.settings().trimDelay(Duration.ofHours(6));
    traffic.write(stream, 10);
    Snapshot snapshot = snapshotAfter(4);
    emulator.shiftClock(RETENTION.plusHours(1));
    refuse(1, "GetRecords", error);

    try (LocalSource source = restore(snapshot)) {
      assertThat(source.runUntilEmitted(6).emitted()).isEqualTo(writtenAfter(4));
    }
    assertThat(calls("GetShardIterator")).isEqualTo(2);
  }

  /** Starts a job on four records that will be trimmed in 2, 4, 6 and 8 minutes. It takes one. */
  private LocalSource stallAtTheHorizon(String type) throws Exception {
    for (int i = 0; i < 4; i++) {
      traffic.write(stream, 1);
      emulator.shiftClock(Duration.ofMinutes(2));
    }
    emulator.shiftClock(RETENTION.minusMinutes(10));
    return runUntilDescribed(startSlowly(type).runUntilEmitted(1));
  }

  /** It gets one record at a time until {@link #resume}, as behind a sink that is still opening. */
  private LocalSource startSlowly(String type) throws Exception {
    emulator.settings().maxEventRecords(1).subscriptionBytesPerSecond(1);
    // A poll may then cross the quiet day between these records and the next.
    emulator.settings().emptyTimePerPoll(Duration.ofHours(12));
    return start("source.reader.type=" + type, "source.shard.get-records.max-record-count=1");
  }

  private LocalSource runUntilDescribed(LocalSource source) throws Exception {
    return source.runUntil(
        () -> {
          Snapshot snapshot = source.snapshot();
          return new EnumeratorStateSerializer()
                  .deserialize(snapshot.stateVersion, snapshot.state)
                  .streams()
                  .get(0)
                  .description()
                  .retentionMillis
              > 0;
        });
  }

  /** Writes 50 records, and 30 hours later one more, under a retention of a week. */
  private void writeThirtyHoursAgo() {
    stream.retention(Duration.ofDays(7));
    traffic.write(stream, 50);
    emulator.shiftClock(Duration.ofHours(30));
    traffic.write(stream, 1);
  }

  private static void assertLossBeforeAnyRecord(LocalSource started) throws Exception {
    try (LocalSource source = started) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll("Data loss", "may have been trimmed");
    }
  }

  private void resume() {
    faults.expireSubscriptions();
    emulator.settings().subscriptionBytesPerSecond(0);
  }
}
