package io.kinesisefo.bench.enumerator;

import io.kinesisefo.config.SourceConfig;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The ways in which a {@link StandInJob} can be ten times as large. */
public enum EnumeratorGrowth {
  /** Of one stream with four or eight open shards, on four subtasks. */
  GENERATIONS("100 and 1,000 reshard generations"),
  /** Each with two shards that have been split, on 16 subtasks. */
  STREAMS("100 and 1,000 streams"),
  /** The shards grow too: ten streams have two for each subtask, and all have been split. */
  SUBTASKS("100 and 1,000 subtasks, with six shards each");

  private static final int BASE = 100;
  private static final int TIMES = 10;
  private static final long PHASE_NANOS = 3_000_000_000L;

  private final String sizes;

  EnumeratorGrowth(String sizes) {
    this.sizes = sizes;
  }

  public String title() {
    return "The enumerator with " + sizes;
  }

  /**
   * The calling thread's CPU time for the small job and for the large one, the stand-ins' included.
   * The two take turns, first to warm the JIT up and then for the medians.
   *
   * @param scale multiplies the time that each of those phases takes
   */
  public double[] cpuMillis(double scale) {
    Runnable small = job(BASE);
    Runnable large = job(BASE * TIMES);
    takeTurns(small, large, scale);
    return takeTurns(small, large, scale);
  }

  private Runnable job(int size) {
    switch (this) {
      case GENERATIONS:
        return job(new ReshardedStreams(1, 4, size), 4);
      case STREAMS:
        return job(new ReshardedStreams(size, 2, 1), 16);
      default:
        return job(new ReshardedStreams(10, size / 5, 1), size);
    }
  }

  private static Runnable job(ReshardedStreams streams, int parallelism) {
    SourceConfig config =
        SourceConfig.parse(
            Map.of(
                "stream.arn", String.join(";", streams.arns),
                "source.efo.consumer.name", "bench",
                "source.init.position", "TRIM_HORIZON"));
    return () -> new StandInJob(config, streams, parallelism).run();
  }

  private static double[] takeTurns(Runnable small, Runnable large, double scale) {
    List<Double> ofSmall = new ArrayList<>();
    List<Double> ofLarge = new ArrayList<>();
    long start = cpuNanos();
    do {
      ofSmall.add(meanMillis(small, TIMES));
      ofLarge.add(meanMillis(large, 1));
    } while (cpuNanos() - start < PHASE_NANOS * scale);
    return new double[] {median(ofSmall), median(ofLarge)};
  }

  private static double meanMillis(Runnable job, int runs) {
    long start = cpuNanos();
    for (int i = 0; i < runs; i++) {
      job.run();
    }
    return (cpuNanos() - start) / 1e6 / runs;
  }

  private static double median(List<Double> values) {
    values.sort(null);
    return values.get(values.size() / 2);
  }

  private static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }
}
