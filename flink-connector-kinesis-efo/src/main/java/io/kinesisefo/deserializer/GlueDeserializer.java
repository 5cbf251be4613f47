package io.kinesisefo.deserializer;

import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.deserializer.unpack.Inflation;
import io.kinesisefo.deserializer.wrap.SchemaDeserializer;
import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import io.kinesisefo.deserializer.wrap.Wrapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Takes the AWS Glue Schema Registry's header off each payload, and inflates the rest if the header
 * says so. It asks no registry, so it is for payloads that can be read without their writer's
 * schema, such as JSON. A payload without the header is a bad record.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class GlueDeserializer<T> extends Wrapper<T> {
  private static final long serialVersionUID = 1L;

  // The header is the version, the compression and the schema's id.
  private static final int HEADER_BYTES = 18;
  private static final byte VERSION = 3;
  private static final byte PLAIN = 0;
  private static final byte ZLIB = 5;

  private final Inflation inflation;

  private GlueDeserializer(KinesisDeserializer<T> inner, MemorySize cap) {
    super(inner);
    inflation = new Inflation(cap);
  }

  /** Gives the schema each payload without its header. */
  public static <T> GlueDeserializer<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each payload without its header, with its record's metadata. */
  public static <T> GlueDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    checkArgument(
        !(deserializer instanceof SchemaDeserializer
            && ((SchemaDeserializer<T>) deserializer).readsAvro()),
        "Avro needs its writer's schema, and GlueDeserializer asks no registry. Use "
            + "GlueSchemaRegistryAvroDeserializationSchema of flink-avro-glue-schema-registry alone.");
    return new GlueDeserializer<>(deserializer, GzipDeserializer.DEFAULT_MAX_INFLATED_SIZE);
  }

  /** A copy with another cap on one record's inflated size, of at most 1 GiB. */
  public GlueDeserializer<T> withMaxInflatedSize(MemorySize cap) {
    return new GlueDeserializer<>(inner, cap);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    byte[] payload = record.data();
    if (payload.length < HEADER_BYTES
        || payload[0] != VERSION
        || (payload[1] != PLAIN && payload[1] != ZLIB)) {
      throw new IOException(
          "The payload lacks the Glue Schema Registry's header. Check that every producer of the "
              + "stream uses Glue's serializer.");
    }
    ByteBuffer id = ByteBuffer.wrap(payload, 2, HEADER_BYTES - 2);
    byte[] body =
        payload[1] == ZLIB
            ? inflation.zlib(payload, HEADER_BYTES)
            : Arrays.copyOfRange(payload, HEADER_BYTES, payload.length);
    inner.deserialize(new Body(record, body, new UUID(id.getLong(), id.getLong())), out);
  }

  /**
   * The id of the schema's version, for a record that this wrapper passed on. Null for any other.
   */
  public static @Nullable String schemaId(KinesisRecord record) {
    Body body = UnwrappedRecord.find(record, Body.class);
    return body == null ? null : body.schemaId.toString();
  }

  private static final class Body extends UnwrappedRecord {
    final UUID schemaId;

    Body(KinesisRecord record, byte[] data, UUID schemaId) {
      super(record, data);
      this.schemaId = schemaId;
    }
  }
}
