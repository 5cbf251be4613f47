package io.kinesisefo.sdk.http;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import software.amazon.awssdk.http.async.SdkHttpContentPublisher;

/** A request's bytes, as the SDK's HTTP client takes them. */
final class RequestBody implements SdkHttpContentPublisher {
  private final Optional<Long> length;
  private final Publisher<ByteBuffer> bytes;

  RequestBody(Optional<Long> length, Publisher<ByteBuffer> bytes) {
    this.length = length;
    this.bytes = bytes;
  }

  @Override
  public Optional<Long> contentLength() {
    return length;
  }

  @Override
  public void subscribe(Subscriber<? super ByteBuffer> subscriber) {
    bytes.subscribe(subscriber);
  }
}
