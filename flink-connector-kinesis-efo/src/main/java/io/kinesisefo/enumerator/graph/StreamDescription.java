package io.kinesisefo.enumerator.graph;

import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.split.Position;
import org.apache.flink.annotation.Internal;

/** What DescribeStreamSummary last said of a stream. Immutable and checkpointed. */
@Internal
public final class StreamDescription {
  /** For a stream that has never been described. */
  public static final StreamDescription UNKNOWN =
      new StreamDescription(Position.UNKNOWN, Position.UNKNOWN, Position.UNKNOWN);

  public final long createdMillis;
  public final long retentionMillis;

  /** Older records may have been trimmed when the period last changed. Unknown if it never has. */
  public final long trimmedBeforeMillis;

  public StreamDescription(long createdMillis, long retentionMillis, long trimmedBeforeMillis) {
    this.createdMillis = createdMillis;
    this.retentionMillis = retentionMillis;
    this.trimmedBeforeMillis = trimmedBeforeMillis;
  }

  /** Kinesis does not say when a period was changed, so the shorter one counts until now. */
  public StreamDescription updatedBy(Kinesis.StreamSummary summary, long nowMillis) {
    boolean changed =
        retentionMillis != Position.UNKNOWN && summary.retentionMillis != retentionMillis;
    long horizon = nowMillis - Math.min(retentionMillis, summary.retentionMillis);
    return new StreamDescription(
        summary.createdMillis,
        summary.retentionMillis,
        changed ? Math.max(trimmedBeforeMillis, horizon) : trimmedBeforeMillis);
  }
}
