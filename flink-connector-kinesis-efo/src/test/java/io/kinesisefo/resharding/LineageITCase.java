package io.kinesisefo.resharding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Traffic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.core.execution.SavepointFormatType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reshards that meet snapshots, back-pressure and rescaling. */
class LineageITCase extends FaultTest {
  @TempDir Path directory;

  @Test
  @Concurrent
  void emitsTheRecordsOfAFinalEventAndNeverReturnsToItsShard() throws Exception {
    String parent = createStream(1).get(0);
    traffic.write(stream, 200);
    stream.split(parent);
    Job job = run(job(ON_CHECKPOINT));

    writeAndRead(job, 200);
    renewSubscriptions(job);

    assertThat(subscribes(parent)).hasSize(1);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(ints = {1, 3})
  void keepsTheChildrenOfAParentThatEndsBetweenTheEnumeratorsSnapshotAndTheReaders(int subtasks)
      throws Exception {
    String parent = createStream(1).get(0);
    String last = traffic.write(stream, 200).written().get(199);
    probe.blockAt(last::equals);
    Rule held = faults.refuse(SUBSCRIBE, "LimitExceededException");
    Job job =
        run(
            new Job(probe.watch(source(ON_CHECKPOINT)))
                .parallelism(1)
                .set("execution.checkpointing.interval", "365d")
                .through(probe::valve));
    // After the listing, so that only the parent's end names the children.
    job.await(() -> held.hits() > 0);
    List<String> children = stream.split(parent);
    traffic.write(stream, 200);
    held.cancel();
    job.await(probe::isBlocking);

    CompletableFuture<String> savepoint =
        job.client()
            .stopWithSavepoint(false, directory.toUri().toString(), SavepointFormatType.CANONICAL);
    job.await(() -> probe.calls("SplitEnumerator.snapshotState") > 0);
    probe.unblock();
    assertThat(job.awaitEnd()).hasSize(200);
    stream.split(children.get(0));

    int before = subscribes(parent).size();
    writeAndRead(run(job(ON_CHECKPOINT).parallelism(subtasks).from(savepoint.get())), 200);
    assertThat(subscribes(parent)).hasSize(before);
  }

  @Test
  @Concurrent
  void keepsKeyOrderThroughAMergeASplitAndAShuffleUnderBackPressure() throws Exception {
    List<String> shards = createStream(2);
    traffic.write(stream, 4000);
    String merged = stream.merge(shards.get(0), shards.get(1));
    traffic.write(stream, 4000);
    stream.split(merged);
    traffic.write(stream, 4000);
    probe.slowDown(Duration.ofMillis(1));

    Job job =
        run(
            job(ON_CHECKPOINT)
                .parallelism(4)
                .through(values -> probe.valve(values.keyBy(Traffic::keyOf))));

    job.awaitExactly(traffic);
  }

  @Test
  @Concurrent
  void givesEachOpenShardOneOwnerAndSpreadsThemEvenlyAfterReshardsAndRescaling() throws Exception {
    createStream(4);
    String savepoint = null;
    for (int subtasks : new int[] {4, 2, 6}) {
      Job job = job().parallelism(subtasks).through(values -> values.map(new Sign()));
      run(savepoint == null ? job : job.from(savepoint));
      if (subtasks == 4) {
        for (int shards : new int[] {4, 7, 5, 9, 12}) {
          stream.updateShardCount(shards);
          owners(job);
        }
      }

      Collection<Long> loads =
          owners(job).stream().collect(groupingBy(owner -> owner, counting())).values();

      // While a job runs, children mostly stay with their parents. A rescaling evens that out.
      if (savepoint != null) {
        assertThat(loads).hasSize(subtasks).allMatch(load -> load == 12 / subtasks);
      }
      checkpoint(job);
      savepoint = stop(job, directory);
      assertThat(job.read().stream().map(Traffic::keyOf)).doesNotHaveDuplicates();
    }
  }

  /** Sends a record through each open shard, and returns the subtasks that read them. */
  private List<String> owners(Job job) {
    String round = UUID.randomUUID().toString();
    List<String> shards = stream.openShardIds();
    shards.forEach(shard -> stream.putToShard(shard, "key", (round + shard).getBytes(UTF_8)));
    job.await(() -> job.read().stream().filter(v -> v.startsWith(round)).count() >= shards.size());
    return job.read().stream()
        .filter(value -> value.startsWith(round))
        .map(value -> value.substring(value.indexOf(':')))
        .collect(toList());
  }

  private static final class Sign extends RichMapFunction<String, String> {
    @Override
    public String map(String value) {
      return value + ":" + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
    }
  }
}
