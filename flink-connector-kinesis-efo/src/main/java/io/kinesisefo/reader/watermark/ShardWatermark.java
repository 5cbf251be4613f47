package io.kinesisefo.reader.watermark;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.split.Position;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.NoWatermarksGenerator;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarksWithIdleness;
import org.apache.flink.api.connector.source.SourceOutput;
import org.jspecify.annotations.Nullable;

/**
 * One shard's watermark. The source makes it from the time up to which the shard has been read, or
 * else the user's generator does. It stands in that generator's place in the split's output, where
 * it passes watermarks on for alignment, and keeps idleness to itself. Task thread only.
 */
@Internal
public final class ShardWatermark<T> implements WatermarkGenerator<T> {
  /** What only a shard's reader knows. */
  public interface Progress {
    /** Whether Kinesis has shown the shard caught up, recently. */
    boolean isQuiet();

    /** On Kinesis's clock, or {@link Position#UNKNOWN}. */
    long readUpToMillis();

    /** Takes the shard's watermark, for its metric. */
    void watermarkIs(long millis, boolean isIdle);
  }

  final String splitId;

  /** False once it has been released. Its output stays for as long as it is paused. */
  boolean isHeld = true;

  /** By watermark alignment. */
  boolean isPaused;

  private final Watermarks<T> subtask;
  private final SourceConfig config;
  private final WatermarkOutput generated = new Generated();
  private WatermarkGenerator<T> users = new NoWatermarksGenerator<>();
  private @Nullable SourceOutput<T> output;
  private @Nullable Progress progress;
  private long millis = Long.MIN_VALUE;
  private long passedOnMillis = Long.MIN_VALUE;
  private boolean hasTimedOut;

  ShardWatermark(String splitId, Watermarks<T> subtask, SourceConfig config) {
    this.splitId = splitId;
    this.subtask = subtask;
    this.config = config;
  }

  /** Until this is called, the shard counts as waiting. */
  public void follow(Progress shard) {
    progress = shard;
  }

  public boolean isPaused() {
    return isPaused;
  }

  /** Emits one of the shard's values. */
  public void collect(T value, long arrivalMillis) {
    subtask.collect(this, value, arrivalMillis);
  }

  @Override
  public void onEvent(T value, long timestamp, WatermarkOutput unused) {
    if (config.makesWatermarks()) {
      return;
    }
    hasTimedOut = false;
    long before = millis;
    users.onEvent(value, timestamp, generated);
    if (millis > before && output != null) {
      subtask.shardRoseFrom(before);
      passOn(output);
    }
  }

  @Override
  public void onPeriodicEmit(WatermarkOutput flinks) {
    if (!config.makesWatermarks()) {
      users.onPeriodicEmit(generated);
    }
    // The output that only keeps Flink from combining the others must never get a watermark.
    if (progress != null && hasWatermarks()) {
      passOn(flinks);
      progress.watermarkIs(millis, isIdle());
    }
  }

  void attach(SourceOutput<T> flinks) {
    output = flinks;
    users = Generators.swap(flinks, this);
  }

  /** Gives the output its own generator back, and keeps it from holding another source's time. */
  void detach() {
    if (output != null) {
      Generators.swap(output, users);
      output.markIdle();
    }
  }

  long millis() {
    if (config.makesWatermarks() && progress != null) {
      long readUpTo = progress.readUpToMillis();
      if (readUpTo != Position.UNKNOWN) {
        raiseTo(readUpTo - config.watermarkDelayMillis - 1);
      }
    }
    return millis;
  }

  /** Includes what the user's generator would only say at its next tick. */
  long newestMillis() {
    if (!config.makesWatermarks()) {
      users.onPeriodicEmit(generated);
    }
    return millis();
  }

  void raiseTo(long watermark) {
    millis = Math.max(millis, watermark);
  }

  boolean hasWatermarks() {
    return config.makesWatermarks() || !(users instanceof NoWatermarksGenerator);
  }

  /** Flink's time-out runs whenever nothing is emitted, whatever the reason. */
  boolean hasTimedOut() {
    return hasTimedOut;
  }

  boolean isIdle() {
    return hasTimedOut && isQuiet();
  }

  /** Whether only another record can move its watermark on. */
  boolean isQuietWithoutTimeOut() {
    return !config.makesWatermarks()
        && !(users instanceof WatermarksWithIdleness)
        && !hasTimedOut
        && isQuiet();
  }

  private boolean isQuiet() {
    return progress != null && progress.isQuiet();
  }

  private void passOn(WatermarkOutput flinks) {
    if (millis() > passedOnMillis) {
      passedOnMillis = millis;
      flinks.emitWatermark(new Watermark(millis));
    }
  }

  /** What the user's generator says. */
  private final class Generated implements WatermarkOutput {
    @Override
    public void emitWatermark(Watermark watermark) {
      raiseTo(watermark.getTimestamp());
      hasTimedOut = false;
    }

    @Override
    public void markIdle() {
      hasTimedOut = true;
    }

    @Override
    public void markActive() {
      hasTimedOut = false;
    }
  }
}
