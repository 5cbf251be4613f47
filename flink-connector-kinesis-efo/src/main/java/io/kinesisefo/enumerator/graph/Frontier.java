package io.kinesisefo.enumerator.graph;

import static io.kinesisefo.enumerator.graph.TrackedShard.NOWHERE;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * The shards of all streams that need something done, sorted by what that is. {@link #update}
 * derives every set from a shard's state, and each change of a shard calls it. So a step costs only
 * as much as there is to do, however many shards, streams and subtasks there are. Coordinator
 * thread only.
 */
@Internal
public final class Frontier {
  /** The shards that readers have, whether or not they have ended. */
  public final ShardsBySubtask held = new ShardsBySubtask();

  /** The startable shards that have a subtask. */
  public final ShardsBySubtask placed = new ShardsBySubtask();

  /** The shards that are being read, or are about to be. */
  public final ShardsBySubtask running = new ShardsBySubtask();

  private final Set<TrackedShard> waiting = new LinkedHashSet<>();

  /** Waiting shards whose known ancestors have all finished. */
  private final Set<TrackedShard> unblocked = new LinkedHashSet<>();

  private final Set<TrackedShard> startable = new LinkedHashSet<>();
  private final Set<TrackedShard> unplaced = new LinkedHashSet<>();
  private final Set<TrackedShard> assigned = new LinkedHashSet<>();

  /** Finished shards with a child that only a listing can name. */
  private final Set<TrackedShard> lackingChild = new LinkedHashSet<>();

  private final Set<TrackedShard> needingListing = new LinkedHashSet<>();
  private final Set<TrackedShard> releasable = new LinkedHashSet<>();

  /** Released shards with a child that still waits, such as for the other parent of a merge. */
  private final Set<TrackedShard> awaitingChildren = new LinkedHashSet<>();

  private final Set<TrackedShard> succeeded = new LinkedHashSet<>();

  /** Waiting shards that may start, since their ancestors are all known and finished. */
  public Collection<TrackedShard> startable() {
    return Collections.unmodifiableSet(startable);
  }

  /** The startable shards that have no subtask yet, by stream and id. */
  public List<TrackedShard> unplaced() {
    return unplaced.stream()
        .sorted(
            comparing((TrackedShard shard) -> shard.graph.streamArn)
                .thenComparing(TrackedShard::id))
        .collect(toList());
  }

  /** The shards that are being read. */
  public Collection<TrackedShard> assigned() {
    return Collections.unmodifiableSet(assigned);
  }

  /**
   * Ended shards whose watermark need not hold any longer, as no child is about to start, and all
   * that readers hold of a dropped stream. Of a merge's parents only the last holds, or watermark
   * alignment would pause the other for ever.
   */
  public List<TrackedShard> releasable() {
    return List.copyOf(releasable);
  }

  /** Hands over the released shards of which no child waits any more, each once. */
  public List<TrackedShard> takeSucceeded() {
    List<TrackedShard> taken = List.copyOf(succeeded);
    taken.forEach(succeeded::remove); // Clearing would cost as much as the set was ever large.
    return taken;
  }

  /** Shards with a parent or a child that only a listing can name. */
  public List<TrackedShard> needingListing() {
    return List.copyOf(needingListing);
  }

  /** Whether a bounded read is over. Whatever still waits lies behind a shard that has stopped. */
  public boolean isExhausted() {
    return assigned.isEmpty() && unblocked.isEmpty() && lackingChild.isEmpty();
  }

  public int waitingShards() {
    return waiting.size();
  }

  /** How many of the waiting shards wait for a parent. */
  public int waitingChildren() {
    return waiting.size() - startable.size();
  }

  /** A stream's finished shards of which no child at all is known. */
  List<TrackedShard> childless(ShardGraph graph) {
    return lackingChild.stream()
        .filter(shard -> shard.graph == graph && shard.children.isEmpty())
        .collect(toList());
  }

  void released(TrackedShard shard) {
    awaitingChildren.add(shard);
    update(shard);
  }

  /** Sorts a shard anew after a change, and each relative for which that changes anything. */
  void update(TrackedShard changed) {
    Queue<TrackedShard> queue = new ArrayDeque<>(List.of(changed));
    for (TrackedShard shard = queue.poll(); shard != null; shard = queue.poll()) {
      boolean parentsBehindUs = shard.areParentsBehindUs();
      if (shard.status() == ShardStatus.WAITING && !parentsBehindUs) {
        shard.unplace();
      }
      if (shard.status() == ShardStatus.WAITING && parentsBehindUs && !unblocked.contains(shard)) {
        shard.unblockedBy = changed.status() == ShardStatus.FINISHED ? changed : null;
      }
      sort(shard, parentsBehindUs);
      sortByChildren(shard);
      shard.parents.forEach(this::sortByChildren);
      // A parent that is read again after a failover holds back all its waiting descendants.
      if (shard.behindUs != (shard.status() == ShardStatus.FINISHED && parentsBehindUs)) {
        shard.behindUs = !shard.behindUs;
        queue.addAll(shard.children);
      }
    }
  }

  private void sort(TrackedShard shard, boolean parentsBehindUs) {
    boolean live = shard.graph.isLive();
    boolean waits = live && shard.status() == ShardStatus.WAITING;
    boolean isUnblocked = waits && parentsBehindUs;
    boolean mayStart = isUnblocked && !shard.hasUnknownParent();
    boolean isRead = live && shard.status() == ShardStatus.ASSIGNED;
    boolean lacksChild =
        live
            && shard.graph.followsReshards
            && shard.status() == ShardStatus.FINISHED
            && !shard.isExpired()
            && shard.lacksChild();
    put(waiting, shard, waits);
    put(unblocked, shard, isUnblocked);
    put(startable, shard, mayStart);
    put(unplaced, shard, mayStart && shard.subtask() == NOWHERE);
    put(assigned, shard, isRead);
    put(lackingChild, shard, lacksChild);
    put(needingListing, shard, lacksChild || (isUnblocked && !mayStart));
    placed.put(shard, mayStart ? shard.subtask() : NOWHERE);
    held.put(shard, shard.isHeld() ? shard.subtask() : NOWHERE);
    running.put(shard, mayStart || isRead ? shard.subtask() : NOWHERE);
  }

  private void sortByChildren(TrackedShard shard) {
    boolean mayGo =
        shard.graph.isLive()
            ? shard.status() != ShardStatus.ASSIGNED
                && !lackingChild.contains(shard)
                && shard.children.stream().noneMatch(unblocked::contains)
            : shard.graph.isDropped();
    put(releasable, shard, shard.isHeld() && mayGo);
    if (awaitingChildren.contains(shard) && shard.children.stream().noneMatch(waiting::contains)) {
      awaitingChildren.remove(shard);
      succeeded.add(shard);
    }
  }

  private static void put(Set<TrackedShard> set, TrackedShard shard, boolean belongs) {
    if (belongs) {
      set.add(shard);
    } else {
      set.remove(shard);
    }
  }
}
