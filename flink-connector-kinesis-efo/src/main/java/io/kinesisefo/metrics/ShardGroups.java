package io.kinesisefo.metrics;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.split.Arn;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;

/**
 * The metric groups of one stream's shards, named as in Apache's connector so that dashboards
 * survive. Task thread only.
 *
 * <p>Flink's public interface cannot remove a metric, but its runtime's groups can be closed. A
 * closed group stays in its parent until that is closed too. So once the closed ones outnumber the
 * open ones, the stream's group is closed and made anew.
 */
final class ShardGroups {
  private final Map<ShardMetrics, Map.Entry<String, MetricGroup>> open = new LinkedHashMap<>();
  private final MetricGroup source;
  private final Arn arn;
  private int closed;

  ShardGroups(MetricGroup source, String streamArn) {
    this.source = source;
    this.arn = Arn.of(streamArn);
  }

  void add(String shardId, ShardMetrics shard) {
    MetricGroup group = streamGroup().addGroup("shardId", shardId);
    shard.register(group);
    open.put(shard, Map.entry(shardId, group));
  }

  /** Returns whether the stream has no shard left here. */
  boolean removeIsLast(ShardMetrics shard) {
    if (close(requireNonNull(open.remove(shard)).getValue()) && ++closed > open.size()) {
      close(streamGroup());
      closed = 0;
      new LinkedHashMap<>(open).forEach((other, place) -> add(place.getKey(), other));
    }
    return open.isEmpty();
  }

  private MetricGroup streamGroup() {
    return source
        .addGroup("accountId", arn.account())
        .addGroup("region", arn.region())
        .addGroup("stream", arn.streamName());
  }

  private static boolean close(MetricGroup group) {
    boolean isRuntimes = group instanceof AbstractMetricGroup;
    if (isRuntimes) {
      ((AbstractMetricGroup<?>) group).close();
    }
    return isRuntimes;
  }
}
