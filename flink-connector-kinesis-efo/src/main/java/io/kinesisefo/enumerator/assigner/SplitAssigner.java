package io.kinesisefo.enumerator.assigner;

import static io.kinesisefo.enumerator.graph.TrackedShard.NOWHERE;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.discovery.StreamDiscovery;
import io.kinesisefo.enumerator.discovery.StreamWatcher;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.EnumeratorMetrics;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.split.StreamInfo;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.flink.annotation.Internal;

/**
 * Brings the readers in line with the shard graphs. It starts the shards that may start, releases
 * those whose children are in place, and ends a bounded read. It works from the state, and not from
 * what has just happened, so the order of events does not matter. A step looks only at what has
 * changed, so whatever changes a stream or a shard must tell the discovery or the {@link Frontier}.
 * Coordinator thread only.
 */
@Internal
public final class SplitAssigner {
  /** Graphs that have changed, or seen a checkpoint, since all readers were last known. */
  private final Set<ShardGraph> unsettled = new LinkedHashSet<>();

  private final SourceConfig config;
  private final StreamDiscovery discovery;
  private final Frontier frontier;
  private final ReaderRegistry readers;
  private final ShardMover mover;
  private final CheckpointTracker checkpoints;
  private final EnumeratorMetrics metrics;
  private final SparingLog log;
  private final ShardLog shardLog;
  private final WaitTimer waitForCheckpoint;
  private final WaitTimer waitToMove;
  private final WaitTimer waitForReaders;
  private boolean wasRunning;

  public SplitAssigner(
      SourceConfig config,
      StreamDiscovery discovery,
      Frontier frontier,
      ReaderRegistry readers,
      ShardMover mover,
      CheckpointTracker checkpoints,
      EnumeratorMetrics metrics,
      Loop loop,
      SparingLog log) {
    this.config = config;
    this.discovery = discovery;
    this.frontier = frontier;
    this.readers = readers;
    this.mover = mover;
    this.checkpoints = checkpoints;
    this.metrics = metrics;
    this.log = log;
    shardLog = new ShardLog(log);
    waitForCheckpoint = new WaitTimer(loop);
    waitToMove = new WaitTimer(loop);
    waitForReaders = new WaitTimer(loop);
  }

  /**
   * Does all that is due.
   *
   * @param readersHaveState whether a reader that has not reported yet could hold splits
   */
  public void step(boolean readersHaveState) {
    readers.dropUnregistered();
    if (config.isBounded()) {
      readers.requireFirstAttempts();
    }
    boolean allReadersReported = readers.haveAllReported();
    boolean holdersKnown = allReadersReported || !readersHaveState;
    discovery.takeChanged().forEach(this::passOnFindings);
    if (allReadersReported) {
      settleGraphs();
    }
    mover.step(allReadersReported);
    if (holdersKnown) {
      startShards();
      releaseEnded();
    }
    announceStartedChildren();
    frontier.needingListing().forEach(shard -> discovery.listIfIdle(shard.graph.streamArn));
    boolean initialSplitsAssigned = holdersKnown && discovery.isComplete();
    readers.flush(initialSplitsAssigned);
    if (initialSplitsAssigned && config.isBounded()) {
      dismissIdleReaders();
    }
    logStart(allReadersReported && initialSplitsAssigned);
    reportWaits(holdersKnown);
  }

  public void checkpointCompleted() {
    waitForCheckpoint.reset();
    discovery.watchers().forEach(watcher -> unsettled.add(watcher.stream.graph));
  }

  private void passOnFindings(StreamWatcher watcher) {
    unsettled.add(watcher.stream.graph);
    StreamInfo info = watcher.stream.info(discovery.stopMillis());
    if (info != null) {
      readers.announce(info);
    }
    for (TrackedShard shard : watcher.unreadableSplits.takeReadable()) {
      readers
          .nextUpdate(shard.subtask())
          .readable
          .put(shard.splitId(), !shard.children().isEmpty());
    }
  }

  private void settleGraphs() {
    for (ShardGraph graph : List.copyOf(unsettled)) {
      unsettled.remove(graph);
      if (graph.isLive()) {
        graph.allReadersReported();
      }
    }
  }

  private void startShards() {
    frontier.placed.of(readers.dismissed()).forEach(shard -> shard.graph.place(shard, NOWHERE));
    // A child on another subtask can be late. A balanced job moves it later, under a hold on the
    // watermark. In a bounded read the other subtasks' final watermark could overtake all of it.
    boolean childrenStay = config.balanceLoad || config.isBounded();
    IntPredicate takesChildren = subtask -> !childrenStay && readers.hasReported(subtask);
    new Placement(frontier, readers.parallelism(), readers::takesSplits, takesChildren).place();
    for (TrackedShard shard : frontier.placed.of(readers.reported())) {
      if (!waitsForCheckpoint(shard)) {
        ShardSplit split = shard.graph.assign(shard);
        readers.assign(shard.subtask(), split);
        shardLog.assigned(split, shard.subtask());
      }
    }
  }

  /** A parent's records may still lie in another subtask's buffers, or be emitted again. */
  private boolean waitsForCheckpoint(TrackedShard shard) {
    return config.handoff == io.kinesisefo.KinesisEfoOptions.Handoff.ON_CHECKPOINT
        && shard.parents().stream()
            .anyMatch(
                parent ->
                    parent.subtask() != shard.subtask() && !checkpoints.covers(parent.endMark()));
  }

  private void releaseEnded() {
    for (TrackedShard shard : frontier.releasable()) {
      shard.graph.release(shard);
      readers.nextUpdate(shard.subtask()).released.add(shard.splitId());
    }
  }

  /** Until then a parent's reader counts what arrives in its children towards pendingRecords. */
  private void announceStartedChildren() {
    for (TrackedShard parent : frontier.takeSucceeded()) {
      readers.nextUpdate(parent.subtask()).childrenStarted.add(parent.splitId());
    }
  }

  /**
   * In batch mode a subtask may only get a slot once another has finished, so idle ones go early.
   */
  private void dismissIdleReaders() {
    if (discovery.isVerified() && (frontier.isExhausted() || !readers.areAllRegistered())) {
      BitSet busy = frontier.held.subtasks();
      busy.or(frontier.placed.subtasks());
      readers.dismissAllBut(busy);
    }
  }

  private void logStart(boolean isRunning) {
    if (isRunning && !wasRunning) {
      shardLog.running(frontier, discovery.watchers().size(), readers.parallelism());
    }
    wasRunning = isRunning;
  }

  private void reportWaits(boolean holdersKnown) {
    metrics.waiting(frontier.waitingShards(), frontier.waitingChildren());
    if (waitForCheckpoint.isLong(
        holdersKnown
            && config.handoff == io.kinesisefo.KinesisEfoOptions.Handoff.ON_CHECKPOINT
            && frontier.startable().stream().anyMatch(this::waitsForCheckpoint))) {
      log.warn(
          "no checkpoint",
          ("Child shards have waited " + waitForCheckpoint.seconds() + " s for a checkpoint, as ")
              + "source.shard.handoff is ON_CHECKPOINT. Enable aligned checkpoints, or set it to "
              + "IMMEDIATE.");
    }
    if (waitToMove.isLong(mover.waitsForCheckpoint())) {
      log.warn(
          "no move",
          "Shards have waited "
              + waitToMove.seconds()
              + " s for a checkpoint in order to move. Enable checkpoints, or set source.shard.balancing to NONE.");
    }
    // In batch mode it is normal for a subtask to wait for another's slot.
    boolean readersExpected = !holdersKnown || !config.isBounded();
    if (waitForReaders.isLong(
        readersExpected && !readers.haveAllReported() && !frontier.startable().isEmpty())) {
      log.warn(
          "no reader",
          ("Shards have waited " + waitForReaders.seconds() + " s for the subtasks ")
              + (readers.unreported() + " to say what they hold. If those are running, as on an ")
              + "earlier source of a HybridSource, restart the job from its last checkpoint.");
    }
  }
}
