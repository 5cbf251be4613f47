package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.async.SdkAsyncHttpResponseHandler;

/**
 * Keeps the records of subscriptions and polls from the SDK, and tells the probe how many there
 * were. To count them all would be decoding, so it counts those of the first megabytes, and from
 * then on goes by size. The counters belong to the one network thread.
 */
final class DiscardingHttpClient implements SdkAsyncHttpClient {
  private static final int SAMPLE_BYTES = 8 << 20;
  private static final int LEAST_ENVELOPE_BYTES = 145;
  private static final int TAIL_BYTES = 512;
  private static final Pattern ONE_PER_RECORD = Pattern.compile("PartitionKey");
  private static final String DISCARDED = "Discarded-Bytes";

  /** The SDK polls in CBOR. These are the start of a map, and a key with its length before it. */
  private static final char CBOR_MAP = 0xBF;

  private static final String CBOR_ITERATOR_KEY = (char) 0x71 + "NextShardIterator";

  private final SdkAsyncHttpClient transport;
  private volatile CompletableFuture<Boolean> answer = new CompletableFuture<>();
  private long bytes;
  private long sampledBytes;
  private long sampledRecords;

  DiscardingHttpClient(SdkAsyncHttpClient transport) {
    this.transport = transport;
  }

  /** A little more than the payloads in a poll's reply came to. */
  long payloadBytes(SdkHttpResponse reply) {
    long size = Long.parseLong(reply.firstMatchingHeader(DISCARDED).orElseThrow());
    return size - recordsIn(size) * LEAST_ENVELOPE_BYTES;
  }

  /** Completes when the next subscription or poll is answered. */
  CompletableFuture<?> nextAnswer() {
    answer = new CompletableFuture<>();
    return answer;
  }

  @Override
  public CompletableFuture<Void> execute(AsyncExecuteRequest request) {
    String operation = request.request().firstMatchingHeader("X-Amz-Target").orElseThrow();
    if (!operation.endsWith(".SubscribeToShard") && !operation.endsWith(".GetRecords")) {
      return transport.execute(request);
    }
    return transport.execute(
        AsyncExecuteRequest.builder()
            .request(request.request())
            .requestContentPublisher(request.requestContentPublisher())
            .responseHandler(new Discarder(request.responseHandler()))
            .build());
  }

  @Override
  public void close() {
    transport.close();
  }

  private void count(ByteBuffer chunk) {
    bytes += chunk.remaining();
    if (sampledBytes < SAMPLE_BYTES) {
      sampledBytes = bytes;
      sampledRecords += ONE_PER_RECORD.matcher(text(chunk)).results().count();
    }
    Probe.INSTANCE.countTo(recordsIn(bytes));
  }

  private long recordsIn(long size) {
    return (long) ((double) size / sampledBytes * sampledRecords);
  }

  private static String text(ByteBuffer chunk) {
    return ISO_8859_1.decode(chunk.duplicate()).toString();
  }

  /** Gives the SDK only the end of a poll's reply, where the emulator puts the next iterator. */
  private final class Discarder implements SdkAsyncHttpResponseHandler, Subscriber<ByteBuffer> {
    private final SdkAsyncHttpResponseHandler sdk;
    private boolean accepted;
    private String tail = "";

    Discarder(SdkAsyncHttpResponseHandler sdk) {
      this.sdk = sdk;
    }

    @Override
    public void onHeaders(SdkHttpResponse response) {
      accepted = response.isSuccessful();
      String length = response.firstMatchingHeader("Content-Length").orElse("0");
      sdk.onHeaders(
          response.toBuilder().removeHeader("Content-Length").putHeader(DISCARDED, length).build());
      answer.complete(true);
    }

    @Override
    public void onStream(Publisher<ByteBuffer> body) {
      if (accepted) {
        body.subscribe(this);
      } else {
        sdk.onStream(body);
      }
    }

    @Override
    public void onError(Throwable error) {
      sdk.onError(error);
    }

    @Override
    public void onSubscribe(Subscription body) {
      body.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(ByteBuffer chunk) {
      count(chunk);
      tail += text(chunk.position(Math.max(chunk.position(), chunk.limit() - TAIL_BYTES)));
      tail = tail.substring(Math.max(0, tail.length() - TAIL_BYTES));
    }

    @Override
    public void onComplete() {
      int iterator = tail.lastIndexOf(CBOR_ITERATOR_KEY);
      String body = iterator < 0 ? "" : CBOR_MAP + tail.substring(iterator);
      sdk.onStream(AsyncRequestBody.fromString(body, ISO_8859_1));
    }
  }
}
