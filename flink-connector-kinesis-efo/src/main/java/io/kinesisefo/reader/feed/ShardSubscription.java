package io.kinesisefo.reader.feed;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.split.StartingPosition;
import io.kinesisefo.wire.Frames;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * One SubscribeToShard call, from the request to its end. The listener's methods run on the network
 * thread, where they put frames together and pass them to the loop. Everything else belongs to the
 * task thread.
 */
final class ShardSubscription implements Kinesis.Listener {
  static final String STALLED = "Stalled";

  private final Loop loop;
  private final long stallMillis;
  private final String consumerArn;
  private final ByteBudget.Account budget;
  private final Runnable wakeOwner;
  private final FrameQueue frames;
  private Kinesis.@Nullable Subscription call;
  private State state = State.CALLING;
  private @Nullable KinesisFailure failure;
  private boolean endedInsideFrame;

  private long waitingSince;
  private long openedAt = -1;
  private long dateMillis;

  /** How much of the body has been asked for. The network thread reads it. */
  private volatile long requested;

  /** The network thread uses it. It goes with the call, since it may hold a large array. */
  private volatile @Nullable FrameAssembler assembler;

  /** The network thread writes it. */
  private volatile long lastChunkAt;

  private enum State {
    CALLING,
    OPEN,
    /** The body is over, but what it brought is still to be delivered. */
    ENDED,
    CLOSED
  }

  ShardSubscription(
      SourceConfig config,
      Loop loop,
      String consumerArn,
      ByteBudget.Account budget,
      Runnable wakeOwner) {

    this.loop = loop;
    this.stallMillis = config.stallTimeoutMillis;
    this.consumerArn = consumerArn;
    this.budget = budget;
    this.wakeOwner = wakeOwner;
    frames = new FrameQueue(budget);
    assembler = new FrameAssembler(consumerArn, () -> requested, new Arrivals());
  }

  void open(Kinesis kinesis, String shardId, StartingPosition start) {
    waitingSince = loop.now();
    call = kinesis.subscribe(consumerArn, shardId, start, this);
    watchAfter(stallMillis);
  }

  @Override
  public void opened(long serviceMillis) {
    long at = loop.now();
    loop.execute(
        () -> {
          if (state == State.CALLING) {
            state = State.OPEN;
            openedAt = at;
            dateMillis = serviceMillis;
            pull();
          }
        });
  }

  @Override
  public void chunk(ByteBuffer bytes) {
    lastChunkAt = loop.now();
    try {
      Optional.ofNullable(assembler).ifPresent(open -> open.add(bytes));
    } catch (OutOfMemoryError e) {
      // Netty would only close the connection, and the same event would come again.
      assembler = null;
      loop.execute(() -> ExceptionUtils.rethrow(e));
    }
  }

  @Override
  public void ended(@Nullable KinesisFailure cause) {
    boolean insideFrame =
        Optional.ofNullable(assembler).filter(FrameAssembler::isInsideFrame).isPresent();
    loop.execute(
        () -> {
          endedInsideFrame = insideFrame;
          end(cause);
        });
  }

  /** The next event, if one is here. Throws the failure that ended it, after all events before. */
  @Nullable Delivery poll() {
    for (FrameQueue.Frame frame = frames.poll(); frame != null; frame = frames.poll()) {
      Delivery delivery = decode(frame);
      pull();
      if (delivery != null) {
        return delivery;
      }
    }
    if (isOver() && failure != null) {
      throw failure;
    }
    if (isOver() && endedInsideFrame) {
      throw Frames.cutShort(consumerArn, "the response ended inside a frame");
    }
    return null;
  }

  private @Nullable Delivery decode(FrameQueue.Frame frame) {
    long cost = FrameQueue.cost(frame.bytes.length);
    Batch batch = null;
    try {
      batch = Frames.decode(frame.bytes, consumerArn, dateMillis + frame.receivedAt - openedAt);
    } finally {
      budget.release(batch == null ? cost : 0);
    }
    return batch == null ? null : new Delivery(batch, cost, dateMillis, openedAt, frame.receivedAt);
  }

  /** Adds the call's request ids to a failure. */
  KinesisFailure identify(KinesisFailure found) {
    return call == null ? found : call.identify(found);
  }

  boolean isOver() {
    return state == State.ENDED && frames.waitsForKinesis() && !frames.canPoll();
  }

  /** Whether it is open, and no event is here or on its way. */
  boolean isSilent() {
    return state == State.OPEN && frames.isEmpty();
  }

  /** Whether it is open, and only Kinesis keeps it from delivering. */
  boolean waitsForKinesis() {
    return state == State.OPEN && frames.waitsForKinesis() && !frames.canPoll();
  }

  /** When Kinesis accepted it, or -1. */
  long openedAt() {
    return openedAt;
  }

  /** Gets the budget for the frames that it knows of, and asks for what the next one lacks. */
  void pull() {
    frames.grant();
    long wanted = frames.wantedBytes();
    if (state == State.OPEN && call != null && wanted > requested) {
      waitingSince = loop.now();
      long more = wanted - requested;
      requested = wanted;
      call.request(more);
    }
    if (frames.canPoll() || isOver()) {
      wakeOwner.run();
    }
  }

  void close() {
    end(null);
    state = State.CLOSED;
    frames.discard();
  }

  private void watchAfter(long delayMillis) {
    long dueAt = loop.now() + delayMillis;
    loop.schedule(delayMillis, () -> watch(dueAt));
  }

  /**
   * Silence counts only while we are the ones who wait: back-pressure is no stall. A blocked task
   * runs this late, and the frames that have come since {@code dueAt} are behind it in the loop.
   */
  private void watch(long dueAt) {
    long since = Math.max(waitingSince, lastChunkAt);
    long silent = frames.waitsForKinesis() ? Math.max(0, dueAt - since) : 0;
    if (silent >= stallMillis) {
      String detail = "nothing came for " + silent + " ms (source.efo.stall.timeout)";
      end(
          KinesisFailure.named(
              "SubscribeToShard", consumerArn, STALLED, detail, FailureKind.RETRYABLE));
    } else if (state == State.CALLING || state == State.OPEN) {
      watchAfter(stallMillis - silent);
    }
  }

  private void end(@Nullable KinesisFailure cause) {
    if (call != null && (state == State.CALLING || state == State.OPEN)) {
      state = State.ENDED;
      failure = cause;
      assembler = null;
      call.cancel();
      wakeOwner.run();
    }
  }

  /** Runs on the network thread. */
  private final class Arrivals implements FrameAssembler.Listener {
    @Override
    public void begun(int length) {
      pass(() -> frames.begun(length));
    }

    @Override
    public void completed(byte[] bytes) {
      FrameQueue.Frame frame = new FrameQueue.Frame(bytes, lastChunkAt);
      pass(() -> frames.completed(frame));
    }

    @Override
    public void damaged(KinesisFailure damage) {
      pass(() -> frames.damaged(damage));
    }

    private void pass(Runnable news) {
      loop.execute(
          () -> {
            if (state == State.OPEN) {
              news.run();
              pull();
            }
          });
    }
  }
}
