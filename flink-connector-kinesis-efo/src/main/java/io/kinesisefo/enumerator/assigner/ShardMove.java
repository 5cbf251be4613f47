package io.kinesisefo.enumerator.assigner;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.SplitHandedOverEvent;
import org.jspecify.annotations.Nullable;

/**
 * One shard on its way to another subtask. Coordinator thread only.
 *
 * <p>A watermark cannot go back, so a shard goes only to a subtask that has not passed it. For as
 * long as the move lasts, the {@link WatermarkGuide} limits the receiver's watermark to the
 * shard's. That holds up no window, since the shard itself holds the job's watermark there.
 */
final class ShardMove {
  private enum Phase {
    /** The owner reads on, until the shard has reached the receiver's watermark. */
    CATCHING_UP,
    /** The owner reads on until its next snapshot, whose barrier keeps the keys' order. */
    REQUESTED,
    /** Nobody reads. Until that checkpoint or a later one completes, a failover can undo it. */
    HANDED_OVER,
    /** The shard waits to be assigned to the receiver. */
    TAKEN_BACK
  }

  final TrackedShard shard;
  final String splitId;
  final int from;
  final int to;
  private final ReaderRegistry readers;
  private final CheckpointTracker checkpoints;
  private final boolean needsCheckpoint;
  private Phase phase = Phase.CATCHING_UP;
  private long watermark;
  private @Nullable SplitHandedOverEvent handOver;

  ShardMove(
      TrackedShard shard,
      int to,
      ReaderRegistry readers,
      CheckpointTracker checkpoints,
      boolean needsCheckpoint) {
    this.shard = shard;
    this.to = to;
    this.readers = readers;
    this.checkpoints = checkpoints;
    this.needsCheckpoint = needsCheckpoint;
    from = shard.subtask();
    splitId = shard.splitId();
    watermark = readers.timeOf(from).last.watermark;
  }

  /** The shard's, as its owner last reported it. */
  long watermark() {
    return watermark;
  }

  /** It is also over if the shard ends first, and is released like any other. */
  boolean isOver() {
    ShardStatus expected = phase == Phase.TAKEN_BACK ? ShardStatus.WAITING : ShardStatus.ASSIGNED;
    return shard.status() != expected || !shard.graph.isLive();
  }

  boolean isBetweenReaders() {
    return phase == Phase.HANDED_OVER || phase == Phase.TAKEN_BACK;
  }

  boolean waitsForCheckpoint() {
    return needsCheckpoint && (phase == Phase.REQUESTED || phase == Phase.HANDED_OVER);
  }

  void handedOver(SplitHandedOverEvent event) {
    if (phase == Phase.REQUESTED && event.split.splitId().equals(splitId)) {
      phase = Phase.HANDED_OVER;
      handOver = event;
    }
  }

  /** The shard is being assigned again, and its watermark goes with it. */
  void arrive() {
    if (phase == Phase.TAKEN_BACK) {
      readers.nextUpdate(shard.subtask()).movedIn.put(splitId, requireNonNull(handOver).watermark);
    }
  }

  /** Goes as far as it can, and returns whether the shard has now left its owner for good. */
  boolean advance() {
    watermark =
        Math.max(watermark, readers.timeOf(from).last.leaving.getOrDefault(splitId, watermark));
    SubtaskTime receiver = readers.timeOf(to);
    if (phase == Phase.CATCHING_UP && receiver.ceiling() <= watermark && !receiver.mayBeIdle()) {
      phase = Phase.REQUESTED;
      ReaderUpdateEvent update = readers.nextUpdate(from);
      update.handOver.put(splitId, shard.moves() + 1);
      update.handsOverAtOnce = !needsCheckpoint;
    }
    // If the owner has just failed, its successor's report says which checkpoint it came from.
    if (phase != Phase.HANDED_OVER
        || !checkpoints.hasCompleted(requireNonNull(handOver).checkpointId)
        || !readers.hasReported(from)) {
      return false;
    }
    phase = Phase.TAKEN_BACK;
    shard.graph.splitHandedOver(handOver.split, to);
    readers.nextUpdate(from).takenBack.add(splitId);
    return true;
  }
}
