package io.kinesisefo.sdk.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;

/**
 * Drops the flushes that follow no write. The HTTP/2 codec flushes after every read, and TLS then
 * sets out to encrypt nothing. Network thread only.
 */
final class EmptyFlushes extends ChannelOutboundHandlerAdapter {
  /** The codec may have written before this was added. */
  private boolean written = true;

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It is the promise.
  public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
    written = true;
    context.write(bytes, promise);
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    if (written) {
      written = false;
      context.flush();
    }
  }
}
