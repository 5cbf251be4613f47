package io.kinesisefo.cli.demo;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** What the demo's thread and its job's tasks tell each other. */
final class Progress {
  /** Set by the demo. The task that clears it crashes. */
  final AtomicBoolean crashWanted = new AtomicBoolean();

  /** How often the ledger has started, restarts included. */
  final AtomicInteger starts = new AtomicInteger();

  final AtomicInteger checkpoints = new AtomicInteger();

  final Emissions emissions = new Emissions();

  /** How many records the ledger holds, committed or not. A crash sets it back. */
  volatile int read;

  /** The ledger's {@link Entry} values as of the last completed checkpoint, in order. */
  volatile long[] committed = {};

  /** The {@link Windows#total} of each window that had fired by then. */
  volatile long[] totals = {};

  /** By the serial number of a write: when it arrived in Kinesis. */
  final Map<Integer, Long> arrivalMillis = new ConcurrentHashMap<>();
}
