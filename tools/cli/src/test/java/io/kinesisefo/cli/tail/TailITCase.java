package io.kinesisefo.cli.tail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.cli.CliProcess;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.emulator.StoredRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TailITCase {
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());
  private final EmulatedStream orders = emulator.createStream("orders", 1);

  @AfterEach
  void stop() {
    emulator.close();
  }

  @Test
  void onASignalItRemovesItsOwnConsumerAndNoOther() throws Exception {
    orders.registerConsumer("billing");
    put(orders, "one");
    emulator.faults().delay("DeregisterStreamConsumer", Duration.ofSeconds(1));

    try (CliProcess tail = tail("--stream-arn", orders.arn(), "--start=trim-horizon")) {
      assertThat(tail.out.readLine()).isEqualTo("one");
      assertThat(orders.consumerNames()).hasSize(2);
      tail.terminate();

      assertThat(tail.exitCode()).isEqualTo(143);
      assertThat(tail.errors()).isEmpty();
      await().untilAsserted(() -> assertThat(orders.consumerNames()).containsExactly("billing"));
    }
  }

  @Test
  void aFullPipeDoesNotKeepItFromRemovingItsConsumer() throws Exception {
    for (int i = 0; i < 200; i++) {
      put(orders, "x".repeat(4000));
    }

    try (CliProcess tail = tail("--stream-arn", orders.arn(), "--start=trim-horizon")) {
      assertThat(tail.out.readLine()).hasSize(4000);
      tail.terminate();

      assertThat(tail.exitCode()).isEqualTo(143);
      await().untilAsserted(() -> assertThat(orders.consumerNames()).isEmpty());
    }
  }

  @Test
  void followsReshardsAndReportsTheEnumeratorsFailure() throws Exception {
    put(orders, "one");
    orders.updateShardCount(2);
    put(orders, "two");
    orders.updateShardCount(1);
    put(orders, "three");

    try (CliProcess tail = tail("--stream-arn", orders.arn(), "--start=trim-horizon")) {
      assertThat(List.of(tail.out.readLine(), tail.out.readLine(), tail.out.readLine()))
          .containsExactly("one", "two", "three");
      emulator.deleteStream("orders");

      assertThat(tail.exitCode()).isOne();
      assertThat(tail.errors()).contains("kinesis-efo tail: ", "deleted").doesNotContain("\tat ");
    }
  }

  @Test
  void endsQuietlyOnAClosedPipe() throws Exception {
    put(orders, "one");

    try (CliProcess tail = tail("--stream-arn", orders.arn(), "--start=trim-horizon")) {
      assertThat(tail.out.readLine()).isEqualTo("one");
      tail.out.close();
      put(orders, "two");

      assertThat(tail.exitCode()).isZero();
      assertThat(tail.errors()).isEmpty();
      await().untilAsserted(() -> assertThat(orders.consumerNames()).isEmpty());
    }
  }

  @Test
  void pollsAPatternFromAShardPositionToTheStop() throws Exception {
    StoredRecord skipped = put(orders, "skipped");
    put(orders, "one");
    put(emulator.createStream("orders-eu", 2), "two");
    put(emulator.createStream("refunds", 1), "other");

    try (CliProcess tail =
        tail(
            "--stream-pattern=orders.*",
            "--region=us-east-1",
            "--polling",
            "--start=trim-horizon",
            "--stop=latest",
            "--after=" + String.join(",", orders.arn(), skipped.shardId(), number(skipped)))) {
      assertThat(tail.out.lines()).containsExactlyInAnyOrder("one", "two");
      assertThat(tail.exitCode()).isZero();
      assertThat(emulator.calls("RegisterStreamConsumer")).isEmpty();
    }
  }

  @Test
  void replaysARangeWithItsMetadata() throws Exception {
    put(orders, "before");
    StoredRecord one = orders.put("a\tkey", new byte[] {0, 1, 2});
    put(orders, "after");
    String position = String.join(",", orders.arn(), one.shardId(), number(one));

    try (CliProcess tail = tail("--replay", position + "," + number(one), "-m", "--base64")) {
      assertThat(tail.out.lines())
          .containsExactly(
              one.arrival() + "\t" + position.replace(',', '\t') + "\t0\ta\\tkey\tAAEC");
      assertThat(tail.exitCode()).isZero();
      assertThat(emulator.calls("RegisterStreamConsumer")).isEmpty();
    }
  }

  @Test
  void unwrapsAndSplitsTheLastMinutesOfAStreamThatIsGivenByName() throws Exception {
    EmulatedStream logs = emulator.createStream("logs", 1);
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(gzip)) {
      out.write("{\"a\":1}{\"a\":\"é\"}".getBytes(UTF_8));
    }
    StoredRecord record = logs.put("key", gzip.toByteArray());
    StoredRecord bad = put(logs, "no gzip");

    try (CliProcess tail =
        tail(
            "--stream=logs",
            "--region=us-east-1",
            "--start",
            "-5m",
            "--json",
            "-opayload.wrapper=gzip",
            "-opayload.split=json")) {
      JsonNode first = new ObjectMapper().readTree(tail.out.readLine());
      assertThat(first.path("data").asText()).isEqualTo("{\"a\":1}");
      assertThat(first.path("sequenceNumber").asText()).isEqualTo(number(record));
      assertThat(tail.out.readLine()).endsWith("\"data\":\"{\\\"a\\\":\\\"é\\\"}\"}");
      assertThat(tail.exitCode()).isOne();
      assertThat(tail.errors()).contains(number(bad), "The record's fault").doesNotContain("\tat ");
    }
  }

  @Test
  void readsOneShardToItsEndAndCallsForNoOther() throws Exception {
    put(orders, "parent");
    List<String> children = orders.split("shardId-000000000000");
    children.forEach(id -> orders.putToShard(id, "key", id.getBytes(UTF_8)));
    orders.merge(children.get(0), children.get(1));
    put(orders, "grandchild");
    List<Rule> others = new ArrayList<>();
    for (int id : new int[] {0, 1, 3}) {
      others.add(emulator.faults().hang("SubscribeToShard").forShard("shardId-00000000000" + id));
    }

    try (CliProcess tail = tail("--stream", orders.arn(), "--shard=2", "--start=trim-horizon")) {
      assertThat(tail.out.lines()).containsExactly("shardId-000000000002");
      assertThat(tail.exitCode()).isZero();
      assertThat(others).allMatch(rule -> rule.hits() == 0);
    }
    assertThat(
            new CliRun(
                    "tail",
                    "--endpoint=" + emulator.endpoint(),
                    "--stream",
                    orders.arn(),
                    "--shard=9")
                .errors)
        .contains("has no shard shardId-000000000009");
  }

  @Test
  void aFailureIsOneMessageAndLeavesNoConsumer() throws Exception {
    emulator.faults().refuse("SubscribeToShard", "AccessDeniedException");

    try (CliProcess tail =
        tail("--stream-arn", orders.arn(), "-o", "source.access-denied.timeout=0s")) {
      assertThat(tail.exitCode()).isEqualTo(1);
      assertThat(tail.errors().lines())
          .singleElement()
          .asString()
          .startsWith("kinesis-efo tail: ")
          .contains("AccessDeniedException", "SubscribeToShard");
      await().untilAsserted(() -> assertThat(orders.consumerNames()).isEmpty());
    }
  }

  private CliProcess tail(String... args) throws IOException {
    List<String> all = new ArrayList<>(List.of("tail", "--endpoint=" + emulator.endpoint()));
    all.addAll(List.of(args));
    return new CliProcess(all.toArray(String[]::new));
  }

  private static StoredRecord put(EmulatedStream stream, String text) {
    return stream.put("key", text.getBytes(UTF_8));
  }

  private static String number(StoredRecord record) {
    return record.sequenceNumber();
  }
}
