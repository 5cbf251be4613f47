package com.example.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.deserializer.BadRecord;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.emulator.StoredRecord;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class OrderTotalsJobTest {
  @RegisterExtension
  static final MiniClusterExtension FLINK =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setNumberSlotsPerTaskManager(2)
              .setConfiguration(
                  Configuration.fromMap(
                      Map.of(
                          "rest.bind-address", "127.0.0.1", "jobmanager.bind-host", "127.0.0.1")))
              .build());

  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  /** The orders of these tests are placed in this minute and the next, which are both over. */
  private static final Instant MINUTE =
      Instant.now().truncatedTo(ChronoUnit.MINUTES).minusSeconds(120);

  @TempDir Path output;

  private EmulatedStream orders;

  @BeforeEach
  void createStream() {
    orders = kinesis.get().createStream("orders", 1);
  }

  @Test
  void sumsEachMinuteAndKeepsBadRecords() throws Exception {
    putOrder("ada", 100, MINUTE.plusSeconds(10));
    putOrder("bob", 250, MINUTE.plusSeconds(20));
    StoredRecord garbled = orders.put("ada", "{garbled".getBytes(UTF_8));
    orders.split(orders.openShardIds().get(0));
    StoredRecord fromTheFuture = putOrder("ada", 1, Instant.parse("2999-01-01T00:00:00Z"));
    putOrder("ada", 20, MINUTE.plusSeconds(65));
    putOrder("ada", 3, MINUTE.plusSeconds(55));

    // The job reads what the stream holds now, closes its windows and ends.
    OrderTotalsJob.main(
        arguments("--source.stop.position", "LATEST", "--source.watermark.delay", "1h"));

    assertThat(written("totals", Total.class))
        .extracting(total -> total.customer, total -> total.minute, total -> total.cents)
        .containsExactlyInAnyOrder(
            tuple("ada", MINUTE.toString(), 103L),
            tuple("bob", MINUTE.toString(), 250L),
            tuple("ada", MINUTE.plusSeconds(60).toString(), 20L));
    assertThat(written("dead-letters", BadRecord.class))
        .extracting(bad -> bad.sequenceNumber, bad -> bad.data)
        .containsExactlyInAnyOrder(
            tuple(garbled.sequenceNumber(), garbled.data()),
            tuple(fromTheFuture.sequenceNumber(), fromTheFuture.data()));
    assertThat(written("late", Order.class)).isEmpty();
  }

  @Test
  void closesAWindowOfAQuietStreamAndKeepsLateOrders() throws Exception {
    // Without generic types, the job is refused if any of its classes needs Kryo.
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Configuration.fromMap(Map.of("pipeline.generic-types", "false")));
    env.setParallelism(1).enableCheckpointing(100);
    // The order's minute ends a moment from now for the job, which gets no further order.
    Duration delay = Duration.between(MINUTE.plusSeconds(60), Instant.now()).plusSeconds(3);
    putOrder("ada", 100, MINUTE.plusSeconds(10));
    String[] arguments = arguments("--source.watermark.delay", delay.toSeconds() + "s");
    OrderTotalsJob.define(env, Options.of(arguments, Map.of()));
    JobClient job = env.executeAsync();

    awaitOutput("totals", Total.class);
    putOrder("ada", 3, MINUTE.plusSeconds(55));
    awaitOutput("late", Order.class);
    job.cancel().get();

    assertThat(written("totals", Total.class)).extracting(t -> t.cents).containsExactly(100L);
    assertThat(written("late", Order.class)).extracting(order -> order.cents).containsExactly(3L);
  }

  private StoredRecord putOrder(String customer, int cents, Instant placed) {
    String json = "{\"customer\": \"%s\", \"cents\": %s, \"placed\": \"%s\"}";
    return orders.put(customer, String.format(json, customer, cents, placed).getBytes(UTF_8));
  }

  private String[] arguments(String... more) {
    Map<String, String> options =
        Map.of(
            "--stream.arn", orders.arn(),
            "--source.efo.consumer.name", "order-totals",
            "--source.init.position", "TRIM_HORIZON",
            "--aws.endpoint", kinesis.get().endpoint().toString(),
            "--aws.credentials.provider", "BASIC",
            "--aws.credentials.provider.basic.accesskeyid", "test",
            "--aws.credentials.provider.basic.secretkey", "test",
            "--output", output.toString());
    Stream<String> pairs =
        options.entrySet().stream().flatMap(pair -> Stream.of(pair.getKey(), pair.getValue()));
    return Stream.concat(pairs, Stream.of(more)).toArray(String[]::new);
  }

  private void awaitOutput(String name, Class<?> type) {
    await().atMost(Duration.ofMinutes(1)).until(() -> !written(name, type).isEmpty());
  }

  /** What a sink has committed. It has a directory for each hour, and hides unfinished files. */
  private <T> List<T> written(String name, Class<T> type) throws IOException {
    List<T> values = new ArrayList<>();
    for (File hour : visibleIn(output.resolve(name).toFile())) {
      for (File file : visibleIn(hour)) {
        for (String line : Files.readAllLines(file.toPath())) {
          values.add(new ObjectMapper().readValue(line, type));
        }
      }
    }
    return values;
  }

  private static File[] visibleIn(File directory) {
    File[] files = directory.listFiles((parent, name) -> !name.startsWith("."));
    return files == null ? new File[0] : files;
  }
}
