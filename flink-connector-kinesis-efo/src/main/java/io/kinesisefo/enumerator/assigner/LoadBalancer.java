package io.kinesisefo.enumerator.assigner;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import io.kinesisefo.event.SplitLoadsEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses shards to move, by their number or by what arrives in each. It has no state.
 *
 * <p>By load it moves few, and only for a clear gain. A shard then weighs the mean of its share of
 * all records and its share of all bytes, since a job's cost can follow either.
 */
final class LoadBalancer {
  /** A subtask sheds load when it has this many times the mean, and stops just above the mean. */
  private static final double OVERLOADED = 1.2;

  private static final double EVEN = 1.05;

  /** Neither it nor any receiver may end up within this fraction of its old load. */
  private static final double LEAST_GAIN = 0.15;

  /** The gain must also exceed this many standard deviations of counting its records. */
  private static final double DEVIATIONS = 3;

  /** The two looks that a move takes go by at least about this much traffic. */
  private static final double COUNTED_SECONDS = 10;

  /** A shard lighter than this fraction of its subtask's load is not worth a move. */
  private static final double NEGLIGIBLE = 0.001;

  /** A shard that is being read. */
  static final class Candidate<S> {
    final S shard;
    final int subtask;

    /** Null until it has been measured. */
    final SplitLoadsEvent.@Nullable Load load;

    final boolean mayMove;

    Candidate(S shard, int subtask, SplitLoadsEvent.@Nullable Load load, boolean mayMove) {
      this.shard = shard;
      this.subtask = subtask;
      this.load = load;
      this.mayMove = mayMove;
    }

    double records() {
      return load == null ? 0 : load.recordsPerSecond;
    }

    double bytes() {
      return load == null ? 0 : load.bytesPerSecond;
    }
  }

  /** A shard to move, and why. */
  static final class Proposal<S> {
    final S shard;
    final int to;
    final String reason;

    Proposal(S shard, int to, String reason) {
      this.shard = shard;
      this.to = to;
      this.reason = reason;
    }
  }

  private LoadBalancer() {}

  /** The fewest moves after which no subtask has two shards more than another. */
  static <S> List<Proposal<S>> byCount(List<Candidate<S>> shards, int subtasks) {
    int[] count = new int[subtasks];
    shards.forEach(shard -> count[shard.subtask]++);
    TreeSet<Integer> bySize =
        new TreeSet<>(Comparator.<Integer>comparingInt(i -> count[i]).thenComparing(i -> i));
    IntStream.range(0, subtasks).forEach(bySize::add);
    Map<Integer, ArrayDeque<Candidate<S>>> movable =
        shards.stream()
            .filter(shard -> shard.mayMove)
            .collect(groupingBy(shard -> shard.subtask, toCollection(ArrayDeque::new)));
    List<Proposal<S>> proposals = new ArrayList<>();
    while (count[bySize.last()] > count[bySize.first()] + 1) {
      int from = bySize.pollLast();
      Candidate<S> newest = movable.getOrDefault(from, new ArrayDeque<>()).pollLast();
      if (newest != null) {
        int to = bySize.pollFirst();
        String reason = "they have " + count[from] + " and " + count[to] + " shards";
        proposals.add(new Proposal<>(newest.shard, to, reason));
        count[from]--;
        count[to]++;
        bySize.addAll(List.of(from, to));
      }
    }
    return proposals;
  }

  /** Empty if the load is even enough, or if no move would mend it. */
  static <S> List<Proposal<S>> byLoad(List<Candidate<S>> shards, int subtasks) {
    double records = shards.stream().mapToDouble(Candidate::records).sum();
    double bytes = shards.stream().mapToDouble(Candidate::bytes).sum();
    if (records == 0) {
      return List.of();
    }
    // A shard that has not been measured counts as an average one, and stays where it is.
    double measured = (double) shards.stream().filter(shard -> shard.load != null).count();
    ToDoubleFunction<Candidate<S>> weight =
        shard -> {
          double ofRecords = shard.records() / records;
          double share = bytes == 0 ? ofRecords : (ofRecords + shard.bytes() / bytes) / 2;
          return (shard.load == null ? 1 : share * measured) / shards.size();
        };
    double[] load = new double[subtasks];
    shards.forEach(shard -> load[shard.subtask] += weight.applyAsDouble(shard));
    List<List<Candidate<S>>> bySubtask =
        new ArrayList<>(shards.stream().collect(groupingBy(shard -> shard.subtask)).values());
    bySubtask.sort(comparingDouble(own -> -load[own.get(0).subtask]));
    List<Proposal<S>> proposals = new ArrayList<>();
    for (List<Candidate<S>> own : bySubtask) {
      if (load[own.get(0).subtask] > OVERLOADED / subtasks) {
        proposals.addAll(relieve(own, weight, load));
      }
    }
    return proposals;
  }

  /** Plans one subtask's moves. It changes {@code load} only if they are worth making. */
  private static <S> List<Proposal<S>> relieve(
      List<Candidate<S>> own, ToDoubleFunction<Candidate<S>> weight, double[] load) {
    int from = own.get(0).subtask;
    double counted = own.stream().mapToDouble(Candidate::records).sum() * COUNTED_SECONDS;
    double target = load[from] * (1 - Math.max(LEAST_GAIN, DEVIATIONS / Math.sqrt(counted)));
    List<Candidate<S>> left = new ArrayList<>(own);
    left.removeIf(
        shard ->
            !shard.mayMove
                || shard.load == null
                || weight.applyAsDouble(shard) < load[from] * NEGLIGIBLE);
    double[] after = load.clone();
    List<Proposal<S>> proposals = new ArrayList<>();
    while (after[from] > EVEN / load.length) {
      int to =
          IntStream.range(0, after.length)
              .boxed()
              .min(comparingDouble(i -> after[i]))
              .orElseThrow();
      double gap = after[from] - after[to];
      // The shard nearest to half the gap evens the two out best.
      Candidate<S> best =
          left.stream()
              .filter(shard -> weight.applyAsDouble(shard) < Math.min(gap, target - after[to]))
              .min(comparingDouble(shard -> Math.abs(weight.applyAsDouble(shard) - gap / 2)))
              .orElse(null);
      if (best == null) {
        break;
      }
      proposals.add(new Proposal<>(best.shard, to, reason(best, to, after)));
      left.remove(best);
      after[from] -= weight.applyAsDouble(best);
      after[to] += weight.applyAsDouble(best);
    }
    if (after[from] > target) {
      return List.of();
    }
    System.arraycopy(after, 0, load, 0, load.length);
    return proposals;
  }

  private static String reason(Candidate<?> shard, int to, double[] load) {
    return String.format(
        Locale.ROOT,
        "subtask %d has %.0f%% of the source's load and subtask %d has %.0f%%, and the shard gets %.0f records and %.0f bytes a second",
        shard.subtask,
        100 * load[shard.subtask],
        to,
        100 * load[to],
        shard.records(),
        shard.bytes());
  }
}
