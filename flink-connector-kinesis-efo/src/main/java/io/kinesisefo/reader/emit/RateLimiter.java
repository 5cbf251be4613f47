package io.kinesisefo.reader.emit;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.event.RateUsageEvent;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.metrics.ReaderMetrics;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Holds a reader to its share of the source's rate limits. It never blocks: the reader reports that
 * nothing is available, and a timer wakes it. Task thread only.
 */
@Internal
public final class RateLimiter {
  /** Unused allowance is saved up for this long. */
  private static final double BURST_SECONDS = 0.25;

  private final SourceConfig config;
  private final Emitter<?> emitter;
  private final Loop loop;
  private final ReaderMetrics metrics;
  private final Consumer<SourceEvent> enumerator;
  private final Bucket records;
  private final Bucket bytes;

  /** From 0 to 1. It is 0 until the enumerator has said otherwise. */
  private double share;

  private long refilledAt;
  private boolean waiting;
  private boolean throttled;

  public RateLimiter(
      SourceConfig config,
      Emitter<?> emitter,
      Loop loop,
      ReaderMetrics metrics,
      Consumer<SourceEvent> enumerator) {
    this.config = config;
    this.emitter = emitter;
    this.loop = loop;
    this.metrics = metrics;
    this.enumerator = enumerator;
    records = new Bucket(config.recordsPerSecond);
    bytes = new Bucket(config.bytesPerSecond);
    refilledAt = loop.now();
  }

  public void start() {
    if (config.hasRateLimit()) {
      reportLater();
    }
  }

  public void setShare(double newShare) {
    refill();
    share = newShare;
  }

  /** Whether the reader is waiting for the limiter's timer. */
  public boolean isWaiting() {
    return waiting;
  }

  /**
   * Whether one more record may be emitted. A large one may overdraw, and is paid for afterwards.
   */
  public boolean allows() {
    if (config.hasRateLimit() && !waiting) {
      refill();
      waiting = !hasAllowance();
      throttled |= waiting;
      if (waiting) {
        metrics.limited();
        // The share may rise meanwhile, so it looks again soon.
        double seconds =
            Math.max(records.secondsOwed(emitter.records()), bytes.secondsOwed(emitter.bytes()));
        loop.schedule(1 + (long) (1000 * Math.min(seconds, BURST_SECONDS)), () -> waiting = false);
      }
    }
    return !waiting;
  }

  private boolean hasAllowance() {
    return records.allowance > emitter.records() && bytes.allowance > emitter.bytes();
  }

  private void refill() {
    long now = loop.now();
    records.refill(emitter.records(), (now - refilledAt) / 1000.0);
    bytes.refill(emitter.bytes(), (now - refilledAt) / 1000.0);
    refilledAt = now;
  }

  private void reportLater() {
    long since = loop.now();
    long recordsBefore = emitter.records();
    long bytesBefore = emitter.bytes();
    loop.schedule(
        RateUsageEvent.INTERVAL_MILLIS,
        () -> {
          double seconds = (loop.now() - since) / 1000.0;
          double used =
              Math.max(
                  (emitter.records() - recordsBefore) / config.recordsPerSecond,
                  (emitter.bytes() - bytesBefore) / config.bytesPerSecond);
          if (used > 0 || throttled) {
            enumerator.accept(new RateUsageEvent(used / seconds, throttled));
          }
          throttled = waiting;
          reportLater();
        });
  }

  /** One of the two limits. */
  private final class Bucket {
    private final double perSecond;

    /** The total that the reader may have emitted by now. */
    double allowance;

    Bucket(double perSecond) {
      this.perSecond = perSecond;
      allowance = Double.isFinite(perSecond) ? 0 : perSecond;
    }

    void refill(long emitted, double seconds) {
      if (Double.isFinite(perSecond)) {
        double rate = perSecond * share;
        allowance = Math.min(allowance + rate * seconds, (double) emitted + rate * BURST_SECONDS);
      }
    }

    double secondsOwed(long emitted) {
      return allowance > emitted
          ? 0
          : share == 0 ? BURST_SECONDS : ((double) emitted - allowance) / (perSecond * share);
    }
  }
}
