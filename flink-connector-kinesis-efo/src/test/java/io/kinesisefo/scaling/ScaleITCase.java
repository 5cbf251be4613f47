package io.kinesisefo.scaling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that only show with many shards or subtasks. */
class ScaleITCase extends FaultTest {
  @BeforeEach
  void beatSlowly() {
    emulator.settings().heartbeat(Duration.ofSeconds(1));
  }

  /** It runs alone, since a stall time-out this short would fire while the others start. */
  @Test
  void leavesOneSubscriptionAShardAfterAnswersThatCameTooLate() throws Exception {
    List<String> shards = createStream(200);
    Job job = run(job("source.efo.stall.timeout=4s").parallelism(1));
    writeAndRead(job, 400);
    job.await(() -> emulator.openSubscriptions() == 200);

    long stallsAtStart = metric(job, "stalled.numResubscriptions");
    Rule late = faults.delay(SUBSCRIBE, Duration.ofMillis(4100));
    job.await(
        () -> {
          // An answer can beat its time-out if the JVM pauses. That shard must call again.
          faults.expireSubscriptions();
          return metric(job, "stalled.numResubscriptions") >= stallsAtStart + 200;
        });
    late.cancel();
    job.await(() -> emulator.calls(SUBSCRIBE).size() >= 600);

    writeAndRead(job, 400);
    job.await(() -> emulator.openSubscriptions() == 200);
    for (String shard : shards) {
      assertThat(pauses(shard)).hasSizeLessThan(6).allMatch(millis -> millis >= 1000);
    }
    int needed = shards.size() / emulator.settings().maxStreamsPerConnection();
    assertThat(emulator.openConnections()).isLessThan(needed + 18);
  }

  @Test
  @Concurrent
  void neverMixesUpThePositionsOf500ShardsThatBreakAtRandom() throws Exception {
    List<String> shards = createStream(500);
    Job job = run(job());
    List<String> written = new ArrayList<>();
    Random random = new Random(1);

    for (int round = 0; round < 3; round++) {
      for (String shard : shards) {
        if (random.nextInt(4) == 0) {
          faults.atomically(f -> f.breakEvents(Breakage.RESET).forShard(shard).times(1));
        }
        String value = shard + ":" + round;
        stream.putToShard(shard, "key", value.getBytes(UTF_8));
        written.add(value);
      }
      job.await(() -> job.read().size() >= written.size());
    }

    assertThat(Traffic.byKey(job.read())).isEqualTo(Traffic.byKey(written));
    assertThat(emulator.calls(SUBSCRIBE))
        .hasSizeGreaterThan(700)
        .allMatch(call -> call.error() == null && call.http2());
  }

  @Test
  void finds2500ShardsThoughAPageTokenExpires() throws Exception {
    emulator.settings().heartbeat(Duration.ofHours(1));
    List<String> shards = createStream(2500);
    shards.forEach(shard -> stream.putToShard(shard, "key", shard.getBytes(UTF_8)));
    faults.delay("ListShards", Duration.ofMillis(200));
    Job job = run(job());

    job.await(
        () -> {
          faults.expirePageTokens();
          return refusals("ListShards", "ExpiredNextTokenException") > 0;
        });

    job.await(() -> job.read().size() >= shards.size());
    assertThat(job.read().stream().sorted()).containsExactlyElementsOf(shards);
  }

  @Test
  @Concurrent
  void startsAHundredSubtasksWithinTheRatesOfControlCalls() throws Exception {
    createStream(4);
    emulator.settings().rateLimits(true);
    faults.refuse("DescribeStreamConsumer", "LimitExceededException").times(2);
    faults.refuse("RegisterStreamConsumer", "LimitExceededException").times(2);

    writeAndRead(run(job().parallelism(100).set("execution.checkpointing.interval", "2s")), 400);

    List<Call> calls = emulator.calls("RegisterStreamConsumer");
    assertThat(calls).hasSize(3);
    assertThat(Duration.ofNanos(calls.get(2).nanoTime() - calls.get(0).nanoTime()))
        .isGreaterThanOrEqualTo(Duration.ofMillis(750));
    assertThat(emulator.calls("DescribeStreamConsumer")).hasSizeLessThan(10);
  }
}
