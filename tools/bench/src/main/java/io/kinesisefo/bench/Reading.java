package io.kinesisefo.bench;

/** The reading process's counters at one moment. */
final class Reading {
  final long records;
  final long checksum;
  private final long cpuNanos;
  private final long wallNanos;

  Reading(long records, long checksum, long cpuNanos, long wallNanos) {
    this.records = records;
    this.checksum = checksum;
    this.cpuNanos = cpuNanos;
    this.wallNanos = wallNanos;
  }

  static Reading parse(String line) {
    String[] words = line.split(" ", -1);
    return new Reading(
        Long.parseLong(words[0]),
        Long.parseLong(words[1]),
        Long.parseLong(words[2]),
        Long.parseLong(words[3]));
  }

  double cpuMicrosPerRecordSince(Reading earlier) {
    return (cpuNanos - earlier.cpuNanos) / 1e3 / (records - earlier.records);
  }

  double recordsPerSecondSince(Reading earlier) {
    return (records - earlier.records) * 1e9 / (wallNanos - earlier.wallNanos);
  }

  double cpuPercentSince(Reading earlier) {
    return 100.0 * (cpuNanos - earlier.cpuNanos) / (wallNanos - earlier.wallNanos);
  }

  @Override
  public String toString() {
    return records + " " + checksum + " " + cpuNanos + " " + wallNanos;
  }
}
