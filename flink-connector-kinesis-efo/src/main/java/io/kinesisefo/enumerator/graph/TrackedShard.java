package io.kinesisefo.enumerator.graph;

import static org.apache.flink.util.Preconditions.checkState;

import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * A shard in the {@link ShardGraph}. Other packages can only look at it: the graph makes every
 * change, through the transitions below. Each checks where it starts from, and has the {@link
 * Frontier} sort the shard anew.
 */
@Internal
public final class TrackedShard {
  /** In place of a subtask's index. */
  public static final int NOWHERE = -1;

  /** Rounding must not make two children look smaller than their parent. */
  private static final double SHARE_TOLERANCE = 1e-12;

  public final ShardGraph graph;
  private final Frontier frontier;

  /** The only part that is checkpointed. A restore rebuilds the rest from reports and listings. */
  private ShardState state;

  final List<TrackedShard> parents = new ArrayList<>(2);
  final List<TrackedShard> children = new ArrayList<>(2);

  /** It is finished, and so are all its ancestors. */
  boolean behindUs;

  /**
   * While it waits: the ancestor whose end has let it start. After a failover, that may be no
   * parent.
   */
  @Nullable TrackedShard unblockedBy;

  /** Kinesis no longer lists it. */
  private boolean expired;

  private int subtask = NOWHERE;
  private boolean held;

  /** Higher for a shard that ended later. */
  private long endOrder;

  private long endMark = CheckpointTracker.RESTORED;
  private long releaseMark = CheckpointTracker.RESTORED;

  TrackedShard(ShardGraph graph, Frontier frontier, ShardState state) {
    this.graph = graph;
    this.frontier = frontier;
    this.state = state;
  }

  public String id() {
    return state.shard().id();
  }

  public String splitId() {
    return graph.splitId(id());
  }

  public Shard shard() {
    return state.shard();
  }

  public ShardStatus status() {
    return state.status();
  }

  /** Its parents, as far as the graph has them. */
  public List<TrackedShard> parents() {
    return Collections.unmodifiableList(parents);
  }

  /** The ancestor that ended last, if this enumerator has seen one end. */
  public Optional<TrackedShard> lastAncestor() {
    return Stream.concat(Stream.ofNullable(unblockedBy), parents.stream())
        .filter(ancestor -> ancestor.subtask != NOWHERE)
        .max(Comparator.comparingLong(ancestor -> ancestor.endOrder));
  }

  /** The shards that its keys were last read from. A replay may leave generations out. */
  public Collection<TrackedShard> predecessors() {
    if (graph.followsReshards) {
      return parents();
    }
    Set<TrackedShard> ancestors = new LinkedHashSet<>(parents);
    Queue<TrackedShard> queue = new ArrayDeque<>(parents);
    for (TrackedShard next = queue.poll(); next != null; next = queue.poll()) {
      if (next.subtask == NOWHERE) {
        next.parents.stream().filter(ancestors::add).forEach(queue::add);
      }
    }
    return ancestors;
  }

  /** Its children, as far as they are known. */
  public List<TrackedShard> children() {
    return Collections.unmodifiableList(children);
  }

  /** The subtask on which it runs, ran or is to run, or {@link #NOWHERE}. */
  public int subtask() {
    return subtask;
  }

  public long moves() {
    return state.moves();
  }

  public boolean isExpired() {
    return expired;
  }

  /** The {@link CheckpointTracker#mark} of its end. */
  public long endMark() {
    return endMark;
  }

  long releaseMark() {
    return releaseMark;
  }

  Position position() {
    return state.position();
  }

  /** Whether its subtask has it in its state and in its watermark. */
  boolean isHeld() {
    return held;
  }

  boolean hasUnknownParent() {
    return parents.size() < shard().parents().size();
  }

  boolean areParentsBehindUs() {
    return parents.stream().allMatch(parent -> parent.behindUs);
  }

  /** Whether its known children leave a part of its hash range uncovered. */
  public boolean lacksChild() {
    double covered = children.stream().mapToDouble(child -> child.shard().hashShare()).sum();
    return children.isEmpty() || covered < shard().hashShare() - SHARE_TOLERANCE;
  }

  ShardState snapshot() {
    return status() == ShardStatus.STOPPED ? state.with(ShardStatus.WAITING, position()) : state;
  }

  void describe(Shard shard) {
    state = state.with(shard);
    parents.forEach(frontier::update);
    frontier.update(this);
  }

  void linkTo(TrackedShard parent) {
    if (!parents.contains(parent)) {
      parent.children.add(this);
      parents.add(parent);
      frontier.update(parent);
      frontier.update(this);
    }
  }

  /** The parent has been forgotten, or had expired before the graph saw it. */
  void dropParent(String parentId) {
    parents.removeIf(parent -> parent.id().equals(parentId));
    List<String> others = new ArrayList<>(shard().parents());
    others.remove(parentId);
    describe(shard().withParents(others));
  }

  void markExpired(boolean isExpired) {
    expired = isExpired;
    frontier.update(this);
  }

  /**
   * For the frontier itself: a shard that is held back again follows whichever parent ends last.
   */
  void unplace() {
    subtask = NOWHERE;
  }

  void place(int newSubtask) {
    require(status() == ShardStatus.WAITING, "placed");
    subtask = newSubtask;
    frontier.update(this);
  }

  void assign(Position position) {
    require(status() == ShardStatus.WAITING && subtask != NOWHERE, "assigned");
    state = state.with(ShardStatus.ASSIGNED, position);
    held = true;
    unblockedBy = null;
    frontier.update(this);
  }

  /**
   * A reader has started with it. That overrules any status. One that had ended must not pass for
   * unfinished even for a moment, or its descendants would be placed anew.
   */
  void restoredBy(int reader, boolean hadEnded) {
    state = state.with(hadEnded ? ShardStatus.FINISHED : ShardStatus.ASSIGNED, position());
    subtask = reader;
    held = true;
    frontier.update(this);
  }

  /** Its reader has gone back to a checkpoint from before the assignment. */
  void returned(Position position) {
    require(!held, "returned");
    state = state.with(ShardStatus.WAITING, position);
    frontier.update(this);
  }

  /** Its reader has given it up at this position, and no failover can undo that any more. */
  void handedOver(Position position, long move, int newSubtask) {
    require(status() != ShardStatus.WAITING && move > moves(), "handed over");
    state = new ShardState(shard(), position, ShardStatus.WAITING, move);
    subtask = newSubtask;
    held = false;
    frontier.update(this);
  }

  void end(ShardStatus status, Position position, long order, long mark) {
    require(status() != ShardStatus.WAITING, "ended");
    state = state.with(status, position);
    endOrder = order;
    endMark = mark;
    frontier.update(this);
  }

  void release(long mark) {
    require(held && (status() != ShardStatus.ASSIGNED || graph.isDropped()), "released");
    held = false;
    releaseMark = mark;
    frontier.released(this);
  }

  void readerLost() {
    held = false;
    frontier.update(this);
  }

  private void require(boolean allowed, String transition) {
    checkState(
        allowed,
        "%s cannot be %s while it is %s on subtask %s",
        id(),
        transition,
        status(),
        subtask);
  }
}
