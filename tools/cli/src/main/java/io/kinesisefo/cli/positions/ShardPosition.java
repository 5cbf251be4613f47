package io.kinesisefo.cli.positions;

import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where one shard stands in a savepoint. */
public final class ShardPosition {
  enum Status {
    WAITING,
    READING,
    /** Read to its end, and still in its reader's state. */
    ENDED,
    FINISHED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public final Shard shard;
  final Status status;

  /** Null where another source has finished the shard, or has not stored the time to start at. */
  public final @Nullable Position position;

  /** What stands in place of that time. */
  private final @Nullable Sentinel sentinel;

  ShardPosition(Shard shard, Status status, @Nullable Position position) {
    this(shard, status, position, null);
  }

  private ShardPosition(
      Shard shard, Status status, @Nullable Position position, @Nullable Sentinel sentinel) {
    this.shard = shard;
    this.status = status;
    this.position = position;
    this.sentinel = sentinel;
  }

  static ShardPosition atUnknownTime(Shard shard, Sentinel sentinel) {
    return new ShardPosition(shard, Status.READING, null, sentinel);
  }

  /** The position or the sentinel, if there is either. */
  public @Nullable String place() {
    return position != null ? spell(position) : sentinel != null ? sentinel.name() : null;
  }

  public boolean isOver() {
    return status == Status.ENDED || status == Status.FINISHED;
  }

  /** The position as the options spell it. Polling cannot start from a continuation number. */
  public static String spell(Position position) {
    String record = position.lastSequenceNumber();
    if (record == null) {
      return position.startMillis() > 0 ? "AT_TIMESTAMP:" + position.startMillis() : "TRIM_HORIZON";
    }
    return isInAggregate(position) ? record + "," + position.subSequence() : record;
  }

  /** What follows a position in a table. */
  public static String spellSkips(@Nullable Position position) {
    return position == null || position.skips().isEmpty()
        ? ""
        : " without " + String.join(" ", position.skips());
  }

  static boolean isInAggregate(Position position) {
    return position.subSequence() != Position.WHOLE;
  }
}
