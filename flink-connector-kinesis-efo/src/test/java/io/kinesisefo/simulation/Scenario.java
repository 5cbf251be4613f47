package io.kinesisefo.simulation;

import io.kinesisefo.KinesisEfoOptions.Handoff;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.assigner.FlinkJob.Checkpointing;
import io.kinesisefo.event.SplitLoadsEvent;
import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stored;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceEvent;

/** A seed's options, and the records that they ask for, worked out from the world alone. */
public final class Scenario {
  /** LATEST errs early by the Date header's rounding and by how late the answer comes. */
  private static final long LATEST_SLACK_MILLIS = 5_000;

  /** What a job that starts now is given. */
  SourceConfig config;

  /** Batch mode: no checkpoints, and one slot for all the subtasks. */
  boolean batch;

  boolean hasShuffle;
  boolean hasCheckpoints = true;
  public boolean isUnaligned;
  public boolean hasUsersWatermarks;
  public Duration idleness;

  /** Whether the user's watermarks come with each record, so that a pause falls inside a batch. */
  public boolean isPunctuated;

  /** Of watermark alignment, if it is positive. */
  public long driftMillis;

  long watermarkIntervalMillis = 200;

  /** If it is not negative, the job takes exactly this long for each record. */
  public int recordCostMillis = -1;

  /** The job starts at the oldest record of a backlog that is about a day old. */
  boolean startsAtTheHorizon;

  /** Whether readers seem to report heavy, uneven traffic, so that a few records cause moves. */
  private boolean distortsLoads;

  /** On the service's clock: the last time that the job started without state. */
  long firstStartMillis;

  // When the job graph was built, on the job's clock and on the service's.
  private long builtAt = SourceConfig.NEVER;
  private long builtMillis;

  private final Timeline time;
  private final Map<String, String> options = new TreeMap<>();
  private Set<String> firstStreams = Set.of();
  private final Set<Item> replayed = new HashSet<>();
  private Item named;

  /** Plain options: the first stream, from its beginning and for ever. */
  Scenario(Timeline time) {
    this.time = time;
    options.put("stream.arn", World.arn(0));
    options.put("source.efo.consumer.name", "job");
    options.put("source.init.position", "TRIM_HORIZON");
    options.put("source.reader.buffer-size", "4096");
    options.put("source.efo.stall.timeout", "10s");
    set("source.reader.empty-records-fetch-interval", "2s");
  }

  /** Changes an option, from the next start on. */
  public void set(String key, String value) {
    options.put(key, value);
    config = SourceConfig.build(options, builtAt, false);
  }

  /** Every such start is of the same job graph, so LATEST stays what it was. */
  void startWithoutState(World world) {
    firstStartMillis = world.now();
    if (builtAt == SourceConfig.NEVER) {
      builtAt = time.now;
      builtMillis = world.now();
      config = SourceConfig.build(options, builtAt, false);
    }
  }

  /** Picks other options. The world has its first streams and their backlog. */
  void vary(World world) {
    firstStreams = Set.copyOf(world.streams.keySet());
    options.put("stream.arn", String.join(";", world.streams.keySet()));
    options.put("source.reader.type", time.chance(15) ? "POLLING" : "EFO");
    options.put("source.reader.buffer-size", time.oneOf(List.of("1024", "4096", "64mb")));
    options.put("source.shard.discovery.interval", time.oneOf(List.of("5s", "30s")));
    options.put("source.on-data-loss", time.chance(30) ? "WARN" : "FAIL");
    if (time.chance(10)) {
      options.put("source.rate-limit.records-per-second", "" + time.between(5, 100));
    }
    if (time.chance(25)) {
      options.put("source.efo.poll-when-behind", "1s");
      options.put("source.reader.buffer-size", time.oneOf(List.of("16kb", "64mb")));
      world.quotas.recordsPerSecond = time.between(2, 10);
    }
    if (time.chance(10) && !world.items.isEmpty()) {
      replay(world);
    } else {
      start(world);
      if (time.chance(20)) {
        stop(world);
      }
    }
    config = SourceConfig.parse(options);
    batch = config.isBounded() && time.chance(30);
    hasCheckpoints = !batch && time.chance(85);
    if (time.chance(30)) {
      set(
          "source.shard.handoff",
          hasCheckpoints && time.chance(30) ? "ON_CHECKPOINT" : "IMMEDIATE");
    }
    hasShuffle = !batch && time.chance(50);
    varyEventTime();
    distortsLoads = !config.isBounded() && time.chance(45);
    if (distortsLoads) {
      set("source.shard.balancing", "LOAD");
    }
    startsAtTheHorizon =
        config.startMillis == 0 && named == null && config.replay == null && time.chance(30);
  }

  boolean hasWatermarks() {
    return hasUsersWatermarks || config.makesWatermarks();
  }

  Checkpointing checkpointing() {
    if (batch || !hasCheckpoints) {
      return batch ? Checkpointing.BATCH : Checkpointing.NONE;
    }
    return isUnaligned ? Checkpointing.UNALIGNED : Checkpointing.ALIGNED;
  }

  boolean keepsOrderAfterShuffle() {
    return checkpointing() == Checkpointing.ALIGNED && config.handoff != Handoff.IMMEDIATE;
  }

  private void varyEventTime() {
    int kind = batch ? 0 : time.between(0, 9);
    if (kind >= 6) {
      set("source.watermark.delay", time.oneOf(List.of("0s", "5s")));
    }
    // The source's own watermarks take the place of any others.
    hasUsersWatermarks = (kind >= 2 && kind < 6) || kind == 9;
    isPunctuated = time.chance(30);
    if (hasUsersWatermarks && time.chance(50)) {
      idleness = Duration.ofSeconds(time.oneOf(List.of(1, 8)));
    }
    // Without idleness, the user's watermark of a quiet shard would pause all others for good.
    if ((config.makesWatermarks() || idleness != null) && time.chance(35)) {
      driftMillis = time.oneOf(List.of(500, 5_000));
    }
    watermarkIntervalMillis = hasWatermarks() ? time.oneOf(List.of(200, 1_000)) : 5_000;
  }

  SourceEvent distort(SourceEvent event) {
    if (!distortsLoads || !(event instanceof SplitLoadsEvent)) {
      return event;
    }
    Map<String, SplitLoadsEvent.Load> loads = new TreeMap<>(((SplitLoadsEvent) event).loads);
    loads.replaceAll(
        (id, load) -> {
          double rate = time.between(500, 1500);
          return new SplitLoadsEvent.Load(rate, rate);
        });
    return new SplitLoadsEvent(loads);
  }

  /** Ends the distortion, so that the shards come to rest. */
  void calm() {
    distortsLoads = false;
  }

  private void start(World world) {
    int kind = time.between(0, 9);
    if (kind < 2) {
      options.put("source.init.position", "LATEST");
    } else if (kind == 2) {
      atTime("source.init", world.now() + time.between(-30_000, 10_000));
    } else if (kind == 3 && !world.items.isEmpty()) {
      named = time.oneOf(world.items);
      List<Item> siblings = named.stored.items;
      String sub = siblings.size() == 1 ? "" : "," + siblings.indexOf(named);
      options.put(
          "source.init.shard-positions", entry(named.log, named.stored.sequenceNumber()) + sub);
    } else if (kind < 6) {
      options.remove("stream.arn");
      options.put("stream.pattern", "s\\d");
      options.put("aws.region", "us-east-1");
    }
  }

  private void stop(World world) {
    if (time.chance(50)) {
      options.put("source.stop.position", "LATEST");
    } else {
      long start = SourceConfig.parse(options).startMillis;
      atTime("source.stop", Math.max(start + 1, world.now() + time.between(-10_000, 30_000)));
    }
  }

  void stopAt(Instant stop) {
    options.put("source.stop.position", "AT_TIMESTAMP");
    set("source.stop.timestamp", stop.toString());
  }

  private void atTime(String prefix, long millis) {
    options.put(prefix + ".position", "AT_TIMESTAMP");
    options.put(prefix + ".timestamp", Instant.ofEpochMilli(millis).toString());
  }

  private void replay(World world) {
    List<String> ranges = new ArrayList<>();
    for (Log log : world.shards()) {
      int from = ranges.isEmpty() ? 0 : time.between(0, 3);
      while (from < log.records.size()) {
        int to = Math.min(log.records.size() - 1, from + time.between(0, 4));
        List<Stored> records = log.records.subList(from, to + 1);
        records.forEach(record -> replayed.addAll(record.items));
        String start =
            from > 0 && time.chance(30)
                ? "AFTER:" + log.records.get(from - 1).sequenceNumber()
                : records.get(0).sequenceNumber();
        ranges.add(entry(log, start) + "," + log.records.get(to).sequenceNumber());
        from = to + time.between(1, 8);
      }
    }
    options.put("source.replay.ranges", String.join(";", ranges));
  }

  private static String entry(Log log, String position) {
    return log.stream.arn + "," + log.shard.id() + "," + position;
  }

  boolean requires(Item item) {
    long arrival = item.stored.arrivalMillis();
    return allows(item)
        && !item.trimmed
        && (config.startMillis != SourceConfig.LATEST || arrival >= builtMillis)
        && (config.stopMillis != SourceConfig.LATEST || arrival <= firstStartMillis)
        && (!config.isBounded() || firstStreams.contains(item.log.stream.arn));
  }

  boolean allows(Item item) {
    if (config.replay != null) {
      return replayed.contains(item);
    }
    if (named != null
        && (item.log == named.log ? item.id <= named.id : named.log.descendsFrom(item.log))) {
      return false;
    }
    long arrival = item.stored.arrivalMillis();
    long start =
        config.startMillis == SourceConfig.LATEST
            ? builtMillis - LATEST_SLACK_MILLIS
            : config.startMillis;
    return arrival >= start
        && (config.stopMillis == SourceConfig.LATEST || arrival < config.stopMillis);
  }
}
