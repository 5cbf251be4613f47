package io.kinesisefo.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.NoOpMetricRegistry;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.apache.flink.runtime.metrics.groups.GenericMetricGroup;
import org.junit.jupiter.api.Test;

class ShardGroupsTest {
  private final MetricGroup source =
      new GenericMetricGroup(NoOpMetricRegistry.INSTANCE, null, "source");
  private final ShardGroups groups =
      new ShardGroups(source, "arn:aws:kinesis:us-east-1:123456789012:stream/orders");

  @Test
  void endedShardsLeaveNoMoreGroupsThanThereAreOpenOnes() throws Exception {
    add("shardId-open");
    int withOneShard = count(source, "groups");

    for (int i = 0; i < 1358; i++) {
      groups.removeIsLast(add("shardId-" + i));
      assertThat(count(source, "groups")).isLessThanOrEqualTo(withOneShard + 2);
      assertThat(count(source, "metrics")).as("the open shard's").isEqualTo(5);
    }
  }

  private ShardMetrics add(String shardId) {
    ShardMetrics shard = new ShardMetrics(() -> 0, 0, 0, null);
    groups.add(shardId, shard);
    return shard;
  }

  /** The entries of one of the two maps in a group, and in all the groups that it keeps. */
  private static int count(Object group, String map) throws ReflectiveOperationException {
    int count = field(group, map).size();
    for (Object child : field(group, "groups").values()) {
      count += count(child, map);
    }
    return count;
  }

  private static Map<?, ?> field(Object group, String name) throws ReflectiveOperationException {
    Field field = AbstractMetricGroup.class.getDeclaredField(name);
    field.setAccessible(true);
    return (Map<?, ?>) field.get(group);
  }
}
