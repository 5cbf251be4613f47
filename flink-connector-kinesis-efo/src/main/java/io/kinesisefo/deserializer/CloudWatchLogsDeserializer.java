package io.kinesisefo.deserializer;

import static org.apache.flink.util.Preconditions.checkState;

import com.fasterxml.jackson.core.json.PackageVersion;
import io.kinesisefo.deserializer.guard.Parts;
import io.kinesisefo.deserializer.unpack.Inflation;
import io.kinesisefo.deserializer.unpack.LogBatch;
import io.kinesisefo.deserializer.wrap.Wrapper;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.Collector;

/**
 * Unpacks the records of a CloudWatch Logs subscription, and calls another deserializer once for
 * each {@link LogEvent}. Control messages yield nothing. An event that the deserializer throws for
 * is a bad record of its own.
 *
 * @param <T> the type of the values
 */
@PublicEvolving
public final class CloudWatchLogsDeserializer<T> extends Wrapper<T> {
  private static final long serialVersionUID = 1L;

  private final Inflation inflation;

  private CloudWatchLogsDeserializer(KinesisDeserializer<T> inner, MemorySize cap) {
    super(inner);
    inflation = new Inflation(cap);
  }

  /** Gives the schema each log message. */
  public static <T> CloudWatchLogsDeserializer<T> around(DeserializationSchema<T> schema) {
    return around(KinesisDeserializer.of(schema));
  }

  /** Gives the deserializer each log message, with its record's metadata. */
  public static <T> CloudWatchLogsDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    // Nothing else needs Jackson, so the thin jar's other version checks leave it out.
    checkState(
        PackageVersion.VERSION.getMinorVersion() >= 15,
        "Reading CloudWatch Logs needs jackson-core 2.15 or later, and the class path has %s. "
            + "Depend on io.kinesisefo:flink-connector-kinesis-efo-bundle, which has its own.",
        PackageVersion.VERSION);
    return new CloudWatchLogsDeserializer<>(
        deserializer, GzipDeserializer.DEFAULT_MAX_INFLATED_SIZE);
  }

  /** A copy with another cap on one record's inflated size, of at most 1 GiB. */
  public CloudWatchLogsDeserializer<T> withMaxInflatedSize(MemorySize cap) {
    return new CloudWatchLogsDeserializer<>(inner, cap);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    Parts<T> events = new Parts<>(inner, out);
    LogBatch.parse(record, inflation.gzip(record.data())).forEach(events::deserialize);
    events.finish();
  }
}
