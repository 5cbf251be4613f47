package io.kinesisefo.cli.demo;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** Compares the totals that Flink's windows gave with a plain count of the same records. */
final class Windows {
  static final long LENGTH_MILLIS = 1_000;

  private static final int COUNT_BITS = 24;

  /** How many windows have records. */
  final int count;

  final int unfired;

  /** How many fired with another total, or more than once. */
  final int wrong;

  /** Takes each record's arrival time, and the {@link #total} of each window that fired. */
  Windows(LongStream arrivalMillis, long[] totals) {
    Map<Long, Long> expected =
        arrivalMillis.boxed().collect(groupingBy(millis -> millis / LENGTH_MILLIS, counting()));
    Map<Long, List<Long>> fired =
        Arrays.stream(totals)
            .boxed()
            .collect(
                groupingBy(
                    total -> total >> COUNT_BITS,
                    mapping(total -> total % (1 << COUNT_BITS), toList())));
    count = expected.size();
    unfired = (int) expected.keySet().stream().filter(window -> !fired.containsKey(window)).count();
    fired
        .entrySet()
        .removeIf(own -> own.getValue().equals(List.of(expected.getOrDefault(own.getKey(), 0L))));
    wrong = fired.size();
  }

  /** Packs a window's start and its number of records into a long. */
  static long total(long startMillis, long records) {
    return (startMillis / LENGTH_MILLIS) << COUNT_BITS | records;
  }
}
