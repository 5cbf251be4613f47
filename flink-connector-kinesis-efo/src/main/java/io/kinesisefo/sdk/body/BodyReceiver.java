package io.kinesisefo.sdk.body;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2Headers;
import java.nio.ByteBuffer;
import org.apache.flink.annotation.Internal;
import org.reactivestreams.Publisher;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.http.async.AsyncExecuteRequest;

/**
 * Takes the body of a call that Kinesis has accepted, in the SDK's place. The bytes come from the
 * {@link BodyTap}, and the end from the SDK's transport. Network thread only.
 */
@Internal
public interface BodyReceiver {
  /** Subscriptions have connections of their own, with narrow windows. */
  boolean isSubscription();

  /** The response's headers have come on an HTTP/2 connection. */
  void tapped(Http2Headers headers, StreamWindow window);

  /** The buffer is only valid during this call. */
  void received(ByteBuf bytes);

  /** Kinesis has reset the stream, which the transport will report as the body's normal end. */
  default void reset() {}

  /**
   * The transport has seen the headers too. The SDK's call goes on until its response handler is
   * given an empty body or an error.
   *
   * @param untapped the bytes that were not tapped, and the body's end
   */
  void accepted(AsyncExecuteRequest call, SdkHttpResponse response, Publisher<ByteBuffer> untapped);

  /** The transport has failed since the headers came. */
  void onError(Throwable error);
}
