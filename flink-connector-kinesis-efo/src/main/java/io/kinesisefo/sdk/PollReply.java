package io.kinesisefo.sdk;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.sdk.body.BodyReceiver;
import io.kinesisefo.sdk.body.StreamWindow;
import io.kinesisefo.wire.BatchDecoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.Http2Headers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;
import software.amazon.awssdk.core.async.AsyncRequestBody;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;

/**
 * Collects the body of a reply to GetRecords, over either version of HTTP. The SDK gets an empty
 * reply once all has come, so its time-out covers the body too. Network thread only.
 */
final class PollReply implements BodyReceiver, Subscriber<ByteBuffer> {
  /** More than the largest reply. A header that claims more is not believed. */
  private static final int MOST_EXPECTED_BYTES = 32 << 20;

  private byte[] body = {};
  private int length;
  private int expectedBytes;
  private boolean wasReset;
  private @Nullable StreamWindow window;
  private @Nullable AsyncExecuteRequest call;
  private long serviceMillis;

  @Override
  public boolean isSubscription() {
    return false;
  }

  @Override
  public void tapped(Http2Headers headers, StreamWindow streamWindow) {
    window = streamWindow;
    expect(headers.get("content-length", "0"));
  }

  @Override
  public void received(ByteBuf bytes) {
    append(bytes);
    requireNonNull(window).request(bytes.readableBytes());
  }

  @Override
  public void reset() {
    wasReset = true;
  }

  @Override
  public void accepted(
      AsyncExecuteRequest accepted, SdkHttpResponse response, Publisher<ByteBuffer> untapped) {
    call = accepted;
    serviceMillis = SdkReplies.serviceMillis(response);
    response.firstMatchingHeader("Content-Length").ifPresent(this::expect);
    untapped.subscribe(this);
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    subscription.request(Long.MAX_VALUE);
  }

  @Override
  public void onNext(ByteBuffer bytes) {
    append(Unpooled.wrappedBuffer(bytes));
  }

  /** The transport fails the call itself. */
  @Override
  public void onError(Throwable error) {}

  /** A stream that was reset ends here too. */
  @Override
  public void onComplete() {
    if (wasReset) {
      requireNonNull(call)
          .responseHandler()
          .onError(new IOException("the reply's stream was reset"));
    } else {
      requireNonNull(call).responseHandler().onStream(AsyncRequestBody.empty());
    }
  }

  /** Decodes the body of a call that has succeeded. */
  Kinesis.Reply<Batch> decode() {
    if (call == null) {
      throw new LinkageError("the SDK kept a poll's body");
    }
    boolean isCbor = call.request().firstMatchingHeader("Content-Type").orElse("").contains("cbor");
    // The records keep the array, and the SDK can keep this object.
    byte[] whole = length == body.length ? body : Arrays.copyOf(body, length);
    body = new byte[0];
    return new Kinesis.Reply<>(
        BatchDecoder.ofReply(whole, isCbor).batch(serviceMillis), null, serviceMillis);
  }

  /** Netty has checked that the header is a number. */
  private void expect(CharSequence contentLength) {
    expectedBytes = (int) Math.min(Long.parseLong(contentLength.toString()), MOST_EXPECTED_BYTES);
  }

  private void append(ByteBuf bytes) {
    int needed = length + bytes.readableBytes();
    if (needed > body.length) {
      body = Arrays.copyOf(body, needed <= expectedBytes ? expectedBytes : 2 * needed);
    }
    bytes.getBytes(bytes.readerIndex(), body, length, bytes.readableBytes());
    length = needed;
  }
}
