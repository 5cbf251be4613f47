package io.kinesisefo.deserializer.wrap;

import io.kinesisefo.deserializer.KinesisDeserializer;
import org.apache.flink.annotation.Internal;

/** A deserializer that an exception cannot damage, so it needs no {@link Renewing}. */
@Internal
public interface Sturdy<T> extends KinesisDeserializer<T> {}
