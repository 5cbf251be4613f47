package io.kinesisefo.cli.positions;

import io.kinesisefo.cli.positions.ShardPosition.Status;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One stream's shards, as a restore would find them. */
public final class StreamPositions {
  /** Only its name while {@link #questions} asks for the ARN. */
  public final String arn;

  final long epoch;

  /** By id, which puts parents before their children. */
  public final NavigableMap<String, ShardPosition> shards = new TreeMap<>();

  /** Apache's source has finished the shards up to this id that are not here. */
  final @Nullable String finishedThroughId;

  /** The flags that must be given before these positions are complete. */
  final Set<String> questions = new LinkedHashSet<>();

  /** Whether a shard can be here without an unread sibling or parent, which it then hides. */
  boolean mayLackShards;

  StreamPositions(String arn, long epoch, @Nullable String finishedThroughId) {
    this.arn = arn;
    this.epoch = epoch;
    this.finishedThroughId = finishedThroughId;
  }

  /** Each subtask of the legacy consumer lists shards by itself, and so does each KCL worker. */
  static StreamPositions foreign(String arn) {
    StreamPositions stream = new StreamPositions(arn, 0, null);
    stream.mayLackShards = true;
    return stream;
  }

  /** A reader's position overrules the enumerator's, which is the one that it started from. */
  StreamPositions(String arn, StreamState tracked, List<ShardSplit> splits) {
    this(arn, tracked.epoch(), tracked.takeover().lastSeenShardId());
    mayLackShards = tracked.takeover().isLegacy() && !tracked.start().isListed();
    tracked.shards().forEach(this::add);
    for (ShardSplit split : splits) {
      if (split.epoch() == epoch && !isOutdated(split, tracked)) {
        add(split, tracked.start().startOfNewShards());
      }
    }
  }

  /** A reader can keep its copy of a shard that has moved on for a little while. */
  private static boolean isOutdated(ShardSplit split, StreamState tracked) {
    return split.isHandedOver()
        && tracked.shards().stream()
            .noneMatch(
                shard ->
                    shard.shard().id().equals(split.shard().id())
                        && shard.moves() < split.handedOverInMove());
  }

  boolean wasApaches(String shardId) {
    return finishedThroughId != null && shardId.compareTo(finishedThroughId) <= 0;
  }

  private void add(ShardState tracked) {
    Shard shard = tracked.shard();
    Position position = tracked.position();
    if (tracked.status() == ShardStatus.WAITING) {
      put(shard, Status.WAITING, position);
    } else if (tracked.status() == ShardStatus.FINISHED) {
      boolean unknown = wasApaches(shard.id()) && position.lastSequenceNumber() == null;
      put(shard, Status.FINISHED, unknown ? null : position);
    } else {
      // Unless a reader has it, Apache's 5.0 has finished it, or the state is incomplete.
      put(shard, wasApaches(shard.id()) ? Status.FINISHED : Status.READING, null);
    }
  }

  private void add(ShardSplit split, long startOfNewShards) {
    List<Shard> children = split.children();
    // The enumerator's copy has the parents that Apache's oldest splits lack.
    ShardPosition tracked = shards.get(split.shard().id());
    put(
        tracked != null ? tracked.shard : split.shard(),
        children == null ? Status.READING : Status.ENDED,
        split.position());
    for (Shard child : children == null ? List.<Shard>of() : children) {
      if (!shards.containsKey(child.id())) {
        put(child, Status.WAITING, Position.from(startOfNewShards));
      }
    }
  }

  void put(Shard shard, Status status, @Nullable Position position) {
    put(new ShardPosition(shard, status, position));
  }

  void put(ShardPosition shard) {
    shards.put(shard.shard.id(), shard);
  }
}
