package io.kinesisefo.metrics;

import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import org.apache.flink.annotation.Internal;

/** What a shard is doing or waiting for. Its metric is the code, which never changes. */
@Internal
public enum Condition {
  READING(0),
  /** Kinesis has shown it caught up, recently. Only such a shard may go idle. */
  QUIET(1),
  /** It waits for its consumer, its first batch, or a start time that has not come yet. */
  STARTING(2),
  /** The job, or the buffer, takes its records more slowly than they come. */
  BACK_PRESSURED(3),
  /** By watermark alignment. */
  PAUSED(4),
  /** By the source's rate limit. */
  LIMITED(5),
  THROTTLED(6),
  /** Kinesis refuses it until somebody acts. */
  DENIED(7),
  /** Its calls fail, or nothing comes. */
  UNREACHABLE(8),
  /** Another subscription has the shard under the same consumer. */
  CONTENDED(9);

  final long code;

  Condition(long code) {
    this.code = code;
  }

  /** That of a shard whose last call has failed. */
  public static Condition after(KinesisFailure failure) {
    if (failure.kind() == FailureKind.THROTTLED) {
      return THROTTLED;
    }
    if (failure.kind() == FailureKind.IN_USE) {
      return CONTENDED;
    }
    return failure.kind().outlook() == FailureKind.Outlook.NEEDS_OPERATOR ? DENIED : UNREACHABLE;
  }
}
