package io.kinesisefo.testing;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Faults;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Gives each test an emulator, a stream name and jobs of its own, on a cluster that is large enough
 * for the tests of a class to run side by side.
 */
public abstract class FaultTest {
  public static final String SUBSCRIBE = "SubscribeToShard";
  public static final String SHORT_STALL = "source.efo.stall.timeout=2s";
  public static final String ON_CHECKPOINT = "source.shard.handoff=ON_CHECKPOINT";

  private static InMemoryReporter metrics;
  private static final AtomicInteger NAMES = new AtomicInteger(1000);

  @RegisterExtension
  protected static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(FaultTest::configuration);

  @RegisterExtension protected static final Warnings WARNINGS = new Warnings();

  @RegisterExtension
  protected final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  public final Traffic traffic = new Traffic();
  public final Probe probe = new Probe();
  public final String name = "orders" + NAMES.incrementAndGet();
  public KinesisEmulator emulator;
  public Faults faults;
  public EmulatedStream stream;

  private final List<Job> jobs = new ArrayList<>();
  private MiniCluster cluster;

  /** A reporter closes with its cluster, so each class needs a new one. */
  private static MiniClusterResourceConfiguration configuration() {
    metrics = InMemoryReporter.create();
    Configuration flink = metrics.addToConfiguration(new Configuration());
    // A SQL window needs its share in each of the slots. Only what is used is allocated.
    flink.setString("taskmanager.memory.managed.size", "1g");
    return new MiniClusterResourceConfiguration.Builder()
        .setConfiguration(ClusterTest.configuration(flink).getConfiguration())
        .setNumberSlotsPerTaskManager(128)
        .build();
  }

  @BeforeEach
  void connect(@InjectMiniCluster MiniCluster running) {
    cluster = running;
    emulator = kinesis.get();
    faults = emulator.faults();
  }

  @AfterEach
  void cancelJobs() throws Exception {
    probe.unblock();
    for (Job job : jobs) {
      job.close();
    }
  }

  /** Creates {@link #stream}, and returns its shards. */
  protected List<String> createStream(int shards) {
    stream = emulator.createStream(name, shards);
    return stream.openShardIds();
  }

  protected KinesisEfoSource<String> source(String... options) {
    return Sources.of(emulator, stream, options);
  }

  protected Job job(String... options) {
    return new Job(source(options));
  }

  /** Starts a job that is cancelled when the test ends. */
  protected Job run(Job job) throws Exception {
    jobs.add(job.start());
    return job;
  }

  /** Writes more records, and waits until the job has exactly all that were ever written. */
  protected void writeAndRead(Job job, int records) {
    job.awaitExactly(traffic.write(stream, records));
  }

  /** Returns once a checkpoint has completed that began after this call. */
  protected void checkpoint(Job job) throws Exception {
    awaitRunning(job);
    cluster
        .triggerCheckpoint(job.client().getJobID())
        .get(Job.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Asks for a checkpoint, which a job that is restarting refuses. */
  protected void tryCheckpoint(Job job) {
    cluster.triggerCheckpoint(job.client().getJobID()).handle((path, refusal) -> path).join();
  }

  protected void awaitRunning(Job job) throws Exception {
    CommonTestUtils.waitForAllTaskRunning(cluster, job.client().getJobID(), false);
  }

  protected String stop(Job job, Path directory) throws Exception {
    awaitRunning(job);
    return job.stop(directory);
  }

  /** Ends all subscriptions, and waits until each open shard's next one has been heard from. */
  protected void renewSubscriptions(Job job) {
    List<String> shards = stream.openShardIds();
    for (String shard : shards) {
      job.await(() -> stream.lastContinuation(shard) != null);
    }
    // A shard's time moves on only when two empty events in a row agree on it.
    // A shard subscribes again only once it has emitted all that the last subscription brought.
    for (int round = 0; round < 3; round++) {
      job.await(() -> emulator.openSubscriptions() == shards.size());
      int calls = emulator.calls(SUBSCRIBE).size();
      faults.expireSubscriptions();
      job.await(() -> emulator.calls(SUBSCRIBE).size() >= calls + shards.size());
    }
  }

  protected List<Call> subscribes(String shardId) {
    return emulator.calls(SUBSCRIBE).stream()
        .filter(call -> shardId.equals(call.shardId()))
        .collect(toList());
  }

  /** The milliseconds between each of a shard's subscribe calls and the next. */
  protected List<Long> pauses(String shardId) {
    List<Call> calls = subscribes(shardId);
    return IntStream.range(1, calls.size())
        .mapToObj(i -> (calls.get(i).nanoTime() - calls.get(i - 1).nanoTime()) / 1_000_000)
        .collect(toList());
  }

  protected long refusals(String operation, String errorType) {
    return emulator.calls(operation).stream().filter(c -> errorType.equals(c.error())).count();
  }

  /** What the connector has warned of about this test's stream. */
  protected List<String> warnings() {
    return WARNINGS.mentioning(name);
  }

  /** The same without the JobManager's copies of what the subtasks have logged. */
  protected List<String> originalWarnings() {
    List<String> originals = new ArrayList<>(warnings());
    originals.removeIf(line -> line.matches("(?s).*?] Subtask \\d+: .*"));
    return originals;
  }

  /** The highest value of the job's gauges and counters whose names match. */
  protected long metric(Job job, String pattern) {
    return values(job, pattern).max().orElse(-1);
  }

  protected long total(Job job, String pattern) {
    return values(job, pattern).sum();
  }

  private LongStream values(Job job, String pattern) {
    return metrics.findMetrics(job.client().getJobID(), pattern).values().stream()
        .mapToLong(
            metric ->
                metric instanceof Counter
                    ? ((Counter) metric).getCount()
                    : ((Number) ((Gauge<?>) metric).getValue()).longValue());
  }
}
