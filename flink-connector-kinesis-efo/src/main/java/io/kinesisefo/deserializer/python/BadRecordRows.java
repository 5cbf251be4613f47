package io.kinesisefo.deserializer.python;

import io.kinesisefo.deserializer.BadRecord;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.types.Row;

/** Turns a {@link BadRecord} into a row, since PyFlink cannot read a POJO. */
final class BadRecordRows implements MapFunction<BadRecord, Row>, ResultTypeQueryable<Row> {
  private static final long serialVersionUID = 1L;

  @Override
  public Row map(BadRecord bad) {
    return Row.of(
        bad.data,
        bad.streamArn,
        bad.shardId,
        bad.sequenceNumber,
        bad.subSequenceNumber,
        bad.partitionKey,
        bad.arrivalMillis,
        bad.logEventId,
        bad.error,
        bad.valuesEmitted);
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    String[] names = {
      "data",
      "stream_arn",
      "shard_id",
      "sequence_number",
      "sub_sequence_number",
      "partition_key",
      "arrival_millis",
      "log_event_id",
      "error",
      "values_emitted"
    };
    return Types.ROW_NAMED(
        names,
        Types.PRIMITIVE_ARRAY(Types.BYTE),
        Types.STRING,
        Types.STRING,
        Types.STRING,
        Types.LONG,
        Types.STRING,
        Types.LONG,
        Types.STRING,
        Types.STRING,
        Types.INT);
  }
}
