package io.kinesisefo.sdk.body;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.interceptor.SdkInternalExecutionAttribute;
import software.amazon.awssdk.http.SdkHttpExecutionAttribute;
import software.amazon.awssdk.http.SdkHttpExecutionAttributes;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.async.SdkAsyncHttpResponseHandler;

/**
 * Hands the body of a subscription or a poll to the source instead of the SDK's decoder, which
 * copies each record many times. Signing, endpoints, transport and refusals stay the SDK's.
 *
 * <p>The mark on a request is an internal attribute of the SDK. If a version drops it, the SDK
 * decodes the body itself, and the receivers make that an error.
 */
@Internal
public final class RawBodyHttpClient implements SdkAsyncHttpClient {
  private static final SdkHttpExecutionAttribute<BodyReceiver> RECEIVER =
      new SdkHttpExecutionAttribute<>(BodyReceiver.class) {};

  /** The SDK sees only these of a diverted reply. The others describe a body that it lacks. */
  public static final List<String> REQUEST_ID_HEADERS = List.of("x-amzn-RequestId", "x-amz-id-2");

  private final SdkAsyncHttpClient calls;
  private final SdkAsyncHttpClient subscriptions;
  private final Map<String, BodyReceiver> unsent;

  /** A receiver waits in {@code unsent} for the {@link BodyTap} of its connection. */
  public RawBodyHttpClient(
      SdkAsyncHttpClient calls,
      SdkAsyncHttpClient subscriptions,
      Map<String, BodyReceiver> unsent) {
    this.calls = calls;
    this.subscriptions = subscriptions;
    this.unsent = unsent;
  }

  /** Marks a request whose reply goes to the receiver. */
  public static AwsRequestOverrideConfiguration divert(
      AwsRequestOverrideConfiguration overrides, BodyReceiver receiver) {
    return overrides.toBuilder()
        .putExecutionAttribute(
            SdkInternalExecutionAttribute.SDK_HTTP_EXECUTION_ATTRIBUTES,
            SdkHttpExecutionAttributes.builder().put(RECEIVER, receiver).build())
        .build();
  }

  /** The SDK's request has no {@code toBuilder}. */
  public static AsyncExecuteRequest.Builder copy(AsyncExecuteRequest request) {
    return AsyncExecuteRequest.builder()
        .request(request.request())
        .requestContentPublisher(request.requestContentPublisher())
        .fullDuplex(request.fullDuplex())
        .responseHandler(request.responseHandler());
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Failures go to the call's own future.
  public CompletableFuture<Void> execute(AsyncExecuteRequest request) {
    BodyReceiver receiver = request.httpExecutionAttributes().getAttribute(RECEIVER);
    if (receiver == null) {
      return calls.execute(request);
    }
    AsyncExecuteRequest diverted =
        copy(request).responseHandler(new Diverter(request, receiver)).build();

    String id = request.request().firstMatchingHeader(BodyTap.ID_HEADER).orElse("");
    unsent.put(id, receiver);
    CompletableFuture<Void> call =
        (receiver.isSubscription() ? subscriptions : calls).execute(diverted);
    call.whenComplete((done, error) -> unsent.remove(id));
    return call;
  }

  @Override
  public String clientName() {
    return calls.clientName();
  }

  @Override
  public void close() {
    try (subscriptions) {
      calls.close();
    }
  }

  /** Runs on the network thread. */
  private static final class Diverter implements SdkAsyncHttpResponseHandler {
    private final AsyncExecuteRequest call;
    private final SdkAsyncHttpResponseHandler sdk;
    private final BodyReceiver receiver;
    private volatile @Nullable SdkHttpResponse accepted;

    Diverter(AsyncExecuteRequest call, BodyReceiver receiver) {
      this.call = call;
      this.sdk = call.responseHandler();
      this.receiver = receiver;
    }

    @Override
    public void onHeaders(SdkHttpResponse response) {
      accepted = response.isSuccessful() ? response : null;
      SdkHttpResponse.Builder bare = SdkHttpResponse.builder().statusCode(200);
      REQUEST_ID_HEADERS.forEach(
          name -> response.firstMatchingHeader(name).ifPresent(id -> bare.putHeader(name, id)));
      sdk.onHeaders(response.isSuccessful() ? bare.build() : response);
    }

    @Override
    public void onStream(Publisher<ByteBuffer> body) {
      SdkHttpResponse response = accepted;
      if (response == null) {
        sdk.onStream(body);
      } else {
        receiver.accepted(call, response, body);
      }
    }

    @Override
    public void onError(Throwable error) {
      if (accepted != null) {
        receiver.onError(error);
      }
      sdk.onError(error);
    }
  }
}
