package io.kinesisefo.enumerator.graph;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * One stream's shards, linked from parents to children. It records what readers report, what the
 * assigner decides and what Kinesis lists. The {@link Frontier} then says what is due. Coordinator
 * thread only.
 */
@Internal
public final class ShardGraph {
  public final String streamArn;
  final boolean followsReshards;

  /** By id, which puts parents before their children. */
  private final NavigableMap<String, TrackedShard> shards = new TreeMap<>();

  /** By the id of a parent that the graph does not have: the shards that name it. */
  private final Map<String, List<TrackedShard>> awaitingParent = new TreeMap<>();

  private final Set<TrackedShard> expired = new LinkedHashSet<>();
  private final Frontier frontier;
  private final long epoch;
  private final Takeover takeover;
  private final CheckpointTracker checkpoints;
  private String lastListedId = "";
  private long startOfNewShards;

  private long ends;
  private boolean readersHaveReported;
  private boolean listed;
  private boolean dropped;

  /** A graph that does not follow reshards reads only the shards that it begins with. */
  public ShardGraph(
      StreamState stream,
      Frontier frontier,
      CheckpointTracker checkpoints,
      boolean followsReshards) {
    this.checkpoints = checkpoints;
    this.followsReshards = followsReshards;
    streamArn = stream.arn();
    epoch = stream.epoch();
    takeover = stream.takeover();
    this.frontier = frontier;
    begin(stream.shards(), stream.start());
  }

  /** Takes the shards to start with, parents first. */
  public void begin(List<ShardState> initial, StreamStart start) {
    startOfNewShards = start.startOfNewShards();
    initial.forEach(this::add);
    listed = start.isListed();
    shards.values().forEach(frontier::update);
  }

  /** The stream is read no more, so its shards only need releasing. */
  public void drop() {
    dropped = true;
    shards.values().forEach(frontier::update);
  }

  public boolean isDropped() {
    return dropped;
  }

  /** Nothing is due in a stream before its first listing, or once it has been dropped. */
  public boolean isLive() {
    return listed && !dropped;
  }

  public @Nullable TrackedShard get(String shardId) {
    return shards.get(shardId);
  }

  public Collection<TrackedShard> shards() {
    return Collections.unmodifiableCollection(shards.values());
  }

  String splitId(String shardId) {
    return ShardSplit.id(streamArn, epoch, shardId);
  }

  public List<ShardState> snapshot() {
    return shards.values().stream().map(TrackedShard::snapshot).collect(toList());
  }

  // What the assigner decides.

  /** Chooses the subtask of a waiting shard. */
  public void place(TrackedShard shard, int subtask) {
    shard.place(subtask);
  }

  /** Returns the split to send to the shard's subtask. */
  public ShardSplit assign(TrackedShard shard) {
    Position position = shard.position();
    if (position.readUpToMillis() == Position.UNKNOWN && position.number() == null) {
      // No record of a child is older than what its parents were read up to.
      // If those have expired unseen, nothing is known, and the shard counts as old.
      position =
          shard.parents.isEmpty() && !takeover.isPresent() ? position.withReadUpTo(0) : position;
      for (TrackedShard parent : shard.parents) {
        position =
            position.withReadUpTo(
                Math.max(position.readUpToMillis(), parent.position().readUpToMillis()));
      }
    }
    shard.assign(position);
    return new ShardSplit(streamArn, epoch, shard.shard(), position, null);
  }

  /** The shard's reader is being told to drop it. */
  public void release(TrackedShard shard) {
    shard.release(checkpoints.mark());
  }

  // What readers report.

  /** A reader has started with this split. That overrules whatever the graph believed. */
  public void splitRestored(ShardSplit split, int subtask) {
    TrackedShard shard = track(split.shard());
    shard.restoredBy(subtask, split.children() != null);
    if (split.children() != null) {
      end(shard, split, CheckpointTracker.RESTORED);
    }
  }

  /** A reader has gone back to a checkpoint from before it got this split. */
  public void splitReturned(ShardSplit split) {
    track(split.shard()).returned(split.position());
  }

  /**
   * Makes the shard wait for a new subtask, unless the split is a copy from an earlier move. A
   * completed checkpoint must hold the split, or a failover could make its old reader go on.
   */
  public void splitHandedOver(ShardSplit split, int newSubtask) {
    TrackedShard shard = shards.get(split.shard().id());
    if (shard != null && split.handedOverInMove() > shard.moves()) {
      shard.handedOver(split.position(), split.handedOverInMove(), newSubtask);
    }
  }

  /** The shard has ended or, if the split has no children, has reached the stop. */
  public void splitFinished(ShardSplit split) {
    end(track(split.shard()), split, checkpoints.mark());
  }

  /** The shard's reader is gone. Its successor will report what it holds. */
  public void readerLost(TrackedShard shard) {
    shard.readerLost();
  }

  /** Does what is only safe while every reader has said what it holds. */
  public void allReadersReported() {
    if (!readersHaveReported) {
      readersHaveReported = true;
      finishShardsThatNobodyHolds();
    }
    forgetExpired();
  }

  private void finishShardsThatNobodyHolds() {
    for (TrackedShard shard : shards.values()) {
      if (shard.status() == ShardStatus.ASSIGNED && !shard.isHeld()) {
        takeover.requireFinished(shard.id(), shard.splitId());
        shard.end(ShardStatus.FINISHED, shard.position(), 0, CheckpointTracker.RESTORED);
      }
    }
  }

  /** A shard is forgotten once no listing, no reader and no failover can bring it back. */
  private void forgetExpired() {
    for (TrackedShard shard : List.copyOf(expired)) {
      if (shard.status() == ShardStatus.FINISHED
          && !shard.isHeld()
          && checkpoints.covers(shard.releaseMark())
          && shard.parents.isEmpty()
          && shard.children.stream().noneMatch(child -> child.status() == ShardStatus.WAITING)) {
        shards.remove(shard.id());
        expired.remove(shard);
        for (TrackedShard child : shard.children) {
          child.dropParent(shard.id());
        }
      }
    }
  }

  // What Kinesis lists.

  /**
   * Whether believing this listing would give something up: it lacks a shard that we know or that
   * another names, or shows no child of a shard that is marked as finished.
   */
  public boolean needsConfirming(NavigableMap<String, Shard> listing) {
    return judgedBy(listing).stream()
            .anyMatch(shard -> !shard.isExpired() && !listing.containsKey(shard.id()))
        || !missingParents(listing).isEmpty()
        || finishedButOpen(listing).isPresent();
  }

  /**
   * Takes in a whole listing, confirmed if that was needed.
   *
   * @param onMissed gets each shard that was born and has expired without being seen
   */
  public void listed(NavigableMap<String, Shard> listing, Consumer<String> onMissed) {
    Optional<TrackedShard> open = finishedButOpen(listing);
    if (open.isPresent()) {
      throw takeover.finishedButOpen(open.get().id(), open.get().splitId());
    }
    missingParents(listing).stream()
        .filter(id -> followsReshards && !takeover.hadFinished(id))
        .forEach(onMissed);
    for (Shard shard : listing.values()) {
      describe(track(shard), shard);
      lastListedId = shard.id();
    }
    for (TrackedShard shard : judgedBy(listing)) {
      markExpired(
          shard,
          !listing.containsKey(shard.id())
              && shard.parents.stream().allMatch(TrackedShard::isExpired));
      for (String parent : shard.shard().parents()) {
        if (shard.hasUnknownParent() && !shards.containsKey(parent)) {
          awaitingParent.remove(parent);
          shard.dropParent(parent);
        }
      }
    }
  }

  private void markExpired(TrackedShard shard, boolean isExpired) {
    if (isExpired ? expired.add(shard) : expired.remove(shard)) {
      shard.markExpired(isExpired);
    }
  }

  /** A listing may be stale, so it says nothing of shards beyond its last id. */
  private Collection<TrackedShard> judgedBy(NavigableMap<String, Shard> listing) {
    return shards.headMap(listing.isEmpty() ? "" : listing.lastKey(), true).values();
  }

  /** The parents of unread shards that neither the graph nor the listing has. */
  private Set<String> missingParents(NavigableMap<String, Shard> listing) {
    Stream<Shard> unseen =
        listing.values().stream().filter(shard -> !shards.containsKey(shard.id()));
    Stream<Shard> unread =
        judgedBy(listing).stream()
            .filter(
                shard -> shard.status() == ShardStatus.WAITING && shard.position().number() == null)
            .map(TrackedShard::shard);
    return Stream.concat(unseen, unread)
        .flatMap(shard -> shard.parents().stream())
        .filter(id -> !shards.containsKey(id) && !listing.containsKey(id))
        .collect(toCollection(TreeSet::new));
  }

  /** Until all readers have reported, one of them may still turn out to be reading the shard. */
  private Optional<TrackedShard> finishedButOpen(NavigableMap<String, Shard> listing) {
    return frontier.childless(this).stream()
        .filter(shard -> readersHaveReported && listing.containsKey(shard.id()))
        .filter(
            shard ->
                listing.values().stream().noneMatch(other -> other.parents().contains(shard.id())))
        .findFirst();
  }

  // Keeping the links.

  private void end(TrackedShard shard, ShardSplit split, long mark) {
    List<Shard> children = split.children();
    if (children != null) {
      // A shard that a listing has passed over may have expired, and been given up or forgotten.
      children.stream()
          .filter(child -> child.id().compareTo(lastListedId) > 0)
          .forEach(this::track);
    }
    boolean finished = children != null || !followsReshards;
    shard.end(
        finished ? ShardStatus.FINISHED : ShardStatus.STOPPED, split.position(), ++ends, mark);
  }

  private TrackedShard track(Shard shard) {
    TrackedShard known = shards.get(shard.id());
    if (known != null) {
      return known;
    }
    boolean wanted = followsReshards && !takeover.hadFinished(shard.id());
    ShardStatus status = wanted ? ShardStatus.WAITING : ShardStatus.FINISHED;
    return add(new ShardState(shard, Position.from(startOfNewShards), status));
  }

  private TrackedShard add(ShardState state) {
    TrackedShard shard = new TrackedShard(this, frontier, state);
    shards.put(shard.id(), shard);
    linkToParents(shard);
    for (TrackedShard child : awaitingParent.getOrDefault(shard.id(), List.of())) {
      child.linkTo(shard);
    }
    awaitingParent.remove(shard.id());
    frontier.update(shard);
    return shard;
  }

  /** A listing is the best source of a shard's hash range and parents. */
  private void describe(TrackedShard shard, Shard listed) {
    Shard known = shard.shard();
    if (shard.hasUnknownParent()
        || !known.parents().equals(listed.parents())
        || known.hashStart() != listed.hashStart()
        || known.hashShare() != listed.hashShare()) {
      shard.describe(listed);
      linkToParents(shard);
    }
  }

  private void linkToParents(TrackedShard shard) {
    for (String id : shard.shard().parents()) {
      TrackedShard parent = shards.get(id);
      if (parent == null) {
        awaitingParent.computeIfAbsent(id, unused -> new ArrayList<>()).add(shard);
      } else {
        shard.linkTo(parent);
      }
    }
  }
}
