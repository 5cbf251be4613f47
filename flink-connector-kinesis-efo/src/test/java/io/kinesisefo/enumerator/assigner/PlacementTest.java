package io.kinesisefo.enumerator.assigner;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.ShardGraph;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementTest {
  private final List<ShardGraph> streams = new ArrayList<>();
  private final Frontier frontier = new Frontier();
  private int ids;
  private boolean isBatch;

  @Test
  void neighboursShareASubtask() {
    assertThat(place(3, roots(6))).containsExactly(0, 0, 1, 1, 2, 2);
  }

  @Test
  void oneShardStreamsSpreadEvenly() {
    List<TrackedShard> shards = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      shards.addAll(roots(1));
    }
    assertThat(place(4, shards)).containsExactly(0, 1, 2, 3, 0, 1, 2, 3);
  }

  @Test
  void childrenStartBesideTheirParent() {
    List<TrackedShard> roots = roots(2);
    place(3, roots);

    assertThat(place(3, split(roots.get(1)))).containsExactly(1, 1);
  }

  @Test
  void childrenGoAnywhereInBatchMode() {
    isBatch = true;
    List<TrackedShard> roots = roots(1);
    place(2, roots);

    assertThat(place(2, split(roots.get(0)))).containsExactlyInAnyOrder(0, 1);
  }

  @Test
  void aMergesChildGoesWhereItsLastParentEnded() {
    List<TrackedShard> roots = roots(2);
    place(2, roots);
    assertThat(place(2, List.of(merge(roots.get(1), roots.get(0))))).containsExactly(0);
  }

  @Test
  void aChildStaysBesideItsParentWhenAnEndedAncestorIsRestoredElsewhere() {
    List<TrackedShard> roots = roots(2);
    place(2, roots);
    TrackedShard merged = merge(roots.get(0), roots.get(1));
    assertThat(place(2, List.of(merged))).containsExactly(1);
    List<TrackedShard> children = split(merged);

    graph()
        .splitRestored(
            new ShardSplit(
                "stream", 0, roots.get(0).shard(), Position.from(0), List.of(merged.shard())),
            0);

    assertThat(place(2, children)).containsExactly(1, 1);
  }

  @Test
  void aParentHoldsUntilItsSecondChildIsKnown() {
    TrackedShard parent = roots(1).get(0);
    place(1, List.of(parent));
    end(parent, shard(0, 0.5, parent));
    place(1, List.of());

    assertThat(frontier.needingListing()).containsExactly(parent);
    assertThat(frontier.releasable()).isEmpty();
    list(shard(0.5, 0.5, parent));
    place(1, List.of());
    assertThat(frontier.releasable()).containsExactly(parent);
  }

  /** Starts all that can start, and returns where these shards went. */
  private List<Integer> place(int subtasks, List<TrackedShard> shards) {
    new Placement(frontier, subtasks, subtask -> true, isBatch ? subtask -> true : null).place();
    List.copyOf(frontier.startable()).forEach(shard -> shard.graph.assign(shard));
    return shards.stream().map(TrackedShard::subtask).collect(toList());
  }

  private List<TrackedShard> roots(int count) {
    StreamState empty =
        StreamState.added(
            "stream-" + streams.size(), 0, StreamStart.unlisted(0, false).listed(1, 0));
    streams.add(new ShardGraph(empty, frontier, new CheckpointTracker(), true));
    return list(
        IntStream.range(0, count)
            .mapToObj(i -> shard((double) i / count, 1.0 / count))
            .toArray(Shard[]::new));
  }

  private List<TrackedShard> split(TrackedShard parent) {
    double start = parent.shard().hashStart();
    double half = parent.shard().hashShare() / 2;
    Shard[] children = {shard(start, half, parent), shard(start + half, half, parent)};

    end(parent, children);
    return parent.children();
  }

  private TrackedShard merge(TrackedShard endsFirst, TrackedShard endsLast) {
    double start = Math.min(endsFirst.shard().hashStart(), endsLast.shard().hashStart());
    Shard child =
        shard(
            start,
            endsFirst.shard().hashShare() + endsLast.shard().hashShare(),
            endsFirst,
            endsLast);
    end(endsFirst, child);
    end(endsLast, child);
    return graph().get(child.id());
  }

  private void end(TrackedShard parent, Shard... children) {
    graph()
        .splitFinished(
            new ShardSplit("stream", 0, parent.shard(), Position.from(0), List.of(children)));
  }

  private List<TrackedShard> list(Shard... added) {
    NavigableMap<String, Shard> listing = new TreeMap<>();
    graph().snapshot().forEach(known -> listing.put(known.shard().id(), known.shard()));
    Stream.of(added).forEach(shard -> listing.put(shard.id(), shard));
    graph().listed(listing, missed -> {});
    return Stream.of(added).map(shard -> graph().get(shard.id())).collect(toList());
  }

  private Shard shard(double start, double share, TrackedShard... parents) {
    return new Shard(
        "shard-" + (100 + ids++),
        Stream.of(parents).map(TrackedShard::id).collect(toList()),
        start,
        share);
  }

  private ShardGraph graph() {
    return streams.get(streams.size() - 1);
  }
}
