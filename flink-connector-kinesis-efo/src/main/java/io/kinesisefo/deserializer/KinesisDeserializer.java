package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.wrap.SchemaDeserializer;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.util.Collector;

/**
 * Turns a record, with its metadata, into zero or more values. Each subtask has its own copy, and
 * calls it from the task thread only. A copy that has thrown is replaced by a fresh one.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public interface KinesisDeserializer<T> extends Serializable, ResultTypeQueryable<T> {
  /** Called once for each copy, before its first record. */
  default void open(DeserializationSchema.InitializationContext context) throws Exception {}

  /**
   * Emits the record's values. {@code source.on-bad-record} decides what an exception does, unless
   * it is a {@link TransientFailureException}.
   */
  void deserialize(KinesisRecord record, Collector<T> out) throws IOException;

  /** The type of the values. Override it for a generic class, whose type cannot be inferred. */
  @Override
  default TypeInformation<T> getProducedType() {
    return TypeExtractor.createTypeInfo(KinesisDeserializer.class, getClass(), 0, null, null);
  }

  /** A deserializer that gives the schema each record's payload. */
  static <T> KinesisDeserializer<T> of(DeserializationSchema<T> schema) {
    return new SchemaDeserializer<>(schema);
  }
}
