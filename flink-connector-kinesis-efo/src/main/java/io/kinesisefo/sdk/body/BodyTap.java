package io.kinesisefo.sdk.body;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2ResetFrame;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.annotation.Internal;

/**
 * Takes the bodies of one connection's subscriptions and polls straight from the HTTP/2 codec. The
 * SDK would copy each frame again, and renew a window a few frames at a time, which together cost
 * more than decrypting them. It still sees a response's headers and end, and the whole of a
 * refusal. Network thread only.
 */
@Internal
public final class BodyTap extends ChannelDuplexHandler {
  /** The SDK gives each request a value of its own in this header. */
  static final String ID_HEADER = "amz-sdk-invocation-id";

  /** So wide that only the streams' windows limit what arrives. */
  private static final int CONNECTION_BYTES = 1 << 30;

  private final Map<String, BodyReceiver> unsent;

  private final StreamWindow.Allowance allowance;

  // By stream id.
  private final Map<Integer, BodyReceiver> sent = new HashMap<>();
  private final Map<Integer, StreamWindow> accepted = new HashMap<>();

  /** It finds a request's receiver in {@code unsent}, by the request's {@link #ID_HEADER}. */
  public BodyTap(Map<String, BodyReceiver> unsent, StreamWindow.Allowance allowance) {
    this.unsent = unsent;

    this.allowance = allowance;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) throws Http2Exception {
    Http2Connection connection = connection(context);
    connection
        .local()
        .flowController()
        .incrementWindowSize(connection.connectionStream(), CONNECTION_BYTES);
    connection.addListener(
        new Http2ConnectionAdapter() {
          @Override
          public void onStreamClosed(Http2Stream stream) {
            sent.remove(stream.id());
            Optional.ofNullable(accepted.remove(stream.id())).ifPresent(StreamWindow::close);
          }
        });
    context.flush();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It is the promise.
  public void write(ChannelHandlerContext context, Object frame, ChannelPromise promise) {
    context.write(frame, promise);
    // Only now has the stream got its id.
    if (frame instanceof Http2HeadersFrame) {
      Http2HeadersFrame request = (Http2HeadersFrame) frame;
      BodyReceiver receiver = unsent.remove(request.headers().get(ID_HEADER, "").toString());
      if (receiver != null) {
        sent.put(request.stream().id(), receiver);
      }
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object frame) throws Http2Exception {
    if (frame instanceof Http2HeadersFrame) {
      tapIfAccepted(context, (Http2HeadersFrame) frame);
    } else if (frame instanceof Http2ResetFrame) {
      Optional.ofNullable(sent.get(((Http2ResetFrame) frame).stream().id()))
          .ifPresent(BodyReceiver::reset);
    }
    if (frame instanceof Http2DataFrame
        && accepted.containsKey(((Http2DataFrame) frame).stream().id())) {
      take(context, (Http2DataFrame) frame);
    } else {
      context.fireChannelRead(frame);
    }
  }

  private void tapIfAccepted(ChannelHandlerContext context, Http2HeadersFrame response) {
    int id = response.stream().id();
    Http2Headers headers = response.headers();
    BodyReceiver receiver = sent.get(id);
    if (receiver == null || HttpStatusClass.valueOf(headers.status()) != HttpStatusClass.SUCCESS) {
      return;
    }
    Http2Connection connection = connection(context);
    StreamWindow window =
        new StreamWindow(
            context, connection.local().flowController(), connection.stream(id), allowance);
    accepted.put(id, window);
    receiver.tapped(headers, window);
    headers.remove("content-length"); // The SDK would miss those bytes.
  }

  private void take(ChannelHandlerContext context, Http2DataFrame frame) throws Http2Exception {
    int id = frame.stream().id();
    int bytes = frame.content().readableBytes();
    try {
      requireNonNull(sent.get(id)).received(frame.content());
    } finally {
      frame.release();
    }
    requireNonNull(accepted.get(id)).received(bytes, frame.initialFlowControlledBytes());
    if (frame.isEndStream()) {
      context.fireChannelRead(new DefaultHttp2DataFrame(true).stream(frame.stream()));
    }
  }

  private static Http2Connection connection(ChannelHandlerContext context) {
    return requireNonNull(context.pipeline().get(Http2FrameCodec.class)).connection();
  }
}
