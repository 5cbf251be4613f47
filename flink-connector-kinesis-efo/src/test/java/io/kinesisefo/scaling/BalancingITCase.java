package io.kinesisefo.scaling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hot shards move between the subtasks of a real job. The simulation has the rarer faults. */
@Tag("long")
class BalancingITCase extends FaultTest {
  private static final String LOAD = "source.shard.balancing=LOAD";
  private static final String MOVES = "numShardMoves";

  private final List<String> written = new ArrayList<>();
  private final ScheduledExecutorService producer = Executors.newSingleThreadScheduledExecutor();
  @TempDir Path directory;

  @AfterEach
  void stopWriting() throws InterruptedException {
    producer.shutdown();
    assertThat(producer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  @Concurrent
  void spreadsFourHotNeighboursAndCatchesUpWithNothingLate() throws Exception {
    writeUnevenly(16, 4, 5);
    probe.slowDown(Duration.ofMillis(4));
    Job job =
        run(
            job(LOAD)
                .parallelism(4)
                .set("execution.checkpointing.interval", "2s")
                .watermarks(WatermarkStrategy.forMonotonousTimestamps())
                .through(values -> probe.clock(probe.valve(values))));

    job.await(() -> metric(job, MOVES) == 3);
    probe.slowDown(Duration.ZERO);
    // The watermark passes this only once the old subtask has ended its three holds.
    long now = emulator.now().toEpochMilli();
    job.await(() -> probe.watermark() > now);

    assertExact(job);
    assertThat(probe.late()).isEmpty();
    assertThat(metric(job, MOVES)).isEqualTo(3);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"EFO", "POLLING"})
  void staysExactThroughACrashAReshardAndARescaleAfterAMove(String type) throws Exception {
    List<String> shards = writeUnevenly(4, 2, 2);
    String[] options = {LOAD, ON_CHECKPOINT, "source.reader.type=" + type};
    Job job = run(job(options).restarts(1));

    job.await(() -> metric(job, MOVES) > 0);
    job.crash();
    String savepoint = stop(job, directory);
    stopWriting();
    stream.merge(shards.get(0), shards.get(1));
    written.addAll(traffic.write(stream, 200).written());

    assertExact(run(job(options).parallelism(3).from(savepoint)));
  }

  @Test
  @Concurrent
  void aRateLimitLetsCheckpointsPassAndShowsItsBacklog() throws Exception {
    writeUnevenly(2, 2, 5);
    Job job = run(job("source.rate-limit.records-per-second=20", SHORT_STALL));

    job.await(() -> metric(job, "pendingRecords") > 500);
    checkpoint(job);
    String savepoint = stop(job, directory);

    assertThat(warnings()).isEmpty();
    assertExact(run(job().from(savepoint)));
  }

  /** Twenty times a second, each hot shard gets some records. Twice a second, all get one. */
  private List<String> writeUnevenly(int shards, int hot, int recordsEachTime) {
    List<String> ids = createStream(shards);
    AtomicInteger ticks = new AtomicInteger();
    producer.scheduleAtFixedRate(
        () -> {
          boolean all = ticks.getAndIncrement() % 10 == 0;
          for (int shard = 0; shard < (all ? shards : hot); shard++) {
            for (int i = shard < hot ? recordsEachTime : 1; i > 0; i--) {
              String value = ids.get(shard) + ":" + written.size();
              stream.putToShard(ids.get(shard), "key", value.getBytes(UTF_8));
              written.add(value);
            }
          }
        },
        0,
        50,
        TimeUnit.MILLISECONDS);
    return ids;
  }

  private void assertExact(Job job) throws InterruptedException {
    stopWriting();
    job.await(() -> job.read().size() >= written.size());
    assertThat(Traffic.byKey(job.read())).isEqualTo(Traffic.byKey(written));
  }
}
