package io.kinesisefo.deserializer.guard;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Deserializes the parts of one record, such as its documents or log events, so that a bad one
 * harms no other.
 */
@Internal
public final class Parts<T> {
  private final KinesisDeserializer<T> deserializer;
  private final GuardedCollector<T> guard;
  private @Nullable IOException firstFailure;

  public Parts(KinesisDeserializer<T> deserializer, Collector<T> out) {
    this.deserializer = deserializer;
    guard = out instanceof GuardedCollector ? (GuardedCollector<T>) out : new Deferring(out);
  }

  public void deserialize(KinesisRecord part) {
    guard.deserialize(deserializer, part);
  }

  /** Call this after the last part. */
  public void finish() throws IOException {
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  /** A user's collector cannot take a bad part, so the whole record is bad once all are emitted. */
  private final class Deferring extends GuardedCollector<T> {
    private final Collector<T> out;

    Deferring(Collector<T> out) {
      this.out = out;
    }

    @Override
    protected void emit(T value) {
      out.collect(value);
    }

    @Override
    protected void onBadRecord(KinesisRecord part, Exception cause, int emitted) {
      if (firstFailure == null) {
        firstFailure = new IOException("Cannot deserialize " + part, cause);
      }
    }
  }
}
