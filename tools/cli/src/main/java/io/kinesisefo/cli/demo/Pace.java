package io.kinesisefo.cli.demo;

import java.time.Duration;

/** How fast the demo writes and how long it waits. */
final class Pace {
  static final Pace LOCAL =
      new Pace(2000, Duration.ofMinutes(1), Duration.ofSeconds(5), Duration.ofSeconds(1));

  /** The stream ends with one shard, which takes 1,000 records a second. */
  static final Pace AWS =
      new Pace(500, Duration.ofMinutes(10), Duration.ofMinutes(1), Duration.ofSeconds(5));

  final int recordsPerSecond;

  /** The longest wait for one step, such as a reshard or a move. */
  final Duration patience;

  /** A missing record counts as lost when nothing has arrived for this long. */
  final Duration silence;

  final Duration watermarkDelay;

  private Pace(int recordsPerSecond, Duration patience, Duration silence, Duration watermarkDelay) {
    this.watermarkDelay = watermarkDelay;
    this.recordsPerSecond = recordsPerSecond;
    this.patience = patience;
    this.silence = silence;
  }
}
