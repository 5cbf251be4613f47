package io.kinesisefo.emulator;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A fault in force. It holds until it is cancelled, unless it is limited. Thread-safe. */
public final class Rule {
  enum Kind {
    REFUSE,
    HANG,
    DELAY,
    EMPTY_REPLY,
    EVENT
  }

  final Kind kind;
  final @Nullable String errorType;
  final @Nullable Breakage breakage;
  final Duration delay;
  private final String operation;
  private int limit = Integer.MAX_VALUE;
  private @Nullable String shardId;
  private @Nullable String stream;
  private long since = System.nanoTime();
  private long lifetimeNanos = Long.MAX_VALUE;
  private boolean cancelled;
  private int hits;

  Rule(
      Kind kind,
      String operation,
      @Nullable String errorType,
      @Nullable Breakage breakage,
      Duration delay) {
    this.kind = kind;
    this.operation = operation;
    this.errorType = errorType;
    this.breakage = breakage;
    this.delay = delay;
  }

  /** Stops after this many hits in all. */
  public synchronized Rule times(int count) {
    limit = count;
    return this;
  }

  /** Applies to this shard only. */
  public synchronized Rule forShard(String id) {
    shardId = id;
    return this;
  }

  /** Applies only to the stream with this ARN, or to those with this name. */
  public synchronized Rule forStream(String nameOrArn) {
    stream = nameOrArn;
    return this;
  }

  /** Stops this long from now. */
  public synchronized Rule during(Duration duration) {
    since = System.nanoTime();
    lifetimeNanos = duration.toNanos();
    return this;
  }

  /** Stops now. */
  public synchronized void cancel() {
    cancelled = true;
  }

  /** How many calls or events the rule has affected. */
  public synchronized int hits() {
    return hits;
  }

  synchronized boolean hit(String called, @Nullable String arn, @Nullable String shard) {
    boolean applies =
        !cancelled
            && hits < limit
            && System.nanoTime() - since < lifetimeNanos
            && operation.equals(called)
            && (stream == null
                || stream.equals(arn)
                || (arn != null && arn.endsWith(":stream/" + stream)))
            && (shardId == null || shardId.equals(shard));
    if (applies) {
      hits++;
    }
    return applies;
  }
}
