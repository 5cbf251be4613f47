package io.kinesisefo.metrics;

import io.kinesisefo.config.SourceConfig;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;

/** The enumerator's metrics. Its thread writes them, and a reporter's thread reads the gauges. */
@Internal
public final class EnumeratorMetrics {
  public final Counter dataLossEvents;
  public final Counter shardMoves;

  private final MetricGroup source;
  private final Registrations own;
  private volatile long unassigned;
  private volatile long waitingChildren;

  public EnumeratorMetrics(SplitEnumeratorMetricGroup group, SourceConfig config) {
    source = group.addGroup(Groups.SOURCE);
    own = Registrations.in(source);
    dataLossEvents = Groups.dataLossCounter(own, group, config);
    shardMoves = own.counter("moves", counter -> source.counter("numShardMoves", counter));
    own.gauge("unassigned", () -> unassigned, group::setUnassignedSplitsGauge);
    own.gauge("children", () -> waitingChildren, gauge -> source.gauge("waitingChildren", gauge));
  }

  public void close() {
    own.leave(source);
  }

  /** The shards that no reader has yet, and how many of them wait for a parent. */
  public void waiting(long shards, long children) {
    unassigned = shards;
    waitingChildren = children;
  }
}
