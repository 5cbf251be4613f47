package io.kinesisefo.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.apache.flink.util.Preconditions.checkState;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.bench.enumerator.EnumeratorGrowth;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The scripts of the scenarios. Each warms the reader up, and then measures. */
final class Workloads {
  private static final String SUBSCRIBE = "SubscribeToShard";

  /** One checkpoint interval, so that each window holds one checkpoint and two heartbeats. */
  private static final double WINDOW_SECONDS = ReaderMain.CHECKPOINT_SECONDS;

  private static final int STARTS = 7;

  private Workloads() {}

  /** The producer has written for 30 s, and goes on from when the job has its first record. */
  static Map<Measure, Double> catchUp(Trial trial) throws Exception {
    Duration interval = Duration.ofMillis(100);
    EmulatedStream stream = trial.stream("behind", 2);
    Runnable write = () -> trial.traffic.round(stream, shard -> 100, 1000);
    for (int round = 0; round < trial.scaled(300); round++) {
      write.run();
      trial.emulator.shiftClock(interval);
    }
    trial.start(ReaderType.EFO, List.of(stream));
    trial.reader.await(1);
    long start = System.nanoTime();
    for (int round = 1; trial.reader.await(0).records < trial.traffic.count(); round++) {
      checkState(round < 10_000, "The source does not catch up.");
      write.run();
      Traffic.sleepUntil(start + round * interval.toNanos());
    }
    return Map.of(Measure.CLEAR, (System.nanoTime() - start) / 1e9);
  }

  /** Ten minutes of one record a second, and five in every sixth shard. */
  static Map<Measure, Double> aligned(Trial trial) throws Exception {
    EmulatedStream stream = trial.stream("uneven", 48);
    for (int round = 0; round < trial.scaled(3000); round++) {
      boolean toAll = round % 5 == 0;
      trial.traffic.round(stream, shard -> toAll || shard % 6 == 0 ? 1 : 0, 10_000);
      trial.emulator.shiftClock(Duration.ofMillis(200));
    }
    trial.reader.align();
    trial.start(ReaderType.EFO, List.of(stream));
    trial.reader.await(1);
    long start = System.nanoTime();
    trial.catchUp();
    return Map.of(Measure.CLEAR, (System.nanoTime() - start) / 1e9);
  }

  /** Writes steadily to the first {@code busy} shards. */
  static Map<Measure, Double> latency(Trial trial, int shards, int busy, int rate, int bytes)
      throws Exception {
    EmulatedStream stream = warmStream(trial, shards);
    List<String> targets = stream.openShardIds().subList(0, busy);
    trial.traffic.timed(stream, targets, rate, bytes, trial.scaled(2.0));
    trial.catchUp();
    trial.settle();
    trial.reader.forgetLatencies();
    trial.traffic.timed(stream, targets, rate, bytes, trial.scaled(WINDOW_SECONDS));
    trial.catchUp();
    return Map.of(
        Measure.P50, trial.reader.latencyMillis(0.5),
        Measure.P99, trial.reader.latencyMillis(0.99));
  }

  /** Spreads 20 splits over the interval at which Apache's source lists shards. */
  static Map<Measure, Double> handoff(Trial trial) throws Exception {
    EmulatedStream stream = warmStream(trial, 24);
    List<String> parents = stream.openShardIds();
    parents.subList(20, 24).forEach(stream::split);
    Map<String, List<String>> children = new HashMap<>();
    for (String parent : parents.subList(0, 20)) {
      trial.sleep(0.5);
      children.put(parent, stream.split(parent));
    }
    trial.traffic.onePerShard(stream);
    trial.catchUp();
    Map<String, Long> subscribed =
        trial.emulator.calls(SUBSCRIBE).stream()
            .collect(toMap(call -> "" + call.shardId(), Call::nanoTime, Math::min));
    List<Double> delays = new ArrayList<>();
    children.forEach(
        (parent, ids) -> {
          long last = ids.stream().map(subscribed::get).max(Long::compare).orElseThrow();
          delays.add((last - stream.endSentNanos(parent)) / 1e6);
        });
    return Map.of(Measure.MEDIAN, Results.median(delays));
  }

  /**
   * The shards' limits set the pace, and leave CPU for the JIT compiler during the first half. The
   * end does not count, since a source would be credited with what it read ahead.
   */
  static Map<Measure, Double> backlog(
      Trial trial, ReaderType type, int shards, int records, int bytes, int perAggregate)
      throws Exception {
    warmUp(trial, type);
    EmulatedStream stream = trial.stream("backlog", shards);
    trial.traffic.backlog(stream, (int) trial.scaled(records), bytes, perAggregate);
    trial.start(type, List.of(stream));
    Reading from = trial.awaitPercent(50);
    return Map.of(Measure.CPU_PER_RECORD, trial.awaitPercent(95).cpuMicrosPerRecordSince(from));
  }

  /** Ten events a second for each of 64 shards. They come faster at first, for the JIT compiler. */
  static Map<Measure, Double> steady(Trial trial) throws Exception {
    EmulatedStream stream = liveStream(trial, "live", 64);
    trial.traffic.events(stream, 60, 20, trial.scaled(8));
    trial.catchUp();
    trial.settle();
    trial.traffic.events(stream, 10, 20, trial.scaled(1));
    Reading from = trial.reader.await(0);
    trial.traffic.events(stream, 10, 20, trial.scaled(WINDOW_SECONDS));
    return Map.of(Measure.CPU_PER_RECORD, trial.reader.await(0).cpuMicrosPerRecordSince(from));
  }

  /**
   * The shards allow over a million rows a second, so the job takes all the CPU that it can get. It
   * is stopped twice in the first half, to leave some for the JIT compiler.
   */
  static Map<Measure, Double> sql(Trial trial) throws Exception {
    EmulatedStream stream = trial.stream("orders", 128);
    trial.traffic.orders(stream, (int) trial.scaled(8_000_000));
    trial.reader.query(trial.emulator.endpoint(), stream.arn(), trial.traffic.count());
    for (int percent : List.of(10, 30)) {
      trial.awaitPercent(percent);
      trial.reader.delayEachRecord(Duration.ofHours(1));
      trial.settle();
      trial.reader.delayEachRecord(Duration.ZERO);
    }
    Reading from = trial.awaitPercent(50);
    Reading to = trial.awaitPercent(90);
    return Map.of(
        Measure.ROWS, to.recordsPerSecondSince(from),
        Measure.CPU_PER_RECORD, to.cpuMicrosPerRecordSince(from));
  }

  /** Idle work is too sparse to get compiled soon, so heartbeats come fast at first. */
  static Map<Measure, Double> idle(Trial trial) throws Exception {
    if (trial.contender == Contender.OURS_TUNED) {
      warmRenewals(trial);
    }
    EmulatedStream stream = liveStream(trial, "live", 200);
    Settings settings = trial.emulator.settings();
    Duration heartbeat = settings.heartbeat();
    settings.heartbeat(Duration.ofMillis(50));
    trial.sleep(6);
    settings.heartbeat(heartbeat);
    trial.traffic.onePerShard(stream);
    trial.catchUp();
    trial.settle();
    Reading from = trial.reader.await(0);
    // Three renewals of each subscription, if the source makes watermarks.
    trial.sleep(25);
    return Map.of(Measure.CPU, trial.reader.await(0).cpuPercentSince(from));
  }

  /** The job slows to a crawl, so that the source fills whatever it has, and then stops. */
  static Map<Measure, Double> blocked(Trial trial) throws Exception {
    EmulatedStream stream = trial.stream("blocked", 200);
    trial.traffic.backlog(stream, (int) trial.scaled(1_000_000), 1000, 1);
    trial.reader.delayEachRecord(Duration.ofMillis(1));
    trial.start(ReaderType.EFO, List.of(stream));
    trial.awaitSubscriptions(200);
    trial.sleep(3);
    trial.reader.delayEachRecord(Duration.ofHours(1));
    double before;
    double memory = trial.reader.memoryMib();
    do {
      trial.sleep(1);
      before = memory;
      memory = trial.reader.memoryMib();
    } while (memory > before * 1.01);
    trial.reader.delayEachRecord(Duration.ZERO);
    return Map.of(Measure.MEMORY, Math.max(before, memory));
  }

  /** Starts the same job on new streams again and again. The last three count as warm. */
  static Map<Measure, Double> start(Trial trial, int streamCount, int shards) throws Exception {
    trial.emulator.settings().callLatency(Duration.ofMillis(100));
    List<Double> times = new ArrayList<>();
    for (int round = 0; round < STARTS; round++) {
      if (round > 0) {
        trial.cancel();
      }
      List<EmulatedStream> streams = new ArrayList<>();
      for (int i = 0; i < streamCount; i++) {
        int extra = i < shards % streamCount ? 1 : 0;
        streams.add(trial.stream("stream-" + round + "-" + i, shards / streamCount + extra));
      }
      times.add(requireNonNull(timeStart(trial, streams).get(Measure.START)));
    }
    return Map.of(
        Measure.COLD_START, times.get(0),
        Measure.START, Results.median(times.subList(STARTS - 3, STARTS)));
  }

  static Map<Measure, Double> wide(Trial trial, int shards) throws Exception {
    // Another job goes first, so that loading Flink's classes does not hide the source's time.
    timeStart(trial, List.of(trial.stream("warm-up", 500)));
    trial.cancel();
    Map<Measure, Double> figures = timeStart(trial, List.of(trial.stream("wide", shards)));
    figures.put(Measure.STATE, trial.reader.checkpointKib());
    figures.put(Measure.MEMORY, trial.reader.memoryMib());
    return figures;
  }

  /** This needs no job, and runs in the benchmark's own process. */
  static Map<Measure, Double> enumerator(Trial trial, EnumeratorGrowth growth) throws Exception {
    trial.settle();
    double[] millis = growth.cpuMillis(trial.scaled(1));
    return Map.of(Measure.SMALL_JOB, millis[0], Measure.LARGE_JOB, millis[1]);
  }

  /**
   * A backlog alone makes only some twenty calls or events a second, whose code would still be
   * interpreted when it ends. This job has as many as a real one in its first minutes.
   */
  private static void warmUp(Trial trial, ReaderType type) throws Exception {
    EmulatedStream stream = trial.stream("warm-up", 200);
    trial.traffic.onePerShard(stream);
    trial.start(type, List.of(stream));
    trial.catchUp();
    trial.warmCheckpoints();
    trial.traffic.events(stream, 10, 5, trial.scaled(10));
    trial.catchUp();
    trial.cancel();
    trial.settle();
  }

  /**
   * A source that makes watermarks renews its quiet subscriptions, and the SDK's code for a call is
   * compiled only after thousands. This job makes as many as 200 shards do in about ten minutes.
   */
  private static void warmRenewals(Trial trial) throws Exception {
    Settings settings = trial.emulator.settings();
    int perConnection = settings.maxStreamsPerConnection();
    settings.maxStreamsPerConnection(100);
    liveStream(trial, "warm-up", (int) trial.scaled(4000));
    trial.sleep(24);
    trial.cancel();
    settings.maxStreamsPerConnection(perConnection);
  }

  private static Map<Measure, Double> timeStart(Trial trial, List<EmulatedStream> streams)
      throws Exception {
    streams.forEach(trial.traffic::onePerShard);
    trial.settle();
    int earlier = trial.emulator.calls(SUBSCRIBE).size();
    long start = System.nanoTime();
    trial.start(ReaderType.EFO, streams);
    trial.catchUp();
    long end = System.nanoTime();
    long subscribed = trial.emulator.calls(SUBSCRIBE).get(earlier).nanoTime();
    return new HashMap<>(
        Map.of(Measure.DISCOVERY, (subscribed - start) / 1e6, Measure.START, (end - start) / 1e6));
  }

  /** Starts the job on a new stream, and waits until it reads every shard. */
  private static EmulatedStream liveStream(Trial trial, String name, int shards) throws Exception {
    EmulatedStream stream = trial.stream(name, shards);
    trial.traffic.onePerShard(stream);
    trial.start(ReaderType.EFO, List.of(stream));
    trial.catchUp();
    trial.warmCheckpoints();
    return stream;
  }

  /** A live stream that has had enough small events to get their path compiled. */
  private static EmulatedStream warmStream(Trial trial, int shards) throws Exception {
    EmulatedStream stream = liveStream(trial, "live", shards);
    trial.traffic.timed(stream, stream.openShardIds(), 5000, 100, trial.scaled(4.0));
    trial.catchUp();
    trial.settle();
    return stream;
  }
}
