package io.kinesisefo.scaling;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Probe;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.internal.PlatformDependent;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.test.util.MiniClusterWithClientResource;

/** Runs one subtask until it is blocked with full buffers, cancels it, and prints what it held. */
final class BlockedJob {
  static final String DONE = "done=true";

  /** Backlogs fill seven eighths of the 64 MiB budget, to within one event of about 2.4 MiB. */
  private static final long FULL_BYTES = 53 << 20;

  private BlockedJob() {}

  /** Each argument is one of the source's options, as {@code key=value}. */
  public static void main(String[] arguments) throws Exception {
    Configuration options = new Configuration();
    for (String argument : arguments) {
      String[] parts = argument.split("=", 2);
      options.setString(parts[0], parts[1]);
    }
    InMemoryReporter metrics = InMemoryReporter.create();
    new MiniClusterWithClientResource(
            ClusterTest.configuration(metrics.addToConfiguration(new Configuration())))
        .before();
    long heapBefore = heap();
    long directBefore = direct();

    // The task thread fills the budget, so it has to run slowly before it is blocked.
    Probe probe = new Probe();
    probe.slowDown(Duration.ofMillis(20));
    Job job =
        new Job(
                KinesisEfoSource.<String>builder()
                    .setSourceConfig(options)
                    .setDeserializationSchema(new SimpleStringSchema())
                    .build())
            .parallelism(1)
            .through(values -> probe.valve(values).filter(value -> false))
            .start();
    job.await(
        () ->
            gauges(metrics, job, "bufferedBytes").anyMatch(bytes -> bytes > FULL_BYTES)
                && isSteady(BlockedJob::direct));
    // The test says when every shard has had an event, which only Kinesis knows.
    System.in.read();
    probe.block();
    job.await(() -> probe.isBlocking() && isSteady(BlockedJob::direct));
    print("heapMib", (heap() - heapBefore) >> 20);
    print("directMib", (direct() - directBefore) >> 20);
    print("threads", threads().size());

    job.close();
    long deadline = System.nanoTime() + Duration.ofSeconds(10).toNanos();
    while (!threads().isEmpty() && System.nanoTime() < deadline) {
      Thread.sleep(50);
    }
    print("threadsLeft", threads());
    print("heapMibLeft", (heap() - heapBefore) >> 20);
    print("directMibLeft", (direct() - directBefore) >> 20);
    print("buffersLeft", PooledByteBufAllocator.DEFAULT.pinnedDirectMemory());
    System.out.println(DONE);
    // It stays until the test has counted the connections, or is gone.
    System.in.read();
    System.exit(0);
  }

  private static Stream<Long> gauges(InMemoryReporter metrics, Job job, String name) {
    return metrics.findMetrics(job.client().getJobID(), name).values().stream()
        .map(gauge -> (Long) ((Gauge<?>) gauge).getValue());
  }

  private static boolean isSteady(Supplier<Long> bytes) throws InterruptedException {
    long before = bytes.get();
    Thread.sleep(1500);
    return bytes.get() <= before;
  }

  private static long heap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Netty allocates past the JDK's accounts where it can, and then keeps its own. */
  private static long direct() {
    return Math.max(0, PlatformDependent.usedDirectMemory())
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  /** Ours, the SDK's and Netty's. */
  private static List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(
            name -> name.matches("(?i).*(kinesis-efo|aws|sdk|reaper-|nioEventLoop|globalEvent).*"))
        .collect(toList());
  }

  private static void print(String key, Object value) {
    System.out.println(key + "=" + value);
  }
}
