package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * A record that the deserializer threw an exception for, as {@link DeadLetters} delivers it. It is
 * a Flink POJO, so it needs no Kryo.
 */
@PublicEvolving
public final class BadRecord {
  /**
   * The payload as its producer wrote it, so still compressed if it was. For a bad log event it is
   * that event's message, and for one of several documents, that document.
   */
  public byte[] data = {};

  /** The ARN of the stream. */
  public String streamArn = "";

  /** The id of the shard. */
  public String shardId = "";

  /** The sequence number. The user records of an aggregate share one. */
  public String sequenceNumber = "";

  /** The index within a KPL aggregate, from 0. A plain record has 0. */
  public long subSequenceNumber;

  /** The partition key. Null if Kinesis has none. */
  public @Nullable String partitionKey;

  /** When Kinesis received it, in milliseconds since the epoch. */
  public long arrivalMillis;

  /** The id of the bad event in a CloudWatch Logs record. Null if the whole record is bad. */
  public @Nullable String logEventId;

  /** The exception and its causes, one a line. It may quote the payload. */
  public String error = "";

  /** How many values the deserializer emitted for it before it threw. Those were delivered. */
  public int valuesEmitted;

  /** For Flink's serializer, and for tests. */
  public BadRecord() {}

  BadRecord(KinesisRecord record, String error, int valuesEmitted) {
    data = record.data();
    streamArn = record.streamArn();
    shardId = record.shardId();
    sequenceNumber = record.sequenceNumber();
    subSequenceNumber = record.subSequenceNumber();
    partitionKey = record.partitionKey();
    arrivalMillis = record.arrivalMillis();
    LogEvent event = UnwrappedRecord.find(record, LogEvent.class);
    logEventId = event == null ? null : event.id();
    this.error = error;
    this.valuesEmitted = valuesEmitted;
  }

  /** The position and the error. */
  @Override
  public String toString() {
    String event = logEventId == null ? "" : ", log event " + logEventId;
    return String.format(
        "Bad record %s (user record %s%s) in %s of %s: %s",
        sequenceNumber, subSequenceNumber, event, shardId, streamArn, error);
  }
}
