package io.kinesisefo.enumerator.assigner;

import static io.kinesisefo.enumerator.graph.TrackedShard.NOWHERE;

import io.kinesisefo.KinesisEfoOptions.Handoff;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.assigner.FlinkJob.Checkpointing;
import io.kinesisefo.enumerator.discovery.StreamDiscovery;
import io.kinesisefo.enumerator.discovery.StreamWatcher;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.metrics.EnumeratorMetrics;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.split.StreamInfo;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.IntPredicate;
import org.apache.flink.annotation.Internal;

/**
 * Brings the readers in line with the shard graphs. It starts the shards that may start, releases
 * those whose children are in place, and ends a bounded read. It works from the state, and not from
 * what has just happened, so the order of events does not matter. A step looks only at what has
 * changed, which the discovery and the {@link Frontier} keep track of. Coordinator thread only.
 */
@Internal
public final class SplitAssigner {
  /** Graphs that have changed, or seen a checkpoint, since all readers were last known. */
  private final Set<ShardGraph> unsettled = new LinkedHashSet<>();

  /** What the readers of each stream have been told of it. A stream that is gone drops out. */
  private final Map<ShardGraph, StreamInfo> announced = new WeakHashMap<>();

  private final SourceConfig config;
  private final StreamDiscovery discovery;
  private final Frontier frontier;
  private final ReaderRegistry readers;
  private final ShardMover mover;
  private final WatermarkGuide guide;
  private final CheckpointTracker checkpoints;
  private final EnumeratorMetrics metrics;
  private final SparingLog log;
  private final ShardLog shardLog;
  private final WaitTimer waitForCheckpoint;
  private final WaitTimer waitToMove;
  private final WaitTimer waitForReaders;
  private Checkpointing checkpointing = Checkpointing.UNKNOWN;
  private boolean wasRunning;

  /**
   * The {@link CheckpointTracker#mark} since which all has been read, and no reader has a split.
   */
  private long exhaustedMark = Long.MAX_VALUE;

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
    this.log = log.of(SplitAssigner.class);
    shardLog = new ShardLog(log);
    guide = new WatermarkGuide(config, discovery, frontier, readers);
    waitForCheckpoint = new WaitTimer(loop);
    waitToMove = new WaitTimer(loop);
    waitForReaders = new WaitTimer(loop);
  }

  public void start(Checkpointing how) {
    checkpointing = how;
    mover.start(how);
  }

  /** Sends the subtask the facts of a stream that it has a shard of, as far as they are known. */
  public void tellOfStream(int subtask, ShardGraph graph) {
    StreamInfo info = announced.get(graph);
    if (info != null) {
      readers.nextUpdate(subtask).streams.put(info.arn, info);
    }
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
    boolean childrenWait = false;
    if (holdersKnown) {
      childrenWait = startShards();
      releaseEnded();
    }
    announceStartedChildren();
    frontier.needingListing().forEach(shard -> discovery.listIfIdle(shard.graph.streamArn));
    boolean initialSplitsAssigned = holdersKnown && discovery.isComplete();
    if (initialSplitsAssigned) {
      guide.answer(mover.moves(), !frontier.startable().isEmpty());
    }
    readers.flush();
    if (initialSplitsAssigned && config.isBounded()) {
      dismissIdleReaders();
    }
    logStart(allReadersReported && initialSplitsAssigned);
    reportWaits(holdersKnown, childrenWait);
  }

  public void checkpointCompleted() {
    waitForCheckpoint.reset();
    discovery.watchers().forEach(watcher -> unsettled.add(watcher.stream.graph));
  }

  private void passOnFindings(StreamWatcher watcher) {
    ShardGraph graph = watcher.stream.graph;
    unsettled.add(graph);
    StreamInfo info = watcher.stream.info(discovery.stopMillis());
    if (info != null && !info.equals(announced.put(graph, info))) {
      graph.shards().stream()
          .filter(shard -> shard.status() == ShardStatus.ASSIGNED)
          .forEach(shard -> tellOfStream(shard.subtask(), graph));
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

  /** Returns whether any could have started but for a checkpoint. */
  private boolean startShards() {
    frontier.placed.of(readers.dismissed()).forEach(shard -> shard.graph.place(shard, NOWHERE));
    // A parent keeps its slot until its children run, so they cannot wait for another slot.
    IntPredicate running = subtask -> readers.hasReported(subtask) && readers.takesSplits(subtask);
    IntPredicate takesChildren = checkpointing == Checkpointing.BATCH ? running : null;
    new Placement(frontier, readers.parallelism(), readers::takesSplits, takesChildren).place();
    boolean anyWaits = false;
    for (TrackedShard shard : frontier.placed.of(readers.reported())) {
      if (waitsForCheckpoint(shard)) {
        anyWaits = true;
      } else {
        ShardSplit split = shard.graph.assign(shard);
        readers.assign(shard.subtask(), split);
        mover.assigned(shard);
        tellOfStream(shard.subtask(), shard.graph);
        shardLog.assigned(split, shard.subtask());
      }
    }
    return anyWaits;
  }

  /** A parent's records may still lie in another subtask's buffers, or be emitted again. */
  private boolean waitsForCheckpoint(TrackedShard shard) {
    return handsOffOnCheckpoint()
        && shard.predecessors().stream()
            .anyMatch(
                parent ->
                    parent.subtask() != shard.subtask() && !checkpoints.covers(parent.endMark()));
  }

  private boolean handsOffOnCheckpoint() {
    boolean mayBeAligned =
        checkpointing == Checkpointing.ALIGNED || checkpointing == Checkpointing.UNKNOWN;
    return config.handoff == Handoff.ON_CHECKPOINT
        || (config.handoff == Handoff.ORDERED && mayBeAligned);
  }

  private void releaseEnded() {
    if (config.replay != null && frontier.startable().stream().anyMatch(this::waitsForCheckpoint)) {
      return; // Its parent may be left out of the replay, so an earlier ancestor holds for it.
    }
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
    boolean hasCheckpoints =
        checkpointing == Checkpointing.ALIGNED || checkpointing == Checkpointing.UNALIGNED;
    BitSet busy = frontier.held.subtasks();
    busy.or(frontier.placed.subtasks());
    mover.moves().forEach(move -> busy.set(move.to));
    boolean isOver = frontier.isExhausted() && busy.isEmpty();
    exhaustedMark = isOver ? Math.min(exhaustedMark, checkpoints.mark()) : Long.MAX_VALUE;
    boolean mayGo = frontier.isExhausted();
    if (hasCheckpoints && readers.isInHybridSource()) {
      // Its next part closes this enumerator, so no failover may bring a split back after that.
      mayGo = checkpoints.covers(exhaustedMark);
    } else if (!hasCheckpoints && !readers.isInHybridSource()) {
      mayGo |= !readers.areAllRegistered();
    }
    if (mayGo && discovery.isVerified()) {
      readers.dismissAllBut(busy);
    }
  }

  private void logStart(boolean isRunning) {
    if (isRunning && !wasRunning) {
      shardLog.running(frontier, discovery.watchers().size(), readers.parallelism());
    }
    wasRunning = isRunning;
  }

  private void reportWaits(boolean holdersKnown, boolean childrenWait) {
    metrics.waiting(frontier.waitingShards(), frontier.waitingChildren());
    if (waitForCheckpoint.isLong(childrenWait)) {
      log.warn(
          "no checkpoint",
          ("Child shards have waited "
                  + waitForCheckpoint.seconds()
                  + " s for a checkpoint, which ")
              + "keeps their keys in order. Make checkpoints complete more often, or set "
              + "source.shard.handoff to IMMEDIATE.");
    }
    if (waitToMove.isLong(mover.waitsForCheckpoint())) {
      log.warn(
          "no move",
          "Shards have waited "
              + waitToMove.seconds()
              + " s for a checkpoint in order to move. Make checkpoints complete more often.");
    }
    // In batch mode it is normal for a subtask to wait for another's slot.
    boolean readersExpected = !holdersKnown || !config.isBounded();
    if (waitForReaders.isLong(
        readersExpected && !readers.haveAllReported() && !frontier.startable().isEmpty())) {
      log.warn(
          "no reader",
          ("Shards have waited " + waitForReaders.seconds() + " s for the subtasks ")
              + (readers.unreported() + " to say what they hold."));
    }
  }
}
