package io.kinesisefo.enumerator.assigner;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.enumerator.assigner.LoadBalancer.Candidate;
import io.kinesisefo.enumerator.assigner.LoadBalancer.Proposal;
import io.kinesisefo.event.SplitLoadsEvent.Load;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoadBalancerTest {
  @Test
  void evensTheNumbersWithTheNewestShards() {
    List<Candidate<String>> shards =
        List.of(shard("a", 0, 0), shard("b", 0, 0), shard("c", 0, 0), shard("d", 0, 0));

    assertThat(moves(LoadBalancer.byCount(shards, 3))).containsExactly("d to 1", "c to 2");
  }

  @Test
  void movesOneOfTwoHotShardsOffTheirSubtask() {
    List<Candidate<String>> shards =
        List.of(shard("a", 0, 1000), shard("b", 0, 900), shard("c", 1, 100), shard("d", 1, 100));

    assertThat(moves(LoadBalancer.byLoad(shards, 2))).containsExactly("b to 1");
  }

  @Test
  void leavesAShardThatIsTooHotForAnySubtask() {
    List<Candidate<String>> shards = List.of(shard("a", 0, 1000), shard("b", 1, 100));

    assertThat(LoadBalancer.byLoad(shards, 2)).isEmpty();
  }

  @Test
  void takesASkewInLittleTrafficForChance() {
    List<Candidate<String>> shards =
        List.of(shard("a", 0, 1), shard("b", 0, 0.9), shard("c", 1, 0.1), shard("d", 1, 0.1));

    assertThat(LoadBalancer.byLoad(shards, 2)).isEmpty();
  }

  private static Candidate<String> shard(String name, int subtask, double recordsPerSecond) {
    return new Candidate<>(name, subtask, new Load(recordsPerSecond, 0), true);
  }

  private static List<String> moves(List<Proposal<String>> proposals) {
    return proposals.stream().map(move -> move.shard + " to " + move.to).collect(toList());
  }
}
