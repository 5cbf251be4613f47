package io.kinesisefo.sdk;

import static io.kinesisefo.sdk.Clients.PATIENCE;
import static java.util.stream.Collectors.toList;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.split.StartingPosition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A subscription that counts its bytes, and asks only for those that the test asks for. */
public final class Body implements Kinesis.Listener {
  private static final int EVENT_BYTES = 16 << 10;

  public final AtomicLong bytes = new AtomicLong();
  public final CompletableFuture<@Nullable KinesisFailure> end = new CompletableFuture<>();
  public Kinesis.Subscription subscription;
  private volatile boolean opened;
  private long requested;

  public static Body of(Kinesis kinesis, String consumer, String shard) {
    Body body = new Body();
    body.subscription = kinesis.subscribe(consumer, shard, StartingPosition.TRIM_HORIZON, body);
    return body;
  }

  /** Subscribes to all shards at once, with a new consumer of this name. */
  public static List<Body> ofAll(Kinesis kinesis, EmulatedStream stream, String consumerName) {
    String consumer = stream.registerConsumer(consumerName);
    List<Body> bodies =
        stream.openShardIds().stream().map(shard -> of(kinesis, consumer, shard)).collect(toList());
    bodies.forEach(Body::awaitOpen);
    return bodies;
  }

  public Body awaitOpen() {
    if (!opened) {
      await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE).until(() -> opened);
    }
    return this;
  }

  /** What has arrived beyond demand. */
  public long heldBytes() {
    return bytes.get() - requested;
  }

  /** Asks for this many more bytes, as a reader of small events would, and waits for them. */
  public void take(long count) {
    for (long left = count; left > 0; left -= EVENT_BYTES) {
      subscription.request(Math.min(left, EVENT_BYTES));
      requested += Math.min(left, EVENT_BYTES);
      awaitRequested();
    }
  }

  private void awaitRequested() {
    long total = requested;
    if (bytes.get() >= total) {
      return;
    }
    await().pollInterval(Duration.ofMillis(2)).atMost(PATIENCE).until(() -> bytes.get() >= total);
  }

  @Override
  public void opened(long serviceMillis) {
    opened = true;
  }

  @Override
  public void chunk(ByteBuffer chunk) {
    bytes.addAndGet(chunk.remaining());
  }

  @Override
  public void ended(@Nullable KinesisFailure failure) {
    end.complete(failure);
  }
}
