package io.kinesisefo.failures;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.LocalFaultTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One reply proves nothing that cannot be undone: it costs no record and raises no alarm. */
class WrongRepliesTest extends LocalFaultTest {
  @ParameterizedTest
  @Concurrent
  @CsvSource({
    "ListShards, FAIL",
    "ListShards, WARN",
    "DescribeStreamSummary, FAIL",
    "DescribeStreamSummary, WARN"
  })
  void aStreamThatIsNotFoundOnceIsReadOn(String operation, String policy) throws Exception {
    try (LocalSource source =
        start("source.on-data-loss=" + policy, "source.shard.discovery.interval=100ms")) {
      writeAndRead(source, 10);
      Rule wrong = refuse(1, operation, NOT_FOUND);
      source.runUntil(() -> wrong.hits() == 1);
      int listings = calls("ListShards");
      source.runUntil(() -> calls("ListShards") >= listings + 3);

      assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
    }
    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {INVALID, NOT_FOUND})
  void aRenewalThatIsRefusedOnceIsMadeAgain(String error) throws Exception {
    try (LocalSource source = start()) {
      writeAndRead(source, 10);
      Rule wrong = refuse(1, SUBSCRIBE, error);
      faults.expireSubscriptions();
      source.runUntil(() -> wrong.hits() == 1);

      assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
    }
    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, SubscribeToShard", "POLLING, GetShardIterator"})
  void aRefusedNumberGivesWayToItsTime(String type, String operation) throws Exception {
    traffic.write(stream, 10);
    Snapshot snapshot = snapshotAfter(4);
    refuse(2, operation, INVALID);

    try (LocalSource source = restore(snapshot, "source.reader.type=" + type)) {
      assertThat(writeAndRead(source, 10)).isEqualTo(writtenAfter(4));
    }
    assertThat(emulator.calls(operation)).extracting(Call::positionType).endsWith("AT_TIMESTAMP");
  }

  @Test
  @Concurrent
  void aNumberWithNoKnownTimeSurvivesTwoRefusals() throws Exception {
    traffic.write(stream, 10);
    refuse(2, "GetShardIterator", INVALID);

    try (LocalSource source = start(POLLING, startAfter(stream, 3))) {
      assertThat(writeAndRead(source, 10)).isEqualTo(writtenAfter(4));
    }
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, FAIL", "POLLING, FAIL", "POLLING, WARN"})
  void aNumberThatStaysRefusedWithNoKnownTimeIsDataLoss(String type, String policy)
      throws Exception {
    EmulatedStream other = emulator.createStream("other", 1);
    traffic.write(stream, 10);
    new Traffic().write(other, 1);
    String loss = "Data loss: Kinesis refuses to read " + shard;

    try (LocalSource source =
        start(
            "source.reader.type=" + type, "source.on-data-loss=" + policy, startAfter(other, 0))) {
      if (policy.equals("FAIL")) {
        assertThatThrownBy(() -> source.runUntilEmitted(1)).hasMessageContaining(loss);
      } else {
        assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
        assertThat(warnings()).filteredOn(warning -> warning.startsWith(loss)).hasSize(1);
        assertThat(warnings()).anyMatch(copy -> copy.startsWith("Subtask 0: " + loss));
      }
    }
  }

  /** LocalStack gives such continuations, and then does not know them. */
  @Test
  @Concurrent
  void aContinuationOfZeroGivesWayToTheLastRecord() throws Exception {
    emulator.settings().zeroContinuations(true);
    try (LocalSource source = start()) {
      // The first renewal has no record to fall back to, and the second has.
      for (int renewal = 0; renewal < 2; renewal++) {
        source.runUntil(
            () ->
                source.snapshot().splits.stream()
                    .anyMatch(split -> "0".equals(split.position().continuation())));
        int subscribes = calls(SUBSCRIBE);
        faults.expireSubscriptions();
        source.runUntil(() -> calls(SUBSCRIBE) > subscribes);

        assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
      }
    }
    assertThat(emulator.calls(SUBSCRIBE)).extracting(Call::error).contains(NOT_FOUND);
    assertThat(warnings()).noneMatch(warning -> warning.contains("Data loss"));
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"EFO", "POLLING"})
  void aLagOfZeroBeforeTheTipMovesNoPositionAndEndsNoRead(String type) throws Exception {
    emulator.settings().zeroLagBeforeTip(true).maxEventRecords(2);
    for (int i = 0; i < 3; i++) {
      traffic.write(stream, 2);
      emulator.shiftClock(Duration.ofMinutes(25));
    }
    String[] options = {"source.reader.type=" + type, "source.stop.position=LATEST"};
    Snapshot snapshot = snapshotAfter(2, options);

    try (LocalSource source = restore(snapshot, options)) {
      assertThat(source.runToEnd()).isEqualTo(writtenAfter(2));
    }
  }

  @Test
  @Concurrent
  void aBacklogIsNotSkippedAfterRepliesThatUnderstatedIt() throws Exception {
    traffic.write(stream, 10);
    emulator.shiftClock(Duration.ofMinutes(5));
    faults.atomically(f -> f.emptyReplies().times(2));
    Snapshot snapshot = snapshotAfter(4, POLLING);

    try (LocalSource source = restore(snapshot)) {
      assertThat(writeAndRead(source, 1)).isEqualTo(writtenAfter(4));
    }
  }

  @Test
  @Concurrent
  void aConsumerThatIsNotFoundOnceNeedsNoRightToRegister() throws Exception {
    stream.registerConsumer(Sources.CONSUMER);
    faults.refuse("RegisterStreamConsumer", "AccessDeniedException");
    refuse(1, "DescribeStreamConsumer", NOT_FOUND);

    try (LocalSource source = start()) {
      assertThat(writeAndRead(source, 10)).isEqualTo(traffic.written());
    }
  }

  @Test
  @Concurrent
  void aConsumerThatIsNotFoundOnceIsStillDeregistered() throws Exception {
    try (LocalSource source = start("source.efo.lifecycle=JOB_MANAGED")) {
      writeAndRead(source, 10);
      refuse(1, "DescribeStreamConsumer", NOT_FOUND);
      Rule wrong = faults.atomically(f -> f.failInStream(NOT_FOUND).times(1));
      source.runUntil(() -> wrong.hits() == 1);
      writeAndRead(source, 10);
    }
    assertThat(calls("RegisterStreamConsumer")).isEqualTo(2);
    assertThat(calls("DeregisterStreamConsumer")).isEqualTo(1);
  }

  /** The option that starts our shard after a record of this stream. */
  private String startAfter(EmulatedStream from, int record) {
    String number = from.records(shard).get(record).sequenceNumber();
    return "source.init.shard-positions=" + String.join(",", stream.arn(), shard, number);
  }
}
