package io.kinesisefo.eventtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With the source's watermarks, every SQL window is whole and fires, whatever befalls a shard. */
class WindowsITCase extends FaultTest {
  private static final String ARRIVAL = "t TIMESTAMP_LTZ(3) METADATA FROM 'timestamp' VIRTUAL";
  private static final String IN_PAYLOAD = "t TIMESTAMP_LTZ(3)";

  private final Configuration flink = new Configuration();
  private final AtomicLong counted = new AtomicLong();
  private CompletableFuture<Void> query;
  private int written;

  @ParameterizedTest
  @Concurrent
  @CsvSource({"EFO, SubscribeToShard, 1", "EFO, SubscribeToShard, 5", "POLLING, GetRecords, 2"})
  void throughAnOutageAndThenASilence(String type, String call, int subtasks) throws Exception {
    List<String> shards = createStream(4);
    flink.setString("execution.checkpointing.interval", "200ms");
    flink.setString("parallelism.default", String.valueOf(subtasks));
    Rule outage = faults.refuse(call, "InternalFailureException").forShard(shards.get(0));

    try (CloseableIterator<Row> windows =
        count(table("a", ARRIVAL, "source.reader.type=" + type))) {
      await(() -> put(shards.get(0)) && put(shards.get(1)) && outage.hits() >= 4);
      assertThat(counted).hasValue(0);
      outage.cancel();

      await(() -> counted.get() == written);
    }
  }

  @Test
  @Concurrent
  void throughAMergeWithoutCheckpoints() throws Exception {
    List<String> shards = createStream(2);
    flink.setString("parallelism.default", "2");

    try (CloseableIterator<Row> windows = count(table("a", ARRIVAL))) {
      await(() -> put(shards.get(0)) && put(shards.get(1)) && counted.get() > 0);
      put(stream.merge(shards.get(0), shards.get(1)));

      await(() -> counted.get() == written);
    }
  }

  @Test
  @Concurrent
  void besideAProducerWhoseClockIsAYearAheadAndUnderAlignment() throws Exception {
    List<String> shards = createStream(2);
    flink.setString("parallelism.default", "2");
    shards.forEach(shard -> put(stream, shard, Instant.now().plus(Duration.ofDays(365))));
    written = 0;
    String table =
        table(
            "a",
            IN_PAYLOAD,
            "source.watermark.delay=5s",
            "json.timestamp-format.standard=ISO-8601",
            "scan.watermark.alignment.group=all",
            "scan.watermark.alignment.max-drift=1s",
            "scan.watermark.alignment.update-interval=100ms");

    try (CloseableIterator<Row> windows = count(table)) {
      await(() -> put(shards.get(0)) && counted.get() > 0);

      await(() -> counted.get() == written);
    }
  }

  @Test
  @Concurrent
  void whenAPatternFindsItsFirstStreamAfterAnotherTableHasEnded() throws Exception {
    put(createStream(1).get(0));
    flink.setString("parallelism.default", "2");
    String bounded = table("a", ARRIVAL, "source.stop.position=LATEST");
    String pattern =
        table(
            "b",
            ARRIVAL,
            "stream.arn=",
            "stream.pattern=later.*",
            "aws.region=" + stream.arn().split(":", -1)[3],
            "source.shard.discovery.interval=3s");

    try (CloseableIterator<Row> windows = count(bounded, pattern)) {
      await(() -> counted.get() == 1);
      EmulatedStream later = emulator.createStream("later", 2);
      await(() -> put(later, later.openShardIds().get(0), Instant.now()) && counted.get() > 1);

      await(() -> counted.get() == written);
    }
  }

  private String table(String table, String time, String... options) {
    Map<String, String> all = Sources.options(emulator, stream, options);
    all.putIfAbsent("source.watermark.delay", "1s");
    return all.entrySet().stream()
        .map(option -> ", '" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(
            joining(
                "",
                ("CREATE TABLE " + table + " (n INT, " + time)
                    + ", WATERMARK FOR t AS SOURCE_WATERMARK())"
                    + " WITH ('connector' = 'kinesis-efo', 'format' = 'json'",
                ")"));
  }

  /**
   * Adds up the rows in the one-second windows that fire, over the table a, and b if it is given.
   */
  private CloseableIterator<Row> count(String... tables) {
    TableEnvironment sql = TableEnvironment.create(flink);
    List.of(tables).forEach(sql::executeSql);
    sql.executeSql(
        "CREATE VIEW v AS SELECT n, t FROM a"
            + (tables.length > 1 ? " UNION ALL SELECT n, t FROM b" : ""));
    CloseableIterator<Row> windows =
        sql.executeSql(
                "SELECT SUM(n) FROM TABLE(TUMBLE(TABLE v, DESCRIPTOR(t), INTERVAL '1' SECOND))"
                    + " GROUP BY window_start, window_end")
            .collect();
    query =
        CompletableFuture.runAsync(
            () -> windows.forEachRemaining(row -> counted.addAndGet(row.<Integer>getFieldAs(0))),
            task -> new Thread(task).start());
    return windows;
  }

  private boolean put(String shard) {
    return put(stream, shard, Instant.now());
  }

  private boolean put(EmulatedStream to, String shard, Instant time) {
    written++;
    String json = "{\"n\": 1, \"t\": \"" + time + "\"}";
    return to.putToShard(shard, "key", json.getBytes(UTF_8)) != null;
  }

  private void await(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Job.PATIENCE)
        .pollInSameThread()
        .until(() -> query.getNow(null) == null && condition.call());
  }
}
