package io.kinesisefo.deserializer.guard;

import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.TransientFailureException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Ends the job and names the record. No policy for bad records catches it. */
@Internal
public final class RecordFailure extends FlinkRuntimeException {
  private static final long serialVersionUID = 1L;

  /** Causes may form a cycle. */
  private static final int MAX_CAUSES = 20;

  private RecordFailure(String message, Throwable cause) {
    super(message, cause);
  }

  /** For a bad record in a job that does not read past them. */
  public static RecordFailure ofBadRecord(KinesisRecord record, Exception cause) {
    return new RecordFailure(
        ("Cannot deserialize " + record + ". ")
            + "Mend the deserializer, set source.on-bad-record to SKIP, or keep such records as "
            + ("dead letters (DeadLetters.around, or EMIT in SQL). " + howToSkip(record)),
        cause);
  }

  /** Returns null if what the deserializer threw makes the record bad. */
  static @Nullable RecordFailure unlessBad(KinesisRecord record, Throwable thrown) {
    Throwable cause = thrown;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof RecordFailure) {
        return (RecordFailure) cause;
      }
      if (isTransient(cause)) {
        return new RecordFailure(
            ("Cannot deserialize " + record + " for now: " + cause + ". ")
                + "That is not the record's fault, so a restart reads it again.",
            thrown);
      }
      // Flink's formats wrap errors in an IOException. Only a deep stack is surely the payload's.
      if (cause instanceof Error && (i == 0 || !(cause instanceof StackOverflowError))) {
        return new RecordFailure(
            "Deserializing " + record + " ended in " + cause + ". " + howToSkip(record), thrown);
      }
    }
    return null;
  }

  private static boolean isTransient(Throwable cause) {
    return cause instanceof TransientFailureException
        || cause instanceof InterruptedIOException
        || cause instanceof InterruptedException
        || cause instanceof SocketException
        || cause instanceof UnknownHostException
        // Each HTTP client has its own.
        || cause.getClass().getName().endsWith("TimeoutException");
  }

  /** Without the sub-sequence number, the flag would skip the rest of an aggregate too. */
  private static String howToSkip(KinesisRecord record) {
    return String.format(
        "To skip only this record, restore from the output of: "
            + "kinesis-efo seek SAVEPOINT OUTPUT --skip %s,%s,%s,%s",
        record.streamArn(), record.shardId(), record.sequenceNumber(), record.subSequenceNumber());
  }
}
