package io.kinesisefo.deserializer.python;

import static java.util.stream.Collectors.toUnmodifiableList;

import io.kinesisefo.deserializer.GlueDeserializer;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.LogEvent;
import io.kinesisefo.deserializer.guard.GuardedCollector;
import io.kinesisefo.deserializer.wrap.Renewing;
import io.kinesisefo.deserializer.wrap.Sturdy;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Puts each of another deserializer's values in a row, as {@code data}, followed by metadata. */
final class MetadataRows<T> implements Sturdy<Row> {
  static final List<Field> OF_RECORD =
      List.copyOf(EnumSet.range(Field.STREAM_ARN, Field.ARRIVAL_MILLIS));
  static final List<Field> OF_LOG_EVENT =
      List.copyOf(EnumSet.range(Field.STREAM_ARN, Field.LOG_TIMESTAMP_MILLIS));
  static final List<Field> OF_GLUE =
      Stream.concat(OF_RECORD.stream(), Stream.of(Field.GLUE_SCHEMA_ID))
          .collect(toUnmodifiableList());

  private static final long serialVersionUID = 1L;

  private final KinesisDeserializer<T> inner;
  private final List<Field> fields;

  MetadataRows(KinesisDeserializer<T> inner, List<Field> fields) {
    this.inner = Renewing.around(inner);
    this.fields = fields;
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    inner.open(context);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<Row> out) {
    // Python has no collectors of its own, so this one is the source's.
    ((GuardedCollector<Row>) out)
        .<T>converting(value -> row(value, record))
        .deserialize(inner, record);
  }

  @Override
  public TypeInformation<Row> getProducedType() {
    String[] names = new String[1 + fields.size()];
    TypeInformation<?>[] types = new TypeInformation<?>[names.length];
    names[0] = "data";
    types[0] = inner.getProducedType();
    for (int i = 0; i < fields.size(); i++) {
      names[1 + i] = fields.get(i).name().toLowerCase(Locale.ROOT);
      types[1 + i] = fields.get(i).type;
    }
    return Types.ROW_NAMED(names, types);
  }

  private Row row(T value, KinesisRecord record) {
    Row row = new Row(1 + fields.size());
    row.setField(0, value);
    for (int i = 0; i < fields.size(); i++) {
      row.setField(1 + i, fields.get(i).getter.apply(record));
    }
    return row;
  }

  /** A field of the row, under its name in lower case. */
  @SuppressWarnings("ImmutableEnumChecker") // Basic types and these functions hold no state.
  enum Field {
    STREAM_ARN(Types.STRING, KinesisRecord::streamArn),
    SHARD_ID(Types.STRING, KinesisRecord::shardId),
    SEQUENCE_NUMBER(Types.STRING, KinesisRecord::sequenceNumber),
    SUB_SEQUENCE_NUMBER(Types.LONG, KinesisRecord::subSequenceNumber),
    PARTITION_KEY(Types.STRING, KinesisRecord::partitionKey),
    ARRIVAL_MILLIS(Types.LONG, KinesisRecord::arrivalMillis),
    LOG_OWNER(Types.STRING, record -> LogEvent.of(record).owner()),
    LOG_GROUP(Types.STRING, record -> LogEvent.of(record).logGroup()),
    LOG_STREAM(Types.STRING, record -> LogEvent.of(record).logStream()),
    LOG_ID(Types.STRING, record -> LogEvent.of(record).id()),
    LOG_TIMESTAMP_MILLIS(Types.LONG, record -> LogEvent.of(record).timestampMillis()),
    GLUE_SCHEMA_ID(Types.STRING, GlueDeserializer::schemaId);

    private final TypeInformation<?> type;
    private final Function<KinesisRecord, @Nullable Object> getter;

    Field(TypeInformation<?> type, Function<KinesisRecord, @Nullable Object> getter) {
      this.type = type;
      this.getter = getter;
    }
  }
}
