package io.kinesisefo.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class VerdictTest {
  @Test
  void differentKeysMayArriveInAnyOrder() {
    assertThat(verdict(3, 2, 0, 1).passed()).isTrue();
  }

  @Test
  void aDuplicateDoesNotMakeUpForALoss() {
    Verdict verdict = verdict(3, 0, 1, 1);

    assertThat(verdict.lost).isOne();
    assertThat(verdict.duplicated).isOne();
    assertThat(verdict.passed()).isFalse();
  }

  @Test
  void eachFaultAloneFails() {
    int[] reversed = IntStream.rangeClosed(0, Producer.KEYS).map(n -> Producer.KEYS - n).toArray();

    assertThat(verdict(2, 0).passed()).isFalse();
    assertThat(verdict(1, 0, 0).passed()).isFalse();
    assertThat(verdict(reversed.length, reversed).passed()).isFalse();
    assertThat(verdict(0).passed()).isFalse();
  }

  @Test
  void aWindowMustFireOnceWithAllItsRecords() {
    long first = Windows.total(5_000, 2);
    long second = Windows.total(6_000, 1);

    assertThat(withWindows(first, second).passed()).isTrue();
    assertThat(withWindows(first).passed()).as("not fired").isFalse();
    assertThat(withWindows(Windows.total(5_000, 1), second).passed()).as("not whole").isFalse();
    assertThat(withWindows(first, second, second).passed()).as("fired twice").isFalse();
  }

  private static Verdict withWindows(long... totals) {
    return verdict(new Windows(LongStream.of(5_000, 5_999, 6_000), totals), 3, 0, 1, 2);
  }

  private static Verdict verdict(int written, int... read) {
    return verdict(new Windows(LongStream.empty(), new long[0]), written, read);
  }

  private static Verdict verdict(Windows windows, int written, int... read) {
    long[] entries = IntStream.of(read).mapToLong(n -> Entry.of(n, 1)).toArray();
    return new Verdict(written, entries, n -> n % Producer.KEYS, windows);
  }
}
