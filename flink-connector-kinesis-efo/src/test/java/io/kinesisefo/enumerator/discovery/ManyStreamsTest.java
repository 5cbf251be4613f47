package io.kinesisefo.enumerator.discovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.LocalSource.Snapshot;
import io.kinesisefo.testing.Sources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ManyStreamsTest {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  private static final String LATEST = "source.init.position=LATEST";

  private KinesisEmulator emulator;

  @BeforeEach
  void keep(KinesisEmulator fresh) {
    emulator = fresh;
  }

  @Test
  void readsStreamsOfOneNameInOtherRegionsAndAccounts() throws Exception {
    List<EmulatedStream> streams =
        List.of(
            put(emulator.createStream("orders", 2), "home"),
            put(emulator.createStream("eu-west-1", "123456789012", "orders", 1), "region"),
            put(emulator.createStream("us-east-1", "999999999999", "orders", 1), "account"));
    try (LocalSource source = new LocalSource(of(streams))) {
      assertThat(source.runUntilEmitted(3).emitted())
          .containsExactlyInAnyOrder("home", "region", "account");
    }
  }

  @Test
  void neitherASlowStreamNorADescribeHoldsUpRecords() throws Exception {
    EmulatedStream slow = put(emulator.createStream("a-slow", 1), "slow");
    EmulatedStream quick = put(emulator.createStream("quick", 1), "quick");
    emulator.faults().refuse("ListShards", "InternalFailureException").forStream(slow.arn());
    emulator.faults().hang("DescribeStreamSummary");
    try (LocalSource source = new LocalSource(of(List.of(slow, quick)))) {
      assertThat(source.runUntilEmitted(1).emitted()).containsExactly("quick");
      emulator.faults().clear();
      assertThat(source.runUntilEmitted(2).emitted()).containsExactly("quick", "slow");
    }
  }

  @Test
  void reads196StreamsWithinTheAccountsRatesOnAFewThreads() throws Exception {
    emulator.settings().rateLimits(true).heartbeat(Duration.ofSeconds(5));
    List<EmulatedStream> streams = new ArrayList<>();
    for (int i = 0; i < 196; i++) {
      streams.add(put(emulator.createStream("stream-" + i, 1), "record-" + i));
      if (i >= 8) {
        streams.get(i).registerConsumer(Sources.CONSUMER);
      }
    }
    long before = sourceThreads();
    try (LocalSource source = new LocalSource(of(streams))) {
      assertThat(source.runUntilEmitted(196).emitted()).doesNotHaveDuplicates();
      // The threads that resolve host names leave once the connections are open.
      source.runUntil(() -> sourceThreads() - before <= 6);
      assertThat(sourceThreads() - before).isBetween(1L, 6L);
    }
    assertThat(emulator.calls("RegisterStreamConsumer")).hasSizeBetween(8, 12);
    assertThat(emulator.calls("ListShards")).extracting(Call::error).containsOnlyNulls();
  }

  @Test
  void anAddedStreamStartsAtTheConfiguredPositionAndARemovedOneStops() throws Exception {
    EmulatedStream kept = put(emulator.createStream("kept", 1), "kept-1");
    EmulatedStream removed = put(emulator.createStream("removed", 1), "removed-1");
    EmulatedStream added = put(emulator.createStream("added", 1), "added-1");
    Snapshot snapshot;
    try (LocalSource source = new LocalSource(of(List.of(kept, removed)))) {
      snapshot = source.runUntilEmitted(2).snapshot();
    }
    kept.split(kept.openShardIds().get(0));
    put(kept, "kept-2");
    put(removed, "removed-2");
    emulator.shiftClock(Duration.ofMinutes(1));

    try (LocalSource source = new LocalSource(of(List.of(kept, added), LATEST), snapshot)) {
      source.runUntil(() -> subscribed(added)).runUntilEmitted(1);
      put(added, "added-2");
      assertThat(source.runUntilEmitted(2).emitted()).containsExactly("kept-2", "added-2");
      snapshot = source.snapshot();
    }
    assertThat(snapshot.splits).noneMatch(split -> split.streamArn().equals(removed.arn()));

    try (LocalSource source = new LocalSource(of(List.of(kept, removed)), snapshot)) {
      assertThat(source.runUntilEmitted(2).emitted()).containsExactly("removed-1", "removed-2");
    }
  }

  @Test
  void aPatternReadsLaterStreamsFromTheirBeginningEvenAcrossARestore() throws Exception {
    EmulatedStream first = put(emulator.createStream("orders-1", 1), "before the start");
    for (int i = 0; i < 120; i++) {
      put(emulator.createStream("audit-orders-" + i, 1), "no match");
    }
    emulator.shiftClock(Duration.ofMinutes(1));
    KinesisEfoSource<String> matching =
        Sources.of(
            emulator,
            first,
            "stream.arn=",
            "stream.pattern=orders-\\d+",
            "aws.region=us-east-1",
            "source.shard.discovery.interval=200ms",
            LATEST);
    Snapshot snapshot;
    try (LocalSource source = new LocalSource(matching)) {
      source.runUntil(() -> subscribed(first));
      put(emulator.createStream("orders-2", 2), "while running");
      emulator.shiftClock(Duration.ofMinutes(1));
      snapshot = source.runUntilEmitted(1).snapshot();
      assertThat(source.emitted()).containsExactly("while running");
    }
    put(emulator.createStream("orders-3", 1), "while down");
    emulator.shiftClock(Duration.ofMinutes(1));
    try (LocalSource source = new LocalSource(matching, snapshot)) {
      assertThat(source.runUntilEmitted(1).emitted()).containsExactly("while down");
    }
  }

  @Test
  void theStateOfOtherStreamsIsRefusedUnlessTheLossIsAccepted() throws Exception {
    EmulatedStream a = put(emulator.createStream("a", 1), "a-1");
    EmulatedStream b = put(emulator.createStream("b", 1), "b-1");
    Snapshot snapshot;
    try (LocalSource source = new LocalSource(of(List.of(a)))) {
      snapshot = source.runUntilEmitted(1).snapshot();
    }

    try (LocalSource source = new LocalSource(of(List.of(b)), snapshot)) {
      assertThatThrownBy(() -> source.runUntilEmitted(1))
          .hasMessageContainingAll("Data loss", "uid", a.arn(), b.arn());
    }
    try (LocalSource source =
        new LocalSource(of(List.of(b), "source.on-data-loss=WARN"), snapshot)) {
      assertThat(source.runUntilEmitted(1).emitted()).containsExactly("b-1");
    }
  }

  @Test
  void aStreamThatDoesNotExistFailsByName() throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 1);
    String typo = stream.arn() + "s";
    try (LocalSource source = new LocalSource(Sources.of(emulator, stream, "stream.arn=" + typo))) {
      assertThatThrownBy(source::runToEnd).hasMessageContaining(typo + " does not exist");
    }
  }

  private KinesisEfoSource<String> of(List<EmulatedStream> streams, String... more) {
    List<String> options = new ArrayList<>(List.of(more));
    options.add("stream.arn=" + streams.stream().map(EmulatedStream::arn).collect(joining(";")));
    return Sources.of(emulator, streams.get(0), options.toArray(String[]::new));
  }

  private boolean subscribed(EmulatedStream stream) {
    return emulator.calls("SubscribeToShard").stream()
        .anyMatch(call -> stream.arn().equals(call.streamArn()));
  }

  private static long sourceThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().matches("(kinesis-efo|aws-java-sdk|sdk)-.*"))
        .count();
  }

  private static EmulatedStream put(EmulatedStream stream, String value) {
    stream.put("key", value.getBytes(UTF_8));
    return stream;
  }
}
