package io.kinesisefo.deserializer.guard;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.wrap.Renewing;
import io.kinesisefo.deserializer.wrap.Sturdy;
import java.util.StringJoiner;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.util.Collector;

/**
 * Emits an element for each bad record, among another deserializer's values. Both kinds leave the
 * source by the same output, so a checkpoint covers them alike. DataStream and SQL each have a
 * subclass, which says what the elements look like.
 *
 * @param <T> the type of the values
 * @param <E> the type of the elements
 */
@Internal
public abstract class DeadLetterDeserializer<T, E> implements Sturdy<E> {
  private static final long serialVersionUID = 1L;

  // A message may quote a whole payload, and causes may form a cycle.
  private static final int MAX_MESSAGE_CHARS = 1000;
  private static final int MAX_CAUSES = 10;

  protected final KinesisDeserializer<T> inner;

  protected DeadLetterDeserializer(KinesisDeserializer<T> inner) {
    this.inner = Renewing.around(inner);
  }

  protected abstract E good(T value);

  protected abstract E bad(KinesisRecord record, String error, int valuesEmitted);

  @Override
  public final void open(DeserializationSchema.InitializationContext context) throws Exception {
    inner.open(context);
  }

  @Override
  public final void deserialize(KinesisRecord record, Collector<E> out) {
    new GuardedCollector<T>() {

      @Override
      protected void emit(T value) {
        out.collect(good(value));
      }

      @Override
      protected void onBadRecord(KinesisRecord part, Exception cause, int emitted) {
        if (out instanceof GuardedCollector) {
          ((GuardedCollector<E>) out).countDeadLetter();
        }
        out.collect(bad(part, describe(cause), emitted));
      }
    }.deserialize(inner, record);
  }

  private static String describe(Exception failure) {
    StringJoiner error = new StringJoiner("\nCaused by: ");
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MAX_CAUSES; i++) {
      String text = cause.toString();
      error.add(
          text.length() > MAX_MESSAGE_CHARS ? text.substring(0, MAX_MESSAGE_CHARS) + "..." : text);
      cause = cause.getCause();
    }
    return error.toString();
  }
}
