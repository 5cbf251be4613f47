package io.kinesisefo.positions;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bounded read in batch mode, where Flink may run several attempts of a subtask at once. */
class SpeculativeITCase {
  private static final int SUBTASKS = 2;

  /** The scheduler takes these from the cluster. Every task counts as slow after a second. */
  private static final Map<String, String> SPECULATION =
      Map.of(
          "execution.batch.speculative.enabled", "true",
          "execution.batch.speculative.block-slow-node-duration", "0ms",
          "slow-task-detector.check-interval", "100ms",
          "slow-task-detector.execution-time.baseline-ratio", "0",
          "slow-task-detector.execution-time.baseline-lower-bound", "1s");

  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(ClusterTest.configuration(Configuration.fromMap(SPECULATION)));

  private static volatile CountDownLatch secondAttempts;

  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  @ParameterizedTest
  @ValueSource(strings = {"EFO", "POLLING"})
  void finishesWhenEachSubtaskGetsASecondAttempt(String type, KinesisEmulator emulator)
      throws Exception {
    secondAttempts = new CountDownLatch(SUBTASKS);
    EmulatedStream stream = emulator.createStream("orders", 3);
    Traffic traffic = new Traffic().write(stream, 100);
    stream.updateShardCount(4);
    traffic.write(stream, 100);
    Configuration flink = new Configuration();
    flink.setString("execution.runtime-mode", "BATCH");
    flink.setString("restart-strategy.type", "none");
    KinesisEfoSource<String> source =
        Sources.of(emulator, stream, "source.stop.position=LATEST", "source.reader.type=" + type);

    assertThat(
            StreamExecutionEnvironment.getExecutionEnvironment(flink)
                .fromSource(source, WatermarkStrategy.noWatermarks(), "kinesis", Types.STRING)
                .setParallelism(SUBTASKS)
                .map(new WaitForSecondAttempts())
                .setParallelism(SUBTASKS)
                .executeAndCollect(1000))
        .containsExactlyInAnyOrderElementsOf(traffic.written());
  }

  /** Chained to the source, it holds every record up until the second attempts have begun. */
  private static final class WaitForSecondAttempts extends RichMapFunction<String, String> {
    @Override
    public void open(OpenContext context) {
      if (getRuntimeContext().getTaskInfo().getAttemptNumber() > 0) {
        secondAttempts.countDown();
      }
    }

    @Override
    public String map(String value) throws InterruptedException {
      assertThat(secondAttempts.await(Job.PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
      return value;
    }
  }
}
