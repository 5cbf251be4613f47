package io.kinesisefo.enumerator.discovery;

import static java.util.stream.Collectors.toCollection;

import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * A stream's shards, from one or more attempts to list them. An attempt can have gaps, so a shard
 * counts as listed if any attempt had it.
 */
final class Listing {
  final NavigableMap<String, Shard> shards = new TreeMap<>();

  // The time of the first attempt, on the service's clock and on ours.
  long serviceMillis = Position.UNKNOWN;
  long answeredAt;

  private String lastIdOfFirstAttempt = "";

  /** The first attempt's closed shards, less those that a listing from the start time has had. */
  private final Set<String> closed = new HashSet<>();

  /** Adds an attempt, which has at least one shard. */
  void add(Reply<List<Shard>> reply, long now) {
    reply.value.forEach(shard -> shards.put(shard.id(), shard));
    if (serviceMillis == Position.UNKNOWN) {
      serviceMillis = reply.serviceMillis;
      answeredAt = now;
      lastIdOfFirstAttempt = shards.lastKey();
      closed.addAll(parentsOf(shards.values()));
    }
  }

  /** Adds an attempt that was filtered to the shards that are open at the start time, or later. */
  void addFromStart(List<Shard> recent) {
    recent.forEach(shard -> closed.remove(shard.id()));
  }

  /** The listed shards that have no record from the start time on, as far as is known. */
  Set<String> closedBeforeStart() {
    return closed.stream().filter(shards::containsKey).collect(toCollection(HashSet::new));
  }

  boolean hasClosedShards() {
    return !closed.isEmpty();
  }

  /** Whether the shards alone show that some are missing. Those may just have expired. */
  boolean hasGap() {
    Set<String> parents = parentsOf(shards.values());
    double openShare =
        shards.values().stream()
            .filter(shard -> !parents.contains(shard.id()))
            .mapToDouble(Shard::hashShare)
            .sum();
    // Ids count up. A missing child can show in no other way, as its parents then look open.
    long span = numberOf(shards.lastKey()) - numberOf(shards.firstKey()) + 1;
    return openShare < 1 - 1e-9 || shards.size() < span || !shards.keySet().containsAll(parents);
  }

  /**
   * The shards to go by. A gap among those that were born between the attempts has not been seen
   * often enough, so all from there on is left to the next listing.
   */
  NavigableMap<String, Shard> confirmed() {
    return parentsOf(shards.tailMap(lastIdOfFirstAttempt, false).values()).stream()
        .filter(id -> id.compareTo(lastIdOfFirstAttempt) > 0 && !shards.containsKey(id))
        .min(String::compareTo)
        .map(id -> shards.headMap(id, false))
        .orElse(shards);
  }

  private static long numberOf(String shardId) {
    return Long.parseLong("0" + shardId.replaceAll("\\D", ""));
  }

  private static Set<String> parentsOf(Collection<Shard> shards) {
    return shards.stream()
        .flatMap(shard -> shard.parents().stream())
        .collect(toCollection(HashSet::new));
  }
}
