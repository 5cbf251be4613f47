package io.kinesisefo.bench.enumerator;

import static org.apache.flink.util.Preconditions.checkState;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.KinesisEfoEnumerator;
import io.kinesisefo.enumerator.assigner.FlinkJob;
import io.kinesisefo.event.ProgressEvent;
import io.kinesisefo.event.ReaderUpdateEvent;
import io.kinesisefo.event.ReportSplitsEvent;
import io.kinesisefo.event.SplitFinishedEvent;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Two minutes of a job, as the real enumerator sees them. It starts from the oldest shards, and
 * takes a checkpoint every ten seconds. Halfway, all its subtasks fail and come back. Readers only
 * keep their splits, and finish a closed shard at once. Every event gets a step of its own, which
 * is the enumerator's worst case.
 */
final class StandInJob implements SplitEnumeratorContext<ShardSplit> {
  private static final int CHECKPOINTS = 12;
  private static final long CHECKPOINT_INTERVAL_MILLIS = 10_000;

  /** Readers start after the first listings, as they do while a cluster deploys them. */
  private static final long DEPLOY_MILLIS = 100;

  private final VirtualClock clock = new VirtualClock();
  private final Map<Integer, Map<Integer, ReaderInfo>> attempts = new HashMap<>();

  /** Each subtask's splits, by id. */
  private final List<Map<String, ShardSplit>> splits = new ArrayList<>();

  private final ReshardedStreams streams;
  private final KinesisEfoEnumerator enumerator;
  private int assigned;

  StandInJob(SourceConfig config, ReshardedStreams streams, int parallelism) {
    this.streams = streams;
    for (int i = 0; i < parallelism; i++) {
      splits.add(new HashMap<>());
    }
    enumerator =
        new KinesisEfoEnumerator(this, config, streams.client(clock), clock, new Random(0), null);
  }

  /** Throws unless every shard was assigned once. */
  void run() {
    clock.schedule(0, () -> enumerator.start(FlinkJob.Checkpointing.ALIGNED));
    deploy();
    for (int i = 1; i <= CHECKPOINTS; i++) {
      long id = i;
      clock.run(CHECKPOINT_INTERVAL_MILLIS);
      clock.schedule(0, () -> enumerator.snapshotState(id));
      clock.schedule(1, () -> enumerator.notifyCheckpointComplete(id));
      tell(0, new ProgressEvent(false, 0, true, 0, 0, Map.of()));
      if (i == CHECKPOINTS / 2) {
        clock.schedule(2, this::failOver);
      }
    }
    enumerator.close();
    checkState(
        assigned == streams.shardCount(), "Assigned %s of %s", assigned, streams.shardCount());
  }

  private void failOver() {
    attempts.clear();
    for (int i = 0; i < splits.size(); i++) {
      int subtask = i;
      clock.schedule(0, () -> enumerator.addSplitsBack(List.of(), subtask));
    }
    deploy();
  }

  private void deploy() {
    for (int i = 0; i < splits.size(); i++) {
      int subtask = i;
      clock.schedule(
          DEPLOY_MILLIS + subtask,
          () -> {
            attempts.put(subtask, Map.of(0, new ReaderInfo(subtask, "localhost")));
            enumerator.addReader(subtask);
          });
    }
  }

  private void tell(int subtask, SourceEvent event) {
    clock.schedule(1, () -> enumerator.handleSourceEvent(subtask, event));
  }

  @Override
  public void assignSplits(SplitsAssignment<ShardSplit> assignment) {
    assignment.assignment().forEach((subtask, own) -> own.forEach(split -> add(subtask, split)));
  }

  private void add(int subtask, ShardSplit split) {
    assigned++;
    splits.get(subtask).put(split.splitId(), split);
    List<Shard> children = streams.childrenOf(split.shard());
    if (!children.isEmpty()) {
      tell(subtask, new SplitFinishedEvent(split.at(split.position(), children)));
    }
  }

  @Override
  public void sendEventToSourceReader(int subtask, int attempt, SourceEvent event) {
    sendEventToSourceReader(subtask, event);
  }

  @Override
  public void sendEventToSourceReader(int subtask, SourceEvent event) {
    if (event instanceof ReaderUpdateEvent) {
      ((ReaderUpdateEvent) event).released.forEach(splits.get(subtask)::remove);
    } else {
      tell(subtask, new ReportSplitsEvent(List.copyOf(splits.get(subtask).values())));
    }
  }

  /** Flink, too, makes a new map for each call. */
  @Override
  public Map<Integer, ReaderInfo> registeredReaders() {
    Map<Integer, ReaderInfo> readers = new HashMap<>();
    attempts.forEach((subtask, own) -> readers.put(subtask, own.values().iterator().next()));
    return readers;
  }

  @Override
  public Map<Integer, Map<Integer, ReaderInfo>> registeredReadersOfAttempts() {
    return attempts;
  }

  @Override
  public int currentParallelism() {
    return splits.size();
  }

  @Override
  public void runInCoordinatorThread(Runnable task) {
    clock.next(task);
  }

  @Override
  public <T> void callAsync(Callable<T> call, BiConsumer<T, @Nullable Throwable> handler) {
    handler.accept(FunctionUtils.uncheckedSupplier(call::call).get(), null);
  }

  @Override
  public <T> void callAsync(
      Callable<T> call, BiConsumer<T, Throwable> handler, long delayMillis, long periodMillis) {
    throw new UnsupportedOperationException("The enumerator must keep its own timers.");
  }

  @Override
  public void signalNoMoreSplits(int subtask) {
    throw new UnsupportedOperationException("The job is not bounded.");
  }

  @Override
  public SplitEnumeratorMetricGroup metricGroup() {
    return UnregisteredMetricsGroup.createSplitEnumeratorMetricGroup();
  }
}
