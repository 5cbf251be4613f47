package io.kinesisefo.deserializer.guard;

import org.apache.flink.annotation.Internal;

/**
 * The reader's collector is one, as no exception tells it of a record that became a dead letter.
 */
@Internal
public interface DeadLetterCounter {
  void countDeadLetter();
}
