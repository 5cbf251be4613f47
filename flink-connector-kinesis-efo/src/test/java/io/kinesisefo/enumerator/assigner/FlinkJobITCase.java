package io.kinesisefo.enumerator.assigner;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.enumerator.assigner.FlinkJob.Checkpointing;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import java.util.Collection;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.connector.base.source.hybrid.HybridSource;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** This fails if a version of Flink moves what {@link FlinkJob} looks at. */
class FlinkJobITCase extends ClusterTest {
  private static volatile Checkpointing found;
  private static volatile boolean isHybrid;

  @ParameterizedTest
  @CsvSource({
    "false, execution.checkpointing.interval, 1h, ALIGNED",
    "false, execution.checkpointing.unaligned.enabled, true, UNALIGNED",
    "false, execution.checkpointing.interval, , NONE",
    "false, execution.runtime-mode, BATCH, BATCH",
    "true, execution.checkpointing.interval, 1h, ALIGNED",
    "true, execution.checkpointing.interval-during-backlog, 0s, NONE"
  })
  void tellsHowAJobCheckpoints(boolean hybrid, String key, String value, Checkpointing expected)
      throws Exception {
    found = null;
    Job job =
        new Job(
            hybrid
                ? HybridSource.builder(new Asking())
                    .addSource(new DataGeneratorSource<>(String::valueOf, 1, Types.STRING))
                    .build()
                : new Asking());

    try (Job running = job.parallelism(1).set(key, value).start()) {
      running.await(() -> found != null);
    }

    assertThat(found).isEqualTo(expected);
    assertThat(isHybrid).isEqualTo(hybrid);
  }

  private static final class Asking extends DataGeneratorSource<String> {
    Asking() {
      super(String::valueOf, 1, Types.STRING);
    }

    @Override
    public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
        SplitEnumeratorContext<NumberSequenceSplit> context) {
      isHybrid = FlinkJob.hybridOf(context) != null;
      context.runInCoordinatorThread(() -> found = FlinkJob.checkpointing(context));
      return super.createEnumerator(context);
    }
  }
}
