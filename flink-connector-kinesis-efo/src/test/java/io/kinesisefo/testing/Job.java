package io.kinesisefo.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.awaitility.Awaitility;

/**
 * A job on the test's MiniCluster that keeps all it reads in the Flink state of one subtask. A
 * failover or a savepoint takes that state along, so it shows what affected state, and in what
 * order.
 */
public final class Job implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 120));

  private static final Map<String, Job> RUNNING = new ConcurrentHashMap<>();
  private static final TaskFailures FAILURES = new TaskFailures();

  private final String id = UUID.randomUUID().toString();
  private final Configuration config = new Configuration();
  private final AtomicBoolean crash = new AtomicBoolean();
  private final AtomicInteger starts = new AtomicInteger();
  private final Source<String, ?, ?> source;
  private WatermarkStrategy<String> watermarks = WatermarkStrategy.noWatermarks();
  private UnaryOperator<DataStream<String>> steps = UnaryOperator.identity();
  private volatile List<String> state = new ArrayList<>();
  private JobClient client;
  private CompletableFuture<?> result;

  /** It has two subtasks, checkpoints often and never restarts, unless it is told otherwise. */
  public Job(Source<String, ?, ?> source) {
    this.source = source;
    set("parallelism.default", "2");
    set("execution.checkpointing.interval", "100ms");
    set("restart-strategy.type", "none");
    set("pipeline.auto-watermark-interval", "20ms");
  }

  /** Sets one of Flink's options, or unsets it with null. */
  public Job set(String key, String value) {
    if (value == null) {
      config.removeKey(key);
    } else {
      config.setString(key, value);
    }
    return this;
  }

  public Job parallelism(int subtasks) {
    return set("parallelism.default", String.valueOf(subtasks));
  }

  public Job restarts(int times) {
    return set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", String.valueOf(times))
        .set("restart-strategy.fixed-delay.delay", "10ms");
  }

  public Job from(String savepoint) {
    return set("execution.state-recovery.path", savepoint);
  }

  public Job watermarks(WatermarkStrategy<String> strategy) {
    watermarks = strategy;
    return this;
  }

  /** Puts operators between the source and the state. */
  public Job through(UnaryOperator<DataStream<String>> operators) {
    steps = operators;
    return this;
  }

  public Job start() throws Exception {
    RUNNING.put(id, this);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);
    steps
        .apply(env.fromSource(source, watermarks, "kinesis", Types.STRING).uid("kinesis"))
        .map(new Keeper(id))
        .uid("keeper")
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .uid("sink")
        .setParallelism(1);
    client = env.executeAsync();
    result = client.getJobExecutionResult();
    return this;
  }

  public JobClient client() {
    return client;
  }

  public List<String> read() {
    List<String> current = state;
    synchronized (current) {
      return List.copyOf(current);
    }
  }

  /** How often the job has started, the first time included. */
  public int starts() {
    return starts.get();
  }

  /** Fails a task at its next record or checkpoint, and waits for the restart. */
  public void crash() {
    crash(() -> {});
  }

  /** The same for a job that needs a nudge, again and again, to get to a record or checkpoint. */
  public void crash(Runnable nudge) {
    await(() -> starts() > 0);
    int before = starts();
    crash.set(true);
    await(
        () -> {
          if (crash.get()) {
            nudge.run();
          }
          return starts() > before;
        });
  }

  /** Waits for a condition, and gives up with the job's failure if it fails first. */
  public void await(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(
            () -> {
              result.getNow(null);
              return condition.call();
            });
  }

  /** Waits for all the traffic, then checks that each record came once and each key in order. */
  public void awaitExactly(Traffic traffic) {
    List<String> written = traffic.written();
    await(() -> read().size() >= written.size());
    assertThat(Traffic.byKey(read())).isEqualTo(Traffic.byKey(written));
  }

  /** Waits for a bounded job to finish, and returns what it read. */
  public List<String> awaitEnd() throws Exception {
    result.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    return read();
  }

  /** Waits for the job to fail, and returns the stack trace with all its causes. */
  public String awaitFailure() throws Exception {
    Throwable failure =
        result.handle((value, error) -> error).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(failure).as("the job's failure").isNotNull();
    return FAILURES.explain(failure, client.getJobID().toString());
  }

  /** Stops with a savepoint, and returns its path. All tasks must be running. */
  public String stop(Path directory) throws Exception {
    String savepoint =
        client
            .stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL)
            .get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    awaitEnd();
    return savepoint;
  }

  @Override
  public void close() throws Exception {
    if (!result.isDone()) {
      client.cancel();
      result.handle((value, error) -> null).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }
    RUNNING.remove(id);
  }

  private static final class Keeper extends RichMapFunction<String, String>
      implements CheckpointedFunction {
    private final String jobId;
    private transient Job job;
    private transient List<String> values;
    private transient ListState<String> stored;

    Keeper(String jobId) {
      this.jobId = jobId;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      stored =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("values", Types.STRING));
      values = new ArrayList<>();
      stored.get().forEach(values::add);
      job = RUNNING.get(jobId);
      job.state = values;
      job.starts.incrementAndGet();
    }

    @Override
    public String map(String value) {
      crashIfAsked();
      synchronized (values) {
        values.add(value);
      }
      return value;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      crashIfAsked();
      stored.update(values);
    }

    private void crashIfAsked() {
      if (job.crash.getAndSet(false)) {
        throw new IllegalStateException("The test asked for a crash");
      }
    }
  }
}
