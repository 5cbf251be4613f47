package io.kinesisefo.cli.demo;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;

/**
 * Keeps every value in Flink state, and publishes only what a completed checkpoint holds. It
 * filters nothing, so whatever the source loses or repeats shows. It runs as one subtask.
 */
final class Ledger implements MapFunction<Long, Long>, CheckpointedFunction, CheckpointListener {
  private static final long serialVersionUID = 1L;

  /** Hears what becomes of a ledger. */
  interface Reader extends Serializable {
    default void started() {}

    default void holds(int values) {}

    void committed(long[] values);
  }

  private final Reader reader;
  private final ArrayList<Long> entries = new ArrayList<>();
  private final TreeMap<Long, long[]> snapshots = new TreeMap<>();

  @SuppressWarnings("NullAway.Init")
  private transient ListState<long[]> state;

  Ledger(Reader reader) {
    this.reader = reader;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    state =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>(
                    "entries", PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO));
    for (long[] restored : state.get()) {
      for (long entry : restored) {
        entries.add(entry);
      }
    }
    reader.started();
  }

  @Override
  public Long map(Long entry) {
    entries.add(entry);
    reader.holds(entries.size());
    return entry;
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    long[] snapshot = entries.stream().mapToLong(Long::longValue).toArray();
    state.update(List.of(snapshot));
    snapshots.put(context.getCheckpointId(), snapshot);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    long[] snapshot = snapshots.get(checkpoint);
    snapshots.headMap(checkpoint, true).clear();
    if (snapshot != null) {
      reader.committed(snapshot);
    }
  }
}
