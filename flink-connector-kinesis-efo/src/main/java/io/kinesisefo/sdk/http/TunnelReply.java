package io.kinesisefo.sdk.http;

import io.kinesisefo.config.aws.ProxyUrl;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;

/**
 * Reads a proxy's answer to CONNECT before the SDK does. The SDK drops the status, which tells a
 * wrong password from a proxy that is restarting. Network thread only.
 */
final class TunnelReply extends ChannelInboundHandlerAdapter {
  private final ProxyUrl proxy;

  TunnelReply(ProxyUrl proxy) {
    this.proxy = proxy;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    int status = message instanceof HttpResponse ? ((HttpResponse) message).status().code() : 0;
    if (status == 200) {
      context.fireChannelRead(message);
      context.pipeline().remove(this);
      return;
    }
    ReferenceCountUtil.release(message);
    if (status != 0) { // Otherwise it is the body of a refusal.
      context.fireExceptionCaught(new ProxyRefusal(proxy, status));
    }
  }

  /** The proxy would not open a tunnel. */
  static final class ProxyRefusal extends IOException {
    private static final long serialVersionUID = 1L;

    final int status;

    ProxyRefusal(ProxyUrl proxy, int status) {
      super("the proxy " + proxy + " answered CONNECT with status " + status);
      this.status = status;
    }
  }
}
