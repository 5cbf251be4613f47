package io.kinesisefo.enumerator.assigner;

import static io.kinesisefo.enumerator.graph.TrackedShard.NOWHERE;
import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.enumerator.graph.TrackedShard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses subtasks for the shards that are about to start. A child starts where its last parent
 * ended, since that subtask's watermark cannot have passed it. Others go where the fewest are.
 */
final class Placement {
  private final Frontier frontier;
  private final int subtasks;
  private final IntPredicate takesSplits;
  private final @Nullable IntPredicate takesChildren;

  /**
   * Places nothing yet.
   *
   * @param takesSplits the subtasks that will take more splits, now or once they run
   * @param takesChildren in batch mode, which has no watermarks: those to which a child may go
   */
  Placement(
      Frontier frontier,
      int subtasks,
      IntPredicate takesSplits,
      @Nullable IntPredicate takesChildren) {
    this.frontier = frontier;
    this.subtasks = subtasks;
    this.takesSplits = takesSplits;
    this.takesChildren = takesChildren;
  }

  /** Gives a subtask to each startable shard that has none. */
  void place() {
    frontier.unplaced().stream()
        .collect(groupingBy(shard -> shard.graph, LinkedHashMap::new, toList()))
        .forEach(this::place);
  }

  private void place(ShardGraph graph, List<TrackedShard> shards) {
    List<TrackedShard> roots = new ArrayList<>();
    for (TrackedShard shard : shards) {
      int parents =
          shard.lastAncestor().map(TrackedShard::subtask).filter(takesSplits::test).orElse(NOWHERE);
      if (parents == NOWHERE) {
        roots.add(shard);
      } else {
        graph.place(
            shard, takesChildren == null ? parents : lightest(takesChildren).orElse(parents));
      }
    }
    placeSideBySide(graph, roots);
  }

  /** Neighbours in the hash-key space share a subtask, so that their merge involves no other. */
  private void placeSideBySide(ShardGraph graph, List<TrackedShard> roots) {
    roots.forEach(shard -> graph.place(shard, lightest(takesSplits).orElse(NOWHERE)));
    int[] chosen = roots.stream().mapToInt(TrackedShard::subtask).sorted().toArray();
    roots.sort(comparingDouble(shard -> shard.shard().hashStart()));
    for (int i = 0; i < chosen.length; i++) {
      graph.place(roots.get(i), chosen[i]);
    }
  }

  private OptionalInt lightest(IntPredicate among) {
    int lightest = NOWHERE;
    int fewest = Integer.MAX_VALUE;
    for (int i = 0; i < subtasks; i++) {
      if (frontier.running.count(i) < fewest && among.test(i)) {
        lightest = i;
        fewest = frontier.running.count(i);
      }
    }
    return lightest == NOWHERE ? OptionalInt.empty() : OptionalInt.of(lightest);
  }
}
