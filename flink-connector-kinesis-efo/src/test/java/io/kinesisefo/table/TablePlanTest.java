package io.kinesisefo.table;

import static io.kinesisefo.table.Tables.ddl;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.eventtime.NoWatermarksGenerator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the planner makes of a table. No job runs. */
class TablePlanTest {
  private static final String UID = "kinesis-efo:default_catalog.default_database.t";
  private static final String COLUMNS =
      "a INT, b INT, shard STRING METADATA FROM 'shard-id', ts TIMESTAMP_LTZ(3) METADATA FROM "
          + "'timestamp', WATERMARK FOR ts AS ts";
  private static final String[] SECRETS = {
    "aws.credentials.provider=ASSUME_ROLE",
    "aws.credentials.role.arn=arn:aws:iam::123456789012:role/reader",
    "aws.credentials.role.sessionName=job",
    "aws.credentials.role.externalId=hush-1",
    "aws.credentials.role.provider=BASIC",
    "aws.credentials.role.provider.basic.accesskeyid=hush-2",
    "aws.credentials.role.provider.basic.secretkey=hush-3",
    "aws.http-client.proxy=http://user:hush-5@proxy:3128"
  };

  private final StreamExecutionEnvironment env =
      StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
  private final StreamTableEnvironment tables = StreamTableEnvironment.create(env);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "source.init.positon=LATEST | nearest valid key is source.init.position",
        "scan.stream.initpos=LATEST | Use source.init.position instead",
        "stream=orders | stream.arn",
        "source.efo.consumer.name | set source.reader.type to POLLING",
        "aws.credentials.basic.secertkey=hush-4 | Unknown option",
        "format | format",
        "format=jsno | jsno",
        "json.ignore-parse-errors=maybe | ignore-parse-errors",
        "scan.paralelism=2 | scan.paralelism",
        "scan.watermark.idle-timeout=soon | scan.watermark.idle-timeout",
        "payload.wrapper=zip | [NONE, GZIP, ZLIB, GLUE, CLOUDWATCH_LOGS]",
        "source.watermark.delay=1s | needs WATERMARK FOR ... AS SOURCE_WATERMARK()",
        "payload.split=xml | [JSON, CSV, LINES, NONE]",
        "payload.max-inflated-size=big | payload.max-inflated-size"
      })
  void aRefusalNamesItsCauseAndNoSecret(String option, String cause) {
    String[] options = Arrays.copyOf(SECRETS, SECRETS.length + 1);
    options[SECRETS.length] = option;
    tables.executeSql(ddl(COLUMNS, options));

    Throwable refusal = catchThrowable(() -> tables.explainSql("SELECT * FROM t"));

    assertThat(refusal)
        .isInstanceOf(ValidationException.class)
        .hasMessageContainingAll("default_database.t", cause);
    assertThat(ExceptionUtils.stringifyException(refusal)).doesNotContain("hush");
  }

  @Test
  void explainShowsThePushedDownWatermarkAndNoSecret() {
    tables.executeSql(ddl(COLUMNS, SECRETS));
    String plan = tables.explainSql("SELECT * FROM t", ExplainDetail.JSON_EXECUTION_PLAN);
    assertThat(plan).contains("watermark=[").doesNotContain("hush");
  }

  @Test
  void takesValuesAsTypedAndTheKeysOfApachesDdl() {
    tables.executeSql(
        ddl(
            COLUMNS,
            "stream.arn= " + Tables.ARN + "; ",
            "source.init.position= trim_horizon;",
            "payload.wrapper= CloudWatch-Logs; ",
            "aws.region=us-east-1",
            "retry-strategy.attempts.max=3",
            "source.shard-assigner=uniform",
            "sink.batch.max-size=100"));
    assertThat(sourcesOf("SELECT a FROM t")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a INT | format=json | Add the column `error`",
        "a INT, error STRING | format=json | Add the column `error`",
        "a INT NOT NULL, b INT, c INT NOT NULL, $E | format=json | columns [a, c] can be NULL",
        "a INT PRIMARY KEY NOT ENFORCED, $E | format=debezium-json | PRIMARY KEY",
        "a INT, e STRING NOT NULL METADATA FROM 'error' | format=json | columns [e] can be NULL",
        "a INT, g STRING NOT NULL METADATA FROM 'log-group', $E | payload.wrapper=cloudwatch-logs"
            + " | columns [g] can be NULL",
        "a INT, $E | json.ignore-parse-errors=true | json.ignore-parse-errors would hide",
        "a INT, $E | scan.compatible-plan=true | scan.compatible-plan",
        "a INT, $E | source.on-bad-record | Set source.on-bad-record to EMIT"
      })
  void aTableThatCannotShowItsBadRowsIsRefused(String columns, String option, String cause) {
    tables.executeSql(
        ddl(columns.replace("$E", "error STRING METADATA"), "source.on-bad-record=EMIT", option));
    assertThatThrownBy(() -> tables.explainSql("SELECT * FROM t"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void logColumnsNeedTheLogWrapper() {
    tables.executeSql(ddl("a INT, g STRING METADATA FROM 'log-group'"));
    assertThatThrownBy(() -> tables.explainSql("SELECT * FROM t"))
        .hasMessageContaining("Invalid metadata key 'log-group'");
  }

  @Test
  void batchModeRefusesAnEndlessTable() {
    TableEnvironment batch = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    batch.executeSql(ddl("a INT"));
    assertThatThrownBy(() -> batch.explainSql("SELECT * FROM t")).hasMessageContaining("unbounded");
  }

  @Test
  void aSelfJoinOverDifferentColumnsIsOneSourceWithTheTablesUid() {
    tables.executeSql(ddl(COLUMNS, "scan.parallelism=5"));
    assertThat(sourcesOf("SELECT x.shard, y.a FROM t x JOIN t y ON x.a = y.b WHERE x.b > 3"))
        .singleElement()
        .satisfies(
            source -> {
              assertThat(source.getTransformationUID())
                  .isEqualTo("kinesis-efo:default_catalog.default_database.t");
              assertThat(source.getParallelism()).isEqualTo(5);
            });
  }

  @Test
  void aHintMakesASecondSourceWithItsOwnUid() {
    tables.executeSql(ddl("a INT"));
    String hint = "/*+ OPTIONS('scan.uid' = 'other', 'source.efo.consumer.name' = 'other') */";
    assertThat(sourcesOf("SELECT a FROM t UNION ALL SELECT a FROM t " + hint))
        .extracting(StreamNode::getTransformationUID)
        .containsExactlyInAnyOrder("other", "kinesis-efo:default_catalog.default_database.t");
  }

  @Test
  void scansWithDifferentHintsGetUidsThatTheirOrderDoesNotChange() {
    tables.executeSql(ddl("a INT"));
    String plain = "SELECT a FROM t";
    String hinted = plain + " /*+ OPTIONS('source.init.position' = 'LATEST') */";

    List<String> uids = uidsOf(plain + " UNION ALL " + hinted);
    assertThat(uids).hasSize(2).doesNotHaveDuplicates().doesNotContain(UID);
    assertThat(uidsOf(hinted + " UNION ALL " + plain)).containsExactly(uids.get(1), uids.get(0));
    assertThat(uidsOf(hinted)).containsExactly(UID);
    assertThat(uidsOf(plain)).containsExactly(UID);
  }

  @Test
  void twoScansCannotShareAConsumerThatTheJobMayNotRegister() {
    tables.executeSql(ddl("a INT", "source.efo.lifecycle=SELF_MANAGED"));
    tables.executeSql("CREATE TABLE u LIKE t");
    assertThatThrownBy(() -> sourcesOf("SELECT a FROM t UNION ALL SELECT a FROM u"))
        .hasMessageContainingAll("default_database.t", "default_database.u", "evict");
    String elsewhere = " /*+ OPTIONS('stream.arn' = '" + Tables.ARN + "2') */";
    assertThat(sourcesOf("SELECT a FROM t UNION ALL SELECT a FROM u" + elsewhere)).hasSize(2);
  }

  @Test
  void aSourceWatermarkHasItsDelayTheRowsTimeAndAlignmentButNoIdleness() throws Exception {
    tables.executeSql(
        ddl(
            "a INT, ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS SOURCE_WATERMARK()",
            "scan.watermark.idle-timeout=1s",
            "scan.watermark.alignment.group=all",
            "scan.watermark.alignment.max-drift=1min"));
    assertThat(tables.explainSql("SELECT * FROM t"))
        .contains("t, watermark=[SOURCE_WATERMARK()]")
        .doesNotContain(" WatermarkAssigner");

    SourceTransformation<RowData, ?, ?> plain = sourceOf("SELECT * FROM t");
    WatermarkStrategy<RowData> strategy = InstantiationUtil.clone(plain.getWatermarkStrategy());
    RowData row = GenericRowData.of(1, TimestampData.fromEpochMillis(77));
    assertThat(plain.getSource()).extracting("config.watermarkDelayMillis").isEqualTo(5000L);
    assertThat(strategy.createTimestampAssigner(null).extractTimestamp(row, 9)).isEqualTo(77);
    assertThat(strategy.createWatermarkGenerator(null)).isInstanceOf(NoWatermarksGenerator.class);
    assertThat(strategy.getAlignmentParameters().getMaxAllowedWatermarkDrift()).isEqualTo(60_000);

    SourceTransformation<RowData, ?, ?> hinted =
        sourceOf(
            "SELECT a FROM t /*+ OPTIONS('source.watermark.delay' = '2s',"
                + " 'scan.watermark.alignment.group' = 'own', 'scan.watermark.alignment.max-drift' = '3s') */");
    assertThat(hinted.getSource()).extracting("config.watermarkDelayMillis").isEqualTo(2000L);
    assertThat(hinted.getWatermarkStrategy().getAlignmentParameters().getMaxAllowedWatermarkDrift())
        .isEqualTo(3000);
  }

  @Test
  void aSourceWatermarkServesAComputedColumnAndTheTableApi() {
    tables.createTable(
        "t",
        TableDescriptor.forConnector("kinesis-efo")
            .option("stream.arn", Tables.ARN)
            .option("source.reader.type", "POLLING")
            .option("source.watermark.delay", "1s")
            .format("json")
            .schema(
                Schema.newBuilder()
                    .column("n", "BIGINT")
                    .columnByExpression("ts", "TO_TIMESTAMP_LTZ(n, 3)")
                    .watermark("ts", Expressions.sourceWatermark())
                    .build())
            .build());
    assertThat(sourceOf("SELECT * FROM t").getSource())
        .extracting("config.watermarkDelayMillis")
        .isEqualTo(1000L);
  }

  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP(3), format=json, needs a TIMESTAMP_LTZ column",
    "TIMESTAMP_LTZ(3), scan.compatible-plan=true, scan.compatible-plan"
  })
  void aSourceWatermarkIsRefusedWhereItWouldBeWrong(String type, String option, String cause) {
    tables.executeSql(ddl("ts " + type + ", WATERMARK FOR ts AS SOURCE_WATERMARK()", option));
    assertThatThrownBy(() -> tables.explainSql("SELECT * FROM t")).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"json, false", "debezium-json, true"})
  void onlyAChangelogNeedsKeyOrder(String format, boolean needed) {
    tables.executeSql(ddl("a INT", "format=" + format));
    assertThat(sourceOf("SELECT * FROM t").getSource())
        .extracting("config.needsKeyOrder")
        .isEqualTo(needed);
  }

  @Test
  void glueIsRefusedWithAvro() {
    tables.executeSql(ddl("a INT", "format=avro", "payload.wrapper=GLUE"));
    assertThatThrownBy(() -> tables.explainSql("SELECT * FROM t"))
        .hasMessageContaining("Glue's own format");
  }

  @Test
  void aCompatiblePlanHasNoUidAndLeavesTheWatermarkToFlink() {
    tables.executeSql(ddl(COLUMNS, "scan.compatible-plan=true"));

    assertThat(tables.explainSql("SELECT * FROM t")).contains("WatermarkAssigner");
    assertThat(sourcesOf("SELECT * FROM t"))
        .extracting(StreamNode::getTransformationUID)
        .containsExactly((String) null);
  }

  /** It would be one more operator than with Apache's connectors, and so change the ids. */
  @Test
  void aCompatiblePlanNeedsNoProjectionForMetadata() {
    tables.executeSql(
        ddl(
            "a INT, `shard-id` VARCHAR(128) NOT NULL METADATA, `sequence-number` VARCHAR(128) NOT "
                + "NULL METADATA, `timestamp` TIMESTAMP_LTZ(3) NOT NULL METADATA",
            "scan.compatible-plan=true"));

    assertThat(tables.explainSql("SELECT * FROM t")).doesNotContain("Calc");
  }

  private List<String> uidsOf(String query) {
    return sourcesOf(query).stream()
        .sorted(Comparator.comparing(StreamNode::getId))
        .map(StreamNode::getTransformationUID)
        .collect(toList());
  }

  @SuppressWarnings("unchecked") // Every table's source emits RowData.
  private SourceTransformation<RowData, ?, ?> sourceOf(String query) {
    return (SourceTransformation<RowData, ?, ?>)
        tables
            .toChangelogStream(tables.sqlQuery(query))
            .getTransformation()
            .getTransitivePredecessors()
            .stream()
            .filter(SourceTransformation.class::isInstance)
            .findAny()
            .orElseThrow();
  }

  private List<StreamNode> sourcesOf(String query) {
    tables.toChangelogStream(tables.sqlQuery(query)).print();
    StreamGraph graph = env.getStreamGraph();
    return graph.getSourceIDs().stream().map(graph::getStreamNode).collect(toList());
  }
}
