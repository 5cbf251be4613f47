package io.kinesisefo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.connector.testutils.source.reader.TestingReaderContext;
import org.apache.flink.connector.testutils.source.reader.TestingReaderOutput;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.function.FunctionUtils;

/**
 * A source's enumerator and one reader, with the real SDK but without a cluster. The test's thread
 * drives both, so it can take a snapshot after any record.
 */
public final class LocalSource implements AutoCloseable {
  private final BlockingQueue<Runnable> coordinator = new LinkedBlockingQueue<>();
  private final TestingReaderOutput<String> output =
      new TestingReaderOutput<>() {
        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}
      };
  private final KinesisEfoSource<String> source;
  private final SplitEnumerator<ShardSplit, EnumeratorState> enumerator;
  private final SourceReader<String, ShardSplit> reader;
  private UnaryOperator<SourceEvent> alteration = UnaryOperator.identity();
  private boolean finished;

  public LocalSource(KinesisEfoSource<String> source) throws Exception {
    this(source, null);
  }

  public LocalSource(KinesisEfoSource<String> source, Snapshot from) throws Exception {
    this.source = source;
    reader = source.createReader(new ReaderSide());
    if (from == null) {
      enumerator = source.createEnumerator(new EnumeratorSide());
    } else {
      EnumeratorState state =
          source.getEnumeratorCheckpointSerializer().deserialize(from.stateVersion, from.state);
      enumerator = source.restoreEnumerator(new EnumeratorSide(), state);
      reader.addSplits(from.splits);
    }
    coordinator.add(enumerator::start);
    coordinator.add(() -> enumerator.addReader(0));
    reader.start();
  }

  /** Changes what the reader tells the enumerator, for replies that the emulator never gives. */
  public void alterEvents(UnaryOperator<SourceEvent> change) {
    alteration = change;
  }

  /** All that this run has emitted. */
  public List<String> emitted() {
    return output.getEmittedRecords();
  }

  /** Stops right after the step that makes the condition true. */
  public LocalSource runUntil(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + Job.PATIENCE.toNanos();
    while (!condition.call()) {
      assertThat(System.nanoTime() - deadline)
          .as("time left, after %s", emitted().size())
          .isNegative();
      InputStatus status = reader.pollNext(output);
      finished = status == InputStatus.END_OF_INPUT;
      if (status == InputStatus.NOTHING_AVAILABLE) {
        Runnable task = coordinator.poll(2, TimeUnit.MILLISECONDS);
        if (task != null) {
          task.run();
        }
      }
    }
    return this;
  }

  public LocalSource runUntilEmitted(int count) throws Exception {
    return runUntil(() -> emitted().size() >= count);
  }

  public List<String> runToEnd() throws Exception {
    return runUntil(() -> finished).emitted();
  }

  /** The enumerator runs only while the reader has nothing to do, so it may well lag behind. */
  public Snapshot snapshot() throws Exception {
    SimpleVersionedSerializer<EnumeratorState> states = source.getEnumeratorCheckpointSerializer();
    SimpleVersionedSerializer<ShardSplit> serializer = source.getSplitSerializer();
    byte[] state = states.serialize(enumerator.snapshotState(1));
    List<ShardSplit> splits = new ArrayList<>();
    for (ShardSplit split : reader.snapshotState(1)) {
      splits.add(serializer.deserialize(serializer.getVersion(), serializer.serialize(split)));
    }
    return new Snapshot(states.getVersion(), state, splits);
  }

  @Override
  public void close() throws Exception {
    try (enumerator) {
      reader.close();
    }
  }

  /** What a checkpoint would hold. */
  public static final class Snapshot {
    public final int stateVersion;
    public final byte[] state;
    public final List<ShardSplit> splits;

    public Snapshot(int stateVersion, byte[] state, List<ShardSplit> splits) {
      this.stateVersion = stateVersion;
      this.state = state;
      this.splits = splits;
    }
  }

  private final class ReaderSide extends TestingReaderContext {
    @Override
    public void sendSourceEventToCoordinator(SourceEvent event) {
      coordinator.add(() -> enumerator.handleSourceEvent(0, alteration.apply(event)));
    }
  }

  private final class EnumeratorSide implements SplitEnumeratorContext<ShardSplit> {
    @Override
    public SplitEnumeratorMetricGroup metricGroup() {
      return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
    }

    @Override
    public void sendEventToSourceReader(int subtask, SourceEvent event) {
      reader.handleSourceEvents(event);
    }

    @Override
    public int currentParallelism() {
      return 1;
    }

    @Override
    public Map<Integer, ReaderInfo> registeredReaders() {
      return Map.of(0, new ReaderInfo(0, "here"));
    }

    @Override
    public void assignSplits(SplitsAssignment<ShardSplit> assignment) {
      reader.addSplits(assignment.assignment().get(0));
    }

    @Override
    public void signalNoMoreSplits(int subtask) {
      reader.notifyNoMoreSplits();
    }

    @Override
    public <T> void callAsync(Callable<T> callable, BiConsumer<T, Throwable> handler) {
      handler.accept(FunctionUtils.uncheckedSupplier(callable::call).get(), null);
    }

    @Override
    public <T> void callAsync(
        Callable<T> callable, BiConsumer<T, Throwable> handler, long delay, long period) {
      throw new AssertionError("The source keeps its own timers");
    }

    @Override
    public void runInCoordinatorThread(Runnable task) {
      coordinator.add(task);
    }
  }
}
