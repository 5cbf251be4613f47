package io.kinesisefo.simulation;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.event.SplitHandedOverEvent;
import io.kinesisefo.metrics.Condition;
import io.kinesisefo.metrics.ShardMetrics;
import io.kinesisefo.reader.KinesisEfoReader;
import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.split.ShardSplit;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.connector.testutils.source.reader.TestingReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;

/** One attempt of a subtask: a production reader, driven as Flink's source operator drives it. */
public final class FakeTask {
  final FakeJob job;
  final int subtask;
  final Timeline.Lane fromCoordinator;
  final Timeline.Lane toCoordinator;
  final KinesisEfoReader<Integer> reader;
  public final FakeKinesis kinesis;

  /** What it has emitted that no completed checkpoint covers, in order. */
  final List<Item> uncommitted = new ArrayList<>();

  public final EventTime eventTime;
  boolean finished;
  final Downstream.Channel channel;
  public long blockedUntil;

  private final Timeline time;
  private final Simulation simulation;
  private boolean waitsForAlignment;
  private boolean closed;

  FakeTask(Simulation simulation, FakeJob job, int subtask, List<ShardSplit> restored) {
    this.simulation = simulation;
    this.time = simulation.time;
    this.job = job;
    this.subtask = subtask;
    fromCoordinator = time.new Lane();
    toCoordinator = time.new Lane();
    channel = job.downstream.new Channel(subtask);

    kinesis = new FakeKinesis(time, simulation.world);

    reader =
        new KinesisEfoReader<>(
            new Context(),
            simulation.scenario.config,
            kinesis,
            time.clock(),
            time.random,
            new Ids());
    eventTime = new EventTime(time, simulation.scenario, reader, this::emitted);
    addSplits(restored);
    toCoordinator.post(() -> job.register(subtask));
    reader.start();
    time.after(0, this::poll);
  }

  /** Flink makes an output for every split, whatever the reader does with it. */
  void addSplits(List<ShardSplit> splits) {
    splits.forEach(split -> eventTime.output.createOutputForSplit(split.splitId()));
    reader.addSplits(splits);
  }

  void send(Consumer<KinesisEfoReader<Integer>> event) {
    fromCoordinator.post(() -> Timeline.runIf(!finished, () -> event.accept(reader)));
  }

  void close() {
    if (!closed) {
      closed = true;
      eventTime.closed = true;
      channel.network.closed = !finished;
      toCoordinator.closed = !finished;
      fromCoordinator.closed = !finished;
      reader.close();
    }
  }

  /** The ids of the splits that have an output. */
  List<String> outputs() {
    return eventTime.outputs.stream().filter(id -> id.startsWith("arn:")).collect(toList());
  }

  void pauseOneSplit() {
    if (!closed && !outputs().isEmpty()) {
      eventTime.setPaused(time.oneOf(outputs()), true);
    }
  }

  void resumeAll() {
    if (!closed) {
      List.copyOf(eventTime.paused).forEach(id -> eventTime.setPaused(id, false));
    }
  }

  void align(long mostWatermark) {
    if (!closed) {
      eventTime.align(mostWatermark);
      if (waitsForAlignment) {
        waitsForAlignment = false;
        poll();
      }
    }
  }

  @Override
  public String toString() {
    return ("\nsubtask " + subtask + (channel.idle ? ", idle" : "") + " at " + eventTime.watermark)
        + (" with " + outputs() + ", paused " + eventTime.paused + ", " + conditions());
  }

  public List<Condition> conditions() {
    return Fields.<Map<String, ?>>read(reader, "shards").values().stream()
        .map(shard -> Fields.<ShardMetrics>read(shard, "metrics").condition())
        .collect(toList());
  }

  private void emitted(Object element) {
    if (element instanceof StreamRecord) {
      StreamRecord<?> record = (StreamRecord<?>) element;
      int id = (Integer) record.getValue();
      String splitId = Fields.read(reader, "watermarks", "emitting", "splitId");
      Model.check(eventTime.outputs.contains(splitId), "a released split emitted");
      Model.check(!eventTime.paused.contains(splitId), "a paused split emitted");
      if (!simulation.model.isFromEarlierEpoch(id, splitId)) {
        uncommitted.add(simulation.model.emitted(id, record.getTimestamp(), this));
      }
    }
    channel.accept(element);
  }

  /** Stops after any record, so that a checkpoint or a failure can fall anywhere. */
  private void poll() {
    if (closed || time.now < blockedUntil) {
      Timeline.runIf(!closed, () -> time.after(blockedUntil - time.now, this::poll));
      return;
    }
    waitsForAlignment = eventTime.waitsForAlignment();
    if (waitsForAlignment) {
      return;
    }
    int emitted = uncommitted.size();
    InputStatus status = reader.pollNext(eventTime.output);
    for (int i = 0; status == InputStatus.MORE_AVAILABLE && uncommitted.size() == emitted; i++) {
      Model.check(i < 10_000, "the reader spins");
      status = reader.pollNext(eventTime.output);
    }
    if (status == InputStatus.MORE_AVAILABLE) {
      int fixed = simulation.scenario.recordCostMillis;
      time.after(fixed >= 0 ? fixed : time.chance(30) ? time.between(1, 300) : 0, this::poll);
    } else if (status == InputStatus.NOTHING_AVAILABLE) {
      reader.isAvailable().thenRun(() -> time.after(0, this::poll));
    } else {
      channel.accept(Watermark.MAX_WATERMARK);
      finished = true;
      close();
      job.taskFinished();
    }
  }

  private final class Context extends TestingReaderContext {
    @Override
    public SourceReaderMetricGroup metricGroup() {
      return simulation.metrics;
    }

    @Override
    public void sendSourceEventToCoordinator(SourceEvent event) {
      Timeline.runIf(
          event instanceof SplitHandedOverEvent, () -> simulation.handedOver(FakeTask.this));
      toCoordinator.post(() -> job.receive(subtask, simulation.scenario.distort(event)));
    }
  }

  private static final class Ids implements KinesisDeserializer<Integer> {
    @Override
    public void deserialize(KinesisRecord record, Collector<Integer> out) {
      out.collect(ByteBuffer.wrap(record.data()).getInt());
    }
  }
}
