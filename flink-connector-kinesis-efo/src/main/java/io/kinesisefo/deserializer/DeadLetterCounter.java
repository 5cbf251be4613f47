package io.kinesisefo.deserializer;

import org.apache.flink.annotation.Internal;

/** The name that the reader imports. */
@Internal
public interface DeadLetterCounter extends io.kinesisefo.deserializer.guard.DeadLetterCounter {}
