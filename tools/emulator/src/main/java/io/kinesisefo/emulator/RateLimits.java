package io.kinesisefo.emulator;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Token buckets that hold one second of their rate. Thread-safe. */
final class RateLimits {
  private final Settings settings;
  private final LongSupplier nanoClock;
  private final Map<String, Bucket> buckets = new HashMap<>();

  RateLimits(Settings settings) {
    this(settings, System::nanoTime);
  }

  RateLimits(Settings settings, LongSupplier nanoClock) {
    this.settings = settings;
    this.nanoClock = nanoClock;
  }

  /** Counts a call, or refuses it with LimitExceededException. */
  void call(Request request, String scope, int perSecond) {
    if (!tryCall(request.operation + " " + scope, perSecond)) {
      throw ApiException.limit("Rate exceeded for " + request.operation + " on " + scope + ".");
    }
  }

  boolean tryCall(String key, int perSecond) {
    return take(key, perSecond, 1, 1);
  }

  /** Spends an amount unless the bucket is in debt, so that one large item can pass. */
  boolean trySpend(String key, int perSecond, long amount) {
    return take(key, perSecond, 0, amount);
  }

  /** As {@link #trySpend}, but the next has to wait until a large amount is paid for in full. */
  synchronized boolean tryRead(String key, int perSecond, long amount) {
    boolean passes = trySpend(key, perSecond, amount);
    if (passes && amount > perSecond) {
      buckets.computeIfAbsent(key, unused -> new Bucket()).used = (double) (perSecond + amount);
    }
    return passes;
  }

  private boolean take(String key, int perSecond, long needed, long amount) {
    if (!settings.rateLimits()) {
      return true;
    }
    synchronized (this) {
      Bucket bucket = buckets.computeIfAbsent(key, unused -> new Bucket());
      long now = nanoClock.getAsLong();
      bucket.used = Math.max(0, bucket.used - (now - bucket.nanos) / 1e9 * perSecond);
      bucket.nanos = now;
      if (bucket.used + needed > perSecond) {
        return false;
      }
      bucket.used += amount;
      return true;
    }
  }

  private final class Bucket {
    double used;
    long nanos = nanoClock.getAsLong();
  }
}
