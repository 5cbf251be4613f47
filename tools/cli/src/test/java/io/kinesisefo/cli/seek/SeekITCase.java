package io.kinesisefo.cli.seek;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.cli.flink.Endpoints;
import io.kinesisefo.cli.flink.LocalFlink;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.emulator.StoredRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Restores copies of one checkpoint. Its job has counted three hours of records, with a split after
 * the first and a merge after the second. Two more hours, with a split between them, follow the
 * checkpoint.
 */
class SeekITCase {
  private static final Queue<String> READ = new ConcurrentLinkedQueue<>();
  private static final AtomicInteger COUNT = new AtomicInteger();
  private static final int PER_HOUR = 40;
  private static final List<StoredRecord> WRITTEN = new ArrayList<>();

  @TempDir private static Path directory;
  private static KinesisEmulator emulator;
  private static EmulatedStream orders;
  private static LocalFlink flink;
  private static String checkpoint;

  @TempDir private Path output;

  @BeforeAll
  static void runTheJob() throws Exception {
    emulator = KinesisEmulator.start(Settings.fast());
    emulator.stopClock(Instant.now().minus(Duration.ofHours(5)));
    orders = emulator.createStream("orders", 2);
    flink =
        new LocalFlink(
            2,
            Map.of(
                "execution.checkpointing.interval", "200ms",
                "execution.checkpointing.dir", directory.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention",
                    "RETAIN_ON_CANCELLATION",
                "execution.checkpointing.data-inline-threshold", "0"));
    writeAnHour();
    List<String> children = orders.split("shardId-000000000000");
    writeAnHour();
    orders.merge(children.get(0), children.get(1));
    writeAnHour();
    LocalFlink.Job job = start(null);
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> job.hasFinished() || COUNT.get() == 3 * PER_HOUR);
    checkpoint = job.checkpoint().replaceFirst("/chk-\\d+$", "");
    job.cancel();
    writeAnHour();
    orders.split("shardId-000000000004");
    writeAnHour();
  }

  @AfterAll
  static void stop() {
    flink.close();
    emulator.close();
  }

  @Test
  void rewindsAcrossReshards() {
    readsExactly(from(60), "--start=" + WRITTEN.get(60).arrival());
  }

  @Test
  void rewindsToTheTrimHorizon() {
    readsExactly(from(0), "--start=trim-horizon");
  }

  @Test
  void skipsAheadIntoShardsThatTheCheckpointDoesNotKnow() {
    readsExactly(from(180), "--start=" + WRITTEN.get(180).arrival());
  }

  @Test
  void goesOnAfterOneRecord() {
    List<StoredRecord> rest = from(3 * PER_HOUR);
    StoredRecord skipped = rest.remove(0);

    readsExactly(rest, "--after=" + place(skipped));
  }

  /** The second seek starts from the first one's copy, as after another crash. */
  @Test
  void skipsSingleRecordsAndNoneBeforeThem(@TempDir Path first) {
    List<StoredRecord> rest = from(3 * PER_HOUR);
    assertThat(
            new CliRun("seek", checkpoint, "" + first, "--skip=" + place(rest.remove(20))).exitCode)
        .isZero();

    readsExactly(rest, "" + first, "--skip=" + place(rest.remove(29)) + ",0");
  }

  @Test
  void refusesToGoBackInAShardWhoseChildrenHaveBegun() {
    CliRun run =
        new CliRun(
            "seek",
            checkpoint,
            "" + output,
            "--after=" + place(orders.records("shardId-000000000000").get(0)));

    assertThat(run.exitCode).isOne();
    assertThat(run.errors).contains("has begun", "--start");
  }

  private void readsExactly(List<StoredRecord> expected, String flag) {
    readsExactly(expected, checkpoint, flag);
  }

  private void readsExactly(List<StoredRecord> expected, String input, String flag) {
    CliRun run = new CliRun("seek", input, "" + output, flag);
    assertThat(run.exitCode).as(run.errors).isZero();
    LocalFlink.Job job = start(output);
    Awaitility.await().atMost(Duration.ofMinutes(1)).until(job::hasFinished);

    List<String> values = new ArrayList<>();
    expected.forEach(record -> values.add(new String(record.data(), UTF_8)));
    assertThat(byKey(READ)).isEqualTo(byKey(values));
    assertThat(COUNT).as("the count goes on").hasValue(3 * PER_HOUR + values.size());
  }

  /** A restored job stops after the last record. */
  private static LocalFlink.Job start(Path savepoint) {
    READ.clear();
    Configuration options = Configuration.fromMap(Endpoints.DUMMY_CREDENTIALS);
    options.setString("aws.endpoint", emulator.endpoint().toString());
    options.setString("source.init.position", "TRIM_HORIZON");
    StreamExecutionEnvironment env = flink.newEnvironment();
    if (savepoint != null) {
      options.setString("source.stop.position", "AT_TIMESTAMP");
      options.setString("source.stop.timestamp", emulator.now().minusSeconds(70).toString());
      env.configure(
          Configuration.fromMap(Map.of("execution.state-recovery.path", "" + savepoint.toUri())));
    }
    KinesisEfoSource<String> source =
        KinesisEfoSource.<String>builder()
            .setStreamArn(orders.arn())
            .setConsumerName("test")
            .setSourceConfig(options)
            .setDeserializationSchema(new SimpleStringSchema())
            .build();
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders")
        .uid("orders")
        .map(value -> READ.add(value) ? 1 : 0)
        .keyBy(one -> one)
        .reduce(Integer::sum)
        .uid("count")
        .map(count -> COUNT.getAndSet(count))
        .sinkTo(new DiscardingSink<>());
    return flink.submit(env);
  }

  private static void writeAnHour() {
    for (int i = 0; i < PER_HOUR; i++) {
      String key = "key" + i % 10;
      WRITTEN.add(orders.put(key, (key + ":" + WRITTEN.size()).getBytes(UTF_8)));
      emulator.shiftClock(Duration.ofHours(1).dividedBy(PER_HOUR));
    }
  }

  private static List<StoredRecord> from(int index) {
    return new ArrayList<>(WRITTEN.subList(index, WRITTEN.size()));
  }

  private static String place(StoredRecord record) {
    return String.join(",", orders.arn(), record.shardId(), record.sequenceNumber());
  }

  private static Map<String, List<String>> byKey(Collection<String> values) {
    return values.stream().collect(groupingBy(value -> value.substring(0, value.indexOf(':'))));
  }
}
