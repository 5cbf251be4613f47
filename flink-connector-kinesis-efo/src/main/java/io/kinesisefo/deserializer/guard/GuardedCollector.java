package io.kinesisefo.deserializer.guard;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.util.function.Function;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a deserializer and tells the exceptions that make a record bad from those that must fail the
 * job, such as a chained operator's, even if the deserializer catches them.
 */
@Internal
public abstract class GuardedCollector<T> implements Collector<T> {
  private @Nullable Throwable fatal;
  private @Nullable KinesisRecord current;
  private int valuesEmitted;

  /** Passes a value on. */
  protected abstract void emit(T value);

  /** Deals with a record that the deserializer threw for, after it had emitted so many values. */
  protected abstract void onBadRecord(KinesisRecord record, Exception cause, int emitted);

  /** No exception tells the reader's guard of a record that became a dead letter, so this does. */
  protected void countDeadLetter() {}

  /** {@link Parts} calls this again from within, for each part that can be bad alone. */
  public final void deserialize(KinesisDeserializer<T> deserializer, KinesisRecord record) {
    KinesisRecord outer = current;
    current = record;
    int before = valuesEmitted;
    try {
      deserializer.deserialize(record, this);
    } catch (Throwable thrown) {
      // Scala and Kotlin also throw checked exceptions that no signature declares.
      if (fatal == null) {
        judge(record, thrown, valuesEmitted - before);
      }
    } finally {
      current = outer;
    }
    if (fatal != null) {
      ExceptionUtils.rethrow(fatal);
    }
  }

  private void judge(KinesisRecord record, Throwable thrown, int emitted) {
    fatal = RecordFailure.unlessBad(record, thrown);
    if (fatal == null) {
      try {
        onBadRecord(record, (Exception) thrown, emitted);
      } catch (RuntimeException | Error failure) {
        fatal = failure;
      }
    }
  }

  /** A guard that converts each value for this one, and leaves bad records to it. */
  public final <V> GuardedCollector<V> converting(Function<V, T> convert) {
    GuardedCollector<T> outer = this;
    return new GuardedCollector<>() {
      @Override
      protected void emit(V value) {
        outer.collect(convert.apply(value));
      }

      @Override
      protected void onBadRecord(KinesisRecord record, Exception cause, int emitted) {
        outer.onBadRecord(record, cause, emitted);
      }
    };
  }

  @Override
  public final void collect(@Nullable T value) {
    if (value == null) {
      return;
    }
    try {
      emit(value);
      valuesEmitted++;
    } catch (RuntimeException | Error e) {
      // Flink goes by the type of an operator's exception, so the record is only noted in it.
      if (fatal == null && current != null) {
        e.addSuppressed(new FlinkRuntimeException("It failed on a value from " + current + "."));
      }
      fatal = e;
      throw e;
    }
  }

  @Override
  public final void close() {}
}
