package io.kinesisefo.cli.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;

/**
 * Runs a source's enumerator and one reader on the calling thread, without a cluster and without
 * checkpoints. Whatever either throws reaches the caller as it is, after both have been closed.
 *
 * @param <T> the type of the records
 * @param <S> the type of the splits
 */
public final class SourceRunner<T, S extends SourceSplit> {
  private static final int SUBTASK = 0;
  private static final String HOST = "localhost";

  /** What the enumerator and the reader send each other, and what other threads ask of them. */
  private final BlockingQueue<Message<T, S>> mailbox = new LinkedBlockingQueue<>();

  private final Source<T, S, ?> source;
  private final Consumer<T> sink;
  private Function<S, @Nullable SourceEvent> passOver = split -> null;
  private volatile boolean stopped;

  /** The sink is called on the thread of {@link #run}, and slows the source down by blocking. */
  public SourceRunner(Source<T, S, ?> source, Consumer<T> sink) {
    this.source = source;
    this.sink = sink;
  }

  /**
   * Keeps each split from the reader for which the function gives an event. The enumerator gets
   * that event in the reader's name. Call it before {@link #run}.
   */
  public void passOver(Function<S, @Nullable SourceEvent> answer) {
    passOver = answer;
  }

  /** Reads until the source ends, which gives true, until it fails, or until {@link #stop}. */
  @SuppressWarnings("FutureReturnValueIgnored") // A reader's failure comes from pollNext.
  public boolean run() throws Exception {
    try (SplitEnumerator<S, ?> enumerator = source.createEnumerator(new EnumeratorContext());
        SourceReader<T, S> reader = source.createReader(new ReaderContext())) {
      enumerator.start();
      reader.start();
      enumerator.addReader(SUBTASK);
      Output output = new Output();
      InputStatus status = InputStatus.MORE_AVAILABLE;
      while (!stopped && status != InputStatus.END_OF_INPUT) {
        Message<T, S> message = mailbox.poll();
        if (message == null && status == InputStatus.NOTHING_AVAILABLE) {
          reader.isAvailable().thenRun(this::wake);
          message = mailbox.take();
        }
        if (message != null) {
          message.deliver(enumerator, reader);
        }
        status = reader.pollNext(output);
      }
      return status == InputStatus.END_OF_INPUT;
    }
  }

  /** Makes {@link #run} return soon. Any thread may call it. */
  public void stop() {
    stopped = true;
    wake();
  }

  private void wake() {
    mailbox.add((enumerator, reader) -> {});
  }

  private interface Message<T, S extends SourceSplit> {
    void deliver(SplitEnumerator<S, ?> enumerator, SourceReader<T, S> reader) throws Exception;
  }

  private final class EnumeratorContext implements SplitEnumeratorContext<S> {
    @Override
    public void assignSplits(SplitsAssignment<S> splits) {
      List<S> wanted = new ArrayList<>();
      for (S split : splits.assignment().getOrDefault(SUBTASK, List.of())) {
        SourceEvent answer = passOver.apply(split);
        if (answer == null) {
          wanted.add(split);
        } else {
          mailbox.add((enumerator, reader) -> enumerator.handleSourceEvent(SUBTASK, answer));
        }
      }
      mailbox.add((enumerator, reader) -> reader.addSplits(wanted));
    }

    @Override
    public void sendEventToSourceReader(int subtask, SourceEvent event) {
      mailbox.add((enumerator, reader) -> reader.handleSourceEvents(event));
    }

    @Override
    public void signalNoMoreSplits(int subtask) {
      mailbox.add((enumerator, reader) -> reader.notifyNoMoreSplits());
    }

    @Override
    public void runInCoordinatorThread(Runnable task) {
      mailbox.add((enumerator, reader) -> task.run());
    }

    @Override
    public <R> void callAsync(Callable<R> call, BiConsumer<R, @Nullable Throwable> handler) {
      mailbox.add((enumerator, reader) -> handler.accept(call.call(), null));
    }

    @Override
    public <R> void callAsync(
        Callable<R> call, BiConsumer<R, Throwable> handler, long delayMillis, long periodMillis) {
      throw new UnsupportedOperationException("The enumerator must keep its own timers.");
    }

    @Override
    public int currentParallelism() {
      return 1;
    }

    @Override
    public Map<Integer, ReaderInfo> registeredReaders() {
      return Map.of(SUBTASK, new ReaderInfo(SUBTASK, HOST));
    }

    @Override
    public SplitEnumeratorMetricGroup metricGroup() {
      return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
    }
  }

  private final class ReaderContext implements SourceReaderContext {
    @Override
    public void sendSourceEventToCoordinator(SourceEvent event) {
      mailbox.add((enumerator, reader) -> enumerator.handleSourceEvent(SUBTASK, event));
    }

    @Override
    public void sendSplitRequest() {
      mailbox.add((enumerator, reader) -> enumerator.handleSplitRequest(SUBTASK, HOST));
    }

    @Override
    public int currentParallelism() {
      return 1;
    }

    @Override
    public int getIndexOfSubtask() {
      return SUBTASK;
    }

    @Override
    public String getLocalHostName() {
      return HOST;
    }

    @Override
    public Configuration getConfiguration() {
      return new Configuration();
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      return SimpleUserCodeClassLoader.create(SourceRunner.class.getClassLoader());
    }

    @Override
    public SourceReaderMetricGroup metricGroup() {
      return UnregisteredMetricsGroup.createSourceReaderMetricGroup();
    }
  }

  /** Passes records on. Nothing downstream needs timestamps or watermarks. */
  private final class Output implements ReaderOutput<T> {
    @Override
    public void collect(T record) {
      sink.accept(record);
    }

    @Override
    public void collect(T record, long timestamp) {
      sink.accept(record);
    }

    @Override
    public SourceOutput<T> createOutputForSplit(String splitId) {
      return this;
    }

    @Override
    public void releaseOutputForSplit(String splitId) {}

    @Override
    public void emitWatermark(Watermark watermark) {}

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }
}
