package io.kinesisefo.cli.positions;

import io.kinesisefo.split.Position;
import io.kinesisefo.split.SequenceNumbers;
import java.util.Locale;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/** Writes {@code source.replay.ranges} for what a job emitted between two of its savepoints. */
public final class RangeExport {
  private static final String PREFIX = "shardId-";
  private static final int MOST_NEW_SHARDS = 100_000;

  private RangeExport() {}

  static Export of(Map<String, StreamPositions> earlier, Map<String, StreamPositions> later) {
    Export export = new Export();
    for (String arn : earlier.keySet()) {
      if (!arn.isEmpty() && !later.containsKey(arn)) {
        export.problems.add(arn + ": the second savepoint does not have this stream");
      }
    }
    for (StreamPositions to : later.values()) {
      StreamPositions from = earlier.getOrDefault(to.arn, earlier.get(""));
      from = from != null ? from : new StreamPositions(to.arn, to.epoch, null);
      if (from.epoch != to.epoch) {
        export.problems.add(to.arn + ": it was created again, or removed and added, in between");
        continue;
      }
      for (String id : shardIds(from, to)) {
        add(id, from, to, export);
      }
    }
    return export;
  }

  /** Also those that Apache's source has listed and finished in between, of which it keeps none. */
  private static SortedSet<String> shardIds(StreamPositions from, StreamPositions to) {
    SortedSet<String> ids = new TreeSet<>(from.shards.keySet());
    ids.addAll(to.shards.keySet());
    String first = from.finishedThroughId;
    String last = to.finishedThroughId;
    if (last != null) {
      ids.add(last);
    }
    if (first != null && last != null) {
      if (indexOf(last) - indexOf(first) > MOST_NEW_SHARDS) {
        throw new IllegalArgumentException(
            "More than 100,000 shards lie between the savepoints, which is the limit.");
      }
      for (long index = indexOf(first) + 1; index < indexOf(last); index++) {
        ids.add(String.format(Locale.ROOT, "%s%012d", PREFIX, index));
      }
    }
    return ids;
  }

  private static long indexOf(String shardId) {
    return Long.parseLong(shardId.substring(PREFIX.length()));
  }

  private static void add(String id, StreamPositions from, StreamPositions to, Export export) {
    ShardPosition before = from.shards.get(id);
    ShardPosition after = to.shards.get(id);
    if (before == null ? from.wasApaches(id) : before.isOver()) {
      if (after != null && !after.isOver()) {
        throw wrongOrder(id, to);
      }
      return;
    }
    Position end = after == null ? null : after.position;
    if (end == null) {
      export.problem(to, id, "the second savepoint does not hold its last record's number");
      return;
    }
    Position start = before == null ? Position.from(end.startMillis()) : before.position;
    if (start == null) {
      export.problem(to, id, "the first savepoint does not hold its position");
      return;
    }
    int progress = compare(end, start);
    if (progress < 0) {
      throw wrongOrder(id, to);
    }
    if (progress > 0) {
      export.add(to, id, firstOf(start) + "," + end.lastSequenceNumber());
      if (ShardPosition.isInAggregate(start) || ShardPosition.isInAggregate(end)) {
        export.problem(to, id, "a savepoint lies inside an aggregate, which a replay reads whole");
      }
    }
  }

  /** A range's first field, for what follows this position. */
  public static String firstOf(Position start) {
    String record = start.lastSequenceNumber();
    if (record == null) {
      return ShardPosition.spell(start);
    }
    return ShardPosition.isInAggregate(start) ? record : "AFTER:" + record;
  }

  /** By their last records. */
  public static int compare(Position a, Position b) {
    String first = a.lastSequenceNumber();
    String second = b.lastSequenceNumber();
    if (first == null || second == null) {
      return Boolean.compare(first != null, second != null);
    }
    int byNumber = SequenceNumbers.compare(first, second);
    // Unsigned, WHOLE lies after every user record.
    return byNumber != 0 ? byNumber : Long.compareUnsigned(a.subSequence(), b.subSequence());
  }

  private static IllegalArgumentException wrongOrder(String id, StreamPositions stream) {
    return new IllegalArgumentException(
        (id + " of " + stream.arn + " is further on in the first savepoint than in the second. ")
            + "Name the earlier one first.");
  }
}
