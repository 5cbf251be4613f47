package io.kinesisefo.event;

import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * From a reader: where it stands in event time. It sends the next only after the {@link Guidance}
 * that answers this one. So the enumerator knows which guidance is in force, and sends none to a
 * task that has stopped.
 */
@Internal
public final class ProgressEvent implements SourceEvent {
  private static final long serialVersionUID = 1L;

  /** False if neither the source nor the user's strategy makes any. */
  public final boolean hasWatermarks;

  /** The subtask's watermark. */
  public final long watermark;

  /** Whether it has a shard that is not idle. */
  public final boolean isReading;

  /** The lowest watermark among those shards, if it has any. */
  public final long lowest;

  /** The highest watermark among all its shards. */
  public final long highest;

  /** The watermarks of {@link Guidance#leaving}. None of these is below the subtask's. */
  public final Map<String, Long> leaving;

  public ProgressEvent(
      boolean hasWatermarks,
      long watermark,
      boolean isReading,
      long lowest,
      long highest,
      Map<String, Long> leaving) {
    this.hasWatermarks = hasWatermarks;
    this.watermark = watermark;
    this.isReading = isReading;
    this.lowest = lowest;
    this.highest = highest;
    this.leaving = leaving;
  }
}
