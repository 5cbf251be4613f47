package io.kinesisefo.deserializer.wrap;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.TransientFailureException;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a deserializer that has thrown with a fresh copy, since it may be damaged. Flink's Avro
 * schema, for one, would take the rest of a bad payload for the start of the next.
 */
@Internal
public final class Renewing<T> implements Sturdy<T> {
  private static final long serialVersionUID = 1L;

  private KinesisDeserializer<T> current;
  private transient @Nullable Original original;
  private transient boolean damaged;

  private Renewing(KinesisDeserializer<T> deserializer) {
    current = deserializer;
  }

  /** Returns the deserializer itself if nothing can damage it. */
  public static <T> KinesisDeserializer<T> around(KinesisDeserializer<T> deserializer) {
    boolean sturdy =
        deserializer instanceof Sturdy
            || (deserializer instanceof SchemaDeserializer
                && ((SchemaDeserializer<T>) deserializer).isSturdy());
    return sturdy ? deserializer : new Renewing<>(deserializer);
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) throws Exception {
    original = new Original(InstantiationUtil.serializeObject(current), context);
    current.open(original);
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<T> out) throws IOException {
    if (damaged && original != null) {
      renew(original);
    }
    // It stays set if the deserializer throws.
    damaged = true;
    current.deserialize(record, out);
    damaged = false;
  }

  private void renew(Original from) throws TransientFailureException {
    try {
      current =
          InstantiationUtil.deserializeObject(
              from.bytes, from.getUserCodeClassLoader().asClassLoader());
      current.open(from);
    } catch (Exception e) {
      throw new TransientFailureException("Cannot open a fresh copy of the deserializer.", e);
    }
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return current.getProducedType();
  }

  /** The deserializer as it was before it was opened, and what each copy is opened with. */
  private static final class Original implements DeserializationSchema.InitializationContext {
    final byte[] bytes;
    private final DeserializationSchema.InitializationContext context;
    private @Nullable MetricGroup metrics;

    Original(byte[] bytes, DeserializationSchema.InitializationContext context) {
      this.bytes = bytes;
      this.context = context;
    }

    @Override
    public MetricGroup getMetricGroup() {
      if (metrics == null) {
        metrics = new LastingMetrics(context.getMetricGroup());
      }
      return metrics;
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      return context.getUserCodeClassLoader();
    }
  }
}
