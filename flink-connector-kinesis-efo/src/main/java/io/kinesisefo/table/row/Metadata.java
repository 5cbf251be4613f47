package io.kinesisefo.table.row;

import io.kinesisefo.config.PayloadOptions;
import io.kinesisefo.deserializer.GlueDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.LogEvent;
import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/** The metadata columns. A key is its constant's name in lower case, with dashes. */
@Internal
public enum Metadata {
  TIMESTAMP,
  SEQUENCE_NUMBER,
  SUB_SEQUENCE_NUMBER,
  SHARD_ID,
  STREAM_ARN,
  PARTITION_KEY,
  LOG_OWNER,
  LOG_GROUP,
  LOG_STREAM,
  LOG_ID,
  LOG_TIMESTAMP,
  GLUE_SCHEMA_ID,
  ERROR,
  RAW_PAYLOAD;

  static Metadata of(String key) {
    return Arrays.stream(values())
        .filter(column -> column.key().equals(key))
        .findAny()
        .orElseThrow();
  }

  /** Whether the key describes the Kinesis record, and so is filled in good and bad rows alike. */
  static boolean isInEveryRow(String key) {
    return Stream.of(
            TIMESTAMP, SEQUENCE_NUMBER, SUB_SEQUENCE_NUMBER, SHARD_ID, STREAM_ARN, PARTITION_KEY)
        .anyMatch(column -> column.key().equals(key));
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean existsWith(PayloadOptions.Wrapping wrapping) {
    if (name().startsWith("LOG_")) {
      return wrapping == PayloadOptions.Wrapping.CLOUDWATCH_LOGS;
    }
    return this != GLUE_SCHEMA_ID || wrapping == PayloadOptions.Wrapping.GLUE;
  }

  DataType type() {
    switch (this) {
      case TIMESTAMP:
      case LOG_TIMESTAMP:
        return DataTypes.TIMESTAMP_LTZ(3).notNull();
      case SUB_SEQUENCE_NUMBER:
        return DataTypes.BIGINT().notNull();
      case PARTITION_KEY:
      case ERROR:
        return DataTypes.STRING();
      case RAW_PAYLOAD:
        return DataTypes.BYTES();
      default:
        return DataTypes.STRING().notNull();
    }
  }

  /**
   * The value in Flink's internal form, except that text is a String. A good record has no error.
   */
  @Nullable Object read(KinesisRecord record, @Nullable String error) {
    switch (this) {
      case TIMESTAMP:
        return TimestampData.fromEpochMillis(record.arrivalMillis());
      case SEQUENCE_NUMBER:
        return record.sequenceNumber();
      case SUB_SEQUENCE_NUMBER:
        return record.subSequenceNumber();
      case SHARD_ID:
        return record.shardId();
      case STREAM_ARN:
        return record.streamArn();
      case PARTITION_KEY:
        return record.partitionKey();
      case GLUE_SCHEMA_ID:
        return GlueDeserializer.schemaId(record);
      case ERROR:
        return error;
      case RAW_PAYLOAD:
        return error == null ? null : record.data();
      default:
        // A log batch that is bad as a whole has no event.
        LogEvent event = UnwrappedRecord.find(record, LogEvent.class);
        return event == null ? null : readFromEvent(event);
    }
  }

  private Object readFromEvent(LogEvent event) {
    switch (this) {
      case LOG_OWNER:
        return event.owner();
      case LOG_GROUP:
        return event.logGroup();
      case LOG_STREAM:
        return event.logStream();
      case LOG_ID:
        return event.id();
      case LOG_TIMESTAMP:
        return TimestampData.fromEpochMillis(event.timestampMillis());
      default:
        throw new AssertionError(this);
    }
  }
}
