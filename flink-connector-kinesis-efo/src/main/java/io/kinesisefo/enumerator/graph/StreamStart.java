package io.kinesisefo.enumerator.graph;

import io.kinesisefo.split.Position;
import java.time.Instant;
import org.apache.flink.annotation.Internal;

/** When a stream joined the job, and where its reading starts. Immutable and checkpointed. */
@Internal
public final class StreamStart {
  /**
   * On this machine's clock: what LATEST means. That is when the source that added it was built.
   */
  public final long addedAt;

  /** It appeared while the job ran, so it is read from its beginning, and may not exist yet. */
  public final boolean appearedLater;

  /** On the service's clock: its first listing. Until then its shards have no start positions. */
  public final long listedMillis;

  /** On the service's clock: where reading starts, or 0 for the oldest record. */
  public final long startMillis;

  public StreamStart(long addedAt, boolean appearedLater, long listedMillis, long startMillis) {
    this.addedAt = addedAt;
    this.appearedLater = appearedLater;
    this.listedMillis = listedMillis;
    this.startMillis = startMillis;
  }

  public static StreamStart unlisted(long addedAt, boolean appearedLater) {
    return new StreamStart(addedAt, appearedLater, Position.UNKNOWN, 0);
  }

  public StreamStart listed(long serviceMillis, long startAtMillis) {
    return new StreamStart(addedAt, appearedLater, serviceMillis, startAtMillis);
  }

  public boolean isListed() {
    return listedMillis != Position.UNKNOWN;
  }

  /** Where a shard starts that is born later. A start that lay in the future holds for it too. */
  public long startOfNewShards() {
    return startMillis > listedMillis ? startMillis : 0;
  }

  /** Words for the log, once it is listed. */
  @Override
  public String toString() {
    if (startMillis == 0) {
      return appearedLater ? "from its beginning" : "from its oldest record";
    }
    long seconds = (listedMillis - startMillis) / 1000;
    return "from "
        + Instant.ofEpochMilli(startMillis)
        + ", which is "
        + Math.abs(seconds)
        + (seconds < 0 ? " s ahead" : " s back");
  }
}
