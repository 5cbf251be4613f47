package io.kinesisefo.enumerator.discovery;

import static java.util.stream.Collectors.toCollection;

import io.kinesisefo.config.Replay;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Says which shards of a stream the options ask for, and from where. Immutable. */
final class StartPositions {
  private final String arn;
  private final long startMillis;
  private final @Nullable Replay replay;
  private final Map<String, Position> named;
  private final Set<String> finished;

  /** The start options do not apply to a stream that appeared later. It is read whole. */
  StartPositions(SourceConfig config, String arn, boolean appearedLater) {
    this.arn = arn;
    replay = config.replay;
    // A replay's reader jumps to each range by itself.
    startMillis = appearedLater || replay != null ? 0 : config.startMillis;
    named = appearedLater ? Map.of() : config.shardPositions.getOrDefault(arn, Map.of());
    finished = appearedLater ? Set.of() : config.finishedShards.getOrDefault(arn, Set.of());
  }

  /** Whether shards that are born later are read too. */
  boolean followsReshards() {
    return replay == null;
  }

  /** The time at which reading starts, or 0 for the oldest record. */
  long startMillis(long latestMillis) {
    return startMillis == SourceConfig.LATEST ? latestMillis : startMillis;
  }

  /** The shards that the options give a position, one by one. */
  Set<String> namedShards() {
    return replay == null ? named.keySet() : replay.shardIds(arn);
  }

  /** Whether the start position alone says where every shard starts. */
  boolean isUniform() {
    return replay == null && named.isEmpty() && finished.isEmpty();
  }

  /** Words for a message about this shard, with the option that names it, if any does. */
  String describe(String shardId) {
    if (replay != null) {
      return "the shard of the replay range " + replay.rangesOf(arn, shardId).get(0);
    }
    String option = named.containsKey(shardId) ? ", in source.init.shard-positions," : "";
    return shardId + " of " + arn + option;
  }

  /** The state of each shard of the stream's first listing, parents first. */
  List<ShardState> initialShards(
      long fromMillis, NavigableMap<String, Shard> listing, Set<String> closedBeforeStart) {
    List<ShardState> shards = new ArrayList<>();
    if (replay != null) {
      Set<String> wanted = namedShards();
      for (Shard shard : listing.values()) {
        ShardStatus status =
            wanted.contains(shard.id()) ? ShardStatus.WAITING : ShardStatus.FINISHED;
        shards.add(new ShardState(shard, Position.from(0).withReadUpTo(0), status));
      }
      return shards;
    }

    Set<String> namedOrDescendants = new HashSet<>(named.keySet());
    namedOrDescendants.addAll(finished);
    Set<String> ancestors = new HashSet<>();
    for (Shard shard : listing.descendingMap().values()) {
      if (namedOrDescendants.contains(shard.id()) || ancestors.contains(shard.id())) {
        ancestors.addAll(shard.parents());
      }
    }

    if (!listing.keySet().containsAll(finished)) {
      for (String id : expiredAfter(Collections.max(namedOrDescendants), listing)) {
        namedOrDescendants.add(id);
        shards.add(
            new ShardState(new Shard(id, List.of(), 0, 0), Position.from(0), ShardStatus.WAITING));
      }
    }
    for (Shard shard : listing.values()) {
      String id = shard.id();
      if (shard.parents().stream().anyMatch(namedOrDescendants::contains)) {
        namedOrDescendants.add(id);
      }
      boolean followsNamed = namedOrDescendants.contains(id);
      boolean skipped =
          followsNamed
              ? finished.contains(id)
              : ancestors.contains(id) || closedBeforeStart.contains(id);
      Position position = named.getOrDefault(id, Position.from(followsNamed ? 0 : fromMillis));
      // Any other shard takes its "read up to" from its parents when it is assigned.
      boolean first =
          skipped
              || named.containsKey(id)
              || shard.parents().stream().noneMatch(listing::containsKey);
      if (first && position.readUpToMillis() == Position.UNKNOWN) {
        position = position.withReadUpTo(position.startMillis());
      }
      shards.add(
          new ShardState(shard, position, skipped ? ShardStatus.FINISHED : ShardStatus.WAITING));
    }
    return shards;
  }

  /**
   * A finished shard may have expired without harm. But then the shards that were born after all
   * the named ones, and have expired too, may be its unread children. They wait like any unread
   * shard, so that they are reported as lost.
   */
  private static Set<String> expiredAfter(String lastNamedId, NavigableMap<String, Shard> listing) {
    return listing.values().stream()
        .flatMap(shard -> shard.parents().stream())
        .filter(id -> id.compareTo(lastNamedId) > 0 && !listing.containsKey(id))
        .collect(toCollection(TreeSet::new));
  }
}
