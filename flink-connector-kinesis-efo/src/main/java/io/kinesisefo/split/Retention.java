package io.kinesisefo.split;

import java.io.Serializable;
import org.apache.flink.annotation.Internal;

/** How far back a stream's records reach. Immutable. All times are on the service's clock. */
@Internal
public final class Retention implements Serializable {
  /** The shortest period that Kinesis allows. */
  public static final long SHORTEST_MILLIS = 24 * 3_600_000L;

  /** A job that starts at the horizon of a busy stream has this long to get ahead of it. */
  public static final long FIRST_MINUTES_MILLIS = 10 * 60_000;

  private static final long serialVersionUID = 1L;

  /** Older records may have been trimmed under another period. */
  public final long trimmedBeforeMillis;

  private final long periodMillis;
  private final long createdMillis;
  private final long excusedUntilMillis;
  private final boolean startsAtHorizon;

  /**
   * The period is {@link Position#UNKNOWN} until this run has described the stream.
   *
   * @param excusedUntilMillis the end of a new job's first minutes, or 0 if nothing is excused
   * @param startsAtHorizon whether no shard's start asks for more than the stream still has
   */
  public Retention(
      long periodMillis,
      long createdMillis,
      long trimmedBeforeMillis,
      long excusedUntilMillis,
      boolean startsAtHorizon) {
    this.periodMillis = periodMillis;
    this.createdMillis = createdMillis;
    this.trimmedBeforeMillis = trimmedBeforeMillis;
    this.excusedUntilMillis = excusedUntilMillis;
    this.startsAtHorizon = startsAtHorizon;
  }

  /** Once this is true, the stream is also known to be the one that the positions are from. */
  public boolean isKnown() {
    return periodMillis != Position.UNKNOWN;
  }

  /** The period or, while that is unknown, the shortest possible. */
  public long periodMillis() {
    return isKnown() ? periodMillis : SHORTEST_MILLIS;
  }

  /** Records that are older than the result may be gone at this time. */
  public long horizonAt(long millis) {
    return Math.max(millis - periodMillis(), trimmedBeforeMillis);
  }

  /** No unread record is older than this. It is unknown for some positions of Apache's source. */
  public long unreadFrom(Position position) {
    long readUpTo = position.readUpToMillis();
    if (position.lastSequenceNumber() != null) {
      return readUpTo;
    }
    long from = readUpTo == Position.UNKNOWN ? position.startMillis() : readUpTo;
    return from == 0 && readUpTo == Position.UNKNOWN ? readUpTo : Math.max(from, createdMillis);
  }

  /** Whether nothing that is trimmed by this time is data loss. */
  public boolean excusesAll(long millis) {
    return millis <= excusedUntilMillis && startsAtHorizon && isKnown();
  }

  /** The same for one position. A shard can start at its oldest record though others do not. */
  public boolean excuses(Position position, long millis) {
    boolean atOldestRecord =
        position.lastSequenceNumber() == null && position.readUpToMillis() == 0;
    return atOldestRecord ? millis <= excusedUntilMillis : excusesAll(millis);
  }
}
