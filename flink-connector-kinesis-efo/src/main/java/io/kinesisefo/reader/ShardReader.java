package io.kinesisefo.reader;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.event.SplitFinishedEvent;
import io.kinesisefo.event.SplitLoadsEvent;
import io.kinesisefo.event.SplitUnreadableEvent;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loss.DataLoss;
import io.kinesisefo.loss.LossGuard;
import io.kinesisefo.loss.TrimCheck;
import io.kinesisefo.metrics.ArrivalRate;
import io.kinesisefo.metrics.Condition;
import io.kinesisefo.metrics.ShardMetrics;
import io.kinesisefo.reader.emit.Emitter;
import io.kinesisefo.reader.feed.ByteBudget;
import io.kinesisefo.reader.feed.Feed;
import io.kinesisefo.reader.feed.Feeds;
import io.kinesisefo.reader.limit.Limit;
import io.kinesisefo.reader.position.Cursor;
import io.kinesisefo.reader.position.Recovery;
import io.kinesisefo.reader.watermark.ShardWatermark;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.split.StartingPosition;
import io.kinesisefo.split.StreamInfo;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * Reads one split: from its {@link Feed}, past the {@link LossGuard}, up to its {@link Limit} or
 * the shard's end. Task thread only.
 */
final class ShardReader implements Feed.Owner, ShardWatermark.Progress {
  /** Proof may then take five seconds to come, so a quiet shard's time is at most 14 s old. */
  private static final long PROOF_AGE_MILLIS = 8_500;

  /** AWS refuses signatures from a clock that is five minutes off. This leaves a margin. */
  private static final long MOST_CLOCK_SKEW_MILLIS = 15 * 60_000;

  private enum State {
    /** It waits for its stream's {@link StreamInfo}. */
    STARTING,
    READING,
    CLOSED
  }

  private final ShardSplit assigned;
  private final Feeds feeds;
  private final ByteBudget.Account budget;
  private final LossGuard guard;

  private final Function<StreamInfo, Limit> limits;
  private final Emitter<?>.ShardOutput output;
  private final ShardMetrics metrics;
  private final FirstAnswer firstAnswer;
  private final Loop loop;
  private final Turns turns;
  private final Consumer<SourceEvent> enumerator;
  private final long createdAt;
  private final Cursor cursor;
  private final Recovery recovery;

  private State state = State.STARTING;
  private boolean paused;
  private Feed feed;
  private @Nullable StreamInfo stream;
  private @Nullable Limit limit;
  private @Nullable List<Shard> children;

  /** The batch in hand. It gets its {@link #batch} reader once the guard has let it pass. */
  private @Nullable Delivery delivery;

  private @Nullable BatchReader batch;
  private int emptyBatchesInARow;

  ShardReader(
      ShardSplit split,
      Feeds feeds,
      ByteBudget subtaskBudget,
      TrimCheck trimCheck,
      DataLoss dataLoss,
      Function<StreamInfo, Limit> limits,
      Emitter<?>.ShardOutput output,
      ShardMetrics metrics,
      FirstAnswer firstAnswer,
      Loop loop,
      Turns turns,
      Consumer<SourceEvent> enumerator) {
    this.assigned = split;
    this.feeds = feeds;
    this.limits = limits;
    this.output = output;
    this.metrics = metrics;
    this.firstAnswer = firstAnswer;
    this.loop = loop;
    this.turns = turns;
    this.enumerator = enumerator;
    createdAt = loop.now();
    cursor = new Cursor(split.position());
    children = split.children();
    recovery = new Recovery(() -> enumerator.accept(new SplitUnreadableEvent(snapshot())));
    budget = subtaskBudget.open(() -> loop.execute(this::onBudgetChange));
    metrics.watchBudget(budget::isWaiting);
    metrics.heldUp(Condition.STARTING);
    feed = feeds.configured(this, budget);
    guard = new LossGuard(trimCheck, dataLoss, this, this::wake);
    if (children != null) {
      close();
    }
  }

  ShardSplit snapshot() {
    return assigned.at(cursor.position(), children);
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  /** Empty until it has been measured. */
  Optional<SplitLoadsEvent.Load> load() {
    ArrivalRate rate = metrics.arrivalRate;
    return loop.now() - createdAt < SplitLoadsEvent.MEASURING_MILLIS
        ? Optional.empty()
        : Optional.of(new SplitLoadsEvent.Load(rate.recordsPerSecond(), rate.bytesPerSecond()));
  }

  @Override
  public boolean isQuiet() {
    return isReading() && metrics.condition() == Condition.QUIET;
  }

  /**
   * Past the stop, alignment would pause the shard for good, as the source's watermark ends there.
   */
  @Override
  public long readUpToMillis() {
    return Math.min(cursor.provenMillis(), stream == null ? Position.UNKNOWN : stream.stopMillis);
  }

  @Override
  public void watermarkIs(long millis, boolean isIdle) {
    metrics.watermarkIs(millis, isIdle);
  }

  /** Takes the facts of its own stream, if they are among these. */
  void offer(Map<String, StreamInfo> byArn) {
    StreamInfo info = byArn.get(assigned.streamArn());
    if (info == null || info.epoch != assigned.epoch()) {
      return;
    }
    stream = info;
    firstAnswer.calls(info);
    metrics.setRetention(info.retention.periodMillis());
    if (state == State.STARTING) {
      state = State.READING;
      limit = limits.apply(info);
      metrics.mayCall();
    }
    wake();
  }

  /**
   * Emits at most one user record. A batch's end is applied in the same call as its last record, so
   * no checkpoint falls between the two.
   *
   * @return false if the shard has to wait. It then wakes itself when there is more to do.
   */
  boolean read() {
    if (paused || !isReading()) {
      return false;
    }
    BatchReader current = batch != null || limit().isReached() ? batch : nextBatch();
    if (current != null && current.hasNext()) {
      current.next();
    }
    if (limit().isReached()) {
      finish();
    } else if (current != null && !current.hasNext()) {
      finishBatch(requireNonNull(delivery));
    }
    return current != null && isReading();
  }

  private boolean isReading() {
    return state == State.READING && !recovery.isAsking();
  }

  void turnEnded() {
    output.updateBacklog();
  }

  private @Nullable BatchReader nextBatch() {
    if (delivery == null) {
      delivery = feed.poll();
      if (delivery == null) {
        return null;
      }
      metrics.began(delivery);
      firstAnswer.came();
    }
    if (!mayEmit(delivery)) {
      return null;
    }
    recovery.batchCame(delivery.batch);
    emptyBatchesInARow = delivery.batch.records.isEmpty() ? emptyBatchesInARow + 1 : 0;

    batch = new BatchReader(delivery.batch.records, cursor, limit(), output);
    return batch;
  }

  private boolean mayEmit(Delivery next) {
    Position position = cursor.position();
    String lostNumber = recovery.lostNumber();
    if (lostNumber != null) {
      // Kinesis has served the shard from elsewhere, so the fault is the number's.
      guard.numberRefused(next, lostNumber);
      // Skipping up to a number that this source never read could skip the whole shard.
      boolean ours = position.lastArrivalMillis() != Position.UNKNOWN;
      cursor.set(ours ? position : Position.from(0).withReadUpTo(position.readUpToMillis()));
      return true;
    }
    if (recovery.startedByTime() && !stream().retention.isKnown()) {
      return false;
    }
    StartingPosition jump = limit().jump();
    Position from = jump == null ? position : Position.before(jump);
    if (guard.asksForDescription(next, from, stream().retention, loop.now())) {
      recovery.askIfThere();
      return false;
    }
    OptionalLong readUpTo = guard.judge(next, from, stream().retention);
    if (readUpTo.isPresent() && readUpTo.getAsLong() > position.readUpToMillis()) {
      cursor.set(position.withReadUpTo(readUpTo.getAsLong()));
    }
    return readUpTo.isPresent();
  }

  private void finishBatch(Delivery done) {
    dropBatch();
    if (recovery.isShardsEnd(done.batch)) {
      limit().shardEnded();
      children = done.batch.children;
    } else if (cursor.batchEmitted(done, feed.hasContinuations() ? done.batch.next : null)) {
      caughtUp(done);
    }
    boolean reconnect = limit().afterBatch(done, emptyBatchesInARow > 1);
    if (children != null || limit().isReached()) {
      finish();
    } else if (reconnect) {
      feed.reset();
    }
  }

  private void caughtUp(Delivery last) {
    metrics.quiet();
    long serviceMillis = last.latestMillis + loop.now() - last.receivedAt;
    long wait = cursor.provenMillis() + PROOF_AGE_MILLIS - serviceMillis;
    // A task that was blocked renews late, and has heard nothing of that time.
    feed.proveAfter(wait, () -> cursor.renewedAt(last.latestMillis + PROOF_AGE_MILLIS));
  }

  private void finish() {
    close();
    enumerator.accept(new SplitFinishedEvent(snapshot()));
  }

  /** Flink may call this from inside an emit, so all but the flag waits for the loop. */
  void setPaused(boolean pause) {
    paused = pause;
    metrics.setPaused(pause);
    loop.execute(
        () -> {
          budget.setPaused(paused);
          if (budget.shouldShrink()) {
            keepRemainder(Long.MAX_VALUE);
          }

          wake();
        });
  }

  @Override
  public KinesisFailure failed(KinesisFailure failure, @Nullable StartingPosition start) {
    boolean invalid = failure.kind() == FailureKind.INVALID_ARGUMENT;

    cursor.interrupted();
    if (invalid && start != null && start.millis() > loop.now() - MOST_CLOCK_SKEW_MILLIS) {
      // For Kinesis that time may still be in the future.
      metrics.heldUp(Condition.STARTING);
      firstAnswer.came();
      return failure.asRetryable();
    }
    metrics.heldUp(Condition.after(failure));
    firstAnswer.failed(stream(), failure);
    return recovery.failed(failure, start);
  }

  @Override
  public void endedEarly() {
    recovery.endedEarly();
  }

  @Override
  public boolean endsAtDeadEnd() {
    return recovery.endsAtDeadEnd();
  }

  /** The enumerator has found the stream, the shard and the consumer in order. */
  void foundReadable(boolean isClosed) {
    if (!isClosed() && recovery.answered(isClosed, feed.hasContinuations())) {
      feed.reset();
      feed = feeds.polling(this, budget);
    }
    wake();
  }

  void close() {
    state = State.CLOSED;
    letGo();
    budget.close();
    metrics.close(children != null);
  }

  /** Frees all memory. Reading can go on from the position. */
  private void letGo() {
    dropBatch();
    guard.reset();
    feed.reset();
    cursor.interrupted();
  }

  private void dropBatch() {
    if (delivery != null) {
      budget.release(delivery.bytes);
      output.updateBacklog();
      metrics.finished();
    }
    delivery = null;
    batch = null;
    cursor.set(cursor.position()); // This lets go of the last record, and so of its frame.
  }

  /** The budget has room for this shard, or wants some back. */
  private void onBudgetChange() {

    if (budget.mustLetGo()) {
      feed.reset();
      cursor.interrupted();
      if (budget.mustLetGo() && !keepRemainder(budget.fairPart())) {
        letGo();
      }
    }
    feed.onRoom();
  }

  /** Swaps the batch in hand for what is left of it, and returns whether that made it smaller. */
  private boolean keepRemainder(long mostBytes) {
    if (batch == null) {
      return false;
    }
    Delivery whole = requireNonNull(delivery);
    Delivery rest = Remainder.of(whole, batch.index(), mostBytes);
    if (rest == null || rest.bytes >= whole.bytes) {
      return false;
    }
    delivery = rest;
    cursor.set(cursor.position()); // This lets go of the last record, and so of its frame.
    batch = new BatchReader(rest.batch.records, cursor, limit(), output);
    budget.release(whole.bytes - rest.bytes);
    return true;
  }

  private Limit limit() {
    return requireNonNull(limit);
  }

  @Override
  public StreamInfo stream() {
    return requireNonNull(stream);
  }

  @Override
  public String shardId() {
    return assigned.shard().id();
  }

  @Override
  public StartingPosition startingPosition() {
    return recovery.start(cursor.position(), limit().jump(), feed.hasContinuations());
  }

  @Override
  public void wake() {
    turns.add(this);
  }

  @Override
  public String toString() {
    return shardId() + " of " + assigned.streamArn() + (limit == null ? "" : limit.describe());
  }
}
