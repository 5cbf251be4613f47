package io.kinesisefo.bench;

import java.util.Arrays;

/** The job's only operator. It is chained to the source, so it sees a record as it is emitted. */
final class Probe {
  /** Flink copies a job's functions, so they find the process's one probe here. */
  static final Probe INSTANCE = new Probe();

  private long records;
  private long checksum;
  private long awaited;
  private long delayMillis;
  private long[] latencies = new long[1 << 17];
  private int timed;

  private Probe() {}

  boolean accept(byte[] payload) throws InterruptedException {
    return accept(Traffic.id(payload), Traffic.writtenMicros(payload));
  }

  /** Called by the tasks. A record that is not timed was written at 0. */
  @SuppressWarnings("WaitNotInLoop") // An early end only shortens one delay.
  synchronized boolean accept(long id, long writtenMicros) throws InterruptedException {
    if (writtenMicros != 0) {
      if (timed == latencies.length) {
        latencies = Arrays.copyOf(latencies, timed * 2);
      }
      latencies[timed++] = Traffic.nowMicros() - writtenMicros;
    }
    checksum += id;
    if (++records == awaited) {
      notifyAll();
    }
    if (delayMillis > 0) {
      wait(delayMillis);
    }
    return true;
  }

  /** For the floor, which counts records without seeing them. */
  synchronized void countTo(long total) {
    if (records < awaited && total >= awaited) {
      notifyAll();
    }
    records = total;
  }

  /** Returns the counters once this many records have come, or the time is up. */
  @SuppressWarnings("WaitNotInLoop") // The caller looks at the count.
  synchronized Reading await(long count, long timeoutMillis) throws InterruptedException {
    awaited = count;
    if (records < count) {
      wait(timeoutMillis);
    }
    return new Reading(records, checksum, ProcessCpu.nanos(), System.nanoTime());
  }

  synchronized void forgetRecords() {
    records = 0;
    checksum = 0;
  }

  synchronized void delayEachRecord(long millis) {
    delayMillis = millis;
    notifyAll();
  }

  synchronized void forgetLatencies() {
    timed = 0;
  }

  synchronized double latencyMillis(double quantile) {
    Arrays.sort(latencies, 0, timed);
    return latencies[(int) Math.ceil(quantile * timed) - 1] / 1000.0;
  }
}
