package io.kinesisefo.loss;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Calls;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.FailureRules.Backoff;
import io.kinesisefo.kinesis.FailureRules.Confirmation;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.SequenceNumbers;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.split.StartingPosition;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;

/**
 * Finds out whether a shard still reaches back to an old position. Kinesis may trim late, so a
 * position's age alone is no proof of loss.
 *
 * <p>Kinesis trims the oldest records first. So nothing unread is gone if it still has a record
 * that comes before the position: one of this shard, or any record of a parent. That a parent
 * merely answers proves nothing, since an expired shard may go on answering. Task thread only.
 */
@Internal
public final class TrimCheck {
  private static final long WARN_AFTER_MILLIS = 10_000;

  private final Kinesis kinesis;
  private final Calls calls;
  private final SparingLog log;
  private final ShardSplit split;

  /** The check has {@code calls} to itself. */
  public TrimCheck(Kinesis kinesis, Calls calls, SparingLog log, ShardSplit split) {
    this.kinesis = kinesis;
    this.calls = calls;
    this.log = log.of(TrimCheck.class);
    this.split = split;
  }

  /**
   * The result is empty if records may be gone, or else a time that no unread record is older than.
   */
  void start(Position position, Consumer<OptionalLong> onResult) {
    new Search(position, onResult).searchAll();
  }

  void cancel() {
    calls.cancel();
  }

  /** One check. It looks at the oldest record of the shard, and then of each parent. */
  private final class Search {
    private final Position position;
    private final Consumer<OptionalLong> onResult;
    private final Queue<String> shardIds = new ArrayDeque<>();
    private final Confirmation trimmed = new Confirmation();
    private final Confirmation atTip = new Confirmation();
    private final Backoff refusals = calls.newBackoff();
    private long emptyReplies;

    Search(Position position, Consumer<OptionalLong> onResult) {
      this.position = position;
      this.onResult = onResult;
    }

    void searchAll() {
      shardIds.add(split.shard().id());
      shardIds.addAll(split.shard().parents());
      openShard();
    }

    private void openShard() {
      atTip.reset();
      calls.retry(
          () ->
              kinesis.shardIterator(
                  split.streamArn(), shardIds.element(), StartingPosition.TRIM_HORIZON),
          this::poll,
          this::handles);
    }

    private void poll(String iterator) {
      calls.retry(
          () -> kinesis.getRecords(split.streamArn(), iterator, 1),
          reply -> inspect(reply.value),
          this::handles);
    }

    private void inspect(Batch batch) {
      refusals.succeeded(false);
      String next = batch.next;
      if (!batch.records.isEmpty() && isBeforePosition(batch.records.get(0))) {
        foundIntact(batch.records.get(0).arrivalMillis());
      } else if (batch.records.isEmpty() && next != null && !isAtTip(batch)) {
        warnIfSlow();
        calls.after(Kinesis.POLL_PACE_MILLIS, () -> poll(next));
      } else {
        nextShard();
      }
    }

    /** Kinesis may report no lag before the tip, so one such reply does not end the search. */
    private boolean isAtTip(Batch empty) {
      if (empty.millisBehind > 0) {
        atTip.reset();
        return false;
      }
      return atTip.confirm();
    }

    /** It leaves continuation numbers out, which are not known to sort with records' numbers. */
    private boolean isBeforePosition(WireRecord oldest) {
      String last = position.lastSequenceNumber();
      return !shardIds.element().equals(split.shard().id())
          || (last != null && SequenceNumbers.compare(oldest.sequenceNumber(), last) <= 0)
          || oldest.arrivalMillis() < position.startMillis();
    }

    /**
     * A number from a user or from another source has no time. Its record's is looked up, so that
     * neither this shard nor its descendants count as old any longer.
     */
    private void foundIntact(long oldestMillis) {
      String last = position.lastSequenceNumber();
      Runnable withoutDate = () -> onResult.accept(OptionalLong.of(oldestMillis));
      if (last == null || position.readUpToMillis() > 0) {
        withoutDate.run();
        return;
      }
      Predicate<KinesisFailure> givesUp =
          failure -> {
            if (!failure.isTransient()) {
              withoutDate.run();
            }
            return !failure.isTransient();
          };
      calls.retry(
          () ->
              kinesis.shardIterator(
                  split.streamArn(), split.shard().id(), StartingPosition.at(last)),
          iterator ->
              calls.retry(
                  () -> kinesis.getRecords(split.streamArn(), iterator, 1),
                  reply ->
                      onResult.accept(
                          OptionalLong.of(
                              reply.value.records.stream()
                                  .mapToLong(WireRecord::arrivalMillis)
                                  .findFirst()
                                  .orElse(oldestMillis))),
                  givesUp),
          givesUp);
    }

    private void nextShard() {
      shardIds.remove();
      if (!shardIds.isEmpty()) {
        openShard();
      } else if (trimmed.confirm()) {
        onResult.accept(OptionalLong.empty());
      } else {
        calls.after(trimmed.pauseMillis(), this::searchAll);
      }
    }

    private boolean handles(KinesisFailure failure) {
      if (failure.kind() == FailureKind.NOT_FOUND) {
        nextShard();
      } else if (!failure.isTransient()) {
        // The iterator may be at fault, so the next attempt gets a new one.
        calls.after(refusals.pauseAfter(failure), this::openShard);
      }
      return !failure.isTransient();
    }

    private void warnIfSlow() {
      if (++emptyReplies * Kinesis.POLL_PACE_MILLIS >= WARN_AFTER_MILLIS) {
        log.warn(
            "trim check",
            ("Looking for the oldest record of " + split.splitId() + ", through " + emptyReplies)
                + " empty replies so far. Its position is old, so it waits until it is known that "
                + "nothing was trimmed.");
      }
    }
  }
}
