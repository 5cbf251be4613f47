package io.kinesisefo.split;

import static java.util.stream.Collectors.toUnmodifiableList;

import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * How far a shard has been emitted. Immutable: each change makes a copy. All times are on the
 * service's clock.
 */
@Internal
public final class Position implements Serializable {
  /** For a time that is not known. */
  public static final long UNKNOWN = -1;

  /** The sub-sequence number of a record that has been emitted whole. */
  public static final long WHOLE = -1;

  private static final long serialVersionUID = 1L;

  private long startMillis;
  private final @Nullable String lastSequenceNumber;
  private long lastArrivalMillis;
  private long subSequence;
  private @Nullable String continuation;
  private long readUpToMillis;
  private List<String> skips = List.of();
  private long quietMillis = UNKNOWN;

  public Position(
      long startMillis,
      @Nullable String lastSequenceNumber,
      long lastArrivalMillis,
      long subSequence,
      @Nullable String continuation,
      long readUpToMillis) {
    if (subSequence != WHOLE
        && (subSequence < 0 || lastSequenceNumber == null || continuation != null)) {
      throw new IllegalArgumentException("A sub-sequence number needs a record to lie in");
    }
    this.startMillis = startMillis;
    this.lastSequenceNumber = lastSequenceNumber;
    this.lastArrivalMillis = lastArrivalMillis;
    this.subSequence = subSequence;
    this.continuation = continuation;
    this.readUpToMillis = readUpToMillis;
  }

  /** Nothing is read yet. Time 0 stands for the shard's beginning. */
  public static Position from(long startMillis) {
    return new Position(startMillis, null, UNKNOWN, WHOLE, null, UNKNOWN);
  }

  /** After a number that a user named. Its age is unknown, so it counts as old and is checked. */
  public static Position after(String lastSequenceNumber, long subSequence) {
    return new Position(0, lastSequenceNumber, UNKNOWN, subSequence, null, 0);
  }

  /** Just before a start that a user named, as far as a position can say that. */
  public static Position before(StartingPosition start) {
    String number = start.number();
    if (number != null && start.type() == StartingPosition.Type.AFTER_SEQUENCE_NUMBER) {
      return after(number, WHOLE);
    }
    return from(start.millis()).withReadUpTo(start.millis() > 0 ? start.millis() : UNKNOWN);
  }

  /**
   * Reading from this time on misses no wanted record. It begins as the job's start, and moves on
   * while the shard is quiet.
   */
  public long startMillis() {
    return startMillis;
  }

  /** The last real record that was emitted, whole or in part. */
  public @Nullable String lastSequenceNumber() {
    return lastSequenceNumber;
  }

  /** When {@link #lastSequenceNumber} arrived. */
  public long lastArrivalMillis() {
    return lastArrivalMillis;
  }

  /**
   * The last user record emitted from the aggregate {@link #lastSequenceNumber}, or {@link #WHOLE}.
   */
  public long subSequence() {
    return subSequence;
  }

  /** The newest continuation number, unless a record has been emitted since. */
  public @Nullable String continuation() {
    return continuation;
  }

  /** No unread record is older than this. While it is recent, nothing can have been trimmed. */
  public long readUpToMillis() {
    return readUpToMillis;
  }

  /**
   * Records ahead that an operator has chosen to leave out, with {@code seek --skip}. Each is a
   * sequence number, or that and a comma and the sub-sequence number of one user record.
   */
  public List<String> skips() {
    return skips;
  }

  /**
   * When Kinesis was last heard to say that the shard is caught up. That word may have been long on
   * its way, so this is only for people to read.
   */
  public long quietMillis() {
    return quietMillis;
  }

  /** The highest number that is behind us, if any. */
  public @Nullable String number() {
    return continuation != null ? continuation : lastSequenceNumber;
  }

  public Position withStart(long millis) {
    return with(copy -> copy.startMillis = millis);
  }

  /** Dates the last record. The start time moves back to it, if it was later. */
  public Position withLastArrival(long millis) {
    return with(
        copy -> {
          copy.startMillis = Math.min(startMillis, millis);
          copy.lastArrivalMillis = millis;
        });
  }

  public Position withReadUpTo(long millis) {
    return with(copy -> copy.readUpToMillis = millis);
  }

  public Position withContinuation(String number) {
    return with(
        copy -> {
          copy.subSequence = WHOLE;
          copy.continuation = number;
        });
  }

  public Position withQuietAt(long millis) {
    return with(copy -> copy.quietMillis = millis);
  }

  /** Keeps those of these {@link #skips} that are not behind it. */
  public Position withSkips(List<String> wanted) {
    if (wanted.isEmpty() && skips.isEmpty()) {
      return this;
    }
    List<String> ahead =
        wanted.stream().filter(this::isAhead).distinct().collect(toUnmodifiableList());
    return with(copy -> copy.skips = ahead);
  }

  private Position with(Consumer<Position> change) {
    Position copy =
        new Position(
            startMillis,
            lastSequenceNumber,
            lastArrivalMillis,
            subSequence,
            continuation,
            readUpToMillis);
    copy.skips = skips;
    copy.quietMillis = quietMillis;
    change.accept(copy);
    return copy;
  }

  private boolean isAhead(String skip) {
    int comma = skip.indexOf(',');
    String number = comma < 0 ? skip : skip.substring(0, comma);
    int side = lastSequenceNumber == null ? 1 : SequenceNumbers.compare(number, lastSequenceNumber);
    return side > 0
        || (side == 0
            && subSequence != WHOLE
            && (comma < 0 || Long.parseLong(skip.substring(comma + 1)) > subSequence));
  }

  /** GetShardIterator is not known to accept continuation numbers, so polling does without. */
  public StartingPosition start(boolean useContinuation) {
    if (useContinuation && continuation != null) {
      return StartingPosition.after(continuation);
    }
    if (lastSequenceNumber == null) {
      return StartingPosition.atTime(startMillis);
    }
    return subSequence == WHOLE
        ? StartingPosition.after(lastSequenceNumber)
        : StartingPosition.at(lastSequenceNumber);
  }

  @Override
  public String toString() {
    return start(true) + (subSequence == WHOLE ? "" : " after user record " + subSequence);
  }
}
