package io.kinesisefo.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.Aggregates;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import io.kinesisefo.testing.Traffic;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsITCase {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  private static final InMemoryReporter REPORTER = InMemoryReporter.create();
  private static final String FIRST = "shardId-000000000000";
  private static final String SHARDS =
      "KinesisStreamSource.accountId.123456789012.region.us-east-1.stream.orders.shardId.";
  private static final Semaphore DOWNSTREAM = new Semaphore(0);

  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          ClusterTest.configuration(REPORTER.addToConfiguration(new Configuration())));

  @Test
  void countsRecordsBytesAndErrorsButNoHeartbeats(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    byte[] aggregate =
        Aggregates.of(List.of(Map.entry("k", bytes("one")), Map.entry("k", bytes("bad"))));
    byte[] lookAlike = aggregate.clone();
    lookAlike[lookAlike.length - 1] ^= 1;
    emulator.shiftClock(Duration.ofMinutes(-10));
    stream.put("k", aggregate);
    stream.put("k", lookAlike);
    stream.put("k", bytes("plain"));
    emulator.shiftClock(Duration.ofMinutes(10));
    KinesisEfoSource<String> source =
        KinesisEfoSource.<String>builder()
            .setSourceConfig(Configuration.fromMap(Sources.options(emulator, stream)))
            .setOnBadRecord(KinesisEfoOptions.OnBadRecord.SKIP)
            .setDeserializationSchema(new Picky())
            .build();
    try (Job job = new Job(source).parallelism(1).start()) {
      job.await(() -> job.read().size() == 3);
      String continuation = stream.lastContinuation(FIRST);
      job.await(() -> !continuation.equals(stream.lastContinuation(FIRST)));

      assertThat(value(job, "Source: kinesis.0.numRecordsIn")).isEqualTo(4);
      assertThat(value(job, "Source: kinesis.0.numBytesIn")).isEqualTo(2L * aggregate.length + 5);
      assertThat(value(job, "numRecordsInErrors")).isEqualTo(1);
      assertThat(value(job, "numBadAggregates")).isEqualTo(1);
      assertThat(value(job, "currentFetchEventTimeLag")).isBetween(599_000L, 800_000L);
      assertThat(names(job, "kinesisanalytics.*")).isEmpty();
      job.await(() -> value(job, SHARDS + FIRST + ".millisBehindLatest") == 0);
      job.await(() -> value(job, "bufferedBytes") == 0);
    }
  }

  @Test
  void lagGrowsUnderBackPressureAndEndedShardsGo(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    stream.retention(Duration.ofHours(48));
    Traffic traffic = new Traffic().write(stream, 10);
    List<String> children = stream.split(FIRST);
    traffic.write(stream, 10);
    try (Job job =
        new Job(Sources.of(emulator, stream, "source.metrics.cloudwatch=true"))
            .parallelism(1)
            .through(values -> values.map(MetricsITCase::whenAllowed).name("gate"))
            .start()) {
      job.await(DOWNSTREAM::hasQueuedThreads);
      job.await(() -> value(job, SHARDS + FIRST + ".millisBehindLatest") > 1000);
      assertThat(value(job, "kinesisanalytics.maxMillisBehindLatest")).isGreaterThan(1000);
      assertThat(value(job, "KinesisStreamSource.maxMillisSinceLastEvent")).isGreaterThan(1000);
      assertThat(value(job, "bufferedBytes")).isPositive();
      assertThat(value(job, "waitingChildren")).isEqualTo(2);
      assertThat(value(job, "unassignedSplits")).isEqualTo(2);

      DOWNSTREAM.release(20);
      job.awaitExactly(traffic);
      job.await(() -> names(job, SHARDS + FIRST + ".*").isEmpty());
      job.await(() -> names(job, SHARDS + ".*.millisBehindLatest").size() == children.size());
      job.await(() -> value(job, "waitingChildren") + value(job, "unassignedSplits") == 0);
      long retention = Duration.ofHours(48).toMillis();
      job.await(() -> value(job, "KinesisStreamSource.minMillisUntilRetention") == retention);
    }
  }

  @Test
  void showsStallsAndCountsResubscriptionsByCause(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Traffic traffic = new Traffic().write(stream, 1);
    Rule refusal = emulator.faults().refuse("SubscribeToShard", "LimitExceededException");
    try (Job job =
        new Job(Sources.of(emulator, stream, "source.efo.stall.timeout=1s"))
            .parallelism(1)
            .start()) {
      job.await(() -> refusal.hits() > 0 && value(job, "cause.refused.numResubscriptions") > 0);
      refusal.cancel();
      job.awaitExactly(traffic);
      assertThat(value(job, "cause.expired.numResubscriptions")).isZero();

      job.await(
          () -> {
            emulator.faults().expireSubscriptions();
            return value(job, "cause.expired.numResubscriptions") > 0;
          });
      emulator.faults().atomically(f -> f.breakEvents(Breakage.BAD_CHECKSUM).times(1));
      job.await(() -> value(job, "cause.broken.numResubscriptions") > 0);

      emulator.faults().breakEvents(Breakage.SILENCE);
      job.await(() -> value(job, "cause.stalled.numResubscriptions") > 0);
      job.await(() -> value(job, "KinesisStreamSource.maxMillisBehindLatest") > 1500);
      assertThat(value(job, "KinesisStreamSource.minMillisUntilRetention"))
          .isLessThan(Duration.ofHours(24).toMillis() - 1500);
    }
  }

  @Test
  void countsDataLoss(KinesisEmulator emulator) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    String gone = stream.put("k", bytes("gone")).sequenceNumber();
    emulator.shiftClock(Duration.ofHours(25));
    Traffic traffic = new Traffic().write(stream, 1);
    String positions =
        (stream.arn() + "," + FIRST + "," + gone)
            + (";" + stream.arn() + ",shardId-000000000007,1");
    KinesisEfoSource<String> source =
        Sources.of(
            emulator,
            stream,
            "source.on-data-loss=WARN",
            "source.init.shard-positions=" + positions);
    try (Job job = new Job(source).parallelism(1).start()) {
      job.awaitExactly(traffic);
      assertThat(value(job, "enumerator.KinesisStreamSource.numDataLossEvents")).isEqualTo(1);
      assertThat(value(job, "0.KinesisStreamSource.numDataLossEvents")).isEqualTo(1);
    }
  }

  private static List<String> names(Job job, String ending) {
    return REPORTER.getMetricsByIdentifiers(job.client().getJobID()).keySet().stream()
        .filter(name -> name.matches(".*\\." + ending))
        .collect(toList());
  }

  /** The one metric whose name ends so. */
  private static long value(Job job, String ending) {
    List<String> names = names(job, ending);
    assertThat(names).as(ending).hasSize(1);
    Metric metric = REPORTER.getMetricsByIdentifiers(job.client().getJobID()).get(names.get(0));
    return metric instanceof Counter
        ? ((Counter) metric).getCount()
        : (Long) ((Gauge<?>) metric).getValue();
  }

  private static String whenAllowed(String value) throws InterruptedException {
    DOWNSTREAM.acquire();
    return value;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private static final class Picky extends AbstractDeserializationSchema<String> {
    @Override
    public String deserialize(byte[] data) throws IOException {
      String value = new String(data, UTF_8);
      if (value.equals("bad")) {
        throw new IOException("not this one");
      }
      return value;
    }
  }
}
