package io.kinesisefo.sdk.http;

import static io.kinesisefo.sdk.Clients.PATIENCE;
import static io.kinesisefo.sdk.Clients.STREAM;
import static io.kinesisefo.sdk.Clients.failureOf;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.sdk.Body;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.SdkKinesis;
import io.kinesisefo.sdk.body.StreamWindow;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Long links, and links that go silent. */
class LinkTest {
  private static final String STALL = "source.efo.stall.timeout=6s";
  private static final Duration FAR = Duration.ofMillis(150);

  /** What 2.1 MB/s of 1 KB records has under way on that link. */
  private static final long UNDER_WAY_BYTES = 450_000;

  private static final long NARROW_BYTES = StreamWindow.NARROW_BYTES;

  @AutoClose
  private final KinesisEmulator emulator =
      KinesisEmulator.start(Settings.aws().shortWaits().subscriptionBytesPerSecond(0));

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @ValueSource(ints = {10, 1000})
  void aWindowIsWidenedToFitALongLinkButOnlyForAShardThatIsRead(int eventRecords) {
    emulator.settings().roundTrip(FAR).maxEventRecords(eventRecords);
    try (SdkKinesis kinesis = Clients.connect(emulator.endpoint(), STALL)) {
      List<Body> bodies = Body.ofAll(kinesis, backlog(2), "test");
      bodies.get(0).take(2 << 20);

      List<Long> held = heldBytes(kinesis, bodies);

      assertThat(held.get(0)).isGreaterThan(UNDER_WAY_BYTES);
      assertThat(held.get(1)).isBetween(1L, NARROW_BYTES);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void windowsTogetherAreWidenedByNoMoreThanHalfTheBufferSize() {
    emulator.settings().roundTrip(FAR);
    try (SdkKinesis kinesis =
        Clients.connect(emulator.endpoint(), STALL, "source.reader.buffer-size=1mb")) {
      List<Body> bodies = Body.ofAll(kinesis, backlog(4), "test");
      bodies.forEach(body -> body.take(400_000));

      long held = heldBytes(kinesis, bodies).stream().mapToLong(Long::longValue).sum();

      assertThat(held).isLessThanOrEqualTo(4 * NARROW_BYTES + (1 << 19));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void silentSubscriptionsFailAndTheNextGetNewConnections() {
    EmulatedStream stream = emulator.createStream("orders", 100);
    try (SdkKinesis kinesis = Clients.connect(emulator.endpoint(), STALL)) {
      List<Body> bodies = Body.ofAll(kinesis, stream, "first");

      emulator.faults().silenceConnections();

      for (Body body : bodies) {
        assertThat(body.end).succeedsWithin(PATIENCE);
        assertThat(body.end.join())
            .hasMessageContainingAll("silent for 4500 ms", emulator.endpoint().getAuthority())
            .matches(failure -> failure.kind() == FailureKind.RETRYABLE);
      }
      assertThat(Body.ofAll(kinesis, stream, "second")).noneMatch(body -> body.end.isDone());
    }
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @ValueSource(strings = {"HTTP2", "HTTP1_1"})
  void anIdleConnectionThatWentSilentIsNotUsedAgain(String protocol) {
    emulator.createStream("orders", 1);
    try (SdkKinesis kinesis =
        Clients.connect(
            emulator.endpoint(),
            STALL,
            "source.reader.type=POLLING",
            "aws.http.protocol.version=" + protocol)) {
      kinesis.describeStream(STREAM).join();

      emulator.faults().silenceConnections();

      await().atMost(PATIENCE).until(() -> emulator.openConnections() == 0);
      assertThat(kinesis.describeStream(STREAM)).succeedsWithin(PATIENCE);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aCallOnASilentConnectionFailsAndItsRetryGetsANewOne() {
    emulator.createStream("orders", 1);
    try (SdkKinesis kinesis = Clients.connect(emulator.endpoint(), STALL)) {
      kinesis.describeStream(STREAM).join();

      emulator.faults().silenceConnections();

      assertThat(failureOf(kinesis.describeStream(STREAM)).kind()).isEqualTo(FailureKind.RETRYABLE);
      assertThat(kinesis.describeStream(STREAM)).succeedsWithin(PATIENCE);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aBlockedShardsConnectionOutlastsTheStallTimeout() {
    try (SdkKinesis kinesis =
        Clients.connect(emulator.endpoint(), "source.efo.stall.timeout=100ms")) {
      Body blocked = Body.ofAll(kinesis, backlog(1), "test").get(0);

      await().during(Duration.ofSeconds(6)).atMost(PATIENCE).until(() -> !blocked.end.isDone());

      blocked.take(1 << 20);
    }
  }

  private EmulatedStream backlog(int shards) {
    EmulatedStream stream = emulator.createStream("orders", shards);
    byte[] record = new byte[1000];
    for (int i = 0; i < 4000; i++) {
      stream.openShardIds().forEach(shard -> stream.putToShard(shard, "key", record));
    }
    return stream;
  }

  private List<Long> heldBytes(SdkKinesis kinesis, List<Body> bodies) {
    for (int roundTrips = 0; roundTrips < 6; roundTrips++) {
      kinesis.describeStream(STREAM).join(); // Meanwhile the windows fill.
    }
    return bodies.stream().map(Body::heldBytes).collect(toList());
  }
}
