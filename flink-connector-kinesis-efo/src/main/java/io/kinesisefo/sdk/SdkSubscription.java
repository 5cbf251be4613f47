package io.kinesisefo.sdk;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.body.BodyReceiver;
import io.kinesisefo.sdk.body.StreamWindow;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardEventStream;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardResponseHandler;

/**
 * Folds the SDK's several ways to end a subscription into one call of the listener. The task, call
 * and network threads all meet here: each side writes its field, then reads {@code cancelled}.
 */
final class SdkSubscription implements Kinesis.Subscription, BodyReceiver, Subscriber<ByteBuffer> {
  private final Attempt attempt;
  private final Kinesis.Listener listener;
  private final Executor network;
  private final AtomicBoolean ended = new AtomicBoolean();

  private volatile boolean cancelled;
  private volatile @Nullable Future<?> call;
  private volatile @Nullable Subscription body;
  private volatile @Nullable StreamWindow window;

  SdkSubscription(Attempt attempt, Kinesis.Listener listener, Executor network) {
    this.network = network;
    this.attempt = attempt;
    this.listener = listener;
  }

  boolean isCancelled() {
    return cancelled;
  }

  CompletableFuture<Void> started(CompletableFuture<Void> sdkCall) {
    call = sdkCall;
    if (cancelled) {
      cancel();
    }
    return sdkCall;
  }

  /** The handler that the SDK insists on. It should see an empty body. */
  SubscribeToShardResponseHandler failOnEvents() {
    Consumer<SubscribeToShardEventStream> fail =
        event -> onError(new LinkageError("the SDK kept a subscription's body"));
    return SubscribeToShardResponseHandler.builder().subscriber(fail).build();
  }

  @Override
  public boolean isSubscription() {
    return true;
  }

  @Override
  public void tapped(Http2Headers headers, StreamWindow streamWindow) {
    window = streamWindow;
    listener.opened(SdkReplies.serviceMillis(Optional.ofNullable(headers.get("date"))));
  }

  @Override
  public void received(ByteBuf bytes) {
    for (ByteBuffer chunk : bytes.nioBuffers()) {
      listener.chunk(chunk);
    }
  }

  @Override
  public void accepted(
      AsyncExecuteRequest accepted, SdkHttpResponse response, Publisher<ByteBuffer> untapped) {
    if (window == null) {
      onError(new LinkageError("the SDK sent a subscription that its connection cannot identify"));
      cancelled = true;
    }
    untapped.subscribe(this);
    accepted.responseHandler().onStream(AsyncRequestBody.empty());
  }

  @Override
  public void request(long bytes) {
    requireNonNull(window).request(bytes);
  }

  @Override
  public KinesisFailure identify(KinesisFailure failure) {
    return failure.withRequestIds(attempt.requestIds);
  }

  @Override
  public void cancel() {
    cancelled = true;
    if (ended.get()) {
      return;
    }
    Subscription open = body;
    Future<?> pending = call;
    if (open != null) {
      open.cancel();
    } else if (pending != null) {
      pending.cancel(false);
    }
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    body = subscription;
    if (cancelled) {
      subscription.cancel();
    } else {
      subscription.request(Long.MAX_VALUE);
    }
  }

  /** Only the end comes this way. The connection has taken the bytes. */
  @Override
  public void onNext(ByteBuffer nothing) {}

  /** It can come on any thread, and the listener belongs to the network's. */
  @Override
  public void onError(Throwable error) {
    if (!ended.getAndSet(true) && !cancelled) {
      KinesisFailure failure = SdkFailures.of(attempt, error);
      network.execute(() -> listener.ended(failure));
    }
  }

  @Override
  public void onComplete() {
    if (!ended.getAndSet(true) && !cancelled) {
      network.execute(() -> listener.ended(null));
    }
  }
}
