package io.kinesisefo.eventtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A record's timestamp here is its number in the traffic, so each shard's timestamps ascend. */
class EventTimeITCase extends FaultTest {
  /** Traffic goes round its keys in this many records, so each open shard has one of the last. */
  private static final int ROUND = 200;

  private static final String PAUSES = "SourceReader.pauseOrResumeSplits";

  @Test
  @Concurrent
  void advancesWithMoreSubtasksThanShards() throws Exception {
    createStream(1);
    Job job = run(timed(ascending()).parallelism(4));

    writeAndAdvance(job);
  }

  @Test
  @Concurrent
  void advancesAfterMergingDownToOneShardAndAfterARestart() throws Exception {
    createStream(4);
    Job job = run(timed(ascending(), ON_CHECKPOINT).parallelism(4).restarts(1));
    writeAndAdvance(job);

    stream.updateShardCount(1);

    writeAndAdvance(job);
    checkpoint(job);
    job.crash();
    writeAndAdvance(job);
  }

  @Test
  @Concurrent
  void countsASpareSubtaskAsSoonAsAChildHasMovedThere() throws Exception {
    String parent = createStream(1).get(0);
    Job job = run(timed(ascending()));
    writeAndAdvance(job);

    List<String> children = stream.split(parent);
    job.await(() -> metric(job, "numShardMoves") == 1);
    renewSubscriptions(job);

    children.forEach(child -> holdBack(job, child));
  }

  @Test
  @Concurrent
  void keepsAQuietShardsWatermarkWhenItMoves() throws Exception {
    String parent = createStream(1).get(0);
    List<String> children = stream.split(parent);
    put(children.get(0), 100);
    put(children.get(1), 1000);
    Job job = run(timed(ascending()));
    job.await(() -> metric(job, "numShardMoves") == 1);

    put(children.get(0), 2000);

    job.await(() -> probe.watermark() == 999);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {1, 2})
  void waitsForAShardWhoseFirstEventIsDelayedAndThenForItsChild(int subtasks) throws Exception {
    String slow = createStream(4).get(0);
    String slowChild = "shardId-000000000005";
    Rule first = faults.refuse(SUBSCRIBE, "LimitExceededException").forShard(slow);
    Rule second = faults.refuse(SUBSCRIBE, "LimitExceededException").forShard(slowChild);
    traffic.write(stream, 1000);
    assertThat(stream.split(slow)).contains(slowChild);
    traffic.write(stream, 1000);
    Job job = run(timed(ascending(), ON_CHECKPOINT).parallelism(subtasks));

    job.await(() -> job.read().size() > 1000 && first.hits() >= 2);
    assertThat(probe.watermark()).isNegative();
    first.cancel();
    job.await(() -> second.hits() >= 2);
    assertThat(probe.watermark()).isLessThan(1000);
    second.cancel();

    writeAndAdvance(job);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void holdsAMergesChildAndTheWatermarkForItsSlowerParent(boolean aligned) throws Exception {
    List<String> shards = createStream(3);
    traffic.write(stream, 1000);
    List<String> halves = stream.split(shards.get(1));
    traffic.write(stream, 1000);
    String merged = stream.merge(halves.get(1), shards.get(2));
    traffic.write(stream, 1000);
    stream.split(merged);
    traffic.write(stream, 1000);
    Rule slow = faults.refuse(SUBSCRIBE, "LimitExceededException").forShard(halves.get(1));
    Job job = run(timed(aligned ? aligned() : ascending(), ON_CHECKPOINT));

    job.await(() -> slow.hits() >= 2);
    assertThat(subscribes(merged)).isEmpty();
    slow.cancel();

    writeAndAdvance(job);
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({
    "1, true, IMMEDIATE",
    "3, false, IMMEDIATE",
    "3, true, IMMEDIATE",
    "3, true, ON_CHECKPOINT"
  })
  void catchesUpThroughSplitsAndMergesWithNothingLate(int subtasks, boolean aligned, String handoff)
      throws Exception {
    createStream(4);
    for (int shards : new int[] {8, 5, 3, 6, 4}) {
      traffic.write(stream, 1000);
      stream.updateShardCount(shards);
    }
    traffic.write(stream, 1000);
    emulator.settings().maxEventRecords(50);
    probe.slowDown(Duration.ofNanos(500_000));

    Job job =
        run(
            timed(aligned ? aligned() : ascending(), "source.shard.handoff=" + handoff)
                .parallelism(subtasks));

    job.await(() -> job.read().size() >= 6000 && probe.watermark() >= 6000 - ROUND - 1);
    assertThat(job.read().stream().sorted().collect(toList()))
        .isEqualTo(traffic.written().stream().sorted().collect(toList()));
    assertThat(probe.late()).isEmpty();
    assertThat(probe.calls(PAUSES) > 0).isEqualTo(aligned);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {1, 2})
  void passesAQuietShardOnlyWithAnIdlenessSetting(int subtasks) throws Exception {
    String busy = createStream(2).get(0);
    put(busy, 1000);
    Job strict = run(timed(ascending()).parallelism(subtasks));
    strict.await(() -> strict.read().size() == 1);
    renewSubscriptions(strict);
    assertThat(probe.watermark()).isNegative();
    strict.close();

    Job job = run(timed(ascending().withIdleness(Duration.ofMillis(500))).parallelism(subtasks));

    AtomicLong time = new AtomicLong(1000);
    job.await(() -> put(busy, time.incrementAndGet()) && probe.watermark() > 1000);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {1, 3})
  void letsAQuietShardGoIdleButNotOneThatIsRefused(int subtasks) throws Exception {
    List<String> shards = createStream(3);
    String busy = shards.get(0);
    String refused = shards.get(1);
    Rule outage = faults.refuse(SUBSCRIBE, "InternalFailureException").forShard(refused);
    put(refused, 5);
    Job job = run(timed(ascending().withIdleness(Duration.ofSeconds(1))).parallelism(subtasks));
    AtomicLong time = new AtomicLong(1000);

    job.await(() -> put(busy, time.incrementAndGet()) && outage.hits() >= 3);
    assertThat(probe.watermark()).isNegative();
    assertThat(metric(job, refused + ".condition")).as("unreachable").isEqualTo(8);
    job.await(() -> metric(job, shards.get(2) + ".condition") == 1);

    outage.cancel();
    job.await(() -> put(busy, time.incrementAndGet()) && probe.watermark() > 1000);
    assertThat(job.read()).contains(refused + ":5");
    assertThat(probe.late()).isEmpty();

    put(refused, 6);
    job.await(() -> metric(job, "numLateRecords") == 1);
  }

  @Test
  @Concurrent
  void pausesAShardThatIsAheadWithoutStarvingTheOtherOfTheBudget() throws Exception {
    List<String> shards = createStream(2);
    Job job = run(timed(aligned(), "source.reader.buffer-size=1mb").parallelism(1));
    long ahead = runAheadUntilPaused(job, shards);

    for (int i = 1; i <= 20_000; i++) {
      put(shards.get(1), ahead + i);
    }
    for (int i = 0; i < 20_000; i++) {
      put(shards.get(0), 1);
    }

    job.await(() -> count(job, shards.get(0)) == 20_001);
    assertThat(count(job, shards.get(1))).isLessThan(10_000);
    put(shards.get(0), ahead + 20_000);
    job.await(() -> job.read().contains(shards.get(1) + ":" + (ahead + 20_000)));
    assertThat(probe.late()).isEmpty();
  }

  @Test
  @Concurrent
  void resumesAShardThatWasPausedBeyondItsIdlenessAndItsSubscription() throws Exception {
    List<String> shards = createStream(2);
    emulator.settings().subscriptionLifetime(Duration.ofSeconds(1));
    Job job = run(timed(aligned().withIdleness(Duration.ofSeconds(1))).parallelism(1));
    long ahead = runAheadUntilPaused(job, shards);
    put(shards.get(1), ahead + 1);
    emulator.settings().subscriptionLifetime(Duration.ofMillis(1500));

    int before = subscribes(shards.get(0)).size();
    job.await(() -> put(shards.get(0), 1) && subscribes(shards.get(0)).size() >= before + 2);
    put(shards.get(0), ahead);

    job.await(() -> job.read().contains(shards.get(1) + ":" + (ahead + 1)));
    int written = shards.stream().mapToInt(shard -> stream.records(shard).size()).sum();
    job.await(() -> job.read().size() == written);
  }

  @Test
  @Concurrent
  void acceptsAGeneratorThatEmitsWithoutRecords() throws Exception {
    createStream(1);
    faults.delay("ListShards", Duration.ofMillis(500));
    WatermarkStrategy<String> clock =
        WatermarkStrategy.<String>forGenerator(context -> new WallClock())
            .withWatermarkAlignment("all", Duration.ofSeconds(5), Duration.ofMillis(20));
    Job job = run(timed(clock));

    writeAndRead(job, 200);
    stream.updateShardCount(2);
    writeAndRead(job, 200);

    long now = System.currentTimeMillis();
    job.await(() -> probe.watermark() > now);
  }

  /** Keeps the first shard at time 1, and returns the time of the second's last record. */
  private long runAheadUntilPaused(Job job, List<String> shards) {
    put(shards.get(0), 1);
    put(shards.get(1), 1);
    job.await(() -> probe.watermark() == 0);
    AtomicLong time = new AtomicLong(1000);
    job.await(() -> put(shards.get(1), time.incrementAndGet()) && probe.calls(PAUSES) > 0);
    return time.get();
  }

  /** Writes while one shard cannot be read, and expects the watermark to wait for it. */
  private void holdBack(Job job, String shard) {
    Rule broken = faults.atomically(f -> f.breakEvents(Breakage.RESET).forShard(shard));
    int before = traffic.written().size();
    traffic.write(stream, 1000);
    job.await(() -> job.read().size() > before && broken.hits() >= 2);
    assertThat(probe.watermark()).isLessThan(before);
    broken.cancel();
    writeAndAdvance(job);
  }

  private void writeAndAdvance(Job job) {
    writeAndRead(job, ROUND);
    job.await(() -> probe.watermark() >= traffic.written().size() - ROUND - 1);
    assertThat(probe.late()).isEmpty();
  }

  private boolean put(String shard, long time) {
    return stream.putToShard(shard, "key", (shard + ":" + time).getBytes(UTF_8)) != null;
  }

  private static long count(Job job, String shard) {
    return job.read().stream().filter(value -> value.startsWith(shard)).count();
  }

  private Job timed(WatermarkStrategy<String> strategy, String... options) {
    return new Job(probe.watch(source(options)))
        .watermarks(strategy)
        .through(values -> probe.clock(probe.valve(values)));
  }

  private static WatermarkStrategy<String> ascending() {
    return WatermarkStrategy.<String>forMonotonousTimestamps()
        .withTimestampAssigner((v, arrival) -> Long.parseLong(v.substring(v.indexOf(':') + 1)));
  }

  private static WatermarkStrategy<String> aligned() {
    return ascending().withWatermarkAlignment("all", Duration.ofMillis(250), Duration.ofMillis(20));
  }

  private static final class WallClock implements WatermarkGenerator<String> {
    @Override
    public void onEvent(String value, long timestamp, WatermarkOutput output) {}

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(System.currentTimeMillis()));
    }
  }
}
