package io.kinesisefo.loss;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Retention;
import java.util.OptionalLong;
import org.apache.flink.annotation.Internal;

/**
 * Holds a shard's batch back until it is known that nothing was trimmed just before it. Kinesis
 * gives no sign of that, so a position that is older than the retention period is put to a {@link
 * TrimCheck}. Task thread only.
 */
@Internal
public final class LossGuard {
  /** A reader at the horizon would lose more with every check, so one report covers this long. */
  private static final long REPORT_COVERS_MILLIS = 60_000;

  /** A shorter pause between two records is not taken for a sign of trimming. */
  private static final long JUMP_MILLIS = 10_000;

  private static final OptionalLong WAIT = OptionalLong.empty();
  private static final OptionalLong EMIT = OptionalLong.of(Position.UNKNOWN);

  private enum State {
    UNCHECKED,
    CHECKING,
    CHECKED
  }

  private final TrimCheck check;
  private final DataLoss dataLoss;
  private final Object shard;
  private final Runnable wake;
  private State state = State.UNCHECKED;
  private OptionalLong intactFromMillis = OptionalLong.empty();
  private long reportedUntilMillis;

  /** What an earlier, shorter retention period trimmed needs checking only once. */
  private long checkedTrimMillis = Position.UNKNOWN;

  /** How far empty batches claim to have come. That is too unsure to go into the position. */
  private long crossedMillis;

  /** On our clock: when {@link #asksForDescription} last did. */
  private long askedAt;

  /** The shard's {@code toString} names it. */
  public LossGuard(TrimCheck check, DataLoss dataLoss, Object shard, Runnable wake) {
    this.check = check;
    this.dataLoss = dataLoss;
    this.shard = shard;
    this.wake = wake;
  }

  /**
   * Whether the enumerator must describe the stream before this batch is judged. The period may
   * have been shortened since the last description, and the batch would then jump ahead as this one
   * does. One answer serves all the batches that had been received by {@code now}.
   */
  public boolean asksForDescription(
      Delivery delivery, Position from, Retention retention, long now) {
    Batch batch = delivery.batch;
    long unreadFrom = retention.unreadFrom(from);
    long next =
        !batch.records.isEmpty()
            ? batch.records.get(0).arrivalMillis()
            : batch.millisBehind == 0 || batch.next == null ? delivery.latestMillis : unreadFrom;
    boolean asks =
        retention.periodMillis() > Retention.SHORTEST_MILLIS
            && unreadFrom != Position.UNKNOWN
            && unreadFrom < delivery.latestMillis - Retention.SHORTEST_MILLIS
            && next - unreadFrom > JUMP_MILLIS
            && delivery.receivedAt >= askedAt;
    askedAt = asks ? now : askedAt;
    return asks;
  }

  /**
   * Judges a batch that was read from this position.
   *
   * @return empty if the batch must wait until the shard is woken. Otherwise it may be emitted, and
   *     the shard counts as read at least up to the time that is returned.
   */
  public OptionalLong judge(Delivery delivery, Position from, Retention retention) {
    if (state == State.CHECKING) {
      return WAIT;
    }
    if (state == State.UNCHECKED) {
      return mayEmitUnchecked(delivery, from, retention) ? cross(delivery, retention) : WAIT;
    }
    state = State.UNCHECKED;
    checkedTrimMillis = retention.trimmedBeforeMillis;
    if (intactFromMillis.isPresent()) {
      return intactFromMillis;
    }
    dataLoss.positionTrimmed(shard, from);
    reportedUntilMillis = delivery.latestMillis + REPORT_COVERS_MILLIS;
    // The position keeps its old time, so that the shard's children are checked too.
    return EMIT;
  }

  /** Reports a number that Kinesis keeps refusing. This batch is from the shard's beginning. */
  public void numberRefused(Delivery delivery, String number) {
    dataLoss.numberRefused(shard, number);
    reportedUntilMillis = delivery.latestMillis + REPORT_COVERS_MILLIS;
  }

  /** The batch has been dropped. */
  public void reset() {
    check.cancel();
    state = State.UNCHECKED;
    checkedTrimMillis = Position.UNKNOWN;
  }

  /** If not, it starts a check, unless the period has yet to be learnt. */
  private boolean mayEmitUnchecked(Delivery delivery, Position from, Retention retention) {
    long horizon =
        retention.trimmedBeforeMillis == checkedTrimMillis
            ? delivery.latestMillis - retention.periodMillis()
            : retention.horizonAt(delivery.latestMillis);
    long unreadFrom = retention.unreadFrom(from);
    boolean isOld =
        unreadFrom == Position.UNKNOWN
            ? from.number() != null
            : Math.max(unreadFrom, crossedMillis) < horizon;
    if (!isOld || delivery.latestMillis < reportedUntilMillis) {
      return true;
    }
    if (retention.excuses(from, delivery.latestMillis)) {
      if (from.readUpToMillis() > 0) {
        dataLoss.excused(shard);
      }
      return true;
    }
    if (!retention.isKnown()) {
      return false;
    }
    state = State.CHECKING;
    check.start(
        from,
        result -> {
          state = State.CHECKED;
          intactFromMillis = result;
          wake.run();
        });
    return false;
  }

  /**
   * Crossing a long quiet stretch takes time, in which the position stays old. The lag shows the
   * progress, but overstates it if a closed shard's counts from its end. So it buys only minutes.
   */
  private OptionalLong cross(Delivery delivery, Retention retention) {
    if (delivery.batch.records.isEmpty()
        && delivery.batch.millisBehind > 0
        && retention.isKnown()) {
      crossedMillis =
          Math.min(
              delivery.earliestMillis - delivery.batch.millisBehind,
              retention.horizonAt(delivery.latestMillis) + Retention.FIRST_MINUTES_MILLIS);
    }
    return EMIT;
  }
}
