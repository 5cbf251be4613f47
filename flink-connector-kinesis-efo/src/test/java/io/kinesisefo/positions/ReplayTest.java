package io.kinesisefo.positions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.SequenceRange;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.emulator.StoredRecord;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import io.kinesisefo.testing.Sources;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records 0 to 9 lie in a parent, 10 to 14 in its first child and 15 to 19 in its second. */
class ReplayTest {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  private static final String WARN = "source.on-data-loss=WARN";

  private final List<StoredRecord> records = new ArrayList<>();
  private KinesisEmulator emulator;
  private EmulatedStream stream;

  @BeforeEach
  void write(KinesisEmulator fresh) {
    emulator = fresh;
    stream = emulator.createStream("orders", 1);
    String parent = stream.openShardIds().get(0);
    write(parent, 10);
    stream.split(parent).forEach(child -> write(child, 5));
  }

  @Test
  void readsExactlyItsRangesInOrderAndRegistersNothing() throws Exception {
    List<SequenceRange> ranges = List.of(range(11, 12), range(7, 9), range(1, 2), range(4, 4));
    assertThat(replay(ranges)).containsExactly("1", "2", "4", "7", "8", "9", "11", "12");
    assertThat(emulator.calls("RegisterStreamConsumer")).isEmpty();
    assertThat(emulator.calls("SubscribeToShard")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void goesOnFromASnapshot(int emitted) throws Exception {
    List<SequenceRange> ranges = List.of(range(1, 2), range(7, 8), range(16, 16));
    Snapshot snapshot = snapshotAfter(emitted, ranges);
    try (LocalSource source = new LocalSource(source(ranges), snapshot)) {
      assertThat(source.runToEnd())
          .isEqualTo(List.of("1", "2", "7", "8", "16").subList(emitted, 5));
    }
  }

  @Test
  void refusesTheStateOfOtherRanges() throws Exception {
    Snapshot snapshot = snapshotAfter(1, List.of(range(5, 7)));
    try (LocalSource source = new LocalSource(source(List.of(range(1, 7))), snapshot)) {
      assertThatThrownBy(source::runToEnd).hasMessageContaining("other source.replay.ranges");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTrimmedFirstRecordIsDataLoss(boolean refused) throws Exception {
    emulator.settings().refuseTrimmedNumbers(refused);
    stream.trimBefore(records.get(3).arrival());
    List<SequenceRange> ranges = List.of(range(0, 1), range(2, 5));
    assertThatThrownBy(() -> replay(ranges))
        .hasMessageContainingAll("Data loss", range(0, 1).toString(), "source.on-data-loss");
    assertThat(replay(ranges, WARN)).containsExactly("3", "4", "5");
  }

  @Test
  void anExpiredShardIsDataLoss() {
    stream.trimBefore(records.get(12).arrival());
    assertThatThrownBy(() -> replay(List.of(range(0, 1))))
        .hasMessageContainingAll("Data loss", range(0, 1).toString());
  }

  /** The end lies between two records, beyond the shard's end, or beyond an open shard's tip. */
  @ParameterizedTest
  @ValueSource(ints = {5, 9, 14})
  void failsIfTheLastRecordNeverComes(int before) {
    StoredRecord first = records.get(before - 2);
    String beyond = new BigInteger(number(before)).add(BigInteger.ONE).toString();
    SequenceRange range =
        SequenceRange.of(stream.arn(), first.shardId(), first.sequenceNumber(), beyond);
    assertThatThrownBy(() -> replay(List.of(range), WARN))
        .hasMessageContainingAll(range.toString(), "cannot be read whole");
  }

  @Test
  void retriesUpToItsTimeLimit() throws Exception {
    List<SequenceRange> ranges = List.of(range(1, 2));
    emulator.faults().refuse("GetRecords", "InternalFailureException").times(2);
    emulator.faults().emptyReplies().times(3);
    assertThat(replay(ranges)).containsExactly("1", "2");

    emulator.faults().refuse("GetRecords", "InternalFailureException");
    assertThatThrownBy(() -> replay(ranges, "source.replay.timeout=500ms"))
        .hasMessageContainingAll(ranges.get(0).toString(), "source.replay.timeout");
  }

  @Test
  void aNamedShardStartsAfterItsNumberAndItsChildrenAtTheirBeginning() throws Exception {
    assertThat(readFrom(7, "source.init.position=LATEST"))
        .startsWith("8", "9")
        .hasSize(12)
        .contains("10", "19");
  }

  @Test
  void aNamedShardsAncestorsAreSkippedAndOthersFollowTheStartPosition() throws Exception {
    assertThat(readFrom(12)).containsExactlyInAnyOrder("13", "14", "15", "16", "17", "18", "19");
    assertThat(readFrom(12, "source.init.position=LATEST")).containsExactly("13", "14");
  }

  @Test
  void aNamedPositionThatIsTrimmedOrForeignIsDataLoss() {
    String foreign = stream.arn() + "," + records.get(10).shardId() + "," + number(17);
    assertThatThrownBy(() -> readFrom(0, "source.init.shard-positions=" + foreign))
        .hasMessageContainingAll("Data loss", number(17));
    String absent = stream.arn() + ",shardId-000000000009,1";
    assertThatThrownBy(() -> readFrom(0, "source.init.shard-positions=" + absent))
        .hasMessageContainingAll("Data loss", "shardId-000000000009");
    stream.trimBefore(records.get(5).arrival());
    assertThatThrownBy(() -> readFrom(2)).hasMessageContainingAll("Data loss", number(2));
  }

  private List<String> readFrom(int record, String... more) throws Exception {
    String position = stream.arn() + "," + records.get(record).shardId() + "," + number(record);
    List<String> options = new ArrayList<>();
    options.add("source.init.shard-positions=" + position);
    options.add("source.stop.position=LATEST");
    options.addAll(List.of(more));
    // With a record beyond the stop, no shard has to wait for the stop to pass.
    emulator.shiftClock(Duration.ofMinutes(1));
    try (LocalSource source =
        new LocalSource(Sources.of(emulator, stream, options.toArray(String[]::new)))) {
      source.runUntil(() -> !source.snapshot().splits.isEmpty());
      emulator.shiftClock(Duration.ofMinutes(1));
      stream.openShardIds().forEach(id -> stream.putToShard(id, "key", "late".getBytes(UTF_8)));
      List<String> read = new ArrayList<>(source.runToEnd());
      read.removeIf("late"::equals);
      return read;
    }
  }

  private Snapshot snapshotAfter(int emitted, List<SequenceRange> ranges) throws Exception {
    try (LocalSource source = new LocalSource(source(ranges))) {
      return source.runUntilEmitted(emitted).snapshot();
    }
  }

  private List<String> replay(List<SequenceRange> ranges, String... options) throws Exception {
    try (LocalSource source = new LocalSource(source(ranges, options))) {
      return source.runToEnd();
    }
  }

  private KinesisEfoSource<String> source(List<SequenceRange> ranges, String... options) {
    return KinesisEfoSource.<String>builder()
        .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream, options)))
        .setReplayRanges(ranges)
        .setDeserializationSchema(new SimpleStringSchema())
        .build();
  }

  private SequenceRange range(int from, int to) {
    return SequenceRange.of(stream.arn(), records.get(from).shardId(), number(from), number(to));
  }

  private String number(int record) {
    return records.get(record).sequenceNumber();
  }

  private void write(String shardId, int count) {
    for (int i = 0; i < count; i++) {
      emulator.shiftClock(Duration.ofSeconds(5));
      byte[] data = String.valueOf(records.size()).getBytes(UTF_8);
      records.add(stream.putToShard(shardId, "key", data));
    }
  }
}
