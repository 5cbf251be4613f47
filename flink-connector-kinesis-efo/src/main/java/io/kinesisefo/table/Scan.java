package io.kinesisefo.table;

import java.util.Map;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** What a table's options say about its source. The planner changes none of it. */
final class Scan {
  final String table;

  /** With those of any hint. */
  final Map<String, String> options;

  final @Nullable String uid;
  final @Nullable Integer parallelism;

  /** The table environment's configuration, which is live. */
  final ReadableConfig environment;

  Scan(
      String table,
      Map<String, String> options,
      @Nullable String uid,
      @Nullable Integer parallelism,
      ReadableConfig environment) {
    this.table = table;
    this.options = options;
    this.uid = uid;
    this.parallelism = parallelism;
    this.environment = environment;
  }
}
