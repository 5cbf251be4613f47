package io.kinesisefo.reader.emit;

import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.wire.Aggregate;
import org.jspecify.annotations.Nullable;

/** What a deserializer sees. Numbers and keys become strings only if it asks for them. */
final class UserRecord implements KinesisRecord {
  private final String streamArn;
  private final String shardId;
  private final WireRecord wire;
  private final byte[] data;
  private final @Nullable Aggregate aggregate;
  private final int subSequence;

  UserRecord(
      String streamArn,
      String shardId,
      WireRecord wire,
      byte[] data,
      @Nullable Aggregate aggregate,
      int subSequence) {
    this.streamArn = streamArn;
    this.shardId = shardId;
    this.wire = wire;
    this.data = data;
    this.aggregate = aggregate;
    this.subSequence = subSequence;
  }

  @Override
  public byte[] data() {
    return data;
  }

  @Override
  public String streamArn() {
    return streamArn;
  }

  @Override
  public String shardId() {
    return shardId;
  }

  @Override
  public String sequenceNumber() {
    return wire.sequenceNumber();
  }

  @Override
  public long subSequenceNumber() {
    return subSequence;
  }

  @Override
  public @Nullable String partitionKey() {
    return aggregate == null ? wire.partitionKey() : aggregate.partitionKey(subSequence);
  }

  @Override
  public long arrivalMillis() {
    return wire.arrivalMillis();
  }

  @Override
  public String toString() {
    String part = aggregate == null ? "" : " (user record " + subSequence + ")";
    return "record " + sequenceNumber() + part + " in " + shardId + " of " + streamArn;
  }
}
