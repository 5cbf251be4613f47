package io.kinesisefo.simulation;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.OperatorIOMetricGroup;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.SplitEnumeratorMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/** Keeps the metrics that the simulation checks, over all attempts. */
public final class FakeMetrics extends UnregisteredMetricsGroup
    implements SourceReaderMetricGroup, SplitEnumeratorMetricGroup {
  private final List<Counter> moves = new ArrayList<>();
  private final List<Gauge<Long>> pendingRecords = new ArrayList<>();
  private final List<Gauge<Long>> pendingBytes = new ArrayList<>();
  private final List<Gauge<?>> buffers = new ArrayList<>();

  public long pendingRecords() {
    return pendingRecords.stream().mapToLong(Gauge::getValue).sum();
  }

  public long pendingBytes() {
    return pendingBytes.stream().mapToLong(Gauge::getValue).sum();
  }

  public long moves() {
    return moves.stream().mapToLong(Counter::getCount).sum();
  }

  public long bufferedBytes() {
    return buffers.stream().mapToLong(gauge -> Math.abs((Long) gauge.getValue())).sum();
  }

  @Override
  public <C extends Counter> C counter(String name, C counter) {
    Timeline.runIf(name.equals("numShardMoves"), () -> moves.add(counter));
    return counter;
  }

  @Override
  public Counter counter(String name) {
    return counter(name, new SimpleCounter());
  }

  @Override
  public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
    Timeline.runIf(name.equals("bufferedBytes"), () -> buffers.add(gauge));
    return gauge;
  }

  @Override
  public MetricGroup addGroup(String name) {
    return this;
  }

  @Override
  public MetricGroup addGroup(String key, String value) {
    return this;
  }

  @Override
  public OperatorIOMetricGroup getIOMetricGroup() {
    return createOperatorIOMetricGroup();
  }

  @Override
  public Counter getNumRecordsInErrorsCounter() {
    return new SimpleCounter();
  }

  @Override
  public void setPendingBytesGauge(Gauge<Long> gauge) {
    pendingBytes.add(gauge);
  }

  @Override
  public void setPendingRecordsGauge(Gauge<Long> gauge) {
    pendingRecords.add(gauge);
  }

  @Override
  public <G extends Gauge<Long>> G setUnassignedSplitsGauge(G gauge) {
    return gauge;
  }
}
