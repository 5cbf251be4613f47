package io.kinesisefo.resharding;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReshardingITCase extends ClusterTest {
  private static final String ORDERED = "source.shard.handoff=ON_CHECKPOINT";

  @ParameterizedTest
  @ValueSource(strings = {"EFO", "POLLING"})
  void readsEachRecordOnceAndInOrderUpTo48ShardsAndDownToOne(String type, KinesisEmulator emulator)
      throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 3);
    Traffic traffic = new Traffic();
    try (Job job =
        new Job(Sources.of(emulator, stream, ORDERED, "source.reader.type=" + type))
            .parallelism(4)
            .restarts(3)
            .through(values -> values.keyBy(Traffic::keyOf).map(ReshardingITCase::slowly))
            .start()) {
      for (int shards : new int[] {6, 12, 24, 48, 24, 12, 6, 3, 2, 1}) {
        int before = traffic.written().size();
        traffic.write(stream, 600);
        stream.updateShardCount(shards);
        traffic.write(stream, 600);
        job.await(() -> job.read().size() > before);
        if (shards == 48 || shards == 3 || shards == 1) {
          job.crash();
        }
      }
      job.awaitExactly(traffic.write(stream, 600));
      assertThat(job.starts()).isEqualTo(4);
      assertThat(stream.openShardIds()).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"EFO", "POLLING"})
  void restoresAtOtherParallelismsAndSwitchesItsFeed(
      String middle, KinesisEmulator emulator, @TempDir Path savepoints) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 4);
    Traffic traffic = new Traffic();
    String savepoint = null;
    for (int subtasks : new int[] {4, 2, 6}) {
      String type = "source.reader.type=" + (subtasks == 2 ? middle : "EFO");
      Job job = new Job(Sources.of(emulator, stream, ORDERED, type)).parallelism(subtasks);
      traffic.write(stream, 400);
      stream.updateShardCount(subtasks + 1);
      try (Job running = (savepoint == null ? job : job.from(savepoint)).start()) {
        running.awaitExactly(traffic.write(stream, 400));
        if (subtasks != 6) {
          stream.split(stream.openShardIds().get(0));
          traffic.write(stream, 400);
          savepoint = running.stop(savepoints);
        }
      }
    }
  }

  private static String slowly(String value) {
    LockSupport.parkNanos(200_000);
    return value;
  }
}
