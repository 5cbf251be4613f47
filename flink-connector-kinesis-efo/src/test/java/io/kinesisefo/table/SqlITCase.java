package io.kinesisefo.table;

import static io.kinesisefo.testing.Payloads.glue;
import static io.kinesisefo.testing.Payloads.gzip;
import static io.kinesisefo.testing.Payloads.logs;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.StoredRecord;
import io.kinesisefo.testing.Aggregates;
import io.kinesisefo.testing.TaskFailures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(90)
class SqlITCase {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder().setNumberSlotsPerTaskManager(8).build());

  private static final Queue<Integer> SEEN = new ConcurrentLinkedQueue<>();
  private static final String EVENT_TIME =
      "n INT, ts AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR ts AS ts";
  private static final String WINDOW_COUNTS =
      "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND)) "
          + "GROUP BY window_start, window_end";

  @RegisterExtension final KinesisEmulatorExtension extension = new KinesisEmulatorExtension();

  private MiniCluster cluster;
  private KinesisEmulator kinesis;
  private EmulatedStream orders;
  private String first;
  private String second;
  private TableEnvironment tables;

  @BeforeEach
  void createStream(@InjectMiniCluster MiniCluster miniCluster) {
    cluster = miniCluster;
    kinesis = extension.get();
    orders = kinesis.createStream("orders", 2);
    first = orders.openShardIds().get(0);
    second = orders.openShardIds().get(1);
    tables = environment("streaming", 1, Map.of());
  }

  @Test
  void fillsEveryMetadataColumn() throws Exception {
    StoredRecord plain = orders.putToShard(second, null, json(1));
    StoredRecord packed =
        orders.putToShard(
            second,
            "outer",
            Aggregates.of(List.of(Map.entry("a", json(2)), Map.entry("b", json(3)))));
    createBounded(
        "k STRING METADATA FROM 'partition-key', n INT, `stream-arn` STRING METADATA,"
            + "sub BIGINT METADATA FROM 'sub-sequence-number', `shard-id` STRING METADATA VIRTUAL,"
            + "`sequence-number` VARCHAR(128) METADATA, `timestamp` TIMESTAMP_LTZ(3) METADATA");

    assertThat(rows("SELECT * FROM t"))
        .containsExactly(row(null, 1, 0, plain), row("a", 2, 0, packed), row("b", 3, 1, packed));
  }

  private Row row(String key, int n, long sub, StoredRecord record) {
    return Row.of(key, n, orders.arn(), sub, second, record.sequenceNumber(), record.arrival());
  }

  @Test
  void aFormatMayMakeNoRowOrSeveralOfARecord() throws Exception {
    orders.putToShard(first, "bad", bytes("{not JSON"));
    orders.putToShard(
        first, "two", bytes("{'type':'INSERT','data':[{'n':1},{'n':2}],'table':'source'}"));
    orders.putToShard(
        first,
        "edit",
        bytes("{'type':'UPDATE','data':[{'n':3}],'old':[{'n':2}],'table':'source'}"));
    createBounded(
        "k STRING METADATA FROM 'partition-key', n INT, origin STRING METADATA FROM 'value.table'",
        "format=canal-json",
        "canal-json.ignore-parse-errors=true");

    assertThat(texts("SELECT * FROM t"))
        .containsExactly(
            "+I[two, 1, source]",
            "+I[two, 2, source]",
            "-U[edit, 2, source]",
            "+U[edit, 3, source]");
  }

  @Test
  void everyDocumentIsARowAndOneThatIsBrokenOrHasNoTimeIsABadRow() throws Exception {
    UUID id = UUID.randomUUID();
    String batch = "{'n':1,$T}\r\n{'n':\r\n{'n':3}\r\n[{'n':4,$T},{'n':5,$T}]{'n':6,$T}\0";
    orders.putToShard(
        first,
        "k",
        glue(id, true, batch.replace("$T", "'ts':'2026-01-01 00:00:00Z'").replace('\'', '"')));
    createBounded(
        "n INT, ts TIMESTAMP_LTZ(3), `raw-payload` BYTES METADATA, `glue-schema-id` STRING METADATA, WATERMARK FOR ts AS ts",
        "payload.wrapper=GLUE",
        "source.on-bad-record=EMIT");

    assertThat(
            texts(
                "SELECT n, DECODE(`raw-payload`, 'UTF-8') FROM t WHERE `glue-schema-id` = '"
                    + id
                    + "'"))
        .containsExactly(
            "+I[1, null]",
            "+I[null, {\"n\":]",
            "+I[null, {\"n\":3}]",
            "+I[4, null]",
            "+I[5, null]",
            "+I[6, null]");
  }

  @Test
  void csvRowsFollowTheTablesOwnOptions() throws Exception {
    String batch =
        "\uFEFF1\t|a\r\nb|\r\n# it's | nothing\r\nx\ty\r\n2\t|c^|\n|||\r\n\r\n3\t\"d\r\n";
    orders.putToShard(first, "k", batch.getBytes(UTF_8));
    createBounded(
        "n INT, s STRING",
        "format=csv",
        "csv.field-delimiter=\\t",
        "csv.quote-character=|",
        "csv.escape-character=^",
        "csv.allow-comments=true",
        "source.on-bad-record=SKIP");

    assertThat(texts("SELECT * FROM t"))
        .containsExactly("+I[1, a\r\nb]", "+I[2, c|\n|]", "+I[3, \"d]");
  }

  /** The good records have a map of bytes and a NaN, which must equal themselves. */
  @Test
  void aBadAvroRecordCostsNoGoodOne() throws Exception {
    String rest = "\2\2k\2v\0" + "\0\0\u00C0\177";
    for (String payload :
        List.of("\2" + rest, "{\"n\":1}", "\4" + rest, "\22" + rest + "\0", "\6" + rest)) {
      orders.putToShard(first, "k", payload.getBytes(ISO_8859_1));
    }
    createBounded(
        "n INT NOT NULL, m MAP<STRING, BYTES NOT NULL> NOT NULL, f FLOAT NOT NULL",
        "format=avro",
        "source.on-bad-record=SKIP");

    assertThat(texts("SELECT n, f FROM t"))
        .containsExactly("+I[1, NaN]", "+I[2, NaN]", "+I[3, NaN]");
  }

  @Test
  void scansOfOneStreamRunTogetherAndEvictNobody() throws Exception {
    put(0, 10);
    create("n INT");
    tables.executeSql("CREATE TABLE u LIKE t");
    String query =
        "SELECT n FROM t UNION ALL SELECT n FROM u UNION ALL "
            + "SELECT n FROM t /*+ OPTIONS('json.ignore-parse-errors' = 'true') */";

    try (CloseableIterator<Row> results = tables.executeSql(query).collect()) {
      assertThat(IntStream.range(0, 30).map(i -> results.next().<Integer>getFieldAs(0)).sum())
          .isEqualTo(3 * 45);
      assertThat(orders.consumerNames()).hasSize(3).contains("billing");
    }
  }

  @Test
  void aBadRecordFailsTheJobUnlessItIsSkipped() throws Exception {
    StoredRecord bad = orders.putToShard(first, "k", json(1));
    orders.putToShard(first, "k", gzip("{\"n\":2}"));
    orders.putToShard(first, "k", gzip("{\"n\":3" + " ".repeat(2000) + "}"));
    createBounded("n INT", "payload.wrapper=gzip", "payload.max-inflated-size=1kb");

    TaskFailures failures = new TaskFailures();
    Throwable failure = catchThrowable(() -> rows("SELECT * FROM t"));
    assertThat(failures.explain(failure, bad.sequenceNumber()))
        .contains(bad.sequenceNumber(), "not gzip");
    assertThat(texts("SELECT * FROM t /*+ OPTIONS('source.on-bad-record' = 'skip') */"))
        .containsExactly("+I[2]");
  }

  @Test
  void aBadRowHasItsRecordsMetadataAndNullForAllThatTheFormatFills() throws Exception {
    orders.putToShard(first, "good", bytes("{'op':'c','after':{'n':1},'source':{'table':'crm'}}"));
    StoredRecord bad = orders.putToShard(first, "bad", bytes("{not JSON"));
    createBounded(
        "n INT, origin STRING METADATA FROM 'value.source.table', `raw-payload` BYTES METADATA,"
            + "k STRING METADATA FROM 'partition-key', error STRING METADATA,"
            + "arrived TIMESTAMP_LTZ(3) NOT NULL METADATA FROM 'timestamp'",
        "format=debezium-json",
        "source.on-bad-record=EMIT");

    List<Row> rows = rows("SELECT * FROM t");
    assertThat(rows).hasSize(2);
    assertThat(rows.get(0).toString()).startsWith("+I[1, crm, null, good, null, ");
    Object error = rows.get(1).getField("error");
    assertThat(error).asString().contains("Corrupt Debezium JSON", "Caused by");
    assertThat(rows.get(1))
        .isEqualTo(Row.of(null, null, bytes("{not JSON"), "bad", error, bad.arrival()));
    assertThat(texts("SELECT n, error FROM t /*+ OPTIONS('source.on-bad-record' = 'SKIP') */"))
        .containsExactly("+I[1, null]");
  }

  /** The second time is decades ahead in a bad row, which would make all later rows late. */
  @ParameterizedTest
  @ValueSource(strings = {"TO_TIMESTAMP_LTZ(n, 0)", "COALESCE(TO_TIMESTAMP_LTZ(n, 0), arrived)"})
  void aBadRowMovesNoWatermark(String time) throws Exception {
    // With one shard, no other holds the watermark back.
    EmulatedStream single = kinesis.createStream("single", 1);
    for (int n = 0; n < 20; n++) {
      single.put("k", bytes("{not JSON"));
      single.put("k", json(n));
    }
    createBounded(
        "n INT, error STRING METADATA, arrived TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',"
            + ("ts AS " + time + ", WATERMARK FOR ts AS ts"),
        "source.on-bad-record=EMIT",
        "stream.arn=" + single.arn(),
        "scan.watermark.emit.strategy=on-event");
    tables.executeSql("CREATE VIEW good AS SELECT * FROM t WHERE error IS NULL");

    assertThat(texts(WINDOW_COUNTS.replace("TABLE t", "TABLE good")))
        .containsExactly("+I[10]", "+I[10]");
  }

  @Test
  void logEventsGoThroughTheFormatWithTheirOwnMetadata() throws Exception {
    orders.putToShard(first, "k", logs("CONTROL_MESSAGE", "check"));
    orders.putToShard(first, "k", logs("DATA_MESSAGE", "{\"n\":1}", "no JSON", "{\"n\":3}"));
    createBounded(
        "n INT, `log-owner` STRING METADATA, `log-group` STRING METADATA, `log-stream` STRING "
            + "METADATA, `log-id` STRING METADATA, `log-timestamp` TIMESTAMP_LTZ(3) METADATA",
        "payload.wrapper=cloudwatch-logs",
        "json.ignore-parse-errors=true");

    assertThat(rows("SELECT * FROM t"))
        .containsExactly(
            Row.of(1, "123456789012", "app", "web-1", "e0", Instant.ofEpochMilli(1000)),
            Row.of(3, "123456789012", "app", "web-1", "e2", Instant.ofEpochMilli(1002)));
  }

  @Test
  void aShardThatStartsLateHasNoLateRowsAndTheEndFiresTheLastWindow() throws Exception {
    IntStream.range(0, 30).forEach(n -> orders.putToShard(first, "a", json(n)));
    IntStream.range(0, 30).forEach(n -> orders.putToShard(second, "b", json(n)));
    kinesis.faults().delay("SubscribeToShard", Duration.ofSeconds(1)).forShard(second);
    createBounded(
        EVENT_TIME,
        "scan.watermark.emit.strategy=on-event",
        "scan.watermark.alignment.group=all",
        "scan.watermark.alignment.max-drift=5s",
        "scan.watermark.alignment.update-interval=50ms");

    assertThat(texts(WINDOW_COUNTS)).containsExactly("+I[20]", "+I[20]", "+I[20]");
  }

  @Test
  void anEmptyShardHoldsWindowsOnlyUntilItIsIdle() throws Exception {
    IntStream.of(1, 2, 15).forEach(n -> orders.putToShard(first, "a", json(n)));
    create(EVENT_TIME, "scan.watermark.idle-timeout=300ms");

    assertThat(firstRow(WINDOW_COUNTS)).isEqualTo("+I[2]");
  }

  @Test
  void windowsFireAfterAMergeLeavesSubtasksWithoutShards() throws Exception {
    orders.putToShard(first, "a", json(1));
    orders.putToShard(second, "b", json(2));
    String child = orders.merge(first, second);
    IntStream.of(3, 15).forEach(n -> orders.putToShard(child, "a", json(n)));
    create(EVENT_TIME, "scan.parallelism=4");

    assertThat(firstRow(WINDOW_COUNTS)).isEqualTo("+I[3]");
  }

  @Test
  void batchModeReadsAReshardedStreamToItsStop() throws Exception {
    tables = environment("batch", 2, Map.of());
    put(0, 50);
    orders.split(first);
    put(50, 100);
    createBounded("n INT");
    kinesis.shiftClock(Duration.ofSeconds(1));
    put(100, 110);

    assertThat(texts("SELECT COUNT(*), SUM(x.n) FROM t x JOIN t y ON x.n = y.n"))
        .containsExactly("+I[100, 4950]");
  }

  @Test
  void aSavepointRestoresIntoAnotherQueryAndParallelism(@TempDir Path directory) throws Exception {
    SEEN.clear();
    orders.putToShard(first, "bad", bytes("{not JSON"));
    put(0, 100);
    create("n INT, s STRING METADATA FROM 'shard-id'", "json.ignore-parse-errors=true");
    JobClient job = insert("SELECT see(n) FROM t WHERE s <> ''");
    awaitSeen(job, 100);
    String savepoint = stop(job, directory);

    orders.split(first);
    put(100, 200);
    // Parse errors now fail the job, so the skipped record must lie behind the position.
    tables = environment("streaming", 2, Map.of("execution.state-recovery.path", savepoint));
    create("n INT, added STRING", "scan.parallelism=3");
    job = insert("SELECT MAX(see(n)) FROM t GROUP BY added");
    awaitSeen(job, 200);
    stop(job, directory);

    assertThat(SEEN)
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 200).boxed().collect(toList()));
  }

  /**
   * The planner numbers the sources of a compiled plan, so another plan may mix their states up.
   */
  @Test
  void aCompiledPlanKeepsItsPlaceAndAnotherTableRefusesIt(@TempDir Path directory)
      throws Exception {
    SEEN.clear();
    put(0, 10);
    String other = kinesis.createStream("other", 1).arn();
    create("n INT");
    declareSink();
    String plan = tables.compilePlanSql("INSERT INTO sink SELECT see(n) FROM t").asJsonString();
    JobClient job = execute(plan);
    awaitSeen(job, 10);
    String savepoint = stop(job, directory);
    put(10, 20);

    tables = environment("streaming", 1, Map.of("execution.state-recovery.path", savepoint));
    create("n INT");
    tables.executeSql("CREATE TABLE b WITH ('stream.arn' = '" + other + "') LIKE t");
    declareSink();
    String union =
        tables
            .compilePlanSql(
                "INSERT INTO sink SELECT see(n) FROM (SELECT n FROM b UNION ALL SELECT n FROM t)")
            .asJsonString();
    TaskFailures failures = new TaskFailures();
    // The numbers start anew in each JVM, so b would get the one that t had.
    String renumbered =
        union.replaceAll(
            "(\"(id|source)\" : )" + firstNodeOf(union) + "\\b", "$1" + firstNodeOf(plan));
    Throwable refusal =
        catchThrowable(() -> execute(renumbered).getJobExecutionResult().get(30, TimeUnit.SECONDS));
    assertThat(failures.explain(refusal, other)).contains(orders.arn(), other);
    assertThat(SEEN).as("no row comes before the refusal").hasSize(10);

    job = execute(plan);
    awaitSeen(job, 20);
    job.cancel().get();
    assertThat(SEEN).hasSize(20).doesNotHaveDuplicates();
  }

  private static String firstNodeOf(String plan) {
    return Pattern.compile("\"id\" : (\\d+)")
        .matcher(plan)
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  private JobClient execute(String plan) {
    return tables.executePlan(PlanReference.fromJsonString(plan)).getJobClient().orElseThrow();
  }

  @Test
  void theManualsStatementsRun() throws Exception {
    orders.putToShard(first, "ann", bytes("{'customer':'ann','amount':5}"));
    kinesis
        .createStream("customers", 1)
        .put(
            "ann", bytes("{'op':'c','after':{'id':'ann','city':'Oslo'},'source':{'table':'crm'}}"));
    kinesis.createStream("logs", 1).put("k", logs("DATA_MESSAGE", "started"));
    kinesis.shiftClock(Duration.ofSeconds(5));

    assertThat(firstRowsOf("docs/sql.md"))
        .containsExactly(
            "+I[ann, 5, " + first + "]", "+I[ann, Oslo, crm]", "+I[app, started]", "+I[ann, 5]");
  }

  @Test
  void theManualsWindowedTotalFiresOnAQuietStream() throws Exception {
    orders.putToShard(
        first, "ann", bytes("{'customer':'ann','amount':5}{'customer':'ann','amount':2}"));
    kinesis.shiftClock(Duration.ofMinutes(2));

    assertThat(firstRowsOf("README.md")).singleElement().asString().endsWith(", ann, 7]");
  }

  /** Runs a page's statements, and returns each query's first row. */
  private List<String> firstRowsOf(String page) throws Exception {
    List<String> results = new ArrayList<>();
    List<String> tableDefinitions = new ArrayList<>();

    for (String statement : manual(page)) {
      if (statement.startsWith("CREATE")) {
        String endpoint = "'kinesis-efo', 'aws.endpoint' = '" + kinesis.endpoint() + "'";
        tableDefinitions.add(statement.replace("'kinesis-efo'", endpoint));
        tables.executeSql(statement.replace("'kinesis-efo'", endpoint));
      } else if (statement.startsWith("EXECUTE")) {
        // BadRowsITCase runs its like, with sinks that a test can read.
        assertThat(tables.explainSql(statement)).contains("Reused");
      } else if (statement.startsWith("SET")) {
        // As in the SQL client, which alone knows SET, the tables outlive the setting.
        String[] parts = statement.split("'");
        tables = environment("streaming", 1, Map.of(parts[1], parts[3]));
        tableDefinitions.forEach(tables::executeSql);
      } else {
        results.add(firstRow(statement));
      }
    }
    return results;
  }

  private static List<String> manual(String page) throws Exception {
    return Pattern.compile("(?s)```sql\n(.*?)```")
        .matcher(Files.readString(Path.of("..", page)))
        .results()
        .flatMap(block -> Stream.of(block.group(1).split(";\n(?!  INSERT|END)")))
        .map(String::strip)
        .collect(toList());
  }

  private static TableEnvironment environment(
      String mode, int parallelism, Map<String, String> more) {
    Configuration config = new Configuration();
    config.setString("execution.runtime-mode", mode);
    config.setString("parallelism.default", "" + parallelism);
    more.forEach(config::setString);
    return TableEnvironment.create(config);
  }

  private void create(String columns, String... options) {
    tables.executeSql(Tables.ddl(columns, with(options, "aws.endpoint=" + kinesis.endpoint())));
  }

  /** A table that ends after what has been written. */
  private void createBounded(String columns, String... options) {
    String stop = "source.stop.timestamp=" + kinesis.now().plusMillis(1);
    create(columns, with(options, "source.stop.position=AT_TIMESTAMP", stop));
  }

  private static String[] with(String[] options, String... more) {
    return Stream.concat(Stream.of(options), Stream.of(more)).toArray(String[]::new);
  }

  private List<Row> rows(String query) throws Exception {
    List<Row> rows = new ArrayList<>();
    try (CloseableIterator<Row> results = tables.executeSql(query).collect()) {
      results.forEachRemaining(rows::add);
    }
    return rows;
  }

  private List<String> texts(String query) throws Exception {
    return rows(query).stream().map(Row::toString).collect(toList());
  }

  private String firstRow(String query) throws Exception {
    try (CloseableIterator<Row> results = tables.executeSql(query).collect()) {
      return results.next().toString();
    }
  }

  private JobClient insert(String query) {
    declareSink();
    return tables.executeSql("INSERT INTO sink " + query).getJobClient().orElseThrow();
  }

  /** It writes through a factory named like Apache's, which shares the class path. */
  private void declareSink() {
    tables.createTemporarySystemFunction("see", See.class);
    tables.executeSql("CREATE TABLE sink (n INT) WITH ('connector' = 'kinesis')");
  }

  private static void awaitSeen(JobClient job, int count) {
    await()
        .atMost(Duration.ofSeconds(60))
        .failFast(() -> job.getJobStatus().get().isTerminalState())
        .until(() -> SEEN.size() >= count);
  }

  /** Flink refuses a savepoint until every task runs, which may be after the first rows. */
  private String stop(JobClient job, Path directory) throws Exception {
    CommonTestUtils.waitForAllTaskRunning(cluster, job.getJobID(), false);
    return job.stopWithSavepoint(false, directory.toString(), SavepointFormatType.CANONICAL).get();
  }

  private void put(int from, int to) {
    IntStream.range(from, to).forEach(n -> orders.put("key-" + n, json(n)));
  }

  private static byte[] json(int n) {
    return bytes("{'n':" + n + "}");
  }

  private static byte[] bytes(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  /** Notes each value that a query reads. */
  public static final class See extends ScalarFunction {
    public Integer eval(Integer n) {
      SEEN.add(n);
      return n;
    }
  }
}
