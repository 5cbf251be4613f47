package io.kinesisefo.emulator;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http2.DefaultHttp2GoAwayFrame;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2StreamChannel;
import io.netty.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One SubscribeToShard response. Its state belongs to the channel's event loop; {@link #wake},
 * {@link #expire} and {@link #evict} may be called from any thread.
 *
 * <p>It writes one event at a time. A write completes only when the reader's window has let all of
 * it through, so a blocked reader costs the server one event.
 */
// A failed write or close means the client has gone. Only the event loop moves paidNanos on.
@SuppressWarnings({"FutureReturnValueIgnored", "NonAtomicVolatileUpdate"})
final class Subscription {
  final Shard shard;
  final long startedNanos = System.nanoTime();

  /** Whether the client ended the subscription. Any thread may read it. */
  volatile boolean cancelled;

  private final Api api;
  private final Settings settings;
  private final Channel channel;
  private final AtomicBoolean awake = new AtomicBoolean();
  private long cursor;
  private long lastEventNanos = startedNanos;

  /** When the throughput limit has paid for everything sent so far. Any thread may read it. */
  private volatile long paidNanos = startedNanos;

  private boolean eventDue = true;
  private boolean writing;
  private boolean silent;
  private boolean ended;
  private @Nullable ApiException doom;
  private @Nullable Future<?> timer;
  private final ChannelFutureListener onClose =
      unused -> {
        cancelled = true;
        release();
      };

  Subscription(Api api, Channel channel, Shard shard, long cursor) {
    this.api = api;
    this.settings = api.settings;
    this.channel = channel;
    this.shard = shard;
    this.cursor = cursor;
  }

  /** Makes the subscription fail as soon as it starts. */
  void doom(ApiException error) {
    doom = error;
  }

  /** The throughput limit belongs to a consumer's shard, so subscribing again gains nothing. */
  void follow(Subscription previous) {
    paidNanos = Math.max(startedNanos, previous.paidNanos);
  }

  void start() {
    api.subscriptions.add(this);
    shard.subscriptions.add(this);
    channel.closeFuture().addListener(onClose);
    channel.writeAndFlush(new DefaultHttpContent(EventFrames.initialResponse(channel.alloc())));
    if (doom != null) {
      end(doom);
    }
    awaitThroughput(this::pump);
    tick();
  }

  /** Looks for something to send, soon. */
  void wake() {
    if (!awake.get() && awake.compareAndSet(false, true)) {
      onLoop(
          () -> {
            awake.set(false);
            pump();
          });
    }
  }

  void expire() {
    onLoop(
        () -> {
          if (!silent) {
            end(null);
          }
        });
  }

  void evict(@Nullable ApiException error) {
    onLoop(() -> end(error));
  }

  private void onLoop(Runnable task) {
    try {
      channel.eventLoop().execute(task);
    } catch (RejectedExecutionException emulatorClosed) {
      shard.subscriptions.remove(this);
    }
  }

  /**
   * Keeps the heartbeat and the lifetime. It runs at least each second, to see changed settings.
   */
  private void tick() {
    if (ended || silent) {
      return;
    }
    long now = System.nanoTime();
    long untilExpiry = settings.subscriptionLifetime().toNanos() - (now - startedNanos);
    if (untilExpiry <= 0) {
      end(null);
      return;
    }
    long untilHeartbeat = settings.heartbeat().toNanos() - (now - lastEventNanos);
    if (untilHeartbeat <= 0) {
      eventDue = true;
      untilHeartbeat = settings.heartbeat().toNanos();
    }
    long wait = Math.min(TimeUnit.SECONDS.toNanos(1), Math.min(untilExpiry, untilHeartbeat));
    timer = channel.eventLoop().schedule(this::tick, wait, TimeUnit.NANOSECONDS);
    if (eventDue) {
      pump();
    }
  }

  private void pump() {
    if (ended || silent) {
      return;
    }
    if (shard.stream.deleted) {
      end(ApiException.notFound("Stream " + shard.stream.arn()));
      return;
    }
    if (writing) {
      return;
    }
    Batch batch =
        shard.readEvent(cursor, settings.maxEventRecords(), settings.maxEventBytes(), eventDue);
    if (batch == null) {
      return;
    }
    Rule fault = api.faults.hit(Rule.Kind.EVENT, Api.SUBSCRIBE, shard.stream.arn(), shard.id);
    if (fault == null) {
      sendEvent(batch);
    } else if (fault.breakage != null) {
      breakEvent(fault.breakage, batch);
    } else {
      end(ApiException.injected(requireNonNull(fault.errorType)));
    }
  }

  private void sendEvent(Batch batch) {
    ByteBuf frame = EventFrames.event(channel.alloc(), shard, batch);
    cursor = batch.cursor;
    eventDue = false;
    lastEventNanos = System.nanoTime();
    if (batch.endsShard()) {
      shard.endSentNanos = lastEventNanos;
      endWith(frame);
      return;
    }
    shard.lastContinuation.accumulateAndGet(cursor, Math::max);
    long rate = settings.subscriptionBytesPerSecond();
    // Up to a second of unused throughput is kept, so a short stall can be made up for.
    paidNanos =
        Math.max(paidNanos, lastEventNanos - TimeUnit.SECONDS.toNanos(1))
            + (rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(batch.bytes) / rate);
    writing = true;
    channel
        .writeAndFlush(new DefaultHttpContent(frame))
        .addListener(
            write -> {
              if (write.isSuccess()) {
                awaitThroughput(this::wake);
              } else {
                channel.close();
              }
            });
  }

  /** Sends nothing more until all that was sent has been paid for. */
  private void awaitThroughput(Runnable next) {
    long pause = paidNanos - System.nanoTime();
    writing = pause > 0;
    if (writing) {
      channel.eventLoop().schedule(() -> awaitThroughput(next), pause, TimeUnit.NANOSECONDS);
    } else {
      next.run();
    }
  }

  private void breakEvent(Breakage breakage, Batch batch) {
    boolean http2 = channel instanceof Http2StreamChannel;
    switch (breakage) {
      case BAD_CHECKSUM:
        ByteBuf corrupt = EventFrames.event(channel.alloc(), shard, batch);
        int last = corrupt.writerIndex() - 1;
        endWith(corrupt.setByte(last, ~corrupt.getByte(last)));
        break;
      case CUT_FRAME:
        ByteBuf cut = EventFrames.event(channel.alloc(), shard, batch);
        endWith(cut.writerIndex(cut.writerIndex() / 2));
        break;
      case END_WITHOUT_CHILDREN:
        endWith(EventFrames.endWithoutChildren(channel.alloc()));
        break;
      case COMPLETE:
        end(null);
        break;
      case SILENCE:
        silent = true;
        break;
      case RESET:
        release();
        channel.flush();
        if (http2) {
          channel.writeAndFlush(new DefaultHttp2ResetFrame(Http2Error.INTERNAL_ERROR));
        } else {
          channel.close();
        }
        break;
      default:
        release();
        channel.flush();
        dropConnection(http2 ? channel.parent() : channel, http2 && breakage == Breakage.GOAWAY);
    }
  }

  private static void dropConnection(Channel connection, boolean goAway) {
    if (goAway) {
      connection.write(new DefaultHttp2GoAwayFrame(Http2Error.INTERNAL_ERROR));
    }
    connection.flush();
    Link.drop(connection);
  }

  private void end(@Nullable ApiException error) {
    if (!ended) {
      endWith(error == null ? Unpooled.EMPTY_BUFFER : EventFrames.error(channel.alloc(), error));
    }
  }

  private void endWith(ByteBuf lastBytes) {
    release();
    channel.writeAndFlush(new DefaultLastHttpContent(lastBytes));
  }

  private void release() {
    ended = true;
    api.subscriptions.remove(this);
    shard.subscriptions.remove(this);
    channel.closeFuture().removeListener(onClose);
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
