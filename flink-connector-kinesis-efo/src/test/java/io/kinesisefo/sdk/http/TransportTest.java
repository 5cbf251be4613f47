package io.kinesisefo.sdk.http;

import static io.kinesisefo.sdk.Clients.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.sdk.Body;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.SdkClients;
import io.kinesisefo.sdk.SdkKinesis;
import io.kinesisefo.sdk.body.StreamWindow;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.SdkAdvancedAsyncClientOption;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;

/** How subscriptions share connections. */
class TransportTest {
  private static final byte[] MEGABYTE = new byte[1 << 20];

  @AutoClose
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());

  @AutoClose private final SdkKinesis kinesis = Clients.connect(emulator.endpoint());

  @Test
  void aBurstOfSubscriptionsSharesConnections() {
    Body.ofAll(kinesis, emulator.createStream("orders", 250), "test");

    // Fifty would do. Each time that one is needed, up to eight may be opened.
    assertThat(emulator.openConnections()).isBetween(50, 75);
  }

  @Test
  void shardsThatAreNotReadDoNotStopAnotherOnTheirConnection() {
    EmulatedStream stream = emulator.createStream("orders", 5);
    List<Body> bodies = onOneConnection(stream);
    stream.openShardIds().forEach(shard -> stream.putToShard(shard, "key", MEGABYTE));
    stream.putToShard(stream.openShardIds().get(0), "key", MEGABYTE);

    bodies.get(0).take(2L * MEGABYTE.length);

    assertThat(bodies.subList(1, 5))
        .allMatch(body -> body.heldBytes() <= StreamWindow.NARROW_BYTES);
  }

  @Test
  void aBlockedShardDoesNotKeepTheReadBuffersOfABusyNeighbour() {
    EmulatedStream stream = emulator.createStream("orders", 2);
    emulator.settings().subscriptionBytesPerSecond(0);
    List<String> shards = stream.openShardIds();
    Body busy = onOneConnection(stream).get(0);
    long before = PooledByteBufAllocator.DEFAULT.pinnedDirectMemory();

    for (int i = 0; i < 150; i++) {
      stream.putToShard(shards.get(1), "key", new byte[10]);
      stream.putToShard(shards.get(0), "key", new byte[90_000]);
      busy.take(120_000);
    }

    assertThat(PooledByteBufAllocator.DEFAULT.pinnedDirectMemory() - before).isLessThan(2 << 20);
  }

  @Test
  void aSubscriptionBringsTheBytesThatWereAskedForAndOneWindowMore() {
    EmulatedStream stream = emulator.createStream("orders", 2);
    stream.openShardIds().forEach(shard -> stream.putToShard(shard, "key", MEGABYTE));
    List<Body> bodies = Body.ofAll(kinesis, stream, "test");
    Body sparing = bodies.get(0);

    for (int i = 1; i <= 3; i++) {
      long asked = i * 100_000L;
      sparing.subscription.request(100_000);
      await().atMost(PATIENCE).until(() -> sparing.bytes.get() >= asked);
    }
    // In the time that this takes, the other could have had its whole event too.
    bodies.get(1).take(MEGABYTE.length);

    // The window has widened by what was read.
    assertThat(sparing.bytes.get())
        .isLessThanOrEqualTo(300_000 + 300_000 + StreamWindow.NARROW_BYTES);
  }

  @Test
  void aCallThatGetsNoAnswerDoesNotHoldUpTheNext() {
    EmulatedStream stream = emulator.createStream("orders", 1);
    emulator.faults().hang("DescribeStreamSummary");

    CompletableFuture<?> hanging = kinesis.describeStream(stream.arn());

    for (int i = 0; i < 20; i++) {
      assertThat(kinesis.listShards(stream.arn(), 0, null)).succeedsWithin(PATIENCE);
    }
    assertThat(hanging).isNotDone();
  }

  @Test
  void aSlowResolverHoldsUpNoOpenConnection() {
    EmulatedStream stream = emulator.createStream("orders", 1);
    Semaphore answers = new Semaphore(1);
    try (Transport transport = transport(host -> answers.acquireUninterruptibly())) {
      KinesisAsyncClient first = client(transport, emulator.endpoint());
      assertThat(first.listStreams()).succeedsWithin(PATIENCE);
      try (KinesisEmulator other = KinesisEmulator.start(Settings.fast())) {
        CompletableFuture<?> resolving = client(transport, other.endpoint()).listStreams();
        await().atMost(PATIENCE).until(answers::hasQueuedThreads);

        assertThat(first.listShards(r -> r.streamARN(stream.arn()))).succeedsWithin(PATIENCE);

        assertThat(other.openConnections()).isZero();
        answers.release(100);
        assertThat(resolving).succeedsWithin(PATIENCE);
      }
    }
  }

  @Test
  void aHostThatIsNotFoundFailsItsCallAndIsLookedUpAgain() {
    AtomicBoolean known = new AtomicBoolean();
    NetworkThread.Resolver resolver =
        host -> {
          if (!known.get()) {
            throw new UnknownHostException(host);
          }
        };
    try (Transport transport = transport(resolver)) {
      KinesisAsyncClient client = client(transport, emulator.endpoint());
      Throwable error = catchThrowable(() -> client.listStreams().join());

      assertThat(SdkClients.failure("ListStreams", "*", emulator.endpoint(), error))
          .hasMessageContaining("UnknownHostException")
          .matches(failure -> failure.kind() == FailureKind.RETRYABLE);
      known.set(true);
      assertThat(client.listStreams()).succeedsWithin(PATIENCE);
    }
  }

  @Test
  void aLookupDoesNotFailItsConnectionBeforeThePoolListens() {
    CountDownLatch lookups = new CountDownLatch(2);
    NetworkThread.Resolver resolver =
        host -> {
          lookups.countDown();
          throw new UnknownHostException(host);
        };
    try (NetworkThread thread = new NetworkThread(resolver)) {
      Callable<Boolean> failsAtOnce =
          () -> {
            var first = thread.register(new NetworkThread.Connection("first"));
            // Lookups take turns, so the first is over when the second begins.
            thread.register(new NetworkThread.Connection("second"));
            lookups.await();
            return first.isDone();
          };

      assertThat(thread.submit(failsAtOnce)).succeedsWithin(PATIENCE).isEqualTo(false);
    }
  }

  @Test
  void aConnectionWithoutTheExpectedCodecFails() {
    EmbeddedChannel connection = new EmbeddedChannel(new ConnectionSetup(null, null));

    Throwable thrown =
        catchThrowable(() -> connection.writeInbound(Unpooled.buffer().writeByte(0)));

    assertThat(SdkClients.failure("ListShards", Clients.STREAM, emulator.endpoint(), thrown).kind())
        .isEqualTo(FailureKind.CLASS_PATH_CLASH);
  }

  private Transport transport(NetworkThread.Resolver resolver) {
    SourceConfig config = Clients.config(emulator.endpoint());
    return new Transport(config, new AwsOptions(config.aws), resolver);
  }

  private static KinesisAsyncClient client(Transport transport, URI endpoint) {
    return KinesisAsyncClient.builder()
        .region(Region.US_EAST_1)
        .endpointOverride(endpoint)
        .httpClient(transport.kinesis())
        .overrideConfiguration(
            c ->
                c.retryStrategy(AwsRetryStrategy.doNotRetry())
                    .scheduledExecutorService(transport.thread()))
        .asyncConfiguration(
            c ->
                c.advancedOption(
                    SdkAdvancedAsyncClientOption.FUTURE_COMPLETION_EXECUTOR, Runnable::run))
        .build();
  }

  private List<Body> onOneConnection(EmulatedStream stream) {
    String consumer = stream.registerConsumer("test");
    List<Body> bodies = new ArrayList<>();
    stream.openShardIds().forEach(id -> bodies.add(Body.of(kinesis, consumer, id).awaitOpen()));
    assertThat(emulator.openConnections()).isOne();
    return bodies;
  }
}
