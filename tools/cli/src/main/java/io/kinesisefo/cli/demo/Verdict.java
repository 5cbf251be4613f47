package io.kinesisefo.cli.demo;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;
import java.util.function.IntUnaryOperator;

/** Compares what checkpoints committed with what was written: the numbers from 0, in order. */
final class Verdict {
  final int written;
  final int read;
  final int lost;
  final int duplicated;
  final int outOfOrder;
  final Windows windows;
  private final double[] latencies;

  Verdict(int written, long[] committed, IntUnaryOperator keyOfNumber, Windows windows) {
    this.windows = windows;
    BitSet seen = new BitSet();
    int[] highestOfKey = new int[Producer.KEYS];
    int late = 0;
    for (long entry : committed) {
      int number = Entry.number(entry);
      int key = keyOfNumber.applyAsInt(number);
      if (!seen.get(number) && number < highestOfKey[key]) {
        late++;
      }
      seen.set(number);
      highestOfKey[key] = Math.max(highestOfKey[key], number);
    }
    this.written = written;
    read = committed.length;
    lost = written - seen.get(0, written).cardinality();
    duplicated = read - (written - lost);
    outOfOrder = late;
    latencies = Arrays.stream(committed).mapToDouble(Entry::latencyMillis).sorted().toArray();
  }

  boolean passed() {
    return written > 0
        && lost == 0
        && duplicated == 0
        && outOfOrder == 0
        && windows.unfired == 0
        && windows.wrong == 0;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "written       %,d%nread          %,d%nlost          %,d%nduplicated    %,d%n"
            + "out of order  %,d%nwindows       %,d%nnot fired     %,d%nnot whole     %,d%n"
            + "latency       p50 %.1f ms, p99 %.1f ms (with the crash, the outage and the"
            + " waits for checkpoints)%n%s",
        written,
        read,
        lost,
        duplicated,
        outOfOrder,
        windows.count,
        windows.unfired,
        windows.wrong,
        latency(0.5),
        latency(0.99),
        passed()
            ? "PASS: every record once, each key in order, and every window whole and fired"
            : "FAIL");
  }

  private double latency(double quantile) {
    return read == 0 ? Double.NaN : latencies[(int) (quantile * read)];
  }
}
