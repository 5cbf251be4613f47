package io.kinesisefo.bench;

/** What a run can yield. Lower is better for all but {@link #ROWS}. */
enum Measure {
  CLEAR("time to clear", "s"),
  P50("p50", "ms"),
  P99("p99", "ms"),
  MEDIAN("median", "ms"),
  CPU_PER_RECORD("CPU a record", "µs"),
  ROWS("throughput", "rows/s"),
  CPU("process CPU", "% of a core"),
  MEMORY("memory", "MiB"),
  DISCOVERY("to the first subscription", "ms"),
  START("to a record from every shard", "ms"),
  COLD_START("the same, as a JVM's first job", "ms"),
  STATE("checkpoint size", "KiB"),
  SMALL_JOB("CPU for the small job", "ms"),
  LARGE_JOB("CPU for the large job", "ms");

  final String label;
  final String unit;

  Measure(String label, String unit) {
    this.label = label;
    this.unit = unit;
  }
}
