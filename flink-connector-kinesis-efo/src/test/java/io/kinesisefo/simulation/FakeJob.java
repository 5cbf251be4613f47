package io.kinesisefo.simulation;

import io.kinesisefo.enumerator.KinesisEfoEnumerator;
import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.util.function.FunctionUtils;

/**
 * One run of the job, from a start to a global failure: a production enumerator, driven as Flink's
 * coordinator drives it. A barrier shares a lane with the enumerator's events, which makes those
 * part of the checkpoint. The readers' events have a lane of their own, so they are not.
 */
public final class FakeJob implements SplitEnumeratorContext<ShardSplit> {
  final int parallelism;
  public final Map<Integer, FakeTask> tasks = new TreeMap<>();

  /** While false, a task that fails is not replaced. */
  public boolean hasSlots = true;

  /** After a shuffle, it restarts with all the subtasks. */
  public Downstream downstream;

  private final Simulation simulation;
  private final Timeline time;
  private final Timeline.Lane thread;
  final KinesisEfoEnumerator enumerator;
  private final Map<Integer, ReaderInfo> registered = new TreeMap<>();

  /** The attempts that the coordinator believes in, which may have failed by now. */
  private final Map<Integer, FakeTask> gateways = new TreeMap<>();

  /** By subtask and the last checkpoint before: the assignments that a failover may return. */
  private final Map<Integer, TreeMap<Long, List<ShardSplit>>> assigned = new TreeMap<>();

  private Checkpoint pending;
  private boolean isFailing;

  FakeJob(Simulation simulation, int parallelism) {
    this.simulation = simulation;
    this.time = simulation.time;
    this.parallelism = parallelism;
    thread = time.new Lane();
    downstream = new Downstream(simulation, parallelism);
    FakeKinesis kinesis = new FakeKinesis(time, simulation.world);

    Checkpoint restored = simulation.completed;
    enumerator =
        new KinesisEfoEnumerator(
            this,
            simulation.scenario.config,
            kinesis,
            time.clock(),
            time.random,
            restored == null ? null : restored.enumeratorState());
    enumerator.start(simulation.scenario.checkpointing());
    if (simulation.scenario.driftMillis > 0) {
      keepAligning();
    }
    for (int i = 0; i < (simulation.scenario.batch ? 1 : parallelism); i++) {
      deploy(i);
    }
  }

  boolean isFinished() {
    return tasks.values().stream().filter(task -> task.finished).count() == parallelism;
  }

  void register(int subtask) {
    FakeTask task = tasks.get(subtask);
    thread.post(
        () -> {
          registered.put(subtask, new ReaderInfo(subtask, "here"));
          gateways.put(subtask, task);
          enumerator.addReader(subtask);
        });
  }

  void receive(int subtask, SourceEvent event) {
    thread.post(() -> enumerator.handleSourceEvent(subtask, event));
  }

  void taskFinished() {
    if (simulation.scenario.batch && tasks.size() < parallelism) {
      deploy(tasks.size());
    }
  }

  public void checkpoint() {
    snapshot(false);
  }

  void savepoint() {
    snapshot(true);
  }

  private void snapshot(boolean isSavepoint) {
    thread.post(
        () -> {
          if (pending != null || tasks.size() < parallelism || isFinished() || isFailing) {
            return;
          }
          long id = ++simulation.lastCheckpointId;
          Checkpoint checkpoint =
              new Checkpoint(
                  id, FunctionUtils.uncheckedSupplier(() -> enumerator.snapshotState(id)).get());
          pending = checkpoint;
          checkpoint.isSavepoint = isSavepoint;
          tasks.values().forEach(t -> t.fromCoordinator.post(() -> barrier(checkpoint, t)));
        });
  }

  void abortCheckpoint() {
    pending = null;
  }

  /** Fails a task's region. After a shuffle that is every subtask, but never the enumerator. */
  public void failRegion(FakeTask task) {
    if (!simulation.scenario.hasShuffle) {
      failAlone(task);
    } else if (tasks.size() == parallelism && tasks.values().stream().noneMatch(t -> t.finished)) {
      downstream = new Downstream(simulation, parallelism);
      List.copyOf(tasks.values()).forEach(this::failAlone);
    }
  }

  public void failAlone(FakeTask task) {
    if (task.finished) {
      return;
    }
    int subtask = task.subtask;
    abortCheckpoint();
    tasks.remove(subtask);
    task.close();
    simulation.model.undo(task.uncommitted, task);
    thread.post(() -> registered.remove(subtask));
    thread.post(
        () -> {
          long restored = simulation.completed == null ? 0 : simulation.completed.id;
          List<ShardSplit> returned = new ArrayList<>();
          assigned
              .getOrDefault(subtask, new TreeMap<>())
              .tailMap(restored)
              .values()
              .forEach(returned::addAll);
          assigned.remove(subtask);
          // A HybridSource passes on no empty list.
          if (!returned.isEmpty() || time.chance(50)) {
            enumerator.addSplitsBack(returned, subtask);
          }
          deploy(subtask);
        });
  }

  public void fail() {
    thread.closed = true;
    abortCheckpoint();
    enumerator.close();
    for (FakeTask task : tasks.values()) {
      task.close();
      simulation.model.undo(task.uncommitted, null);
    }
  }

  public void deploy(int subtask) {
    time.after(
        time.latency(),
        () -> {
          if (!thread.closed && hasSlots) {
            Checkpoint from = simulation.completed;
            List<ShardSplit> splits = from == null ? List.of() : from.splitsOf(subtask);
            tasks.put(subtask, new FakeTask(simulation, this, subtask, splits));
          }
        });
  }

  /** An idle or finished subtask holds nobody back, and one without a watermark says nothing. */
  private void keepAligning() {
    long lowest =
        tasks.values().stream()
            .filter(task -> !task.finished && !task.channel.idle)
            .mapToLong(task -> task.eventTime.watermark)
            .filter(watermark -> watermark != Long.MIN_VALUE)
            .min()
            .orElse(Long.MAX_VALUE / 2);
    long most = lowest + simulation.scenario.driftMillis;
    tasks.values().forEach(task -> task.fromCoordinator.post(() -> task.align(most)));
    time.after(1000, () -> Timeline.runIf(!thread.closed, this::keepAligning));
  }

  private void barrier(Checkpoint checkpoint, FakeTask task) {
    checkpoint.add(task);
    // Barriers are aligned: they follow the records through the shuffle.
    task.channel.network.post(
        () -> {
          if (++checkpoint.barriersThrough == parallelism) {
            time.after(time.latency(), () -> Timeline.runIf(pending == checkpoint, this::complete));
          }
        });
  }

  private void complete() {
    Checkpoint checkpoint = pending;
    pending = null;
    if (checkpoint.isSavepoint && time.chance(50)) {
      return; // The job runs on, and nobody ever restores it.
    }
    simulation.completed = checkpoint;
    checkpoint.covered.forEach(
        (task, count) -> {
          List<Item> items = task.uncommitted.subList(0, count);
          items.forEach(item -> item.committed = true);
          items.clear();
        });
    if (checkpoint.isSavepoint) {
      simulation.restart();
    } else if (!simulation.world.stormy || time.chance(90)) {
      thread.post(() -> enumerator.notifyCheckpointComplete(checkpoint.id));
    }
  }

  private FakeTask gateway(int subtask) {
    Model.check(registered.containsKey(subtask), "an event went to an unregistered reader");
    return gateways.get(subtask);
  }

  @Override
  public void sendEventToSourceReader(int subtask, SourceEvent event) {
    gateway(subtask).send(reader -> reader.handleSourceEvents(event));
  }

  @Override
  public void assignSplits(SplitsAssignment<ShardSplit> assignment) {
    assignment
        .assignment()
        .forEach(
            (subtask, splits) -> {
              assigned
                  .computeIfAbsent(subtask, unused -> new TreeMap<>())
                  .computeIfAbsent(simulation.lastCheckpointId, unused -> new ArrayList<>())
                  .addAll(splits);
              FakeTask task = gateway(subtask);
              task.send(reader -> task.addSplits(splits));
            });
  }

  @Override
  public void signalNoMoreSplits(int subtask) {
    gateway(subtask).send(reader -> reader.notifyNoMoreSplits());
  }

  @Override
  public void runInCoordinatorThread(Runnable task) {
    thread.post(task);
  }

  @Override
  public <T> void callAsync(Callable<T> callable, BiConsumer<T, Throwable> handler) {
    isFailing = true;
    thread.post(
        () -> {
          T result = FunctionUtils.uncheckedSupplier(callable::call).get();
          if (result.toString().endsWith("all of it has to start over.")) {
            simulation.restart();
          } else {
            handler.accept(result, null);
          }
        });
  }

  @Override
  public <T> void callAsync(
      Callable<T> callable, BiConsumer<T, Throwable> handler, long delay, long period) {
    throw new AssertionError("timers come from the clock");
  }

  @Override
  public SplitEnumeratorMetricGroup metricGroup() {
    return simulation.metrics;
  }

  @Override
  public int currentParallelism() {
    return parallelism;
  }

  @Override
  public Map<Integer, ReaderInfo> registeredReaders() {
    return registered;
  }
}
