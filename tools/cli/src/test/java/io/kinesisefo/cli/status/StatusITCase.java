package io.kinesisefo.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StatusITCase {
  private static final String JOB = "0123456789abcdef0123456789abcdef";

  @AutoClose
  private final KinesisEmulator emulator =
      KinesisEmulator.start(Settings.aws().shortWaits().listShardsPageSize(2));

  @Test
  void showsLineageAndConsumersOfAStreamThatIsGivenByName() {
    emulator.stopClock(Instant.parse("2026-01-01T00:00:00Z"));
    EmulatedStream orders = emulator.createStream("orders", 2);
    orders.merge("shardId-000000000000", "shardId-000000000001");
    String billing = orders.registerConsumer("billing");
    orders.registerConsumer("flink-" + JOB + "-0a1b2c3d");
    emulator.shiftClock(Duration.ofMinutes(185));

    CliRun run = status("--stream=orders", "--region=us-east-1");

    assertThat(run.exitCode).as(run.errors).isZero();
    assertThat(run.out.replaceAll(" +", " ").lines())
        .containsSubsequence(
            orders.arn(),
            "ACTIVE, PROVISIONED, retention 24 h",
            "shardId-000000000000 closed -",
            "shardId-000000000001 closed -",
            "shardId-000000000002 open shardId-000000000000, shardId-000000000001",
            "billing ACTIVE 3h 5m -",
            "flink-" + JOB + "-0a1b2c3d ACTIVE 3h 5m " + JOB,
            " aws kinesis deregister-stream-consumer --region us-east-1 --consumer-arn "
                + (billing + " --endpoint-url '" + emulator.endpoint() + "'"));
  }

  /** The clock stands still, so the span holds exactly what is written between its shifts. */
  @Test
  void samplesRatesAndHotKeysWithoutAConsumer() throws IOException {
    emulator.stopClock(Instant.parse("2026-01-01T00:00:00Z"));
    EmulatedStream orders = emulator.createStream("orders", 2);
    emulator.createStream("other", 1);
    orders.putToShard("shardId-000000000001", "too early", new byte[1]);
    emulator.shiftClock(Duration.ofSeconds(1));
    CompletableFuture<CliRun> running =
        CompletableFuture.supplyAsync(
            () ->
                status(
                    "--stream-pattern=ord.*",
                    "--region=us-east-1",
                    "--sample=10s",
                    "--json",
                    "-osource.reader.type=EFO",
                    "-osource.efo.consumer.name=billing"));
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> running.isDone() || !emulator.calls("GetRecords").isEmpty());
    for (int i = 0; i < 3_000; i++) {
      orders.putToShard(
          "shardId-000000000000", i % 3 == 0 ? "hot" : "key" + i, "12345".getBytes(UTF_8));
    }
    emulator.shiftClock(Duration.ofMinutes(2));
    orders.putToShard("shardId-000000000000", "too late", new byte[1]);

    CliRun run = running.join();

    assertThat(run.exitCode).as(run.errors).isZero();
    JsonNode streams = new ObjectMapper().readTree(run.out).path("streams");
    assertThat(streams).hasSize(1);
    assertThat(streams.findValuesAsText("recordsPerSecond")).containsExactly("300.0", "0.0");
    assertThat(streams.findValuesAsText("bytesPerSecond")).containsExactly("1500.0", "0.0");
    assertThat(StatusTables.of(streams.get(0))).containsPattern("300.0 +1.5 +\"hot\" 33%");
    assertThat(emulator.calls("RegisterStreamConsumer")).isEmpty();
    assertThat(emulator.calls("SubscribeToShard")).isEmpty();
  }

  @Test
  void showsTheShardsEvenIfItMayNotListConsumers() {
    EmulatedStream orders = emulator.createStream("orders", 1);
    emulator.faults().refuse("ListStreamConsumers", "AccessDeniedException");
    emulator.faults().refuse("ListShards", "LimitExceededException").times(1);

    CliRun run = status("--stream-arn", orders.arn());

    assertThat(run.exitCode).isOne();
    assertThat(run.out).contains("shardId-000000000000", "Grant kinesis:ListStreamConsumers");
  }

  @Test
  void namesAStreamThatIsMissing() {
    CliRun run = status("--stream=ordres", "--region=us-east-1");

    assertThat(run.exitCode).isOne();
    assertThat(run.errors)
        .contains("ordres", "us-east-1", "Check the name, the region and the account");
    assertThat(status("--stream-pattern=x", "--region=us-east-1").errors)
        .contains("No stream in us-east-1");
  }

  private CliRun status(String... args) {
    List<String> all = new ArrayList<>(List.of("status", "--endpoint=" + emulator.endpoint()));
    all.addAll(List.of(args));
    return new CliRun(all.toArray(String[]::new));
  }
}
