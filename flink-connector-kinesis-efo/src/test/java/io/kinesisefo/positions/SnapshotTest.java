package io.kinesisefo.positions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.split.Shard;
import io.kinesisefo.testing.Aggregates;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  private static final String FIRST = "shardId-000000000000";

  @Test
  void holdsTheChildrenRightAfterTheLastRecordOfTheLastEvent(KinesisEmulator emulator)
      throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 5);
    List<String> children = stream.split(FIRST);
    traffic.write(stream, 20);

    Snapshot snapshot;
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream))) {
      snapshot = source.runUntilEmitted(5).snapshot();
    }
    assertThat(snapshot.splits).hasSize(1);
    assertThat(snapshot.splits.get(0).children()).extracting(Shard::id).isEqualTo(children);

    try (LocalSource source = new LocalSource(Sources.of(emulator, stream), snapshot)) {
      assertThat(source.runUntilEmitted(20).emitted())
          .containsExactlyInAnyOrderElementsOf(traffic.written().subList(5, 25));
    }
    assertThat(emulator.calls("SubscribeToShard"))
        .extracting(Call::shardId)
        .containsOnlyOnce(FIRST);
  }

  @Test
  void childrenComeFromTheLastEventWithoutAListing(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 2);
    Traffic traffic = new Traffic().write(stream, 10);
    String rarely = "source.shard.discovery.interval=1h";
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream, rarely))) {
      source.runUntilEmitted(10);
      stream.split(stream.merge(FIRST, "shardId-000000000001"));
      traffic.write(stream, 10);
      assertThat(Traffic.byKey(source.runUntilEmitted(20).emitted()))
          .isEqualTo(Traffic.byKey(traffic.written()));
    }
    assertThat(emulator.calls("ListShards")).hasSize(1);
  }

  @Test
  void anIdleShardResumesAfterItsNewestContinuation(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    String record = stream.put("key", "old".getBytes(UTF_8)).sequenceNumber();
    Snapshot snapshot;
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream))) {
      source.runUntilEmitted(1).runUntil(() -> !continuation(source.snapshot()).equals(record));
      String earlier = continuation(source.snapshot());
      source.runUntil(
          () -> {
            String now = continuation(source.snapshot());
            return !now.equals(earlier) && now.equals(stream.lastContinuation(FIRST));
          });
      snapshot = source.snapshot();
    }
    assertThat(snapshot.splits.get(0).position().lastSequenceNumber()).isEqualTo(record);

    stream.put("key", "new".getBytes(UTF_8));
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream), snapshot)) {
      assertThat(source.runUntilEmitted(1).emitted()).containsExactly("new");
    }
    Call restored = emulator.calls("SubscribeToShard").get(1);
    assertThat(restored.positionType()).isEqualTo("AFTER_SEQUENCE_NUMBER");
    assertThat(restored.sequenceNumber()).isEqualTo(continuation(snapshot));
  }

  @ParameterizedTest
  @CsvSource({"EFO,EFO,true", "EFO,POLLING,true", "POLLING,EFO,true", "EFO,EFO,false"})
  void resumesInsideAnAggregate(
      String before, String after, boolean stillUnpacks, KinesisEmulator emulator)
      throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 4);
    stream.putToShard(FIRST, "outer", aggregate(10));
    stream.putToShard(FIRST, "plain", "last".getBytes(UTF_8));
    Snapshot snapshot;
    try (LocalSource source =
        new LocalSource(described(emulator, stream, "source.reader.type=" + before))) {
      snapshot = source.runUntilEmitted(3).snapshot();
      assertThat(source.emitted()).containsExactly("0 k0 v0", "1 k1 v1", "2 k2 v2");
    }
    KinesisEfoSource<String> restored =
        described(
            emulator,
            stream,
            "source.reader.type=" + after,
            "source.kpl.deaggregate=" + stillUnpacks);
    try (LocalSource source = new LocalSource(restored, snapshot)) {
      assertThat(source.runUntilEmitted(8).emitted())
          .containsExactly(
              "3 k3 v3",
              "4 k4 v4",
              "5 k5 v5",
              "6 k6 v6",
              "7 k7 v7",
              "8 k8 v8",
              "9 k9 v9",
              "0 plain last");
    }
  }

  @Test
  void passesAnAggregateWholeIfToldTo(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    stream.put("outer", aggregate(3));
    try (LocalSource source =
        new LocalSource(described(emulator, stream, "source.kpl.deaggregate=false"))) {
      assertThat(source.runUntilEmitted(1).emitted())
          .containsExactly("0 outer " + new String(aggregate(3), UTF_8));
    }
  }

  @Test
  void pollingOutlastsThrottlingEmptyRepliesAndExpiredIterators(KinesisEmulator emulator)
      throws Exception {
    emulator.settings().rateLimits(true);
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 30);
    emulator.faults().refuse("GetRecords", "ProvisionedThroughputExceededException").times(2);
    emulator.faults().emptyReplies().times(3);
    KinesisEfoSource<String> polling =
        Sources.of(
            emulator,
            stream,
            "source.reader.type=POLLING",
            "source.shard.get-records.max-record-count=10");
    try (LocalSource source = new LocalSource(polling)) {
      source.runUntilEmitted(10);
      emulator.faults().expireIterators();
      assertThat(source.runUntilEmitted(30).emitted()).isEqualTo(traffic.written());
    }
    List<Call> polls = emulator.calls("GetRecords");
    assertThat(polls)
        .extracting(Call::error)
        .filteredOn(error -> error != null)
        .containsExactly(
            "ProvisionedThroughputExceededException",
            "ProvisionedThroughputExceededException",
            "ExpiredIteratorException");
    for (int i = 1; i < polls.size(); i++) {
      assertThat(Duration.ofNanos(polls.get(i).nanoTime() - polls.get(i - 1).nanoTime()))
          .isGreaterThan(Duration.ofMillis(198));
    }
    assertThat(stream.consumerNames()).isEmpty();
  }

  private static String continuation(Snapshot snapshot) {
    return snapshot.splits.get(0).position().continuation();
  }

  private static byte[] aggregate(int size) {
    return Aggregates.of(
        IntStream.range(0, size)
            .mapToObj(i -> Map.entry("k" + i, ("v" + i).getBytes(UTF_8)))
            .collect(toList()));
  }

  private static KinesisEfoSource<String> described(
      KinesisEmulator emulator, EmulatedStream stream, String... options) {
    return KinesisEfoSource.<String>builder()
        .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream, options)))
        .setDeserializer(new Describing())
        .build();
  }

  private static final class Describing implements KinesisDeserializer<String> {
    @Override
    public void deserialize(KinesisRecord record, Collector<String> out) {
      String data = new String(record.data(), UTF_8);
      out.collect(record.subSequenceNumber() + " " + record.partitionKey() + " " + data);
    }
  }
}
