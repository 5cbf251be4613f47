package io.kinesisefo.simulation;

import io.kinesisefo.reader.KinesisEfoReader;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.flink.api.common.eventtime.AscendingTimestampsWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.metrics.groups.UnregisteredMetricGroups;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks.WatermarkUpdateListener;
import org.apache.flink.util.clock.ManualClock;

/**
 * A subtask's outputs, which are Flink's own on the simulated clock, and the part that Flink's
 * source operator plays in watermark alignment.
 */
public final class EventTime {
  public final ReaderOutput<Integer> output;

  /** The ids of the split outputs that exist. */
  final Set<String> outputs;

  /** As in Flink, an id stays here even if its output is released. */
  final Set<String> paused = new TreeSet<>();

  boolean closed;

  /** The subtask's own. */
  long watermark = Long.MIN_VALUE;

  private final Map<String, Long> splitWatermarks = new TreeMap<>();
  private final Timeline time;
  private final Scenario scenario;
  private final ManualClock clock = new ManualClock(1);
  private final TimestampsAndWatermarks<Integer> logic;
  private final KinesisEfoReader<Integer> reader;
  private long mostWatermark = Long.MAX_VALUE;

  EventTime(
      Timeline time, Scenario scenario, KinesisEfoReader<Integer> reader, Consumer<Object> out) {
    this.time = time;
    this.scenario = scenario;
    this.reader = reader;
    WatermarkStrategy<Integer> strategy =
        scenario.hasUsersWatermarks
            ? context -> ascending(scenario.isPunctuated)
            : WatermarkStrategy.noWatermarks();
    logic =
        TimestampsAndWatermarks.createProgressiveEventTimeLogic(
            scenario.idleness != null ? strategy.withIdleness(scenario.idleness) : strategy,
            new UnregisteredMetricsGroup(),
            null,
            0,
            clock,
            clock,
            UnregisteredMetricGroups.createUnregisteredTaskMetricGroup().getIOMetricGroup());
    output = logic.createMainOutput(Downstream.output(out), listener());
    outputs = Fields.<Map<String, ?>>read(output, "splitLocalOutputs", "localOutputs").keySet();
    time.after(scenario.watermarkIntervalMillis, this::emit);
  }

  /** Flink does not poll a subtask that is too far ahead. */
  boolean waitsForAlignment() {
    return watermark > mostWatermark;
  }

  void align(long most) {
    mostWatermark = most;
    splitWatermarks.forEach((id, own) -> setPaused(id, own > most));
  }

  void setPaused(String id, boolean pause) {
    if (pause ? paused.add(id) : paused.remove(id)) {
      List<String> toPause = pause ? List.of(id) : List.of();
      List<String> toResume = pause ? List.of() : List.of(id);
      reader.pauseOrResumeSplits(toPause, toResume);
      logic.pauseOrResumeSplits(toPause, toResume);
    }
  }

  private static WatermarkGenerator<Integer> ascending(boolean isPunctuated) {
    return new AscendingTimestampsWatermarks<>() {
      @Override
      public void onEvent(Integer value, long timestamp, WatermarkOutput out) {
        super.onEvent(value, timestamp, out);
        Timeline.runIf(isPunctuated, () -> onPeriodicEmit(out));
      }
    };
  }

  private void emit() {
    if (!closed) {
      clock.advanceTime(Duration.ofMillis(scenario.watermarkIntervalMillis));
      logic.emitImmediateWatermark(time.now);
      time.after(scenario.watermarkIntervalMillis, this::emit);
    }
  }

  /** The interface differs between Flink 1.20 and 2.x. */
  private WatermarkUpdateListener listener() {
    return (WatermarkUpdateListener)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {WatermarkUpdateListener.class},
            (proxy, method, arguments) -> {
              heard(method.getName(), arguments[0], arguments[arguments.length - 1]);
              return null;
            });
  }

  private void heard(String what, Object first, Object last) {
    if (what.equals("updateCurrentEffectiveWatermark")) {
      watermark = (Long) first;
    } else if (what.equals("updateCurrentSplitWatermark")) {
      splitWatermarks.put((String) first, (Long) last);
      Timeline.runIf((Long) last > mostWatermark, () -> setPaused((String) first, true));
    } else if (what.equals("updateCurrentSplitIdle")) {
      // Flink 2.3.0 never resumes a split that is both paused and idle.
      Model.check(
          !(Boolean) last || !paused.contains(first) || scenario.config.isBounded(),
          "a paused split went idle");
    } else if (what.equals("splitFinished")) {
      splitWatermarks.remove(first);
      // Flink would go on believing that it is paused, and fail if the shard came back.
      Model.check(!paused.contains(first), "a paused output was released");
    }
  }
}
