package io.kinesisefo.sdk.http;

import io.kinesisefo.sdk.body.RawBodyHttpClient;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.async.SdkHttpContentPublisher;
import software.amazon.awssdk.utils.CompletableFutureUtils;

/**
 * The connections for one kind of call. Each host has a client of the SDK, since proxies differ.
 *
 * <p>The SDK opens a connection for every request that finds no room on an established one, so a
 * thousand shards would open a thousand. Here a host's requests queue in a few lanes, and each
 * waits until the one before it is being sent. No request waits for another's response.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures go to the request's own future.
final class ConnectionPool implements SdkAsyncHttpClient {
  /** One connection that hangs must not hold up the others for long. */
  private static final long PATIENCE_MILLIS = 1_000;

  /** How many connections to a host may be opening at once. */
  private static final int LANES = 8;

  private final Map<String, SdkAsyncHttpClient> byHost = new ConcurrentHashMap<>();
  private final Map<String, CompletableFuture<@Nullable Void>> lastInLane =
      new ConcurrentHashMap<>();
  private final AtomicLong requests = new AtomicLong();
  private final Function<URI, SdkAsyncHttpClient> newClient;
  private final ScheduledExecutorService network;

  ConnectionPool(Function<URI, SdkAsyncHttpClient> newClient, ScheduledExecutorService network) {
    this.newClient = newClient;
    this.network = network;
  }

  @Override
  public CompletableFuture<Void> execute(AsyncExecuteRequest request) {
    SdkHttpRequest target = request.request();
    String host = target.protocol() + "://" + target.host() + ":" + target.port();
    SdkAsyncHttpClient client = byHost.computeIfAbsent(host, newClient.compose(URI::create));
    CompletableFuture<Void> result = new CompletableFuture<>();
    CompletableFuture<@Nullable Void> sent = new CompletableFuture<>();
    Optional.ofNullable(lastInLane.put(host + " " + requests.getAndIncrement() % LANES, sent))
        .orElse(CompletableFuture.completedFuture(null))
        .thenRunAsync(() -> send(client, request, sent, result), network)
        .exceptionally(
            error -> {
              sent.complete(null);
              request.responseHandler().onError(error);
              result.completeExceptionally(error);
              return null;
            });
    return result;
  }

  @Override
  public String clientName() {
    return "NettyNio";
  }

  @Override
  public void close() {
    byHost.values().forEach(SdkAsyncHttpClient::close);
  }

  private void send(
      SdkAsyncHttpClient client,
      AsyncExecuteRequest request,
      CompletableFuture<@Nullable Void> sent,
      CompletableFuture<Void> result) {
    if (result.isDone()) {
      sent.complete(null); // It was cancelled, or timed out, while it waited.
      return;
    }
    Future<?> timer =
        network.schedule(() -> sent.complete(null), PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    sent.thenRun(() -> timer.cancel(false));
    // The client asks for a request's body once it has a stream to send it on.
    SdkHttpContentPublisher content = request.requestContentPublisher();
    RequestBody body =
        new RequestBody(
            content.contentLength(),
            subscriber -> {
              content.subscribe(subscriber);
              sent.complete(null);
            });
    CompletableFuture<Void> call =
        client.execute(RawBodyHttpClient.copy(request).requestContentPublisher(body).build());
    call.whenComplete((done, error) -> sent.complete(null));
    CompletableFutureUtils.forwardResultTo(call, result);
    CompletableFutureUtils.forwardExceptionTo(result, call);
  }
}
