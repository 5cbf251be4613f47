package io.kinesisefo.loss;

import io.kinesisefo.loop.Unsupported;
import java.lang.reflect.Field;
import java.util.Arrays;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Fails a job that gives this source the state of {@code FlinkKinesisConsumer}. While the legacy
 * jar is present, Flink restores that state without showing it to the source, which would start at
 * {@code source.init.position} and so skip or repeat records.
 *
 * <p>Only a reader can see the legacy list, and only the enumerator knows whether state of ours
 * came with it, as it does in a job that changed its source in this way earlier.
 */
@Internal
public final class LegacyStateGuard {
  private static final String LEGACY_LIST = "Kinesis-Stream-Shard-State";

  /** From a reader that has started: its operator has the legacy list. */
  public static final class FoundEvent implements SourceEvent {
    private static final long serialVersionUID = 1L;
  }

  private LegacyStateGuard() {}

  /** A reader calls this on the task thread as it starts, before it reports its splits. */
  public static void look(SourceReaderContext context) {
    if (hasLegacyList(context)) {
      context.sendSourceEventToCoordinator(new FoundEvent());
    }
  }

  /** The enumerator calls this on the coordinator thread for a {@link FoundEvent}. */
  public static void requireOwnState(boolean enumeratorWasRestored) {
    if (!enumeratorWasRestored) {
      throw new FlinkRuntimeException(
          "This source was restored from the state of FlinkKinesisConsumer, whose positions it "
              + "cannot see, so it would skip or repeat records. Run 'tools/kinesis-efo migrate' on "
              + "the savepoint, and restore from its output. To start at source.init.position "
              + "instead, give the source a new uid and allow non-restored state.");
    }
  }

  /**
   * Flink has no public way from a reader to its operator's state. But on 1.20 and 2.x the
   * context's class loader is an inner class of the operator, and a wrapping source passes it on as
   * it is.
   */
  private static boolean hasLegacyList(SourceReaderContext context) {
    try {
      Object outer = context.getUserCodeClassLoader();
      while (!(outer instanceof AbstractStreamOperator)) {
        Field field =
            Arrays.stream(outer.getClass().getDeclaredFields())
                .filter(candidate -> candidate.getName().startsWith("this$"))
                .findFirst()
                .orElseThrow();
        field.setAccessible(true);
        outer = field.get(outer);
      }
      OperatorStateStore store = ((AbstractStreamOperator<?>) outer).getOperatorStateBackend();
      return store.getRegisteredStateNames().contains(LEGACY_LIST);
    } catch (ReflectiveOperationException | RuntimeException e) {
      // Only Flink's own context has an operator. A test's has none.
      if (context.getClass().getName().startsWith("org.apache.flink.streaming.")) {
        throw Unsupported.flink("cannot see whether its state is FlinkKinesisConsumer's", e);
      }
      return false;
    }
  }
}
