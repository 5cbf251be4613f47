package io.kinesisefo.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Path;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.hybrid.HybridSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The legacy consumer's place is taken by an operator with a list of that name under its uid. */
class LegacyStateGuardITCase extends ClusterTest {
  private static final String SKIP_OTHERS = "execution.state-recovery.ignore-unclaimed-state";

  @TempDir private Path directory;
  private EmulatedStream stream;
  private Source<String, ?, ?> source;
  private String legacySavepoint;

  @BeforeEach
  void takeALegacySavepoint(KinesisEmulator emulator) throws Exception {
    stream = emulator.createStream("orders", 1);
    source = Sources.of(emulator, stream);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.setParallelism(2)
        .fromSource(source, WatermarkStrategy.noWatermarks(), "other")
        .map(new KeepsTheLegacyList())
        .uid("kinesis")
        .sinkTo(new DiscardingSink<>());
    JobClient old = env.executeAsync();
    String target = directory.toUri().toString();
    legacySavepoint =
        Awaitility.await()
            .atMost(Job.PATIENCE)
            .ignoreExceptions()
            .until(
                () -> old.stopWithSavepoint(false, target, SavepointFormatType.CANONICAL).get(),
                path -> true);
  }

  @Test
  @SuppressWarnings("unchecked")
  void aJobThatOnlyChangesItsSourceFailsBeforeItReadsAndNamesMigrate() throws Exception {
    new Traffic().write(stream, 10);

    assertRefused(source);
    assertRefused(HybridSource.builder(source).build());
    assertRefused(new Wrapper(source, false).as(Source.class));
  }

  private void assertRefused(Source<String, ?, ?> changed) throws Exception {
    try (Job job = new Job(changed).from(legacySavepoint).set(SKIP_OTHERS, "true").start()) {
      assertThat(job.awaitFailure()).contains("FlinkKinesisConsumer", "kinesis-efo migrate");
      assertThat(job.read()).isEmpty();
    }
  }

  /** With one shard, most of the subtasks restore the legacy list and no split. */
  @Test
  @SuppressWarnings("unchecked")
  void aJobThatChangedItsSourceWhereTheGuardCouldNotLookKeepsRunning() throws Exception {
    Traffic traffic = new Traffic().write(stream, 10);
    String savepoint;
    Source<String, ?, ?> unguarded = new Wrapper(source, true).as(Source.class);
    try (Job job = new Job(unguarded).from(legacySavepoint).set(SKIP_OTHERS, "true").start()) {
      job.awaitExactly(traffic);
      savepoint = Savepoints.stop(job, directory);
    }
    assertThat(Path.of(URI.create(savepoint)).resolve("_metadata"))
        .content(ISO_8859_1)
        .contains("Kinesis-Stream-Shard-State");

    try (Job job = new Job(source).from(savepoint).parallelism(3).start()) {
      job.awaitExactly(traffic.write(stream, 10));
    }
  }

  private static final class KeepsTheLegacyList
      implements MapFunction<String, String>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      context
          .getOperatorStateStore()
          .getUnionListState(new ListStateDescriptor<>("Kinesis-Stream-Shard-State", Types.STRING))
          .add("a position");
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {}

    @Override
    public String map(String value) {
      return value;
    }
  }

  /** Passes every call on, and wraps a reader's context on its way. */
  private static final class Wrapper implements InvocationHandler, Serializable {
    private static final long serialVersionUID = 1L;
    private final Object target;
    private final boolean hidesOperator;

    Wrapper(Object target, boolean hidesOperator) {
      this.target = target;
      this.hidesOperator = hidesOperator;
    }

    <T> T as(Class<T> type) {
      ClassLoader loader = getClass().getClassLoader();
      return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, this));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Exception {
      if (hidesOperator && method.getName().equals("getUserCodeClassLoader")) {
        return SimpleUserCodeClassLoader.create(getClass().getClassLoader());
      }
      return method.getName().equals("createReader")
          ? method.invoke(target, new Wrapper(args[0], hidesOperator).as(SourceReaderContext.class))
          : method.invoke(target, args);
    }
  }
}
