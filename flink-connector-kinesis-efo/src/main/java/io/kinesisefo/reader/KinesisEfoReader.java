package io.kinesisefo.reader;

import static org.apache.flink.util.Preconditions.checkState;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.event.LogLineEvent;
import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.ReportSplitsEvent;
import io.kinesisefo.event.RequestSplitsEvent;
import io.kinesisefo.event.SplitLoadsEvent;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Clock;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.LegacyStateGuard;
import io.kinesisefo.metrics.ReaderMetrics;
import io.kinesisefo.reader.emit.Emitter;
import io.kinesisefo.reader.emit.RateLimiter;
import io.kinesisefo.reader.feed.ByteBudget;
import io.kinesisefo.reader.watermark.Watermarks;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Connects a subtask's shards to Flink. Flink's task thread owns all their state. Other threads
 * only add tasks to the {@link Loop} and complete {@link #available}.
 *
 * <p>The life of a split, as the reader sees it:
 *
 * <ol>
 *   <li>The task thread gets it in {@link #addSplits}, and makes a {@link ShardReader} and a
 *       watermark output for it.
 *   <li>In its first turn the shard's feed asks for a subscription or a poll. The call thread signs
 *       and starts that call.
 *   <li>The network thread receives the bytes, adds them to the loop and wakes the task thread.
 *   <li>In the shard's turns the task thread decodes a batch and emits it, one user record for each
 *       {@link #pollNext}. The position moves with each record, and is all that is checkpointed.
 *   <li>With the shard's last record, the task thread sends a {@link SplitFinishedEvent}. It keeps
 *       the split, in checkpoints and in the watermark, until the enumerator releases it.
 * </ol>
 *
 * <p>It does not extend {@code SourceReaderBase}, which would add a thread and a queue, count empty
 * events as records, and release a parent's watermark before its children are in place.
 */
@Internal
public final class KinesisEfoReader<T> implements SourceReader<T, ShardSplit> {
  private static final long TICK_MILLIS = 500;

  private final Map<String, ShardReader> shards = new LinkedHashMap<>();

  private final SourceReaderContext context;
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final Loop loop;
  private final Turns turns;
  private final ReaderMetrics metrics;
  private final Watermarks<T> watermarks;
  private final ShardReaders<T> shardReaders;
  private final HandOvers handOvers;
  private final RateLimiter rateLimiter;
  private volatile CompletableFuture<@Nullable Void> available = new CompletableFuture<>();
  private boolean noMoreSplits;
  private boolean hasEnded;

  /** It closes the client and the clock. The simulation passes its own, and a seeded random. */
  public KinesisEfoReader(
      SourceReaderContext context,
      SourceConfig config,
      Kinesis kinesis,
      Clock clock,
      Random random,
      KinesisDeserializer<T> deserializer) {
    this.context = context;
    this.config = config;
    this.kinesis = kinesis;
    loop = new Loop(clock);
    turns = new Turns(loop);
    SparingLog log =
        new SparingLog(
            loop,
            context.metricGroup().getAllVariables(),
            line -> context.sendSourceEventToCoordinator(new LogLineEvent(line)));
    ByteBudget budget = new ByteBudget(config.bufferBytes);
    metrics = new ReaderMetrics(context.metricGroup(), config, loop::now, budget::held);
    Consumer<SourceEvent> enumerator = context::sendSourceEventToCoordinator;
    watermarks =
        new Watermarks<>(config, loop, log, metrics.lateRecords, enumerator, this::tellOfHandOvers);
    Emitter<T> emitter = new Emitter<>(config, log, deserializer, metrics);
    shardReaders =
        new ShardReaders<>(
            context, config, kinesis, loop, log, random, budget, turns, emitter, metrics);
    handOvers = new HandOvers(shards, watermarks, enumerator);
    rateLimiter = new RateLimiter(config, emitter, loop, metrics, enumerator);
    loop.onWork(this::wake);
  }

  /** Opens a deserializer. It comes before the reader is made, so a failure leaves no thread. */
  public static void open(KinesisDeserializer<?> deserializer, SourceReaderContext context)
      throws Exception {
    deserializer.open(
        new DeserializationSchema.InitializationContext() {
          @Override
          public MetricGroup getMetricGroup() {
            return context.metricGroup().addGroup("deserializer");
          }

          @Override
          public UserCodeClassLoader getUserCodeClassLoader() {
            return context.getUserCodeClassLoader();
          }
        });
  }

  /** Timers start only here, as Flink neither starts nor closes the reader of a finished task. */
  @Override
  public void start() {
    watermarks.start();
    rateLimiter.start();
    loop.schedule(TICK_MILLIS, this::tick);
    if (config.balanceLoad) {
      loop.schedule(SplitLoadsEvent.INTERVAL_MILLIS, this::reportLoads);
    }
    LegacyStateGuard.look(context);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) {
    watermarks.attach(output);
    loop.runPending();
    if (turns.hasWork() && rateLimiter.allows()) {
      turns.step();
      return InputStatus.MORE_AVAILABLE;
    }
    if (isFinished()) {
      watermarks.finish();
      hasEnded = true;
      return InputStatus.END_OF_INPUT;
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  @Override
  public CompletableFuture<@Nullable Void> isAvailable() {
    if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    // Checked after the swap, so work that arrives in between completes one future or the other.
    // A HybridSource would poll an ended reader in a loop, until all the others have ended too.
    if (loop.hasPending()
        || (turns.hasWork() && !rateLimiter.isWaiting())
        || (isFinished() && !hasEnded)) {
      wake();
    }
    return available;
  }

  @Override
  public void addSplits(List<ShardSplit> splits) {
    for (ShardSplit split : splits) {
      if (split.isHandedOver()) {
        handOvers.restore(split);
        continue;
      }
      checkState(!shards.containsKey(split.splitId()), "%s was assigned twice", split);
      shards.put(split.splitId(), shardReaders.create(split, watermarks.open(split.splitId())));
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof RequestSplitsEvent) {
      context.sendSourceEventToCoordinator(new ReportSplitsEvent(splits()));
      watermarks.report();
    } else if (event instanceof ReaderUpdateEvent) {
      update((ReaderUpdateEvent) event);
    }
  }

  private void update(ReaderUpdateEvent update) {
    if (!update.streams.isEmpty()) {
      shards.values().forEach(shard -> shard.offer(update.streams));
    }
    update.readable.forEach(
        (id, closed) -> forEach(List.of(id), shard -> shard.foundReadable(closed)));
    forEach(update.released, ShardReader::close);
    update.released.forEach(shards::remove);
    update.released.forEach(watermarks::release);
    update.childrenStarted.forEach(metrics::childrenStarted);
    handOvers.update(update);

    if (update.rateShare != null) {
      rateLimiter.setShare(update.rateShare);
    }
    if (update.guidance != null) {
      watermarks.guide(update.guidance);
      metrics.initialSplitsAssigned();
    }
    wake();
  }

  @Override
  public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
    watermarks.setPaused(toPause, true);
    watermarks.setPaused(toResume, false);
    forEach(toPause, shard -> shard.setPaused(true));
    forEach(toResume, shard -> shard.setPaused(false));
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    wake();
  }

  @Override
  public List<ShardSplit> snapshotState(long checkpointId) {
    handOvers.stopRequested(checkpointId);
    watermarks.checkpointTaken();
    return splits();
  }

  @Override
  public void close() {
    try (kinesis;
        loop) {
      shards.values().forEach(ShardReader::close);
      metrics.close();
    }
  }

  private List<ShardSplit> splits() {
    List<ShardSplit> splits = new ArrayList<>(handOvers.splits());
    shards.values().forEach(shard -> splits.add(shard.snapshot()));
    return splits;
  }

  private void tick() {
    metrics.polled();
    watermarks.tick();
    if (!hasEnded) {
      loop.schedule(TICK_MILLIS, this::tick);
    }
  }

  private void tellOfHandOvers() {
    handOvers.tell();
  }

  private void reportLoads() {
    Map<String, SplitLoadsEvent.Load> loads = new HashMap<>();
    shards.forEach((splitId, shard) -> shard.load().ifPresent(load -> loads.put(splitId, load)));
    context.sendSourceEventToCoordinator(new SplitLoadsEvent(loads));
    loop.schedule(SplitLoadsEvent.INTERVAL_MILLIS, this::reportLoads);
  }

  private boolean isFinished() {
    return noMoreSplits && shards.isEmpty();
  }

  /** Flink and the enumerator may both name splits that are gone by now. */
  private void forEach(Collection<String> splitIds, Consumer<ShardReader> action) {
    for (String id : splitIds) {
      ShardReader shard = shards.get(id);
      if (shard != null) {
        action.accept(shard);
      }
    }
  }

  private void wake() {
    available.complete(null);
  }
}
