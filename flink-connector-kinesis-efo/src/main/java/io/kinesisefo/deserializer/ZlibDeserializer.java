package io.kinesisefo.deserializer;

import io.kinesisefo.deserializer.unpack.Inflation;
import io.kinesisefo.deserializer.wrap.UnwrappedRecord;
import io.kinesisefo.deserializer.wrap.Wrapper;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.Collector;

/**
 * Inflates each record's zlib payload for another deserializer. A payload that is not zlib, or that
 * inflates beyond the cap, is a bad record.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class ZlibDeserializer<T> extends Wrapper<T> {
  private static final long serialVersionUID = 1L;

  private final Inflation inflation;

  private ZlibDeserializer(KinesisDeserializer<T> inner, MemorySize cap) {
    super(inner);
    inflation = new Inflation(cap);
  }

  /** Gives the schema each inflated payload. */
  public static <T> ZlibDeserializer<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each inflated payload, with its record's metadata. */
  public static <T> ZlibDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    return new ZlibDeserializer<>(deserializer, GzipDeserializer.DEFAULT_MAX_INFLATED_SIZE);
  }

  /** A copy with another cap on one record's inflated size, of at most 1 GiB. */
  public ZlibDeserializer<T> withMaxInflatedSize(MemorySize cap) {
    return new ZlibDeserializer<>(inner, cap);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    inner.deserialize(new UnwrappedRecord(record, inflation.zlib(record.data(), 0)), out);
  }
}
