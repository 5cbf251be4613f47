package io.kinesisefo.deserializer.wrap;

import io.kinesisefo.deserializer.KinesisRecord;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A record's metadata, with a payload that was taken out of its own. */
@Internal
public class UnwrappedRecord implements KinesisRecord {
  private final KinesisRecord outer;
  private final byte[] data;

  public UnwrappedRecord(KinesisRecord outer, byte[] data) {
    this.outer = outer;
    this.data = data;
  }

  /** The record, or the nearest that it was taken out of, that has this type. */
  public static <R> @Nullable R find(KinesisRecord record, Class<R> type) {
    if (type.isInstance(record)) {
      return type.cast(record);
    }
    return record instanceof UnwrappedRecord ? find(((UnwrappedRecord) record).outer, type) : null;
  }

  @Override
  public byte[] data() {
    return data;
  }

  @Override
  public String streamArn() {
    return outer.streamArn();
  }

  @Override
  public String shardId() {
    return outer.shardId();
  }

  @Override
  public String sequenceNumber() {
    return outer.sequenceNumber();
  }

  @Override
  public long subSequenceNumber() {
    return outer.subSequenceNumber();
  }

  @Override
  public @Nullable String partitionKey() {
    return outer.partitionKey();
  }

  @Override
  public long arrivalMillis() {
    return outer.arrivalMillis();
  }

  @Override
  public String toString() {
    return outer.toString();
  }
}
