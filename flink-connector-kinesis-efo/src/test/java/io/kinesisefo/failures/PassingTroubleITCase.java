package io.kinesisefo.failures;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.Breakage;
import io.kinesisefo.emulator.Rule;
import io.kinesisefo.testing.Concurrent;
import io.kinesisefo.testing.FaultTest;
import io.kinesisefo.testing.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Trouble that mends itself. No job here may restart unless its test crashes it. */
class PassingTroubleITCase extends FaultTest {
  @Test
  @Concurrent
  void pacesLastingRefusalsWithJitterAndWarnsOnceWhileCheckpointsGoOn() throws Exception {
    List<String> shards = createStream(10);
    Rule refusal = faults.refuse(SUBSCRIBE, "LimitExceededException");
    Job job = run(job().parallelism(1));

    job.await(() -> shards.stream().allMatch(shard -> subscribes(shard).size() >= 4));
    refusal.cancel();
    checkpoint(job);
    writeAndRead(job, 400);

    for (String shard : shards) {
      assertThat(pauses(shard).get(0)).isGreaterThanOrEqualTo(1000);
      assertThat(pauses(shard).get(1)).isGreaterThanOrEqualTo(2000);
      assertThat(pauses(shard).get(2)).isGreaterThanOrEqualTo(4000);
    }
    List<Long> third = shards.stream().map(shard -> pauses(shard).get(2)).collect(toList());
    assertThat(Collections.max(third) - Collections.min(third)).as("jitter").isGreaterThan(200);
    assertThat(originalWarnings())
        .singleElement()
        .asString()
        .contains("Retrying for", "kinesis:SubscribeToShard", "LimitExceededException");
  }

  @Test
  @Concurrent
  void subscribesAgainAfterARefusalAndAfterNoAnswer() throws Exception {
    createStream(1);
    Rule refusal = faults.refuse(SUBSCRIBE, "ResourceInUseException");
    Job job = run(job(SHORT_STALL));
    job.await(() -> refusal.hits() > 0);
    Rule hang = faults.hang(SUBSCRIBE).times(1);
    job.await(() -> hang.hits() > 0);
    refusal.cancel();

    writeAndRead(job, 400);
  }

  @Test
  @Concurrent
  void replacesASilentSubscriptionAndShowsTheSilenceAsLag() throws Exception {
    List<String> shards = createStream(2);
    String silent = shards.get(0);
    Job job = run(job(SHORT_STALL).parallelism(1));
    writeAndRead(job, 400);

    Rule silence = faults.atomically(f -> f.breakEvents(Breakage.SILENCE).forShard(silent));
    job.await(() -> metric(job, silent + ".millisBehindLatest") >= 2000);
    job.await(() -> silence.hits() >= 2);
    silence.cancel();

    writeAndRead(job, 400);
    assertThat(warnings()).anyMatch(warning -> warning.contains("source.efo.stall.timeout"));
    job.await(() -> emulator.openSubscriptions() == 2);
  }

  @ParameterizedTest
  @Concurrent
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SILENCE")
  void resumesAfterABrokenEvent(Breakage breakage) throws Exception {
    resumesAfter(() -> faults.breakEvents(breakage).times(3));
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(strings = {"InternalFailureException", "KMSThrottlingException", "NewException"})
  void resumesAfterAnErrorInsideTheStream(String error) throws Exception {
    resumesAfter(() -> faults.failInStream(error).times(3));
  }

  private void resumesAfter(Supplier<Rule> fault) throws Exception {
    createStream(3);
    emulator.settings().maxEventRecords(20);
    Job job = run(job("source.access-denied.timeout=0s").through(probe::valve));
    writeAndRead(job, 200);

    // Whole events wait in the reader when the broken one comes.
    probe.block();
    traffic.write(stream, 400);
    job.await(probe::isBlocking);
    Rule rule = faults.atomically(unused -> fault.get());
    traffic.write(stream, 400);
    job.await(() -> rule.hits() > 0);
    probe.unblock();
    job.await(() -> rule.hits() == 3);

    writeAndRead(job, 400);
    job.await(() -> emulator.openSubscriptions() == 3);
  }

  @Test
  @Concurrent
  void repeatsNothingWhenSubscriptionsExpireWithEventsQueued() throws Exception {
    List<String> shards = createStream(2);
    emulator.settings().maxEventRecords(10).subscriptionLifetime(Duration.ofMillis(200));
    probe.slowDown(Duration.ofMillis(2));
    Job job = run(job().through(probe::valve));

    job.await(
        () -> {
          traffic.write(stream, 10);
          return shards.stream().allMatch(shard -> subscribes(shard).size() >= 4);
        });

    writeAndRead(job, 10);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void waitsOutTheTakeoverWindowAfterARestart(boolean earlyCallFailsBoth) throws Exception {
    String shard = createStream(1).get(0);
    emulator.settings().takeoverWindow(Duration.ofHours(1)).earlyCallFailsBoth(earlyCallFailsBoth);
    Job job = run(job().restarts(1));
    writeAndRead(job, 200);

    job.crash();
    job.await(() -> subscribes(shard).size() >= 3);
    emulator.settings().takeoverWindow(Duration.ZERO);

    writeAndRead(job, 200);
    assertThat(job.starts()).isEqualTo(2);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(
      strings = {
        "ListShards",
        "DescribeStreamSummary",
        "DescribeStreamConsumer",
        "RegisterStreamConsumer"
      })
  void retriesAControlCallThatHangsIsThrottledOrFails(String operation) throws Exception {
    createStream(2);
    faults.hang(operation).times(1);
    faults.refuse(operation, "LimitExceededException").times(1);
    faults.refuse(operation, "InternalFailureException").times(1);
    Rule last = faults.refuse(operation, "ServiceUnavailableException").times(1);
    Job job = run(job(SHORT_STALL, "source.access-denied.timeout=0s"));

    checkpoint(job);
    job.await(() -> last.hits() == 1);

    writeAndRead(job, 400);
  }

  @Test
  @Concurrent
  void followsASplitWhileListingsFail() throws Exception {
    String shard = createStream(1).get(0);
    Job job = run(job("source.shard.discovery.interval=100ms"));
    writeAndRead(job, 200);
    Rule failure = faults.refuse("ListShards", "InternalFailureException");
    job.await(() -> failure.hits() > 0);

    stream.split(shard);

    writeAndRead(job, 200);
    checkpoint(job);
    job.await(() -> warnings().stream().anyMatch(w -> w.contains("kinesis:ListShards")));
  }

  @ParameterizedTest
  @Concurrent
  @CsvSource({
    "ListShards, false",
    "DescribeStreamConsumer, true",
    "SubscribeToShard, false",
    "SubscribeToShard, true"
  })
  void stopsWithASavepointWhileACallIsRefusedOrUnanswered(
      String operation, boolean hang, @TempDir Path directory) throws Exception {
    createStream(2);
    traffic.write(stream, 200);
    Rule rule = hang ? faults.hang(operation) : faults.refuse(operation, "LimitExceededException");
    Job job = run(job("source.efo.stall.timeout=1h"));
    job.await(() -> rule.hits() > 0);

    String savepoint = stop(job, directory);

    rule.cancel();
    writeAndRead(run(job().from(savepoint)), 200);
  }

  @ParameterizedTest
  @Concurrent
  @ValueSource(booleans = {false, true})
  void warnsTwoJobsThatShareAConsumer(boolean quietTakeover) throws Exception {
    createStream(1);
    emulator.settings().takeoverWindow(Duration.ofSeconds(5)).quietTakeover(quietTakeover);
    Job first = run(job());
    writeAndRead(first, 200);
    assertThat(warnings()).isEmpty();

    Job second = run(job());

    // The second form is the JobManager's.
    for (String start : List.of(", subtask 0] ", "] Subtask 0: ")) {
      String warning = start + "Another job seems to share the consumer";
      second.await(() -> warnings().stream().anyMatch(w -> w.contains(warning)));
    }
    assertThat(warnings()).anyMatch(w -> w.contains("its own source.efo.consumer.name"));
    second.awaitExactly(traffic);
  }
}
