package io.kinesisefo.event;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.Internal;

/** The answer to a {@link ProgressEvent}: what the whole source means for one subtask's time. */
@Internal
public final class Guidance implements Serializable {
  /** In force until the first answer, which comes once the start's splits are in place. */
  public static final Guidance HOLD =
      new Guidance(Long.MIN_VALUE, Long.MIN_VALUE, false, List.of(), 0);

  private static final long serialVersionUID = 1L;

  /** The watermark of a subtask that has no shard, or only idle ones. */
  public final long floor;

  /** The subtask's watermark may not rise above this. */
  public final long limit;

  /** Whether such a subtask may mark itself idle. */
  public final boolean mayIdle;

  /** The ids of its splits that are to move. */
  public final List<String> leaving;

  /** The time from one report to the next. */
  public final long pauseMillis;

  public Guidance(long floor, long limit, boolean mayIdle, List<String> leaving, long pauseMillis) {
    this.floor = floor;
    this.limit = limit;
    this.mayIdle = mayIdle;
    this.leaving = leaving;
    this.pauseMillis = pauseMillis;
  }
}
