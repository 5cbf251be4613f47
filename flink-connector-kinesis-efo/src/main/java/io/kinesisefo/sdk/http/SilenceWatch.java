package io.kinesisefo.sdk.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.DefaultHttp2PingFrame;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/**
 * Closes a connection on which nothing arrives, so that retries get a new one. It is the first
 * handler, and so also covers a proxy's tunnel and the handshakes, which the SDK's own health check
 * does not. Network thread only.
 *
 * <p>Half way, an HTTP/2 connection is pinged. A healthy one answers even if all its shards are
 * quiet or blocked. HTTP/1.1 has no ping, so it is closed once nothing has passed either way.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A connection that cannot write stays silent.
final class SilenceWatch extends IdleStateHandler {
  /** However short the stall time-out, a ping gets two seconds for its answer. */
  private static final long MIN_MILLIS = 4_000;

  private final long limitMillis;

  private SilenceWatch(long limitMillis, boolean http2) {
    super(http2 ? limitMillis / 2 : 0, 0, http2 ? 0 : limitMillis, TimeUnit.MILLISECONDS);
    this.limitMillis = limitMillis;
  }

  static SilenceWatch create(long stallTimeoutMillis, boolean http2) {
    // Dead connections should be gone before the first stalled shard tries again. Without a ping,
    // though, a slow call looks the same, and must get all its time.
    long limitMillis = http2 ? stallTimeoutMillis / 4 * 3 : stallTimeoutMillis;
    return new SilenceWatch(Math.max(MIN_MILLIS, limitMillis), http2);
  }

  @Override
  protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
    if (event.state() == IdleState.ALL_IDLE || !event.isFirst()) {
      context.fireExceptionCaught(
          new IOException("the connection was silent for " + limitMillis + " ms"));
      // From here, the close passes no handler that would wait to say goodbye.
      context.close();
    } else if (context.pipeline().get(Http2FrameCodec.class) != null) {
      context.channel().writeAndFlush(new DefaultHttp2PingFrame(0));
    }
  }
}
