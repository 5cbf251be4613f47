package io.kinesisefo.event;

import io.kinesisefo.split.ShardSplit;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.connector.source.SourceEvent;

/** From a reader: it has stopped reading this split exactly at its snapshot for this checkpoint. */
@Internal
public final class SplitHandedOverEvent implements SourceEvent {
  private static final long serialVersionUID = 1L;

  public final ShardSplit split;

  /** 0 in a job without checkpoints. */
  public final long checkpointId;

  /** The shard's, where it stopped. */
  public final long watermark;

  public SplitHandedOverEvent(ShardSplit split, long checkpointId, long watermark) {
    this.split = split;
    this.checkpointId = checkpointId;
    this.watermark = watermark;
  }
}
