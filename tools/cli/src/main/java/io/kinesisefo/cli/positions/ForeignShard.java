package io.kinesisefo.cli.positions;

import io.kinesisefo.cli.positions.ShardPosition.Status;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.SequenceNumbers;
import io.kinesisefo.split.Shard;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One shard's entry in the legacy consumer's state or in KCL's lease table, which are alike. */
final class ForeignShard {

  final Shard shard;
  private final @Nullable Sentinel sentinel;
  private final @Nullable Position position;

  ForeignShard(Shard shard, Sentinel sentinel) {
    this.shard = shard;
    this.sentinel = sentinel;
    position = null;
  }

  /** Throws {@link IllegalArgumentException} if the numbers are none. */
  ForeignShard(Shard shard, String sequenceNumber, long subSequence) {
    if (!SequenceNumbers.isValid(sequenceNumber)) {
      throw new IllegalArgumentException("it has no sequence number");
    }
    this.shard = shard;
    sentinel = null;
    // Neither stores a time, so an old number may just as well mean a quiet shard.
    position = Position.after(sequenceNumber, subSequence).withReadUpTo(Position.UNKNOWN);
  }

  /** Its place, given the time that a sentinel stands for, or null where that is not known. */
  ShardPosition resolve(Function<Sentinel, @Nullable Long> startMillis) {
    if (sentinel == null) {
      return new ShardPosition(shard, Status.READING, position);
    }
    if (sentinel == Sentinel.SHARD_END) {
      return new ShardPosition(shard, Status.FINISHED, null);
    }
    Long millis = sentinel == Sentinel.TRIM_HORIZON ? Long.valueOf(0) : startMillis.apply(sentinel);
    return millis == null
        ? ShardPosition.atUnknownTime(shard, sentinel)
        : new ShardPosition(shard, Status.READING, Position.from(millis));
  }

  boolean standsWhere(ForeignShard other) {
    return sentinel == other.sentinel
        && String.valueOf(position).equals(String.valueOf(other.position));
  }
}
