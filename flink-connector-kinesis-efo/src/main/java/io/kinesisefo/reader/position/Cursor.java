package io.kinesisefo.reader.position;

import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.WireRecord;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.SequenceNumbers;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** A shard's position as records are emitted. Moving it on by a record allocates nothing. */
@Internal
public final class Cursor {
  /** Arrival times are not strictly in order, so a start by time is made this much earlier. */
  static final long TIME_MARGIN_MILLIS = 60_000;

  /** A shard whose last record is no older than this was open a moment ago. */
  private static final long RECENT_MILLIS = 10_000;

  /** How far records and Kinesis's word have shown it to be read, in this run. */
  private long provenMillis = Position.UNKNOWN;

  /** The time up to which the last batch claimed that the shard is read. */
  private long lastClaimMillis = Position.UNKNOWN;

  private Position position;

  /** Emitted since {@link #position} was made. */
  private @Nullable WireRecord record;

  private long subSequence;

  public Cursor(Position position) {
    this.position = position;
  }

  /** Whether a batch of this shard has been emitted, in this run or an earlier one. */
  public static boolean hasMoved(Position position) {
    return position.continuation() != null
        || position.lastArrivalMillis() != Position.UNKNOWN
        || (position.startMillis() > 0 && position.readUpToMillis() > position.startMillis());
  }

  /**
   * What is still to come arrived at this time or later, as far as arrival times are in order. A
   * position's own time will not do, since a start at the trim horizon only assumes one.
   */
  public long provenMillis() {
    return record == null ? provenMillis : Math.max(provenMillis, record.arrivalMillis());
  }

  public Position position() {
    if (record != null) {
      long arrival = record.arrivalMillis();
      provenMillis = provenMillis();
      // Empty batches may have moved the start time past this record. If so, move it back.
      long start = Math.min(position.startMillis(), arrival - TIME_MARGIN_MILLIS);
      position =
          new Position(start, record.sequenceNumber(), arrival, subSequence, null, arrival)
              .withSkips(position.skips());
      record = null;
    }
    return position;
  }

  public void set(Position newPosition) {
    position = newPosition;
    record = null;
  }

  /** Negative for a record before the last one emitted, and 0 for that very one. */
  public int compareWith(WireRecord other) {
    String last = position().lastSequenceNumber();
    return last == null ? 1 : SequenceNumbers.compare(other.sequenceNumber(), last);
  }

  public void emitted(WireRecord emitted, long lastSubSequence) {
    record = emitted;
    subSequence = lastSubSequence;
  }

  /**
   * The last record has come again, as a start by time can bring it. The next start is then by its
   * number. Otherwise every start would bring it, and a shard's end behind it would never show.
   */
  public void metAgain(WireRecord last) {
    position = position().withLastArrival(last.arrivalMillis());
  }

  /**
   * Moves past a batch that has been emitted and does not end the shard.
   *
   * <p>Only the shard's tip gives a time to rely on, as the lag of a closed shard may count from
   * its end. And since that end may be right behind a batch with no lag, the next must be empty and
   * agree.
   *
   * @return whether the shard is caught up
   */
  public boolean batchEmitted(Delivery delivery, @Nullable String continuation) {
    boolean isEmpty = delivery.batch.records.isEmpty();
    boolean isAtTip =
        delivery.batch.millisBehind == 0
            && (isEmpty || provenMillis() > delivery.latestMillis - RECENT_MILLIS);
    long claim = isAtTip ? delivery.earliestMillis : Position.UNKNOWN;
    long agreed = isEmpty ? Math.min(lastClaimMillis, claim) : Position.UNKNOWN;
    lastClaimMillis = claim;
    if (position().subSequence() != Position.WHOLE) {
      return false; // The feed began early, and has yet to reach the half-emitted aggregate.
    }
    if (continuation != null) {
      position = position.withContinuation(continuation);
    }
    if (agreed != Position.UNKNOWN) {
      provenMillis = Math.max(provenMillis, agreed);
      position =
          position
              .withReadUpTo(Math.max(position.readUpToMillis(), agreed))
              .withStart(Math.max(position.startMillis(), agreed - TIME_MARGIN_MILLIS))
              .withQuietAt(delivery.latestMillis);
    }
    return agreed != Position.UNKNOWN;
  }

  /**
   * A subscription that was caught up is replaced at this time. Its silence until then stands in
   * for a batch, so the first event of the next one is proof.
   */
  public void renewedAt(long serviceMillis) {
    lastClaimMillis = serviceMillis;
  }

  /** Anything may have happened since the last batch, so the next one proves nothing alone. */
  public void interrupted() {
    lastClaimMillis = Position.UNKNOWN;
  }
}
