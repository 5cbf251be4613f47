package io.kinesisefo.metrics;

import static java.util.Objects.requireNonNullElse;

import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Retention;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.jspecify.annotations.Nullable;

/**
 * One shard's lag, traffic and backlog. The task thread writes the facts. The figures are worked
 * out on a reporter's thread when it asks, so they keep growing while the task thread is blocked or
 * Kinesis is silent.
 */
@Internal
public final class ShardMetrics {
  /** A healthy shard is never silent for longer. */
  static final long LONGEST_HEARTBEAT_MILLIS = 10_000;

  /** A batch that claims no lag is believed only if its last record is no older than this. */
  private static final long RECENT_MILLIS = 5_000;

  /** A batch that is still in hand after this long is being held up. */
  private static final long SLOW_MILLIS = 2_000;

  public final Counter recordsRead = new SimpleCounter();
  public final Counter bytesRead = new SimpleCounter();
  public final ArrivalRate arrivalRate = new ArrivalRate();

  private final LongSupplier clock;
  private final long silenceMillis;
  private final long positionAgeMillis;
  private final ReaderMetrics subtask;
  private long recordsObserved;
  private boolean closed;

  /** The lag that Kinesis last reported, or -1 before the first batch. */
  private volatile long reportedMillis = -1;

  private volatile long lastBatchAt;
  private volatile boolean emitting;
  private volatile boolean caughtUp;
  private volatile boolean quiet;
  private volatile boolean paused;

  /** What has held it up since its last batch, if anything. */
  private volatile @Nullable Condition trouble;

  private volatile BooleanSupplier waitsForBudget = () -> false;

  /** The shard's watermark, or its start until it has one. Unknown while it holds none. */
  private volatile long watermarkMillis = Position.UNKNOWN;

  private final long startedAt;

  private volatile long retentionMillis = Retention.SHORTEST_MILLIS;

  /** How far the service's clock is ahead of ours, to within half a second. */
  private volatile long clockOffsetMillis;

  /** On the service's clock: what has arrived since then is still to be emitted. */
  private volatile long emittedUpToMillis;

  ShardMetrics(LongSupplier clock, long silenceMillis, long readUpToMillis, ReaderMetrics subtask) {
    this.clock = clock;
    this.silenceMillis = silenceMillis;
    this.subtask = subtask;
    startedAt = clock.getAsLong();
    lastBatchAt = startedAt;
    positionAgeMillis = readUpToMillis > 0 ? Math.max(0, lastBatchAt - readUpToMillis) : 0;
  }

  /** Every metric that a shard has. */
  void register(MetricGroup group) {
    group.gauge("millisBehindLatest", this::millisBehind);
    group.gauge("condition", () -> condition().code);
    group.gauge("watermarkLag", this::watermarkLag);
    // Not numRecordsIn: the Kubernetes operator's autoscaler would take that for the source's own.
    group.counter("recordsRead", recordsRead);
    group.counter("bytesRead", bytesRead);
  }

  /** The task thread has taken up a batch. */
  public void began(Delivery delivery) {
    List<WireRecord> records = delivery.batch.records;
    long serviceMillis = delivery.latestMillis - 500;
    clockOffsetMillis = serviceMillis - delivery.receivedAt;
    lastBatchAt = delivery.receivedAt;
    reportedMillis = delivery.batch.millisBehind;
    emitting = true;
    quiet = false;
    trouble = null;
    if (records.isEmpty()) {
      caughtUp = reportedMillis == 0;
      observe(serviceMillis - reportedMillis);
      return;
    }
    long lastArrival = records.get(records.size() - 1).arrivalMillis();
    caughtUp = reportedMillis == 0 && serviceMillis - lastArrival < RECENT_MILLIS;
    emittedUpToMillis = records.get(0).arrivalMillis();
    if (!arrivalRate.hasBegun()) {
      observe(emittedUpToMillis);
    }
    subtask.fetched(delivery.receivedAt - lastArrival);
  }

  /** The last record that was emitted arrived at this time. */
  public void emittedUpTo(long arrivalMillis) {
    if (recordsRead.getCount() > recordsObserved) {
      observe(arrivalMillis);
    }
  }

  public void finished() {
    emitting = false;
  }

  /** The last batch has shown the shard caught up. */
  public void quiet() {
    quiet = true;
  }

  public void heldUp(Condition condition) {
    trouble = condition;
  }

  /** Its stream is ready. Silence from now on is the network's or Kinesis's. */
  public void mayCall() {
    trouble = null;
  }

  public void setPaused(boolean isPaused) {
    paused = isPaused;
  }

  /** Any thread may ask {@code isWaiting}. */
  public void watchBudget(BooleanSupplier isWaiting) {
    waitsForBudget = isWaiting;
  }

  public void watermarkIs(long millis, boolean isIdle) {
    long held = millis < 0 ? startedAt + clockOffsetMillis : millis;
    watermarkMillis = isIdle ? Position.UNKNOWN : held;
  }

  /** The watermark goes by this too, so it never says quiet of a shard that may have records. */
  public Condition condition() {
    Condition failed = trouble;
    if (paused) {
      return Condition.PAUSED;
    }
    if (failed != null) {
      return failed;
    }
    long silent = millisSinceEvent();
    if (waitsForBudget.getAsBoolean() || (emitting && silent > SLOW_MILLIS)) {
      return requireNonNullElse(subtask.holdUp(), Condition.BACK_PRESSURED);
    }
    if (silent > silenceMillis) {
      return requireNonNullElse(subtask.holdUp(), Condition.UNREACHABLE);
    }
    return reportedMillis < 0 ? Condition.STARTING : quiet ? Condition.QUIET : Condition.READING;
  }

  public void setRetention(long millis) {
    retentionMillis = millis;
  }

  /** If the shard has ended, its traffic goes on in children that nobody reads yet. */
  public void close(boolean ended) {
    if (!closed) {
      closed = true;
      caughtUp = false;
      subtask.closed(this, ended);
    }
  }

  long millisBehind() {
    long since = millisSinceEvent();
    if (reportedMillis < 0) {
      return since > silenceMillis ? positionAgeMillis + since : -1;
    }
    return reportedMillis + (emitting || since > silenceMillis ? since : 0);
  }

  private long watermarkLag() {
    long watermark = watermarkMillis;
    return watermark == Position.UNKNOWN
        ? 0
        : Math.max(0, clock.getAsLong() + clockOffsetMillis - watermark);
  }

  long millisSinceEvent() {
    return clock.getAsLong() - lastBatchAt;
  }

  long millisUntilRetention() {
    // In a normal start the period may not be known yet, and the shortest would raise an alert.
    long behind = millisBehind();
    return behind < 0 ? Long.MAX_VALUE : retentionMillis - behind;
  }

  /** It goes by the clock, as Kinesis may leave a closed shard's children out of its lag. */
  double pendingSeconds() {
    if (caughtUp && !emitting && millisSinceEvent() <= silenceMillis) {
      return 0;
    }
    return Math.max(0, clock.getAsLong() + clockOffsetMillis - emittedUpToMillis) / 1000.0;
  }

  private void observe(long millis) {
    recordsObserved = recordsRead.getCount();
    emittedUpToMillis = millis;
    arrivalRate.observe(millis, recordsObserved, bytesRead.getCount());
  }
}
