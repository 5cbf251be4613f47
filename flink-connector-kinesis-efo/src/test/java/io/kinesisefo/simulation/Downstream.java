package io.kinesisefo.simulation;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.PushingAsyncDataInput.DataOutput;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.StatusWatermarkValve;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * An operator after a shuffle. Each subtask's output reaches it late but in order, and Flink's own
 * valve makes the joint watermark of them.
 */
public final class Downstream {
  public final Passage passage = new Passage();

  private final Simulation simulation;
  private final StatusWatermarkValve valve;
  private final DataOutput<Integer> joint = output(passage::accept);

  Downstream(Simulation simulation, int subtasks) {
    this.simulation = simulation;
    valve = new StatusWatermarkValve(subtasks);
  }

  @SuppressWarnings("unchecked")
  static DataOutput<Integer> output(Consumer<Object> elements) {
    return implement(DataOutput.class, elements);
  }

  /** Passes on each call's first argument. These interfaces differ between Flink 1.20 and 2.x. */
  static <T> T implement(Class<T> type, Consumer<Object> arguments) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, all) -> {
              arguments.accept(all[0]);
              return null;
            }));
  }

  /** The watermarks that an operator has seen. */
  public final class Passage {
    /** Each with the time at which it came, on the service's clock. */
    private final NavigableMap<Long, Long> watermarks = new TreeMap<>();

    public long watermark() {
      return watermarks.isEmpty() ? Long.MIN_VALUE : watermarks.lastKey();
    }

    /** When the watermark reached this timestamp, or null if it has not. */
    Long passedAt(long timestamp) {
      Map.Entry<Long, Long> first = watermarks.ceilingEntry(timestamp);
      return first == null ? null : first.getValue();
    }

    private void accept(Object element) {
      if (element instanceof Watermark) {
        watermarks.put(((Watermark) element).getTimestamp(), simulation.world.now());
      }
    }
  }

  /** One subtask's output. */
  final class Channel {
    final Timeline.Lane network = simulation.time.new Lane();
    boolean idle;

    /** What an operator in the source's own chain sees. */
    final Passage chain = new Passage();

    private final int subtask;

    Channel(int subtask) {
      this.subtask = subtask;
    }

    void accept(Object element) {
      chain.accept(element);
      if (element instanceof Watermark) {
        send(() -> valve.inputWatermark((Watermark) element, subtask, joint));
      } else if (element instanceof WatermarkStatus) {
        idle = ((WatermarkStatus) element).isIdle();
        send(() -> valve.inputWatermarkStatus((WatermarkStatus) element, subtask, joint));
      } else {

        int id = (Integer) ((StreamRecord<?>) element).getValue();
        Model.check(!idle, "an idle subtask emitted");
        simulation.arrived(id, chain);
        send(() -> simulation.arrived(id, passage));
      }
    }

    private void send(ThrowingRunnable<Exception> element) {
      Timeline.runIf(
          simulation.scenario.hasShuffle, () -> network.post(ThrowingRunnable.unchecked(element)));
    }
  }
}
