package io.kinesisefo.metrics;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.jspecify.annotations.Nullable;

/** A subtask's metrics. The task thread writes them, and a reporter's thread reads the gauges. */
@Internal
public final class ReaderMetrics {
  private static final long RECENT_MILLIS = 2_000;

  /** Why a shard was subscribed to again. */
  public enum Resubscription {
    EXPIRED,
    REFUSED,
    BROKEN,
    STALLED
  }

  public final Counter recordsIn;
  public final Counter bytesIn;
  public final Counter recordErrors;
  public final Counter badAggregates;
  public final Counter dataLossEvents;
  public final Counter lateRecords;

  private final Map<Resubscription, Counter> resubscriptions = new EnumMap<>(Resubscription.class);
  private final Set<ShardMetrics> shards = ConcurrentHashMap.newKeySet();

  /** By split id: ended shards that stand in for the backlog of their waiting children. */
  private final Map<String, ShardMetrics> parents = new ConcurrentHashMap<>();

  private final Map<ShardMetrics, ShardSplit> splits = new HashMap<>();

  /** By stream ARN. */
  private final Map<String, ShardGroups> groups = new HashMap<>();

  /** Stands in for the shards that no listing has named yet, so that a slow start shows as lag. */
  private final ShardMetrics unlisted;

  private final MetricGroup source;
  private final Registrations own;
  private final LongSupplier clock;
  private final long silenceMillis;
  private volatile long fetchLagMillis = -1;

  /** When the task thread last ran the reader's timer, and last met the rate limit. */
  private volatile long polledAt;

  private volatile long limitedAt;

  public ReaderMetrics(
      SourceReaderMetricGroup operator,
      SourceConfig config,
      LongSupplier clock,
      LongSupplier bufferedBytes) {
    this.clock = clock;
    silenceMillis =
        Math.min(ShardMetrics.LONGEST_HEARTBEAT_MILLIS, config.stallTimeoutMillis)
            + (config.polling ? config.emptyPollIntervalMillis : 0);
    polledAt = clock.getAsLong();
    unlisted = new ShardMetrics(clock, silenceMillis, Position.UNKNOWN, this);
    shards.add(unlisted);
    recordsIn = operator.getIOMetricGroup().getNumRecordsInCounter();
    bytesIn = operator.getIOMetricGroup().getNumBytesInCounter();
    recordErrors = operator.getNumRecordsInErrorsCounter();
    source = operator.addGroup(Groups.SOURCE);
    own = Registrations.in(source);
    own.gauge("records", pending(ArrivalRate::recordsPerSecond), operator::setPendingRecordsGauge);
    own.gauge("bytes", pending(ArrivalRate::bytesPerSecond), operator::setPendingBytesGauge);
    gauge(List.of(operator), "currentFetchEventTimeLag", () -> fetchLagMillis);
    gauge(List.of(source), "bufferedBytes", bufferedBytes);
    badAggregates = counter("numBadAggregates");
    lateRecords = counter("numLateRecords");
    for (Resubscription cause : Resubscription.values()) {
      String name = cause.name().toLowerCase(Locale.ROOT);
      MetricGroup group = source.addGroup("cause", name);
      resubscriptions.put(
          cause, own.counter(name, counter -> group.counter("numResubscriptions", counter)));
    }
    dataLossEvents = Groups.dataLossCounter(own, operator, config);
    List<MetricGroup> alerts = Groups.forAlerts(operator, config);
    gauge(alerts, "maxMillisBehindLatest", max(ShardMetrics::millisBehind));
    gauge(alerts, "maxMillisSinceLastEvent", max(ShardMetrics::millisSinceEvent));
    gauge(
        alerts,
        "minMillisUntilRetention",
        () ->
            shards.stream()
                .mapToLong(ShardMetrics::millisUntilRetention)
                .min()
                .orElse(Long.MAX_VALUE));
  }

  public void polled() {
    polledAt = clock.getAsLong();
  }

  public void limited() {
    limitedAt = clock.getAsLong();
  }

  /** Its shards must have been closed. */
  public void close() {
    unlisted.close(false);
    parents.clear();
    own.leave(source);
  }

  /** Registers a shard's metrics, until they are closed. */
  public ShardMetrics shard(ShardSplit split) {
    ShardMetrics shard =
        new ShardMetrics(clock, silenceMillis, split.position().readUpToMillis(), this);
    groups
        .computeIfAbsent(split.streamArn(), arn -> new ShardGroups(source, arn))
        .add(split.shard().id(), shard);
    splits.put(shard, split);
    shards.add(shard);
    return shard;
  }

  public void initialSplitsAssigned() {
    unlisted.close(false);
  }

  public void childrenStarted(String parentSplitId) {
    parents.remove(parentSplitId);
  }

  public void resubscribed(Resubscription cause) {
    requireNonNull(resubscriptions.get(cause)).inc();
  }

  void fetched(long lagMillis) {
    fetchLagMillis = Math.max(0, lagMillis);
  }

  /** What keeps the whole subtask from taking up batches, if anything does. */
  @Nullable Condition holdUp() {
    long recently = clock.getAsLong() - RECENT_MILLIS;
    if (polledAt < recently) {
      return Condition.BACK_PRESSURED;
    }
    return limitedAt > recently ? Condition.LIMITED : null;
  }

  void closed(ShardMetrics shard, boolean ended) {
    shards.remove(shard);
    ShardSplit split = splits.remove(shard);
    if (split == null) {
      return; // It stood in for the unlisted shards.
    }
    if (requireNonNull(groups.get(split.streamArn())).removeIsLast(shard)) {
      groups.remove(split.streamArn());
    }
    if (ended && shard.arrivalRate.hasBegun()) {
      parents.put(split.splitId(), shard);
    }
  }

  private Counter counter(String name) {
    return own.counter(name, counter -> source.counter(name, counter));
  }

  private void gauge(List<MetricGroup> places, String name, LongSupplier value) {
    own.gauge(name, value, gauge -> places.forEach(group -> group.gauge(name, gauge)));
  }

  /** The backlog: for each shard, its lag times the rate at which its records arrive. */
  private LongSupplier pending(ToDoubleFunction<ArrivalRate> perSecond) {
    return () ->
        Math.round(
            Stream.concat(shards.stream(), parents.values().stream())
                .mapToDouble(
                    shard -> shard.pendingSeconds() * perSecond.applyAsDouble(shard.arrivalRate))
                .sum());
  }

  private LongSupplier max(ToLongFunction<ShardMetrics> value) {
    return () -> shards.stream().mapToLong(value).max().orElse(0);
  }
}
