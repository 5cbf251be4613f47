package io.kinesisefo.metrics;

import io.kinesisefo.config.SourceConfig;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** The groups that the reader's and the enumerator's metrics go into. */
final class Groups {
  /** As in Apache's connector. */
  static final String SOURCE = "KinesisStreamSource";

  /** The group that Amazon's managed Flink exports to CloudWatch. */
  private static final String CLOUDWATCH = "kinesisanalytics";

  private Groups() {}

  /** For the few metrics that an operator alerts on. CloudWatch charges for each. */
  static List<MetricGroup> forAlerts(MetricGroup parent, SourceConfig config) {
    MetricGroup source = parent.addGroup(SOURCE);
    return config.cloudWatchMetrics
        ? List.of(source, parent.addGroup(CLOUDWATCH))
        : List.of(source);
  }

  static Counter dataLossCounter(Registrations own, MetricGroup parent, SourceConfig config) {
    String name = "numDataLossEvents";
    return own.counter(
        name, events -> forAlerts(parent, config).forEach(group -> group.counter(name, events)));
  }
}
