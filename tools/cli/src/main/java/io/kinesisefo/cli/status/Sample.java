package io.kinesisefo.cli.status;

import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.deserializer.KinesisRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What arrived in one shard while it was sampled. */
final class Sample {
  private static final int MOST_KEYS = 1_000;
  private static final int HOTTEST = 3;

  long records;
  long bytes;
  private final Map<String, Long> keys = new HashMap<>();

  /**
   * Keys may all differ, so this is Misra and Gries's summary. A key's count is then too low by at
   * most a thousandth of the shard's records.
   */
  void add(KinesisRecord record) {
    records++;
    bytes += record.data().length;
    keys.merge(requireNonNullElse(record.partitionKey(), ""), 1L, Long::sum);
    if (keys.size() > MOST_KEYS) {
      keys.replaceAll((key, count) -> count - 1);
      keys.values().removeIf(count -> count == 0);
    }
  }

  List<Map.Entry<String, Long>> hottestKeys() {
    return keys.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue(reverseOrder())
                .thenComparing(Map.Entry.comparingByKey()))
        .limit(HOTTEST)
        .collect(toList());
  }
}
