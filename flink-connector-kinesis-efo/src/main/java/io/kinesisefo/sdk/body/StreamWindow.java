package io.kinesisefo.sdk.body;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2LocalFlowController;
import io.netty.handler.codec.http2.Http2Stream;
import org.apache.flink.annotation.Internal;

/**
 * The HTTP/2 flow control of one response. Kinesis may send what the reader has asked for, and one
 * window more. Network thread only, except that {@link #request} belongs to the thread that reads.
 *
 * <p>A subscription's window is both what a blocked shard holds outside the byte budget, and all
 * that a shard of small events gets in a round trip. So it starts narrow, and widens as it is read,
 * with bytes from the subtask's {@link Allowance}. No window keeps more of those than it leaves
 * free, so the busy shards end up with equal shares.
 */
@Internal
public final class StreamWindow {
  /** Enough for a shard's full rate within a region. */
  public static final int NARROW_BYTES = 96 << 10;

  /** The most that a window widens by. Enough for a shard's full rate across the world. */
  private static final long MOST_EXTRA_BYTES = 2 << 20;

  /** An event is asked for whole. One of this size fills a round trip without a wider window. */
  private static final long LARGE_EVENT_BYTES = 768 << 10;

  private final ChannelHandlerContext connection;
  private final Http2LocalFlowController flow;
  private final Http2Stream stream;

  private final Allowance allowance;
  private final int initialBytes;
  private long extraBytes;
  private long received;

  private boolean closed;

  /** All that the reader has asked for. The reading thread writes it. */
  private volatile long requested;

  /** The reading thread's: what it had asked for when it last woke the network thread. */
  private long requestedAtWake;

  /** How much of {@link #requested} the flow controller knows of. */
  private volatile long applied;

  StreamWindow(
      ChannelHandlerContext connection,
      Http2LocalFlowController flow,
      Http2Stream stream,
      Allowance allowance) {
    this.connection = connection;
    this.flow = flow;
    this.stream = stream;

    this.allowance = allowance;
    initialBytes = flow.initialWindowSize(stream);
  }

  /** A small request waits for the next frame, which the window still has room for. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
  public void request(long more) {
    requested += more;
    if (requested - Math.max(applied, requestedAtWake) >= initialBytes / 4) {
      requestedAtWake = requested;
      connection.executor().execute(this::applyAndFlush);
    }
  }

  /** Counts a DATA frame, which is {@code paddedBytes} long on the wire. */
  void received(int contentBytes, int paddedBytes) throws Http2Exception {
    received += contentBytes;

    apply();
    flow.consumeBytes(stream, paddedBytes);
  }

  void close() {
    closed = true;
    allowance.freeBytes += extraBytes;
  }

  /** Netty sends an update once Kinesis has only half of this size left. */
  private void apply() throws Http2Exception {
    long asked = requested;
    long step = asked - applied;
    applied = asked;
    // What Kinesis was allowed cannot be taken back, so a window changes only as fast as it is
    // read.
    long share = Math.min(MOST_EXTRA_BYTES, (extraBytes + allowance.freeBytes) / 2);
    long mostGrowth = step < LARGE_EVENT_BYTES ? step : 0;
    long change = Math.max(-step, Math.min(mostGrowth, share - extraBytes));
    extraBytes += change;
    allowance.freeBytes -= change;
    long size = Math.min(Integer.MAX_VALUE / 2, initialBytes + extraBytes + applied - received);
    flow.incrementWindowSize(stream, (int) size - flow.initialWindowSize(stream));
  }

  private void applyAndFlush() {
    if (closed) {
      return; // The reader can still ask for more, but Netty refuses to resize a closed stream.
    }
    try {
      apply();
      connection.flush();
    } catch (Http2Exception e) {
      connection.fireExceptionCaught(e);
    }
  }

  /** What all of a subtask's windows together may still be widened by. */
  public static final class Allowance {
    private long freeBytes;

    public Allowance(long bytes) {
      freeBytes = bytes;
    }
  }
}
