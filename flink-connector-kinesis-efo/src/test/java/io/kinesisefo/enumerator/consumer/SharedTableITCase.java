package io.kinesisefo.enumerator.consumer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Consumers whose names come from placeholders: who gets which, and which are left at the end. */
class SharedTableITCase extends FaultTest {
  private static final String BY_ID = "source.efo.consumer.name=flink-{job_id}";
  private static final String BY_NAME = "source.efo.consumer.name=flink-{job_name}";
  private static final String KEPT = "source.efo.lifecycle=PERSISTENT";
  private static final String DEREGISTER = "DeregisterStreamConsumer";

  @Test
  @Concurrent
  void queriesEvictNobodyAndLeaveNothingBehind() throws Exception {
    createStream(2);
    Job production = run(job(BY_NAME).set("pipeline.name", "billing"));
    writeAndRead(production, 20);
    TableEnvironment sql = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    sql.getConfig().set("parallelism.default", "1");
    sql.executeSql(
        Sources.options(emulator, stream, BY_NAME, "connector=kinesis-efo", "format=raw")
            .entrySet()
            .stream()
            .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
            .collect(joining(", ", "CREATE TABLE orders (line STRING) WITH (", ")")));
    String query = "SELECT line FROM orders";
    String twice = query + " UNION ALL " + query + " /*+ OPTIONS('scan.uid' = 'again') */";

    try (CloseableIterator<Row> first = sql.executeSql(query).collect();
        CloseableIterator<Row> same = sql.executeSql(query).collect();
        CloseableIterator<Row> twoScans = sql.executeSql(twice).collect()) {
      assertThat(take(first, 20)).containsExactlyInAnyOrderElementsOf(traffic.written());
      assertThat(take(same, 20)).containsExactlyInAnyOrderElementsOf(traffic.written());
      assertThat(take(twoScans, 40)).containsAll(traffic.written());
      assertThat(stream.consumerNames()).hasSize(5);
      assertThat(emulator.calls(SUBSCRIBE)).hasSize(10);
    }
    production.close();

    awaitConsumers("flink-billing");
  }

  @Test
  @Concurrent
  void twoSourcesOfAJobWithOneConsumerAreRefusedByName() throws Exception {
    createStream(1);
    KinesisEfoSource<String> again =
        KinesisEfoSource.<String>builder()
            .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream)))
            .setDeserializationSchema(new SimpleStringSchema())
            .build();

    Job job =
        run(
            job()
                .through(
                    first ->
                        first.union(
                            first
                                .getExecutionEnvironment()
                                .fromSource(again, WatermarkStrategy.noWatermarks(), "again"))));

    assertThat(job.awaitFailure()).contains("This job's sources", "again", "evict each other");
  }

  @Test
  @Concurrent
  void aJobKeepsItsConsumerThroughAFailoverAndTakesItAlongAtItsEnd(@TempDir Path savepoints)
      throws Exception {
    createStream(2);
    Job job = run(job(BY_ID).restarts(1));
    writeAndRead(job, 100);
    job.crash();
    writeAndRead(job, 100);
    assertThat(emulator.calls(DEREGISTER)).isEmpty();
    assertThat(stream.consumerNames()).singleElement().asString().contains(idOf(job));

    String savepoint = stop(job, savepoints);
    awaitConsumers();
    traffic.write(stream, 100);
    Job restored = run(job(BY_ID).from(savepoint));
    writeAndRead(restored, 100);
    assertThat(stream.consumerNames()).singleElement().asString().contains(idOf(restored));

    restored.close();
    awaitConsumers();
    assertThat(warnings()).isEmpty();
  }

  @Test
  @Concurrent
  void aRestoreUnderAnotherNameLeavesTheOldNameToWhoeverHasIt(@TempDir Path savepoints)
      throws Exception {
    createStream(2);
    Job job = run(job(BY_NAME).set("pipeline.name", "v1"));
    writeAndRead(job, 100);

    writeAndRead(run(job(BY_NAME).set("pipeline.name", "v2").from(stop(job, savepoints))), 100);

    assertThat(emulator.calls(DEREGISTER)).isEmpty();
    assertThat(warnings()).singleElement().asString().contains("flink-v1", "stays registered");
  }

  @Test
  @Concurrent
  void aRestoreDeregistersAConsumerWithTheOldJobsId(@TempDir Path savepoints) throws Exception {
    createStream(2);
    Job job = run(job(BY_ID, KEPT));
    writeAndRead(job, 100);

    faults.refuse(DEREGISTER, "LimitExceededException").times(1);
    writeAndRead(run(job(BY_NAME).set("pipeline.name", "v2").from(stop(job, savepoints))), 100);

    awaitConsumers("flink-v2");
  }

  @Test
  @Concurrent
  void aRestoreThatMayNotDeregisterTheOldConsumerWarnsAndReads(@TempDir Path savepoints)
      throws Exception {
    createStream(1);
    faults.refuse(DEREGISTER, "AccessDeniedException");
    Job job = run(job(BY_ID, KEPT));
    writeAndRead(job, 100);

    Job polling = run(job("source.reader.type=POLLING").from(stop(job, savepoints)));

    writeAndRead(polling, 100);
    polling.await(() -> !warnings().isEmpty());
    assertThat(warnings().get(0)).contains(idOf(job), "may still be registered, and billed");
  }

  @Test
  @Concurrent
  void aRestoreThatEndsBeforeTheOldConsumerIsGoneWarns(@TempDir Path savepoints) throws Exception {
    createStream(1);
    faults.refuse(DEREGISTER, "LimitExceededException");
    Job job = run(job(BY_ID, KEPT));
    writeAndRead(job, 100);
    Job restored = run(job(BY_NAME).set("pipeline.name", "v2").from(stop(job, savepoints)));
    writeAndRead(restored, 100);

    restored.close();

    Awaitility.await()
        .atMost(Job.PATIENCE)
        .until(
            () ->
                warnings().stream()
                    .anyMatch(w -> w.matches(".*" + idOf(job) + ".*still be registered.*")));
  }

  @Test
  @Concurrent
  void aJobLosesNothingWhenACopyStartsFromItsSavepoint(@TempDir Path savepoints) throws Exception {
    createStream(2);
    Job original = run(job(BY_ID));
    writeAndRead(original, 100);
    awaitRunning(original);
    String savepoint =
        original
            .client()
            .triggerSavepoint(savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();

    Job copy = run(job(BY_ID).from(savepoint));
    copy.await(() -> !emulator.calls(DEREGISTER).isEmpty());
    faults.expireSubscriptions();

    writeAndRead(copy, 100);
    writeAndRead(original, 100);
    copy.close();
    original.close();
    awaitConsumers();
  }

  @Test
  @Concurrent
  void leavesTheConsumerOfAnotherJobWithItsName() throws Exception {
    createStream(1);
    stream.registerConsumer("flink-v1");
    Source<String, ?, ?> managed = probe.watch(source(BY_NAME, "source.efo.lifecycle=JOB_MANAGED"));
    Job job = run(new Job(managed).set("pipeline.name", "v1"));
    writeAndRead(job, 10);

    job.close();

    Awaitility.await().atMost(Job.PATIENCE).until(() -> probe.calls("SplitEnumerator.close") > 0);
    assertThat(emulator.calls(DEREGISTER)).isEmpty();
  }

  @Test
  @Concurrent
  void aQueryThatIsCancelledWhileItRegistersLeavesNothing() throws Exception {
    createStream(1);
    emulator.settings().consumerTransition(Duration.ofSeconds(2));
    Job job = run(job(BY_ID));
    job.await(() -> !stream.consumerNames().isEmpty());

    job.close();

    awaitConsumers();
  }

  private void awaitConsumers(String... names) {
    Awaitility.await()
        .atMost(Job.PATIENCE)
        .untilAsserted(() -> assertThat(stream.consumerNames()).containsExactly(names));
  }

  private static String idOf(Job job) {
    return job.client().getJobID().toString();
  }

  private static List<String> take(CloseableIterator<Row> rows, int count) {
    List<String> lines = new ArrayList<>();
    while (lines.size() < count) {
      lines.add(rows.next().getFieldAs(0));
    }
    return lines;
  }
}
