package io.kinesisefo.simulation;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.discovery.DiscoveryState;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.Takeover;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.state.EnumeratorStateSerializer;
import io.kinesisefo.state.FieldReader;
import io.kinesisefo.state.SplitSerializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.util.function.FunctionUtils;

/** A checkpoint. All of it goes through the production serializers. */
public final class Checkpoint {
  public final long id;

  /** Flink tells nobody when a savepoint completes, and no failover goes back to one. */
  boolean isSavepoint;

  int barriersThrough;

  /** For each attempt that has answered, how many of its uncommitted records came before. */
  final Map<FakeTask, Integer> covered = new HashMap<>();

  private final byte[] enumerator;
  private final Map<Integer, List<byte[]>> readers = new TreeMap<>();

  Checkpoint(long id, EnumeratorState state) {
    this.id = id;
    enumerator = new EnumeratorStateSerializer().serialize(state);
  }

  void add(FakeTask task) {
    store(task.subtask, task.reader.snapshotState(id));
    covered.put(task, task.uncommitted.size());
  }

  EnumeratorState enumeratorState() {
    return FunctionUtils.uncheckedSupplier(
            () -> new EnumeratorStateSerializer().deserialize(FieldReader.VERSION, enumerator))
        .get();
  }

  List<ShardSplit> splitsOf(int subtask) {
    List<ShardSplit> splits = new ArrayList<>();
    for (byte[] bytes : readers.getOrDefault(subtask, List.of())) {
      splits.add(
          FunctionUtils.uncheckedSupplier(
                  () -> new SplitSerializer().deserialize(FieldReader.VERSION, bytes))
              .get());
    }
    return splits;
  }

  public List<ShardSplit> splits() {
    List<ShardSplit> splits = new ArrayList<>();
    readers.keySet().forEach(subtask -> splits.addAll(splitsOf(subtask)));
    return splits;
  }

  /** The same place, as Apache's source would have stored it. Null if that cannot express it. */
  Checkpoint asApaches(World world) {
    StreamState stream = enumeratorState().streams().get(0);
    List<String> ids = stream.shards().stream().map(shard -> shard.shard().id()).collect(toList());
    String lastSeen = ids.get(ids.size() - 1);
    boolean hasGap =
        world.shards().stream()
            .anyMatch(
                log ->
                    !log.expired
                        && log.shard.id().compareTo(lastSeen) < 0
                        && !ids.contains(log.shard.id()));
    if (hasGap
        || splits().stream()
            .anyMatch(
                split -> split.isHandedOver() || split.position().subSequence() != Position.WHOLE)
        || stream.shards().stream().anyMatch(shard -> shard.moves() > 0)) {
      return null;
    }
    List<ShardState> unfinished =
        stream.shards().stream()
            .filter(shard -> shard.status() != ShardStatus.FINISHED)
            .map(shard -> new ShardState(shard.shard(), undated(shard.position()), shard.status()))
            .collect(toList());
    Checkpoint apaches =
        new Checkpoint(
            id,
            new EnumeratorState(
                DiscoveryState.INITIAL,
                List.of(Takeover.fromApache(stream.arn(), lastSeen, unfinished))));
    for (int subtask : readers.keySet()) {
      apaches.store(
          subtask,
          splitsOf(subtask).stream()
              .map(
                  split ->
                      split.at(
                          undated(split.position()), split.children() == null ? null : List.of()))
              .collect(toList()));
    }
    return apaches;
  }

  private static Position undated(Position position) {
    String last = position.lastSequenceNumber();
    return last == null
        ? Position.from(position.startMillis())
        : Position.after(last, position.subSequence()).withReadUpTo(Position.UNKNOWN);
  }

  private void store(int subtask, List<ShardSplit> splits) {
    readers.put(subtask, splits.stream().map(new SplitSerializer()::serialize).collect(toList()));
  }

  /** Deals the splits out anew, as Flink does with list state. */
  void rescale(int parallelism) {
    List<byte[]> all = new ArrayList<>();
    readers.values().forEach(all::addAll);
    readers.clear();
    for (int i = 0; i < all.size(); i++) {
      readers.computeIfAbsent(i % parallelism, subtask -> new ArrayList<>()).add(all.get(i));
    }
  }
}
