package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import org.apache.flink.annotation.PublicEvolving;

/**
 * One event of a CloudWatch Logs subscription. Its {@link #data} is the log message in UTF-8, and
 * its other record fields are those of the Kinesis record that carried it.
 */
@PublicEvolving
public interface LogEvent extends KinesisRecord {
  /**
   * The event that a {@link CloudWatchLogsDeserializer} passed on as this record, or that this
   * document is from.
   */
  static LogEvent of(KinesisRecord record) {
    LogEvent event = UnwrappedRecord.find(record, LogEvent.class);
    if (event == null) {
      throw new IllegalArgumentException(
          "The record is no log event. Wrap the deserializer in CloudWatchLogsDeserializer.around.");
    }
    return event;
  }

  /** The account that owns the log group. */
  String owner();

  /** The name of the log group. */
  String logGroup();

  /** The name of the log stream. */
  String logStream();

  /** The id that CloudWatch Logs gave the event. */
  String id();

  /** The event's own time, in milliseconds since the epoch. */
  long timestampMillis();
}
