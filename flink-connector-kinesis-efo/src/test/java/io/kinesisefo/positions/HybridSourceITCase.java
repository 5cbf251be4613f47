package io.kinesisefo.positions;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.base.source.hybrid.HybridSource;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.io.InputStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source as any part of a HybridSource. */
class HybridSourceITCase extends FaultTest {
  private static final int HISTORY = 100;

  @ParameterizedTest
  @Concurrent
  @CsvSource({"4, false", "4, true", "1, false", "1, true"})
  void takesOverFailsOverAndFollowsASplit(int shards, boolean globally) throws Exception {
    createStream(shards);
    Job job =
        run(
            new Job(HybridSource.builder(new History()).addSource(probe.watch(source())).build())
                .restarts(1));
    writeAndReadAfterHistory(job);
    checkpoint(job);

    if (globally) {
      probe.failEnumerator();
      job.await(() -> job.starts() == 2);
    } else {
      job.crash();
    }
    writeAndReadAfterHistory(job);
    stream.split(stream.openShardIds().get(0));

    writeAndReadAfterHistory(job);
  }

  /** Checkpoints come only on demand here, so the crash can follow the switch with or without. */
  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void followsItselfThroughFailoversBeforeAndAfterTheSwitch(boolean checkpointed) throws Exception {
    createStream(2);
    traffic.write(stream, 200);
    stream.updateShardCount(4);
    traffic.write(stream, 200);
    KinesisEfoSource<String> first = source("source.stop.position=LATEST");
    stream = emulator.createStream(name + "-next", 1);
    Job job =
        run(
            new Job(HybridSource.builder(first).addSource(source()).build())
                .set("execution.checkpointing.interval", "1h")
                .set("execution.checkpointing.min-pause", "59min")
                .parallelism(3)
                .restarts(2));
    job.await(() -> job.read().size() == 400);
    job.crash(() -> tryCheckpoint(job));
    while (stream.consumerNames().isEmpty()) {
      tryCheckpoint(job);
      Thread.sleep(200);
    }
    writeAndRead(job, 100);
    job.await(() -> total(job, name + "-next.*recordsRead") == 100);
    Rule outage = faults.refuse(SUBSCRIBE, "InternalFailureException");
    faults.expireSubscriptions();
    job.await(() -> metric(job, "maxMillisSinceLastEvent") > 1000);
    outage.cancel();
    if (checkpointed) {
      checkpoint(job);
    }

    job.crash(() -> traffic.write(stream, 1));
    stream.split(stream.openShardIds().get(0));

    writeAndRead(job, 100);
  }

  @Test
  @Concurrent
  void makesWayForAnotherSourceThroughAFailoverAfterTheSwitch() throws Exception {
    createStream(1);
    traffic.write(stream, 200);
    Source<String, ?, ?> endless =
        new DataGeneratorSource<>(
            i -> "next:" + i, Long.MAX_VALUE / 2, RateLimiterStrategy.perSecond(50), Types.STRING);
    Job job =
        run(
            new Job(
                    HybridSource.builder(source("source.stop.position=LATEST"))
                        .addSource(endless)
                        .build())
                .restarts(1));
    job.await(() -> job.read().size() > 200);

    job.crash();

    job.await(() -> job.read().size() > 250);
    assertThat(job.read().subList(0, 200)).isEqualTo(traffic.written());
    assertThat(job.read()).doesNotHaveDuplicates();
  }

  private void writeAndReadAfterHistory(Job job) {
    List<String> all = new ArrayList<>(traffic.write(stream, 400).written());
    IntStream.range(0, HISTORY).forEach(i -> all.add("history" + i + ":0"));
    job.await(() -> job.read().size() >= all.size());
    assertThat(Traffic.byKey(job.read())).isEqualTo(Traffic.byKey(all));
  }

  /**
   * Its reader rests once it has ended. Flink would otherwise poll it in a loop until the switch,
   * with an event to the coordinator each time, and swamp a small machine.
   */
  private static final class History extends DataGeneratorSource<String> {
    History() {
      super(i -> "history" + i + ":0", HISTORY, Types.STRING);
    }

    @Override
    @SuppressWarnings("unchecked")
    public SourceReader<String, NumberSequenceSplit> createReader(SourceReaderContext context)
        throws Exception {
      SourceReader<String, NumberSequenceSplit> reader = super.createReader(context);
      AtomicBoolean ended = new AtomicBoolean();
      return (SourceReader<String, NumberSequenceSplit>)
          Proxy.newProxyInstance(
              SourceReader.class.getClassLoader(),
              new Class<?>[] {SourceReader.class},
              (proxy, method, arguments) -> {
                Object result = method.invoke(reader, arguments);
                ended.compareAndSet(false, result == InputStatus.END_OF_INPUT);
                boolean rests = ended.get() && method.getName().equals("isAvailable");
                return rests ? new CompletableFuture<Void>() : result;
              });
    }
  }
}
