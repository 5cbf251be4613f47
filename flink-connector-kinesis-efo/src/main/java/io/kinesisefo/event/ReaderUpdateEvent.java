package io.kinesisefo.event;

import io.kinesisefo.split.StreamInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * All that the enumerator has to tell one reader after a step. It follows that step's split
 * assignments, so a parent is released only when its children are in place.
 */
@Internal
public final class ReaderUpdateEvent implements SourceEvent {
  private static final long serialVersionUID = 1L;

  /** By ARN: the facts of the streams of splits that are new, or of streams that have changed. */
  public final Map<String, StreamInfo> streams = new LinkedHashMap<>();

  /** Ids of splits to drop, from the state and from the watermark. */
  public final List<String> released = new ArrayList<>();

  /** Ids of released splits whose children have readers, which count their backlog from now on. */
  public final List<String> childrenStarted = new ArrayList<>();

  /**
   * Answers to {@link SplitUnreadableEvent}: the ids of splits whose stream, shard and consumer all
   * exist, each with whether the shard is closed.
   */
  public final Map<String, Boolean> readable = new LinkedHashMap<>();

  /** Splits to give up at the next snapshot: their ids, each with the number of the move. */
  public final Map<String, Long> handOver = new LinkedHashMap<>();

  /** True in a job without checkpoints, where they are given up at once instead. */
  public boolean handsOverAtOnce;

  /** Ids of handed-over splits to drop from the state. */
  public final List<String> takenBack = new ArrayList<>();

  /** The splits of this step that come from another subtask: their ids, each with its watermark. */
  public final Map<String, Long> movedIn = new LinkedHashMap<>();

  /** The reader's new share of the rate limit, from 0 to 1, or null if that is unchanged. */
  public @Nullable Double rateShare;

  /** The answer to its last {@link ProgressEvent}, if that is due. */
  public @Nullable Guidance guidance;

  public boolean isEmpty() {
    return streams.isEmpty()
        && released.isEmpty()
        && childrenStarted.isEmpty()
        && readable.isEmpty()
        && handOver.isEmpty()
        && takenBack.isEmpty()
        && movedIn.isEmpty()
        && rateShare == null
        && guidance == null;
  }
}
