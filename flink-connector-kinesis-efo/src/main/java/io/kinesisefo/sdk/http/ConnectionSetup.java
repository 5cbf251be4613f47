package io.kinesisefo.sdk.http;

import io.kinesisefo.config.aws.ProxyUrl;
import io.kinesisefo.sdk.body.BodyTap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * Puts the source's handlers behind the codecs that the SDK adds to a connection. The SDK has no
 * hook for that, so this waits for the first bytes to arrive. If the codec is not there by then,
 * the SDK has changed, and the connection fails. Network thread only.
 */
final class ConnectionSetup extends ChannelInboundHandlerAdapter {
  private final @Nullable BodyTap tap;

  /** Null once its answer is being watched, or if the connection is direct. */
  private @Nullable ProxyUrl proxy;

  /** A connection in HTTP/1.1 has no tap. */
  ConnectionSetup(@Nullable ProxyUrl proxy, @Nullable BodyTap tap) {
    this.proxy = proxy;
    this.tap = tap;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) {
    ChannelPipeline pipeline = context.pipeline();
    ChannelHandlerContext http1 = pipeline.context(HttpClientCodec.class);
    ChannelHandlerContext http2 = pipeline.context(Http2FrameCodec.class);
    boolean done = false;
    if (http1 != null && proxy != null) {
      pipeline.addAfter(http1.name(), null, new TunnelReply(proxy));
      proxy = null;
    } else if (http2 != null && proxy == null && tap != null) {
      economize(pipeline, http2);
      pipeline.addAfter(http2.name(), null, tap);
      done = true;
    } else if (http1 != null) {
      done = tap == null; // Otherwise the tunnel is still opening.
    } else if (context.channel().isActive()) {
      ReferenceCountUtil.release(bytes);
      throw new LinkageError("the SDK's connection lacks the codec that the connector expects");
    }
    context.fireChannelRead(bytes);
    if (done) {
      pipeline.remove(this);
    }
  }

  /** By default, each codec copies all that it reads into a buffer that keeps having to grow. */
  private static void economize(ChannelPipeline pipeline, ChannelHandlerContext http2) {
    Http2FrameCodec codec = (Http2FrameCodec) http2.handler();
    codec.setCumulator(ByteToMessageDecoder.COMPOSITE_CUMULATOR);
    codec.setDiscardAfterReads(1);
    SslHandler tls = pipeline.get(SslHandler.class);
    if (tls != null) {
      tls.setDiscardAfterReads(1);

      pipeline.addBefore(http2.name(), null, new EmptyFlushes());
    }
  }
}
