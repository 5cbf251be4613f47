package io.kinesisefo.deserializer;

import org.apache.flink.annotation.Internal;

/** The name that the reader imports. */
@Internal
public abstract class GuardedCollector<T>
    extends io.kinesisefo.deserializer.guard.GuardedCollector<T> {}
