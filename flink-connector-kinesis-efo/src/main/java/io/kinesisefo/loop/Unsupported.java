package io.kinesisefo.loop;

import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;

/** The failure of a class that leans on what Flink does not promise, once Flink has moved that. */
@Internal
public final class Unsupported {
  private Unsupported() {}

  /** {@code finding} follows "The Kinesis source". */
  public static FlinkRuntimeException flink(String finding, Exception cause) {
    return new FlinkRuntimeException(
        ("The Kinesis source " + finding + ". ")
            + "Use a release of the connector that supports this version of Flink. A source that "
            + "wraps this one must pass Flink's own objects on.",
        cause);
  }
}
