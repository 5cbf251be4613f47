package io.kinesisefo.deserializer.wrap;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.io.IOException;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;

/** Adapts a Flink schema, which sees the payload only. */
@Internal
public final class SchemaDeserializer<T> implements KinesisDeserializer<T> {
  private static final long serialVersionUID = 1L;
  private static final String AVRO = "org.apache.flink.formats.avro.AvroDeserializationSchema";

  private final DeserializationSchema<T> schema;
  private final boolean plainAvro;

  public SchemaDeserializer(DeserializationSchema<T> schema) {
    this(schema, requireNonNull(schema, "schema").getClass().getName().equals(AVRO));
  }

  /** Plain Avro is Flink's, without a schema registry. */
  public SchemaDeserializer(DeserializationSchema<T> schema, boolean plainAvro) {
    this.schema = schema;
    this.plainAvro = plainAvro;
  }

  /** Whether the schema is one of Flink's for Avro. */
  public boolean readsAvro() {
    return schema.getClass().getName().startsWith("org.apache.flink.formats.avro.");
  }

  /** Flink's schemas for text keep nothing from one payload to the next. */
  boolean isSturdy() {
    return schema.getClass() == SimpleStringSchema.class
        || schema
            .getClass()
            .getName()
            .matches("org\\.apache\\.flink\\.formats\\.(json|csv|raw)\\..*");
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    schema.open(context);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    if (plainAvro) {
      out.collect(decodeAvro(record.data()));
    } else {
      schema.deserialize(record.data(), out);
    }
  }

  /**
   * Flink's decoder keeps the bytes that follow a value, and reads them as the start of the next
   * payload. It does not tell of them, but the same payload then decodes differently a second time.
   */
  private T decodeAvro(byte[] payload) throws IOException {
    T value = schema.deserialize(payload);
    Exception cause = null;
    try {
      if (Objects.equals(value, schema.deserialize(payload))) {
        return value;
      }
    } catch (IOException | RuntimeException e) {
      cause = e;
    }
    throw new IOException(
        "More bytes follow the payload's Avro value. Its producer probably wrote another schema.",
        cause);
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return schema.getProducedType();
  }
}
