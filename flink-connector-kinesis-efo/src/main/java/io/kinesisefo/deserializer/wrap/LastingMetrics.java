package io.kinesisefo.deserializer.wrap;

import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.apache.flink.metrics.CharacterFilter;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.Meter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.View;

/**
 * Lets each copy of a deserializer register the same metrics, where Flink would warn and go on
 * reporting the first copy's. A plain counter counts on. Any other metric shows the newest copy's.
 */
final class LastingMetrics implements MetricGroup {
  private final MetricGroup group;
  private final Map<String, Counter> counters = new HashMap<>();
  private final Map<List<String>, MetricGroup> groups = new HashMap<>();

  /** Reporters read this from their own threads. */
  private final Map<String, Metric> newest = new ConcurrentHashMap<>();

  LastingMetrics(MetricGroup group) {
    this.group = group;
  }

  @Override
  public Counter counter(String name) {
    return counters.computeIfAbsent(name, group::counter);
  }

  @Override
  public <C extends Counter> C counter(String name, C counter) {
    return register(name, counter, Counter.class, group::counter);
  }

  @Override
  public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
    return register(
        name, gauge, Gauge.class, (key, standIn) -> group.gauge(key, (Gauge<?>) standIn));
  }

  @Override
  public <H extends Histogram> H histogram(String name, H histogram) {
    return register(name, histogram, Histogram.class, group::histogram);
  }

  @Override
  public <M extends Meter> M meter(String name, M meter) {
    return register(name, meter, Meter.class, group::meter);
  }

  private <K extends Metric, M extends K> M register(
      String name, M metric, Class<K> kind, BiConsumer<String, K> withFlink) {
    if (newest.put(name, metric) == null) {
      // Flink updates a metric that is a View, such as a MeterView.
      Class<?>[] faces =
          metric instanceof View ? new Class<?>[] {kind, View.class} : new Class<?>[] {kind};
      Object standIn =
          Proxy.newProxyInstance(
              kind.getClassLoader(),
              faces,
              (self, method, arguments) ->
                  method.getDeclaringClass() == Object.class
                      ? identity(self, method.getName(), arguments)
                      : method.invoke(newest.get(name), arguments));
      withFlink.accept(name, kind.cast(standIn));
    }
    return metric;
  }

  /** Reporters keep metrics as the keys of maps. */
  private static Object identity(Object self, String method, Object[] arguments) {
    if (method.equals("equals")) {
      return self == arguments[0];
    }
    return method.equals("hashCode") ? System.identityHashCode(self) : "a deserializer's metric";
  }

  @Override
  public MetricGroup addGroup(String name) {
    return groups.computeIfAbsent(List.of(name), path -> new LastingMetrics(group.addGroup(name)));
  }

  @Override
  public MetricGroup addGroup(String key, String value) {
    return groups.computeIfAbsent(
        List.of(key, value), path -> new LastingMetrics(group.addGroup(key, value)));
  }

  @Override
  public String[] getScopeComponents() {
    return group.getScopeComponents();
  }

  @Override
  public Map<String, String> getAllVariables() {
    return group.getAllVariables();
  }

  @Override
  public String getMetricIdentifier(String name) {
    return group.getMetricIdentifier(name);
  }

  @Override
  public String getMetricIdentifier(String name, CharacterFilter filter) {
    return group.getMetricIdentifier(name, filter);
  }
}
