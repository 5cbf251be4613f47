package io.kinesisefo.enumerator.assigner;

import io.kinesisefo.event.Guidance;
import io.kinesisefo.event.ProgressEvent;
import java.util.Map;

/**
 * What the enumerator can be sure of about one reader's watermark. Reports and answers take turns,
 * so the reader acts on one of the last two answers. Coordinator thread only.
 */
final class SubtaskTime {
  /** Until it reports, a reader may have any shard, however old. */
  ProgressEvent last =
      new ProgressEvent(true, Long.MIN_VALUE, true, Long.MIN_VALUE, Long.MIN_VALUE, Map.of());

  private Guidance inForceAtReport = Guidance.HOLD;
  private Guidance latest = Guidance.HOLD;
  private boolean hasNewShard;

  void reported(ProgressEvent progress) {
    last = progress;
    inForceAtReport = latest;
    hasNewShard = false;
  }

  void answered(Guidance guidance) {
    latest = guidance;
  }

  void gotShard() {
    hasNewShard = true;
  }

  boolean isReading() {
    return last.isReading || hasNewShard;
  }

  /** The lowest watermark of its shards, if it {@link #isReading}. */
  long lowest() {
    return hasNewShard ? last.watermark : last.lowest;
  }

  /** Its watermark is no higher than this, and stays so until it is told otherwise. */
  long ceiling() {
    return Math.max(last.watermark, Math.max(inForceAtReport.limit, latest.limit));
  }

  boolean mayBeIdle() {
    return inForceAtReport.mayIdle || latest.mayIdle;
  }
}
