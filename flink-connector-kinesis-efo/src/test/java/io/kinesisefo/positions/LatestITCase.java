package io.kinesisefo.positions;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** LATEST is one moment on the service's clock, whatever happens before the first record. */
class LatestITCase extends FaultTest {
  private static final String LATEST = "source.init.position=LATEST";

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {-10, 10})
  void startsAtOnceAndMissesNothingWhenTheClocksDiffer(int minutes) throws Exception {
    emulator.shiftClock(Duration.ofMinutes(minutes - 5));
    createStream(2);
    writeThePast();
    Rule slow = faults.delay(SUBSCRIBE, Duration.ofSeconds(1));
    Job job = run(job(LATEST));

    job.await(() -> slow.hits() > 0);

    writeAndRead(job, 200);
    assertThat(emulator.calls(SUBSCRIBE)).allMatch(call -> call.error() == null);
  }

  @Test
  @Concurrent
  void keepsItsMomentThroughALostSubscriptionAndFailoversWithoutARecord() throws Exception {
    createStream(2);
    writeThePast();
    Rule lost = faults.breakEvents(Breakage.DROP_CONNECTION);
    Job job = run(new Job(probe.watch(source(LATEST))).restarts(2));
    job.await(() -> lost.hits() > 0);
    traffic.write(stream, 200);
    emulator.shiftClock(Duration.ofMinutes(5));
    checkpoint(job);

    job.crash();
    probe.failEnumerator();
    job.await(() -> job.starts() == 3);
    assertThat(job.read()).isEmpty();
    lost.cancel();

    writeAndRead(job, 200);
  }

  @Test
  @Concurrent
  void keepsItsMomentWhenTheWholeJobRestartsBeforeAnyCheckpoint() throws Exception {
    createStream(2);
    writeThePast();
    KinesisEfoSource<String> graph = source(LATEST);
    traffic.write(stream, 100);

    for (int run = 0; run < 2; run++) {
      // The Date header is rounded down, which would hide a later moment within the same second.
      Instant later = emulator.now().plusSeconds(2);
      Job job = run(new Job(graph));
      writeAndRead(job, 100);
      job.await(() -> emulator.now().isAfter(later));
      job.close();
    }
  }

  @Test
  @Concurrent
  void movesOnThroughEmptyEventsAndEmptyShardsOfAReshardedStream() throws Exception {
    createStream(2);
    stream.updateShardCount(3);
    writeThePast();
    Job job = run(job(LATEST));

    renewSubscriptions(job);
    for (String shard : stream.openShardIds()) {
      assertThat(subscribes(shard))
          .extracting(Call::positionType)
          .startsWith("AT_TIMESTAMP")
          .endsWith("AFTER_SEQUENCE_NUMBER");
    }
    stream.updateShardCount(5);
    stream.updateShardCount(2);

    writeAndRead(job, 200);
  }

  private void writeThePast() {
    new Traffic().write(stream, 200);
    emulator.shiftClock(Duration.ofMinutes(5));
  }
}
