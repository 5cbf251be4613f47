package io.kinesisefo.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.e2e.jobs.SqlJob;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Follows tools/monitoring/README.md through a quiet night and a bad morning. The job billing then
 * fails on one record, and clicks cannot reach one shard. The job backfill is far behind
 * throughout.
 */
@EnabledIfSystemProperty(named = "e2e.monitoring", matches = "true")
class OnCallITCase {
  private static final String FIRST = "shardId-000000000000";
  private static final String SECOND = "shardId-000000000001";
  private static final long MINUTE = 60_000;

  @AutoClose private final KinesisEmulator emulator = KinesisEmulator.start(Settings.fast());
  private final EmulatedStream billing = emulator.createStream("billing", 1);
  private final EmulatedStream clicks = emulator.createStream("clicks", 2);
  private final EmulatedStream doomed = emulator.createStream("doomed", 1);
  private final EmulatedStream backfill = emulator.createStream("backfill", 1);

  @AutoClose private Cluster cluster;
  @AutoClose private Prometheus prometheus;
  private Path jar;
  private int commands;

  @Test
  void theAlertsAndTheCommandsNameEachCauseAndTheWindowsSurvive() throws Exception {
    startTheClusterAndPrometheus();
    emulator
        .faults()
        .refuse("SubscribeToShard", "LimitExceededException")
        .forStream(backfill.arn());
    cluster.submit(flinkRun(List.of(), billingJob(), clicksJob(), backfillJob()));
    for (int amount : new int[] {1, 2, 4}) {
      billing.put("key", event(MINUTE, amount));
    }
    clicks.putToShard(SECOND, "key", event(now(), 1));
    aQuietNightFiresNothing();

    // These appear at once, so the last checkpoint lies before two good records.
    billing.putAllToShard(
        FIRST,
        "key",
        List.of(event(MINUTE, 8), event(MINUTE, 16), "{poison".getBytes(UTF_8), event(MINUTE, 32)));
    Rule outage =
        emulator
            .faults()
            .atomically(
                f -> f.refuse("SubscribeToShard", "InternalFailureException").forShard(SECOND));
    emulator.faults().expireSubscriptions();
    clicks.putToShard(FIRST, "key", "{bad".getBytes(UTF_8));
    clicks.putToShard(FIRST, "key", event(MINUTE, 1));
    emulator.deleteStream(doomed.arn());
    everyAlertFiresAndNamesItsCause();
    everyPanelHasData();

    theCommandsNameTheUnreachableShard();
    outage.cancel();
    billingGoesOnWithItsWindow();
    cluster
        .await("the end of the outage's alerts")
        .untilAsserted(
            () -> assertThat(prometheus.firing()).noneMatch(alert -> alert.contains(SECOND)));
  }

  private void aQuietNightFiresNothing() {
    String read = "sum({__name__=~'flink_.*_recordsRead'}) == 4";
    cluster
        .await("the first records")
        .ignoreExceptions()
        .until(() -> !prometheus.query(read).isEmpty());
    cluster
        .await("a quiet night")
        .during(Duration.ofSeconds(8))
        .untilAsserted(
            () -> assertThat(prometheus.firing()).allMatch(alert -> alert.contains(": backfill ")));
  }

  private void everyAlertFiresAndNamesItsCause() throws Exception {
    List<String> expected =
        List.of(
            "KinesisJobRestarting: billing keeps restarting",
            "KinesisShardStalled: clicks cannot read "
                + SECOND
                + " of clicks, which is unreachable.",
            ("KinesisWatermarkStandsStill: clicks reads records, but its watermark stands still, so no ")
                + ("window closes. It is held by " + SECOND + " of clicks."),
            "KinesisLateRecords: clicks has read records that were behind its watermark.",
            "KinesisBadRecords: clicks has read records that it cannot deserialize: 1.",
            "KinesisDataLoss: clicks has lost records.",
            "KinesisShardStalled: backfill cannot read "
                + FIRST
                + " of backfill, which is throttled.",
            "KinesisBehind: backfill is 13h",
            "KinesisRetentionRunningOut: backfill is behind by over half the retention period. Unread records expire in 10h");
    cluster
        .await("the alerts")
        .untilAsserted(
            () -> {
              clicks.putToShard(FIRST, "key", event(now(), 1));
              assertThat(String.join("\n", prometheus.firing())).contains(expected);
            });
    assertThat(expected.toString())
        .as("every rule is tried")
        .contains(prometheus.rules().findValuesAsText("name"));
    assertThat(prometheus.rules().findValuesAsText("health")).containsOnly("ok");
  }

  private void everyPanelHasData() throws Exception {
    JsonNode dashboard =
        new ObjectMapper().readTree(Prometheus.KIT.resolve("dashboard.json").toFile());
    List<String> queries = new ArrayList<>(dashboard.findValuesAsText("expr"));
    assertThat(queries).hasSizeGreaterThanOrEqualTo(dashboard.path("panels").size());
    queries.add(
        dashboard
            .at("/templating/list/1/query")
            .asText()
            .replaceFirst("label_values\\((.*), (.*)\\)", "$1{$2='clicks'}"));
    for (String query : queries) {
      String filled = query.replace("$job", "clicks").replace("$__rate_interval", "1m");
      cluster.await(filled).until(() -> !prometheus.query(filled).isEmpty());
    }
  }

  private void theCommandsNameTheUnreachableShard() throws Exception {
    try (Program tail =
        command(
            "tail",
            "--stream=clicks",
            "--region=us-east-1",
            "--shard=1",
            "--endpoint=" + emulator.endpoint())) {
      cluster
          .await("tail's warning")
          .untilAsserted(
              () -> assertThat(tail.output()).contains(SECOND, "InternalFailureException"));
    }
    assertThat(cluster.servers.get(0).output().lines())
        .anyMatch(line -> line.contains(SECOND) && line.contains("InternalFailureException"));
  }

  private void billingGoesOnWithItsWindow() throws Exception {
    String job =
        prometheus
            .query("flink_jobmanager_job_numRestarts{job_name='billing'}")
            .at("/0/metric/job_id")
            .asText();
    Matcher advice =
        Pattern.compile("kinesis-efo seek SAVEPOINT OUTPUT (--\\w+) (\\S+,(\\d+)),(\\d+)")
            .matcher(String.join("\n", cluster.failures(job)));
    assertThat(advice.find()).as("%s", cluster.failures(job)).isTrue();
    assertThat(
            command(
                    "tail",
                    "--replay=" + advice.group(2) + "," + advice.group(3),
                    "--endpoint=" + emulator.endpoint())
                .finish())
        .contains("{poison");
    cluster.cancel(job);
    String mended = cluster.folder.resolve("mended").toString();
    String checkpoints = cluster.folder.resolve("tmp").resolve(job).toString();
    command("seek", checkpoints, mended, advice.group(1), advice.group(2) + "," + advice.group(4))
        .finish();

    String restored = cluster.submit(flinkRun(List.of("--fromSavepoint", mended), billingJob()));
    billing.put("key", event(10 * MINUTE, 64));

    assertThat(cluster.await("the window").until(this::billed, lines -> !lines.isEmpty()))
        .containsExactly("billing> +I[6, 63]");
    assertThat(cluster.failures(restored)).isEmpty();
  }

  private List<String> billed() throws Exception {
    return cluster
        .servers
        .get(1)
        .output()
        .lines()
        .filter(line -> line.startsWith("billing>"))
        .collect(toList());
  }

  private void startTheClusterAndPrometheus() throws Exception {
    cluster = new Cluster(Flink.V1, "on-call");
    jar = Build.jobJar(cluster.folder);
    int[] ports = {Cluster.freePort(), Cluster.freePort()};
    cluster.environment.putAll(Program.DUMMY_KEYS);
    cluster.lib.add(Build.locationOf(PrometheusReporterFactory.class).toString());
    cluster.lib.add(LoopbackReporter.installIn(cluster.folder.resolve("reporter")).toString());
    cluster.settings.add(
        "metrics.reporter.prom.factory.class: " + LoopbackReporter.class.getName());
    cluster.settings.add("metrics.reporter.prom.port: '" + ports[0] + "," + ports[1] + "'");
    cluster.settings.add(
        "execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION");
    prometheus = new Prometheus(cluster.folder, Cluster.freePort(), ports);
    cluster.start(1);
  }

  /** Its own watermark stands still all night, with a window open. */
  private List<String> billingJob() {
    return job(
        "billing",
        "ts",
        "'stream.arn' = '" + billing.arn() + "', 'source.init.position' = 'TRIM_HORIZON'");
  }

  private List<String> clicksJob() {
    return job(
        "clicks",
        "SOURCE_WATERMARK()",
        ("'stream.arn' = '" + clicks.arn() + ";" + doomed.arn() + "', ")
            + "'source.init.position' = 'TRIM_HORIZON', 'source.on-bad-record' = 'SKIP', "
            + "'source.on-data-loss' = 'WARN', 'source.watermark.delay' = '1min'");
  }

  private List<String> backfillJob() {
    return job(
        "backfill",
        "SOURCE_WATERMARK()",
        ("'stream.arn' = '" + backfill.arn() + "', 'source.startup.timeout' = '1h', ")
            + "'source.init.position' = 'AT_TIMESTAMP', "
            + ("'source.init.timestamp' = '" + emulator.now().minus(Duration.ofHours(13)) + "'"));
  }

  private List<String> job(String name, String watermark, String options) {
    return List.of(
        "SET pipeline.name=" + name,
        ("CREATE TABLE " + name + " (millis BIGINT, amount INT, ts AS TO_TIMESTAMP_LTZ(millis, 3),")
            + (" WATERMARK FOR ts AS " + watermark + ")")
            + " WITH ('connector' = 'kinesis-efo', 'format' = 'json',"
            + (" 'source.efo.consumer.name' = '" + name + "',")
            + (" 'aws.endpoint' = '" + emulator.endpoint() + "', " + options + ")"),
        ("CREATE TABLE " + name + "_totals (events BIGINT, amount INT)")
            + (" WITH ('connector' = 'print', 'print-identifier' = '" + name + "')"),
        ("INSERT INTO " + name + "_totals SELECT COUNT(*), SUM(amount)")
            + (" FROM TABLE(TUMBLE(TABLE " + name + ", DESCRIPTOR(ts), INTERVAL '1' MINUTE))")
            + " GROUP BY window_start, window_end");
  }

  @SafeVarargs
  private List<String> flinkRun(List<String> flags, List<String>... jobs) {
    List<String> arguments = new ArrayList<>(flags);
    arguments.addAll(
        List.of(
            "-Drestart-strategy.fixed-delay.attempts=1000",
            "--parallelism",
            "1",
            "--class",
            SqlJob.class.getName(),
            jar.toString()));
    Stream.of(jobs).forEach(arguments::addAll);
    return arguments;
  }

  private Program command(String... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Program.jdk("java"), "-XX:TieredStopAtLevel=1", "-jar", "" + Build.COMMAND_LINE));
    command.addAll(List.of(arguments));
    return Program.start(
        cluster.folder.resolve("command-" + commands++ + ".log"), Map.of(), command);
  }

  private long now() {
    return emulator.now().toEpochMilli();
  }

  private static byte[] event(long millis, int amount) {
    return ("{\"millis\":" + millis + ",\"amount\":" + amount + "}").getBytes(UTF_8);
  }
}
