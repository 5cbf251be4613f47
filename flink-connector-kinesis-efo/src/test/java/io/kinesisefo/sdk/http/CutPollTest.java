package io.kinesisefo.sdk.http;

import static io.kinesisefo.sdk.Clients.STREAM;
import static io.kinesisefo.sdk.Clients.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.SdkKinesis;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2Headers;
import java.net.InetSocketAddress;
import java.net.URI;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A poll's reply over HTTP/2 that stops half way. The next one may well be whole. */
class CutPollTest {
  @AutoClose("shutdownGracefully")
  private final EventLoopGroup thread = new NioEventLoopGroup(1);

  @ParameterizedTest
  @CsvSource({"RESET,true", "RESET,false", "CLOSE,true", "CLOSE,false", "SILENCE,true"})
  void isRetried(String ending, boolean statesLength) {
    Channel server =
        new ServerBootstrap()
            .group(thread)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(Http2FrameCodecBuilder.forServer().build())
                        .addLast(new HalfReply(ending, statesLength));
                  }
                })
            .bind("127.0.0.1", 0)
            .syncUninterruptibly()
            .channel();
    int port = ((InetSocketAddress) server.localAddress()).getPort();
    String stall = "source.efo.stall.timeout=" + (ending.equals("SILENCE") ? "2s" : "60s");

    try (SdkKinesis kinesis = Clients.connect(URI.create("http://127.0.0.1:" + port), stall)) {
      KinesisFailure failure = failureOf(kinesis.getRecords(STREAM, "iterator", 1));

      assertThat(failure.kind()).isEqualTo(FailureKind.RETRYABLE);
      assertThat(failure.type().contains("Timeout")).isEqualTo(ending.equals("SILENCE"));
    }
  }

  private static final class HalfReply extends SimpleChannelInboundHandler<Http2DataFrame> {
    private final String ending;
    private final boolean statesLength;

    HalfReply(String ending, boolean statesLength) {
      this.ending = ending;
      this.statesLength = statesLength;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Http2DataFrame request) {
      if (!request.isEndStream()) {
        return;
      }
      Http2Headers headers = new DefaultHttp2Headers().status("200");
      if (statesLength) {
        headers.setInt("content-length", 100);
      }
      context.write(new DefaultHttp2HeadersFrame(headers).stream(request.stream()));
      context.write(
          new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(new byte[] {(byte) 0xbf}))
              .stream(request.stream()));
      context.channel().flush();
      if (ending.equals("RESET")) {
        context.writeAndFlush(
            new DefaultHttp2ResetFrame(Http2Error.INTERNAL_ERROR).stream(request.stream()));
      } else if (ending.equals("CLOSE")) {
        context.pipeline().firstContext().close();
      }
    }
  }
}
