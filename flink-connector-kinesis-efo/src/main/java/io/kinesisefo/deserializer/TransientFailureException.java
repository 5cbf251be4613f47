package io.kinesisefo.deserializer;

import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;

/**
 * Says that a deserializer failed through no fault of the record, as when its schema registry is
 * down. The record is then neither skipped nor a dead letter: the job fails, and reads it again
 * when it restarts. It may also be the cause of the exception that is thrown.
 */
@PublicEvolving
public class TransientFailureException extends IOException {
  private static final long serialVersionUID = 1L;

  /** A failure with no other cause. */
  public TransientFailureException(String message) {
    super(message);
  }

  /** A failure with its cause. */
  public TransientFailureException(String message, Throwable cause) {
    super(message, cause);
  }
}
