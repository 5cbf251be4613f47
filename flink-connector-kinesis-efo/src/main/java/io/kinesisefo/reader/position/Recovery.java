package io.kinesisefo.reader.position;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules.Confirmation;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.reader.feed.Feed;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.StartingPosition;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * What a shard does when Kinesis refuses its position, cannot find it, or ends it without naming
 * children. A reader cannot judge these alone, so it stops and asks the enumerator. Task thread
 * only.
 */
@Internal
public final class Recovery {
  private enum State {
    READING,
    /** It has asked whether the stream, the shard and the consumer exist. */
    ASKED_IF_THERE,
    /** The feed keeps ending without naming children. It has asked whether the shard is closed. */
    ASKED_IF_CLOSED,
    /** The shard is closed and polls lead nowhere, so the next empty one that does is its end. */
    ENDING,
    /** As {@link #ASKED_IF_THERE}, and then {@link #ENDING} again. */
    ASKED_WHILE_ENDING
  }

  private final ResumePoints resumePoints = new ResumePoints();
  private final Confirmation deadEnd = new Confirmation();
  private final Runnable askEnumerator;
  private State state = State.READING;

  public Recovery(Runnable askEnumerator) {
    this.askEnumerator = askEnumerator;
  }

  /** See {@link ResumePoints#choose}. */
  public StartingPosition start(
      Position position, @Nullable StartingPosition jump, boolean hasContinuations) {
    return resumePoints.choose(position, jump, hasContinuations);
  }

  /** Whether the last start was a time in place of a number. A re-created stream would take it. */
  public boolean startedByTime() {
    return resumePoints.choseTimeForNumber();
  }

  /** The number that was given up on. The feed then starts at the shard's oldest record. */
  public @Nullable String lostNumber() {
    return resumePoints.lostNumber();
  }

  /** Whether the shard must wait for the enumerator's answer. */
  public boolean isAsking() {
    return state != State.READING && state != State.ENDING;
  }

  public boolean endsAtDeadEnd() {
    return state == State.ENDING || state == State.ASKED_WHILE_ENDING;
  }

  public boolean isShardsEnd(Batch batch) {
    return batch.endsShard() || (endsAtDeadEnd() && batch.isDeadEnd() && batch.records.isEmpty());
  }

  public void batchCame(Batch batch) {
    resumePoints.reset();
    if (!batch.records.isEmpty()) {
      deadEnd.reset();
    }
  }

  /**
   * Returns the failure that the feed's back-off should judge.
   *
   * @param start what the call asked for, or null if it used an iterator
   */
  public KinesisFailure failed(KinesisFailure failure, @Nullable StartingPosition start) {
    String number = start == null ? null : start.number();
    boolean invalid = failure.kind() == FailureKind.INVALID_ARGUMENT;
    boolean notFound = failure.kind() == FailureKind.NOT_FOUND;
    if (number != null && (invalid || notFound)) {
      resumePoints.refused(number, invalid);
      askIfThere();
      // There are only a few numbers to try, and then the refusals end.
      return invalid ? failure.asRetryable() : failure;
    }
    // The iterator may be of a deleted stream, and a new one by time would read its successor.
    boolean iteratorRefused = start == null && (invalid || failure.kind() == FailureKind.EXPIRED);
    if (notFound || iteratorRefused) {
      askIfThere();
    } else if (failure.type().equals(Feed.DEAD_END)) {
      endedEarly();
    }
    return failure;
  }

  /** Something suggests that the stream, the shard or the consumer is not what it was. */
  public void askIfThere() {
    ask(endsAtDeadEnd() ? State.ASKED_WHILE_ENDING : State.ASKED_IF_THERE);
  }

  /** The feed has ended with no record and no children. */
  public void endedEarly() {
    if (deadEnd.confirm()) {
      deadEnd.reset();
      ask(State.ASKED_IF_CLOSED);
    }
  }

  /**
   * The enumerator has found the stream, the shard and the consumer in order. A listing never shows
   * that a shard is read to its end. Only GetRecords says so by itself.
   *
   * @return whether the rest of the shard is to be polled instead
   */
  public boolean answered(boolean isClosed, boolean isSubscribed) {
    boolean isAtEnd = state == State.ASKED_IF_CLOSED && isClosed;
    state = endsAtDeadEnd() || (isAtEnd && !isSubscribed) ? State.ENDING : State.READING;
    return isAtEnd && isSubscribed;
  }

  private void ask(State question) {
    state = question;
    askEnumerator.run();
  }
}
