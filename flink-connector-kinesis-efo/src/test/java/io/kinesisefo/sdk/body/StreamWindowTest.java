package io.kinesisefo.sdk.body;

import static io.kinesisefo.sdk.body.StreamWindow.NARROW_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http2.DefaultHttp2Connection;
import io.netty.handler.codec.http2.DefaultHttp2FrameWriter;
import io.netty.handler.codec.http2.DefaultHttp2LocalFlowController;
import io.netty.handler.codec.http2.Http2Connection;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2LocalFlowController;
import io.netty.handler.codec.http2.Http2Stream;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamWindowTest {
  private static final int ALLOWANCE = 1_200_000;

  private final EmbeddedChannel channel = new EmbeddedChannel(new ChannelInboundHandlerAdapter());
  private final ChannelHandlerContext context = channel.pipeline().firstContext();
  private final Http2Connection connection = new DefaultHttp2Connection(false);
  private final Http2LocalFlowController flow =
      new DefaultHttp2LocalFlowController(connection).frameWriter(new DefaultHttp2FrameWriter());
  private final StreamWindow.Allowance allowance = new StreamWindow.Allowance(ALLOWANCE);
  private int nextId = 1;

  @BeforeEach
  void connect() throws Http2Exception {
    flow.channelHandlerContext(context);
    flow.initialWindowSize(NARROW_BYTES);
  }

  @Test
  void opensByWhatTheReaderAsksForAndWidensByNoMore() throws Http2Exception {
    Shard shard = new Shard();

    shard.read(100_000);

    assertThat(flow.windowSize(shard.stream)).isEqualTo(NARROW_BYTES + 100_000 + 100_000);
  }

  @Test
  void staysNarrowForTheLargeEventsOfABacklog() throws Http2Exception {
    Shard shard = new Shard();

    shard.readEvent(1 << 20);

    assertThat(shard.extraBytes()).isZero();
  }

  @Test
  void shardsThatBecomeBusyLaterGetAnEqualShare() throws Http2Exception {
    Shard first = new Shard();
    first.read(5_000_000);
    assertThat(first.extraBytes()).isEqualTo(ALLOWANCE / 2);

    List<Shard> all = List.of(first, new Shard(), new Shard());
    for (int turn = 0; turn < 20; turn++) {
      all.forEach(shard -> shard.read(50_000));
      assertThat(all.stream().mapToLong(Shard::extraBytes).sum()).isLessThanOrEqualTo(ALLOWANCE);
    }

    assertThat(all)
        .allSatisfy(
            shard -> assertThat(shard.extraBytes()).isCloseTo(ALLOWANCE / 4, withinPercentage(1)));
  }

  @Test
  void aSubscriptionThatEndsGivesBackWhatItWasWidenedBy() throws Http2Exception {
    Shard ended = new Shard();
    ended.read(5_000_000);
    ended.window.close();
    Shard next = new Shard();

    next.read(5_000_000);

    assertThat(next.extraBytes()).isEqualTo(ALLOWANCE / 2);
  }

  @Test
  void ignoresARequestThatTheStreamsEndHasOvertaken() throws Http2Exception {
    Shard shard = new Shard();
    shard.window.request(1 << 20);
    shard.stream.close();
    shard.window.close();

    assertThatCode(channel::runPendingTasks).doesNotThrowAnyException();
  }

  private final class Shard {
    final Http2Stream stream;
    final StreamWindow window;
    private long requested;

    Shard() throws Http2Exception {
      nextId += 2;
      stream = connection.local().createStream(nextId, false);
      window = new StreamWindow(context, flow, stream, allowance);
    }

    /** In events of up to 100 KB. */
    void read(long bytes) {
      for (long left = bytes; left > 0; left -= 100_000) {
        readEvent(Math.min(left, 100_000));
      }
    }

    void readEvent(long bytes) {
      requested += bytes;
      window.request(bytes);
      channel.runPendingTasks();
    }

    long extraBytes() {
      return flow.initialWindowSize(stream) - requested - NARROW_BYTES;
    }
  }
}
