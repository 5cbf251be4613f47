package io.kinesisefo.enumerator.graph;

import static io.kinesisefo.enumerator.graph.TrackedShard.NOWHERE;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/** Some of the {@link Frontier}'s shards, to be looked up by their subtask. */
@Internal
public final class ShardsBySubtask {
  private final Map<TrackedShard, Integer> subtaskOf = new HashMap<>();
  private final List<Set<TrackedShard>> shardsOf = new ArrayList<>();
  private final BitSet subtasks = new BitSet();

  ShardsBySubtask() {}

  /** The subtasks that have any. It is a copy. */
  public BitSet subtasks() {
    return (BitSet) subtasks.clone();
  }

  /** The shards of these subtasks. It is a copy. */
  public List<TrackedShard> of(BitSet wanted) {
    BitSet found = subtasks();
    found.and(wanted);
    List<TrackedShard> shards = new ArrayList<>();
    found.stream().forEach(subtask -> shards.addAll(shardsOf.get(subtask)));
    return shards;
  }

  public List<TrackedShard> of(int subtask) {
    return subtasks.get(subtask) ? List.copyOf(shardsOf.get(subtask)) : List.of();
  }

  public int count(int subtask) {
    return subtasks.get(subtask) ? shardsOf.get(subtask).size() : 0;
  }

  /** {@link TrackedShard#NOWHERE} takes the shard out. */
  void put(TrackedShard shard, int subtask) {
    Integer before = subtask == NOWHERE ? subtaskOf.remove(shard) : subtaskOf.put(shard, subtask);
    if (before != null && before != subtask) {
      shardsOf.get(before).remove(shard);
      subtasks.set(before, !shardsOf.get(before).isEmpty());
    }
    if (subtask != NOWHERE) {
      while (shardsOf.size() <= subtask) {
        shardsOf.add(new LinkedHashSet<>());
      }
      shardsOf.get(subtask).add(shard);
      subtasks.set(subtask);
    }
  }
}
