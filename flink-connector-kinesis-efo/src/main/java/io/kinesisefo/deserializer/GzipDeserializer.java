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
 * Inflates each record's gzip payload for another deserializer. A payload that is not gzip, or that
 * inflates beyond the cap, is a bad record.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class GzipDeserializer<T> extends Wrapper<T> {
  /** The default cap on one record's inflated size, for every wrapper: 32 MiB. */
  public static final MemorySize DEFAULT_MAX_INFLATED_SIZE = MemorySize.ofMebiBytes(32);

  private static final long serialVersionUID = 1L;

  private final Inflation inflation;

  private GzipDeserializer(KinesisDeserializer<T> inner, MemorySize cap) {
    super(inner);
    inflation = new Inflation(cap);
  }

  /** Gives the schema each inflated payload. */
  public static <T> GzipDeserializer<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each inflated payload, with its record's metadata. */
  public static <T> GzipDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    return new GzipDeserializer<>(deserializer, DEFAULT_MAX_INFLATED_SIZE);
  }

  /** A copy with another cap on one record's inflated size, of at most 1 GiB. */
  public GzipDeserializer<T> withMaxInflatedSize(MemorySize cap) {
    return new GzipDeserializer<>(inner, cap);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    inner.deserialize(new UnwrappedRecord(record, inflation.gzip(record.data())), out);
  }
}
