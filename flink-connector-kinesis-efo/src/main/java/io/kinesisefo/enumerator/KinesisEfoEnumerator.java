package io.kinesisefo.enumerator;

import io.kinesisefo.config.ConsumerClaims;
import io.kinesisefo.config.ConsumerConfig;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.assigner.FlinkJob;
import io.kinesisefo.enumerator.assigner.RateShares;
import io.kinesisefo.enumerator.assigner.ReaderRegistry;
import io.kinesisefo.enumerator.assigner.ShardLog;
import io.kinesisefo.enumerator.assigner.ShardMover;
import io.kinesisefo.enumerator.assigner.SplitAssigner;
import io.kinesisefo.enumerator.consumer.Consumers;
import io.kinesisefo.enumerator.discovery.StreamDiscovery;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.event.FirstAnswerEvent;
import io.kinesisefo.event.LogLineEvent;
import io.kinesisefo.event.ProgressEvent;
import io.kinesisefo.event.RateUsageEvent;
import io.kinesisefo.event.ReportSplitsEvent;
import io.kinesisefo.event.SplitFinishedEvent;
import io.kinesisefo.event.SplitHandedOverEvent;
import io.kinesisefo.event.SplitLoadsEvent;
import io.kinesisefo.event.SplitUnreadableEvent;
import io.kinesisefo.kinesis.FailureRules;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Clock;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.loss.LegacyStateGuard;
import io.kinesisefo.metrics.EnumeratorMetrics;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsHandleExecutionAttemptSourceEvent;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Connects discovery, the shard graphs and the assigner to Flink. Flink's coordinator thread owns
 * all their state. Each call from Flink only records a fact and schedules a step, in which the
 * {@link SplitAssigner} acts on the whole. Replies and timers reach that thread through the {@link
 * Loop}.
 *
 * <p>The life of a split, as the enumerator sees it:
 *
 * <ol>
 *   <li>The network thread receives a listing, or a reader reports a parent's end. In the next step
 *       the coordinator thread adds the shard to its stream's graph, as WAITING.
 *   <li>Once its ancestors have finished, the coordinator thread makes it ASSIGNED and sends the
 *       split to a reader. From then on the reader's checkpoints hold its position.
 *   <li>The reader's task thread emits the shard's last record and sends a {@link
 *       SplitFinishedEvent}. The coordinator thread makes the shard FINISHED.
 *   <li>The coordinator thread assigns the children, and only then releases the split. Flink
 *       checkpoints the enumerator's events but not a reader's, so the reader keeps it until then.
 *   <li>The shard is forgotten when Kinesis no longer lists it and a checkpoint covers the release.
 * </ol>
 *
 * <p>Between steps 2 and 3, {@link ShardMover} may take the split back at a checkpoint. The shard
 * is then WAITING again, for another subtask.
 *
 * <p>After any failover each new reader reports the splits that it restored, and that overrules the
 * graph. Once a reader could have restored a split, nothing is assigned until all have reported.
 */
@Internal
public final class KinesisEfoEnumerator
    implements SplitEnumerator<ShardSplit, EnumeratorState>,
        SupportsHandleExecutionAttemptSourceEvent {
  /** Flink does not say when one of a subtask's concurrent attempts fails, so steps must look. */
  private static final long BOUNDED_STEP_INTERVAL_MILLIS = 30_000;

  private static final long HYBRID_INTERVAL_MILLIS = 500;

  private final AtomicBoolean stepScheduled = new AtomicBoolean();
  private final CheckpointTracker checkpoints = new CheckpointTracker();
  private final Frontier frontier = new Frontier();
  private final SplitEnumeratorContext<ShardSplit> context;
  private final SourceConfig config;
  private final Kinesis kinesis;
  private final Loop loop;
  private final SparingLog log;
  private final ShardLog shardLog;
  private final ReaderRegistry readers;
  private final Consumers consumers;
  private final StreamDiscovery discovery;
  private final ShardMover mover;
  private final EnumeratorMetrics metrics;
  private final RateShares rateShares;
  private final SplitAssigner assigner;
  private final @Nullable EnumeratorState restored;

  /** True once restored or checkpointed. Until then a reader that starts holds nothing. */
  private boolean readersHaveState;

  private @Nullable RuntimeException failure;

  /** Whether any shard has answered, in this run or in the one that was restored. */
  private boolean hasRead;

  private volatile boolean isClosed;

  private Runnable onClose = () -> {};

  /** It closes the client and the clock. The simulation passes its own, and a seeded random. */
  public KinesisEfoEnumerator(
      SplitEnumeratorContext<ShardSplit> context,
      SourceConfig config,
      Kinesis kinesis,
      Clock clock,
      Random random,
      @Nullable EnumeratorState restored) {
    this.context = context;
    this.config = config;
    this.kinesis = kinesis;
    this.restored = restored;
    readersHaveState = restored != null;
    loop = new Loop(clock);
    Map<String, String> job = context.metricGroup().getAllVariables();
    log = new SparingLog(loop, job, line -> {}).of(KinesisEfoEnumerator.class);
    shardLog = new ShardLog(log);
    FailureRules rules = new FailureRules(config, loop, log, random);
    metrics = new EnumeratorMetrics(context.metricGroup(), config);
    DataLoss dataLoss = new DataLoss(config.failOnDataLoss, metrics.dataLossEvents, log);
    readers = new ReaderRegistry(context);
    ConsumerConfig consumer = config.consumer == null ? null : config.consumer.forJob(job);
    consumers = new Consumers(consumer, kinesis, rules, loop, log);
    discovery =
        new StreamDiscovery(
            config, consumers, kinesis, rules, loop, log, dataLoss, frontier, checkpoints);
    mover =
        new ShardMover(config, frontier, readers, checkpoints, loop, shardLog, metrics.shardMoves);
    rateShares = new RateShares(readers, loop);
    assigner =
        new SplitAssigner(
            config, discovery, frontier, readers, mover, checkpoints, metrics, loop, log);
  }

  /** Sets what runs when the enumerator is closed as a part of a HybridSource. */
  public void onHybridClose(Runnable action) {
    onClose = readers.isInHybridSource() ? action : onClose;
  }

  @Override
  public void start() {
    ConsumerClaims.claim(this, config, context.metricGroup().getAllVariables());
    start(FlinkJob.checkpointing(context));
  }

  /** Starts in a job that is known to checkpoint in this way. */
  public void start(FlinkJob.Checkpointing checkpointing) {
    loop.onWork(this::scheduleStep);
    String how = restored == null ? "Starting without state. " : "Starting from restored state. ";
    log.info("starts", how + config.description);
    if (restored == null) {
      discovery.start();
    } else {
      discovery.restore(restored.discovery(), restored.streams());
      hasRead =
          restored.streams().stream()
              .flatMap(stream -> stream.shards().stream())
              .anyMatch(shard -> shard.position().lastArrivalMillis() != Position.UNKNOWN);
    }
    assigner.start(checkpointing);
    if (readers.isInHybridSource()) {
      keepDismissingEarlierParts();
    }
    if (config.hasRateLimit()) {
      rateShares.start();
    }
    if (config.isBounded()) {
      keepStepping();
    }
  }

  @Override
  public void addReader(int subtask) {
    readerLost(subtask);
    readers.registered(subtask);
    if (config.hasRateLimit()) {
      rateShares.readerRegistered(subtask);
    }
    scheduleStep();
  }

  @Override
  public void addSplitsBack(List<ShardSplit> splits, int subtask) {
    readerLost(subtask);
    if (failure != null) {
      return;
    }
    splits.forEach(split -> shardLog.returned(split, subtask));
    splits.forEach(split -> graphOf(split).ifPresent(graph -> graph.splitReturned(split)));
    scheduleStep();
  }

  /** Only the reader of another part of a HybridSource asks, and a timer answers it. */
  @Override
  public void handleSplitRequest(int subtask, @Nullable String hostname) {}

  /** Of a subtask's concurrent attempts only one is spoken to, so only that one has splits. */
  @Override
  public void handleSourceEvent(int subtask, int attempt, SourceEvent event) {
    handleSourceEvent(subtask, event);
  }

  @Override
  public void handleSourceEvent(int subtask, SourceEvent event) {
    if (failure != null) {
      return;
    }
    if (event instanceof ReportSplitsEvent) {
      readers.reported(subtask);
      ((ReportSplitsEvent) event).splits.forEach(split -> splitRestored(split, subtask));
    } else if (event instanceof LegacyStateGuard.FoundEvent) {
      loop.execute(() -> LegacyStateGuard.requireOwnState(restored != null));
    } else if (event instanceof SplitFinishedEvent) {
      ShardSplit split = ((SplitFinishedEvent) event).split;
      shardLog.finished(split, subtask);
      graphOf(split).ifPresent(graph -> graph.splitFinished(split));
    } else if (event instanceof SplitHandedOverEvent) {
      mover.handedOver((SplitHandedOverEvent) event);
    } else if (event instanceof ProgressEvent) {
      readers.progressed(subtask, (ProgressEvent) event);
      if (checkpoints.readerRuns()) {
        assigner.checkpointCompleted();
      }
    } else if (event instanceof FirstAnswerEvent) {
      loop.execute(() -> firstAnswer((FirstAnswerEvent) event));
    } else if (event instanceof SplitLoadsEvent) {
      mover.loadsReported((SplitLoadsEvent) event);
      return; // The next step comes soon enough, and one for each report would be dear.
    } else if (event instanceof RateUsageEvent) {
      rateShares.used(subtask, (RateUsageEvent) event);
      return;
    } else if (event instanceof LogLineEvent) {
      log.relay(subtask, ((LogLineEvent) event).line);
      return;
    } else if (event instanceof SplitUnreadableEvent) {
      ShardSplit split = ((SplitUnreadableEvent) event).split;
      discovery.watcherOf(split).ifPresent(watcher -> watcher.investigate(split));
    }
    scheduleStep();
  }

  @Override
  public EnumeratorState snapshotState(long checkpointId) {
    if (failure != null) {
      // Do not chain the failure. If an IOException is among its causes, Flink would hide it.
      throw new IllegalStateException("The enumerator has failed: " + failure.getMessage());
    }
    readersHaveState = true;
    checkpoints.snapshotTaken(checkpointId);
    return new EnumeratorState(discovery.snapshot(), discovery.snapshotStreams());
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    checkpoints.completed(checkpointId);
  }

  /** Flink calls this on a thread of its own, while the coordinator thread may still run steps. */
  @Override
  public void close() {
    isClosed = true;
    ConsumerClaims.release(this);
    try (kinesis;
        loop) {
      onClose.run();
      metrics.close();
      consumers.close();
    }
  }

  private void splitRestored(ShardSplit split, int subtask) {
    ShardGraph graph = graphOf(split).orElse(null);
    if (graph == null) {
      readers.nextUpdate(subtask).released.add(split.splitId());
    } else if (split.isHandedOver()) {
      // It comes from a completed checkpoint. The move ends here, and the shard stays where it is.
      graph.splitHandedOver(split, subtask);
      readers.nextUpdate(subtask).takenBack.add(split.splitId());
    } else {
      shardLog.restored(split, subtask);
      graph.splitRestored(split, subtask);
      assigner.tellOfStream(subtask, graph);
    }
  }

  /** A job that has once read rides out any outage. One that never has is set up wrongly. */
  private void firstAnswer(FirstAnswerEvent event) {
    hasRead |= event.failure == null;
    if (!hasRead) {
      throw new FlinkRuntimeException(event.failure);
    }
  }

  private Optional<ShardGraph> graphOf(ShardSplit split) {
    return discovery.watcherOf(split).map(watcher -> watcher.stream.graph);
  }

  private void readerLost(int subtask) {
    readers.lost(subtask);
    try {
      mover.readerLost(subtask);
    } catch (FlinkRuntimeException e) {
      fail(e);
    }
    frontier.held.of(subtask).forEach(shard -> shard.graph.readerLost(shard));
  }

  private void keepDismissingEarlierParts() {
    readers.dismissEarlierParts();
    loop.schedule(HYBRID_INTERVAL_MILLIS, this::keepDismissingEarlierParts);
  }

  private void keepStepping() {
    loop.schedule(BOUNDED_STEP_INTERVAL_MILLIS, this::keepStepping);
  }

  /** Any thread may call this. A burst of events costs one step. */
  private void scheduleStep() {
    if (!stepScheduled.getAndSet(true)) {
      context.runInCoordinatorThread(this::step);
    }
  }

  private void step() {
    stepScheduled.set(false);
    try {
      if (failure == null && !isClosed) {
        loop.runPending();
        assigner.step(readersHaveState);
      }
    } catch (RuntimeException e) {
      fail(e);
    }
  }

  private void fail(RuntimeException cause) {
    if (failure == null) {
      failure = cause;
      // Flink fails the job for an exception from this handler, but not from a plain task.
      context.callAsync(
          () -> cause,
          (same, unused) -> {
            throw same;
          });
    }
  }
}
