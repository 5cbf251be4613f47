package io.kinesisefo.deserializer.wrap;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.deserializer.KinesisDeserializer;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Changes the payload that another deserializer gets, and leaves its values as they are. */
@Internal
public abstract class Wrapper<T> implements Sturdy<T> {
  private static final long serialVersionUID = 1L;

  protected final KinesisDeserializer<T> inner;

  protected Wrapper(KinesisDeserializer<T> inner) {
    this.inner = Renewing.around(requireNonNull(inner, "deserializer"));
  }

  @Override
  public final void open(DeserializationSchema.InitializationContext context) throws Exception {
    inner.open(context);
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return inner.getProducedType();
  }
}
