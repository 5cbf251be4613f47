package io.kinesisefo.deserializer.python;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.deserializer.CloudWatchLogsDeserializer;
import io.kinesisefo.deserializer.DeadLetters;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.wrap.Sturdy;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * What the Python package calls by name. A source cannot run Python code, so these methods give
 * records the types that PyFlink can hand to it.
 */
@Internal
public final class PythonBridge {
  private PythonBridge() {}

  /** Emits each payload as it is. */
  public static KinesisDeserializer<byte[]> bytes() {
    return new Bytes();
  }

  /** Emits each of the inner deserializer's values in a row, with its record's metadata. */
  public static <T> KinesisDeserializer<Row> rows(KinesisDeserializer<T> inner) {
    // In this order, the rows would lack the events' metadata.
    checkArgument(
        !(inner instanceof CloudWatchLogsDeserializer),
        "For log events with their metadata, use CloudWatchLogsDeserializer.rows.");
    return new MetadataRows<>(inner, MetadataRows.OF_RECORD);
  }

  /** The same with a log event's metadata too, for a {@link CloudWatchLogsDeserializer}. */
  public static <T> KinesisDeserializer<Row> logRows(KinesisDeserializer<T> inner) {
    return new MetadataRows<>(inner, MetadataRows.OF_LOG_EVENT);
  }

  /** The same with the schema's id too, for a {@link GlueDeserializer}. */
  public static <T> KinesisDeserializer<Row> glueRows(KinesisDeserializer<T> inner) {
    return new MetadataRows<>(inner, MetadataRows.OF_GLUE);
  }

  /** The side output of {@link DeadLetters#split}, as rows. */
  public static DataStream<Row> badRows(SingleOutputStreamOperator<?> values) {
    return values.getSideOutput(DeadLetters.TAG).map(new BadRecordRows()).name("Bad records");
  }

  private static final class Bytes implements Sturdy<byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(KinesisRecord record, Collector<byte[]> out) {
      out.collect(record.data());
    }

    @Override
    public TypeInformation<byte[]> getProducedType() {
      return PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
    }
  }
}
