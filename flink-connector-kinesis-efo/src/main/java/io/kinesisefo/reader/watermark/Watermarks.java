package io.kinesisefo.reader.watermark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.event.Guidance;
import io.kinesisefo.event.ProgressEvent;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/**
 * The subtask's watermark. It is the lowest of its shards that are not idle, or follows the other
 * subtasks if there is none, and never passes the limit in the enumerator's {@link Guidance}. Task
 * thread only.
 *
 * <p>Flink would combine the splits' watermarks by itself, and leave out any that has emitted
 * nothing for the user's time-out. One output that never gets a watermark keeps it from doing so.
 * Watermarks and idleness then go through the main output alone. So do records, since each output
 * keeps its last one in memory.
 */
@Internal
public final class Watermarks<T> {
  private static final String BLOCKER = "kinesis-efo";
  private static final long LONG_STANDSTILL_MILLIS = 60_000;
  private static final long WARNING_INTERVAL_MILLIS = 10 * 60_000;

  private final Map<String, ShardWatermark<T>> shards = new LinkedHashMap<>();
  private final SourceConfig config;
  private final Loop loop;
  private final SparingLog log;
  private final Counter lateRecords;
  private final Consumer<SourceEvent> enumerator;
  private final Runnable onTick;

  /** Its generator gets no record, so it tells when the user's time-out has run out. */
  private final ShardWatermark<T> blocker;

  private @Nullable ReaderOutput<T> main;

  /** The main output's own. Null in batch mode, where Flink has no watermarks. */
  private @Nullable WatermarkGenerator<T> mainGenerator;

  private ShardWatermark<T> emitting;
  private long millis = Long.MIN_VALUE;
  private boolean isIdle;
  private boolean isRestored;
  private boolean isTicked;
  private boolean isFinished;
  private boolean hasEmittedSinceCheckpoint;
  private long warnAt;

  // Of the shards, at the last look.
  private boolean isReading;
  private long lowest;
  private long highest;

  private Guidance guidance = Guidance.HOLD;

  /** The last report, once it has been answered. Reports and answers take turns. */
  private @Nullable ProgressEvent answered;

  private @Nullable ProgressEvent reported;
  private long reportedAt;

  /** {@code onTick} runs a few times a second, even while alignment keeps Flink from polling. */
  public Watermarks(
      SourceConfig config,
      Loop loop,
      SparingLog log,
      Counter lateRecords,
      Consumer<SourceEvent> enumerator,
      Runnable onTick) {
    this.config = config;
    this.loop = loop;
    this.log = log.of(Watermarks.class);
    this.lateRecords = lateRecords;
    this.enumerator = enumerator;
    this.onTick = onTick;
    blocker = new ShardWatermark<>(BLOCKER, this, config);
    emitting = blocker;
    warnAt = loop.now() + LONG_STANDSTILL_MILLIS;
  }

  /** The splits that it has by now were restored with the operator. */
  public void start() {
    isRestored = !shards.isEmpty();
  }

  /** Flink shows its output only when it polls. */
  public void attach(ReaderOutput<T> output) {
    if (main != null) {
      return;
    }
    main = output;
    SourceOutput<T> blocking = output.createOutputForSplit(BLOCKER);
    if (blocking != output) {
      mainGenerator = Generators.swap(output, new Main());
      blocker.attach(blocking);
      shards.values().forEach(this::attach);
      output.markActive();
      if (!isRestored) {
        // An earlier part of a HybridSource leaves Flink's splits active until all are idle at
        // once.
        List<SourceOutput<T>> outputs = new ArrayList<>(List.of(blocking));
        shards.keySet().forEach(splitId -> outputs.add(output.createOutputForSplit(splitId)));
        outputs.forEach(SourceOutput::markIdle);
        outputs.forEach(SourceOutput::markActive);
      }
    }
  }

  /** The shard holds the watermark until it is released. */
  public ShardWatermark<T> open(String splitId) {
    ShardWatermark<T> shard = shards.get(splitId);
    if (shard == null) {
      shard = new ShardWatermark<>(splitId, this, config);
      shards.put(splitId, shard);
      attach(shard);
    }
    shard.isHeld = true;
    return shard;
  }

  public void release(String splitId) {
    ShardWatermark<T> shard = shards.get(splitId);
    if (shard != null) {
      shard.isHeld = false;
      loop.execute(() -> dropOutput(shard));
    }
  }

  /** Releases a shard that moves to another subtask, and returns its watermark. */
  public long handOver(String splitId) {
    release(splitId);
    return Math.max(millis, requireNonNull(shards.get(splitId)).newestMillis());
  }

  /**
   * A shard that has moved here goes on from its watermark. The user's generator starts anew, so a
   * quiet shard would otherwise hold the job at an earlier time than it had reached.
   */
  public void resume(String splitId, long watermark) {
    requireNonNull(shards.get(splitId)).raiseTo(watermark);
  }

  public void setPaused(Collection<String> splitIds, boolean isPaused) {
    for (String splitId : splitIds) {
      ShardWatermark<T> shard = shards.get(splitId);
      if (shard != null) {
        shard.isPaused = isPaused;
        if (!shard.isHeld) {
          release(splitId);
        }
      }
    }
    reportIfNobodyElseWill();
  }

  public void guide(Guidance next) {
    guidance = next;
    answered = reported;
    reportIfNobodyElseWill();
  }

  /** By now Flink has made the chained operators pass on what they had buffered. */
  public void checkpointTaken() {
    hasEmittedSinceCheckpoint = false;
  }

  /** Flink's timer calls this, and so does the reader's, as Flink's can be turned off. */
  public void tick() {
    if (isFinished) {
      return;
    }
    advance();
    onTick.run();
    if (answered != null
        && (answered.isReading != isReading || loop.now() - reportedAt >= guidance.pauseMillis)) {
      report();
    }
    if (loop.now() >= warnAt) {
      warnOfQuietShards();
    }
  }

  /** Tells the enumerator where the subtask stands. The first report is the reader's to ask for. */
  public void report() {
    look();
    Map<String, Long> leaving = new HashMap<>();
    for (String splitId : guidance.leaving) {
      ShardWatermark<T> shard = shards.get(splitId);
      if (shard != null && shard.isHeld) {
        leaving.put(splitId, Math.max(millis, shard.millis()));
      }
    }
    boolean hasWatermarks = main == null || blocker.hasWatermarks();
    answered = null;
    reportedAt = loop.now();
    reported = new ProgressEvent(hasWatermarks, millis, isReading, lowest, highest, leaving);
    enumerator.accept(reported);
  }

  /** Lets the final watermark pass, and leaves Flink's outputs fit for another source. */
  public void finish() {
    if (!isFinished) {
      isFinished = true;
      main().markActive();
      shards.values().forEach(ShardWatermark::detach);
      if (mainGenerator != null) {
        Generators.swap(main(), mainGenerator);
        main().releaseOutputForSplit(BLOCKER);
      }
    }
  }

  void collect(ShardWatermark<T> shard, T value, long arrivalMillis) {
    emitting = shard;
    hasEmittedSinceCheckpoint = true;
    setIdle(false);
    main().collect(value, arrivalMillis);
  }

  /** A generator has given a watermark with a record, and not on Flink's timer. */
  void shardRoseFrom(long before) {
    if (before <= millis) {
      advance();
    }
  }

  private void advance() {
    look();
    long next = Math.min(isReading ? lowest : guidance.floor, guidance.limit);
    if (next > millis) {
      setIdle(false);
      millis = next;
      warnAt = loop.now() + LONG_STANDSTILL_MILLIS;
      main().emitWatermark(new Watermark(next));
    }
    // Watermarks may also be made behind the source. SQL's local aggregate then keeps its rows
    // until a checkpoint, and they would be late if the subtask went idle before that.
    boolean isDue = blocker.hasWatermarks() ? blocker.hasTimedOut() : !hasEmittedSinceCheckpoint;
    setIdle(guidance.mayIdle && !isReading && isDue);
  }

  private void look() {
    isReading = false;
    lowest = Long.MAX_VALUE;
    highest = millis;
    for (ShardWatermark<T> shard : shards.values()) {
      if (shard.isHeld) {
        long own = Math.max(millis, shard.millis());
        highest = Math.max(highest, own);
        if (!shard.isIdle()) {
          isReading = true;
          lowest = Math.min(lowest, own);
        }
      }
    }
  }

  private void setIdle(boolean idle) {
    if (idle != isIdle) {
      isIdle = idle;
      if (idle) {
        main().markIdle();
      } else {
        main().markActive();
      }
    }
  }

  /**
   * Without Flink's timer, a subtask that alignment has paused gets no tick. Those that follow it
   * would keep it paused for ever, unless they hear where it has got to.
   */
  private void reportIfNobodyElseWill() {
    if (!isTicked && shards.values().stream().anyMatch(ShardWatermark::isPaused)) {
      onTick.run();
      if (answered != null && answered.watermark < millis) {
        report();
      }
    }
  }

  private void attach(ShardWatermark<T> shard) {
    if (mainGenerator != null) {
      shard.attach(main().createOutputForSplit(shard.splitId));
    }
  }

  /** Flink would remember a released output as paused, and fail if its shard came back. */
  private void dropOutput(ShardWatermark<T> shard) {
    if (!shard.isHeld && !shard.isPaused && shards.remove(shard.splitId, shard)) {
      main().releaseOutputForSplit(shard.splitId);
    }
  }

  private void warnOfQuietShards() {
    warnAt = loop.now() + WARNING_INTERVAL_MILLIS;
    String quiet =
        shards.values().stream()
            .filter(shard -> shard.isHeld && shard.millis() <= millis)
            .filter(shard -> shard.hasWatermarks() && shard.isQuietWithoutTimeOut())
            .limit(5)
            .map(shard -> shard.splitId)
            .collect(joining(", "));
    if (!quiet.isEmpty()) {
      log.warn(
          "quiet shards",
          ("No window can fire, as quiet shards hold the watermark, among them " + quiet + ". ")
              + "Let the source make the watermarks: SOURCE_WATERMARK() in SQL, and otherwise "
              + "source.watermark.delay.");
    }
  }

  private ReaderOutput<T> main() {
    return requireNonNull(main);
  }

  /** Stands in the main output, where Flink calls it after each record and after the splits'. */
  private final class Main implements WatermarkGenerator<T> {
    @Override
    public void onEvent(T value, long timestamp, WatermarkOutput output) {
      if (timestamp <= millis && millis != Long.MIN_VALUE) {
        lateRecords.inc();
      }
      emitting.onEvent(value, timestamp, output);
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      isTicked = true;
      tick();
    }
  }
}
