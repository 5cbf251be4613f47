package io.kinesisefo.positions;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.SequenceRange;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.StoredRecord;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BoundedITCase extends ClusterTest {
  private static final String UNTIL_NOW = "source.stop.position=LATEST";

  /** In batch mode there are more subtasks than the cluster has slots. */
  @ParameterizedTest
  @CsvSource({"EFO,STREAMING,3", "POLLING,STREAMING,3", "EFO,BATCH,14", "POLLING,BATCH,2"})
  void stopsAtATimeWithEmptyQuietAndReshardedShards(
      String type, String mode, int subtasks, KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 8);
    Traffic traffic = new Traffic().write(stream, 4);
    stream.updateShardCount(5);
    List<String> wanted = traffic.write(stream, 300).written();
    emulator.shiftClock(Duration.ofMinutes(1));
    String stop = "source.stop.timestamp=" + emulator.now();
    emulator.shiftClock(Duration.ofMinutes(1));
    traffic.write(stream, 2);
    stream.updateShardCount(6);
    traffic.write(stream, 2);

    KinesisEfoSource<String> source =
        Sources.of(
            emulator,
            stream,
            "source.reader.type=" + type,
            "source.stop.position=AT_TIMESTAMP",
            stop);
    try (Job job =
        new Job(source).set("execution.runtime-mode", mode).parallelism(subtasks).start()) {
      assertThat(job.awaitEnd()).containsExactlyInAnyOrderElementsOf(wanted);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"EFO", "POLLING"})
  void stopsAtLatestThoughNoRecordComes(String type, KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 3);
    Traffic traffic = new Traffic().write(stream, 2);
    try (Job job =
        new Job(Sources.of(emulator, stream, UNTIL_NOW, "source.reader.type=" + type)).start()) {
      assertThat(job.awaitEnd()).containsExactlyInAnyOrderElementsOf(traffic.written());
    }
  }

  @Test
  void aRestoreDoesNotMoveTheStop(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 10);
    LocalSource.Snapshot snapshot;
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream, UNTIL_NOW))) {
      snapshot = source.runUntilEmitted(4).snapshot();
    }
    emulator.shiftClock(Duration.ofMinutes(1));
    traffic.write(stream, 10);
    emulator.shiftClock(Duration.ofMinutes(1));
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream, UNTIL_NOW), snapshot)) {
      assertThat(source.runToEnd()).isEqualTo(traffic.written().subList(4, 10));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"STREAMING", "BATCH"})
  void aReplayFinishes(String mode, KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 20);
    String shard = stream.openShardIds().get(0);
    List<StoredRecord> records = stream.records(shard);
    SequenceRange range =
        SequenceRange.of(
            stream.arn(), shard, records.get(5).sequenceNumber(), records.get(9).sequenceNumber());
    try (Job job =
        new Job(Sources.of(emulator, stream, "source.replay.ranges=" + range))
            .set("execution.runtime-mode", mode)
            .start()) {
      assertThat(job.awaitEnd()).isEqualTo(traffic.written().subList(5, 10));
    }
  }
}
