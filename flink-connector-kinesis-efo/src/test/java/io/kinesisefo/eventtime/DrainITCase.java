package io.kinesisefo.eventtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code stop --drain} fires the last windows, also on a subtask that was once idle. */
class DrainITCase extends FaultTest {
  @TempDir Path directory;

  @ParameterizedTest
  @Concurrent
  @CsvSource({"behind, 2", "behind, 4", "strategy, 2", "strategy, 4", "source, 4"})
  void firesTheLastWindowsAfterASplitHasGivenASpareSubtaskAShard(String maker, int subtasks)
      throws Exception {
    String parent = createStream(1).get(0);
    WatermarkStrategy<String> ascending = WatermarkStrategy.forMonotonousTimestamps();
    Job job =
        run(
            job("source.watermark.delay=" + (maker.equals("source") ? "1s" : ""))
                .parallelism(subtasks)
                .watermarks(maker.equals("strategy") ? ascending : WatermarkStrategy.noWatermarks())
                .through(
                    values ->
                        (maker.equals("behind")
                                ? values.assignTimestampsAndWatermarks(ascending)
                                : values)
                            .transform("window", Types.STRING, new LastWindow())));
    job.await(() -> stream.lastContinuation(parent) != null);
    stream.split(parent);
    job.await(() -> metric(job, "numShardMoves") == 1);
    traffic.write(stream, 800);
    job.await(() -> total(job, "recordsRead") == 800);
    assertThat(job.read()).isEmpty();

    job.client()
        .stopWithSavepoint(true, directory.toUri().toString(), SavepointFormatType.CANONICAL)
        .get();

    assertThat(job.awaitEnd()).containsExactlyInAnyOrderElementsOf(traffic.written());
  }

  /**
   * It follows the source without a shuffle, so it fires only if its own subtask passes the last
   * watermark on.
   */
  private static final class LastWindow extends AbstractStreamOperator<String>
      implements OneInputStreamOperator<String, String> {
    private final List<String> values = new ArrayList<>();

    @Override
    public void processElement(StreamRecord<String> record) {
      values.add(record.getValue());
    }

    @Override
    public void processWatermark(Watermark mark) {
      if (mark.getTimestamp() == Long.MAX_VALUE) {
        values.forEach(value -> output.collect(new StreamRecord<>(value)));
        values.clear();
      }
    }
  }
}
