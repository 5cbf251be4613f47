package io.kinesisefo.sdk.http;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.reactivestreams.Publisher;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.async.SdkAsyncHttpResponseHandler;

/**
 * Lets the SDK's STS providers, which take only a blocking client, use the source's transport. The
 * SDK's light blocking client is built on the JDK's, which cannot log in to a proxy's tunnel.
 */
final class BlockingHttpClient implements SdkHttpClient {
  /** Every call waits behind this one, and the SDK tries it several times. */
  private static final long TIMEOUT_SECONDS = 10;

  private final SdkAsyncHttpClient transport;

  BlockingHttpClient(SdkAsyncHttpClient transport) {
    this.transport = transport;
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    return new Exchange(request);
  }

  @Override
  public String clientName() {
    return transport.clientName();
  }

  @Override
  public void close() {
    transport.close();
  }

  /** The caller waits in {@link #call}, while the network thread gathers the reply. */
  private final class Exchange implements ExecutableHttpRequest, SdkAsyncHttpResponseHandler {
    private final HttpExecuteRequest request;
    private final AsyncResponseTransformer<SdkHttpResponse, ResponseBytes<SdkHttpResponse>>
        gatherer = AsyncResponseTransformer.toBytes();
    private final CompletableFuture<ResponseBytes<SdkHttpResponse>> reply = gatherer.prepare();

    Exchange(HttpExecuteRequest request) {
      this.request = request;
    }

    @Override
    public HttpExecuteResponse call() throws IOException {
      Optional<ContentStreamProvider> content = request.contentStreamProvider();
      AsyncRequestBody body =
          AsyncRequestBody.fromBytes(
              content.isPresent() ? content.get().newStream().readAllBytes() : new byte[0]);
      CompletableFuture<Void> call =
          transport.execute(
              AsyncExecuteRequest.builder()
                  .request(request.httpRequest())
                  .requestContentPublisher(new RequestBody(body.contentLength(), body))
                  .responseHandler(this)
                  .build());
      String host = request.httpRequest().getUri().getAuthority();
      try {
        ResponseBytes<SdkHttpResponse> whole = reply.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        return HttpExecuteResponse.builder()
            .response(whole.response())
            .responseBody(AbortableInputStream.create(whole.asInputStream()))
            .build();
      } catch (ExecutionException e) {
        call.cancel(false);
        throw new IOException(Causes.root(e) + " (calling " + host + ")", e.getCause());
      } catch (TimeoutException e) {
        call.cancel(false);
        throw new IOException("no answer from " + host + " in " + TIMEOUT_SECONDS + " s", e);
      } catch (InterruptedException e) {
        call.cancel(false);
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while calling " + host);
      }
    }

    @Override
    public void abort() {
      onError(new InterruptedIOException("aborted"));
    }

    @Override
    public void onHeaders(SdkHttpResponse headers) {
      gatherer.onResponse(headers);
    }

    @Override
    public void onStream(Publisher<ByteBuffer> body) {
      gatherer.onStream(SdkPublisher.adapt(body));
    }

    @Override
    public void onError(Throwable error) {
      gatherer.exceptionOccurred(error);
    }
  }
}
