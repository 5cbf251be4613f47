package io.kinesisefo.metrics;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;

/**
 * The metrics of one reader or enumerator, which its successor takes over. Flink keeps the first
 * metric of a name and ignores the others, and it gives the same group to the next part of a
 * HybridSource, and to the enumerator after a failover. Only the owner's thread uses it.
 */
final class Registrations {
  /** By the source's group: those whose owner has closed. */
  private static final Map<MetricGroup, Registrations> LEFT =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final Map<String, Counter> counters = new HashMap<>();
  private final Map<String, Reading> gauges = new HashMap<>();

  private Registrations() {}

  static Registrations in(MetricGroup source) {
    Registrations left = LEFT.remove(source);
    return left != null ? left : new Registrations();
  }

  /** {@code register} runs unless a predecessor has registered the counter with this key. */
  Counter counter(String key, Consumer<Counter> register) {
    return counters.computeIfAbsent(
        key,
        unused -> {
          Counter counter = new SimpleCounter();
          register.accept(counter);
          return counter;
        });
  }

  /** Likewise for a gauge. */
  void gauge(String key, LongSupplier value, Consumer<Gauge<Long>> register) {
    Reading gauge = gauges.get(key);
    if (gauge == null) {
      gauge = new Reading(value);
      gauges.put(key, gauge);
      register.accept(gauge);
    }
    gauge.value = value;
  }

  /** The gauges keep their last values, and so no longer lead to their owner or the group. */
  void leave(MetricGroup source) {
    for (Reading gauge : gauges.values()) {
      long last = gauge.getValue();
      gauge.value = () -> last;
    }
    LEFT.put(source, this);
  }

  private static final class Reading implements Gauge<Long> {
    /** A reporter's thread reads it. */
    volatile LongSupplier value;

    Reading(LongSupplier value) {
      this.value = value;
    }

    @Override
    public Long getValue() {
      return value.getAsLong();
    }
  }
}
