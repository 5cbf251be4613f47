package io.kinesisefo.cli.seek;

import static java.util.Objects.requireNonNullElse;

import io.kinesisefo.cli.positions.RangeExport;
import io.kinesisefo.cli.positions.ShardPosition;
import io.kinesisefo.cli.positions.StreamPositions;
import io.kinesisefo.cli.text.Table;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamStart;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.split.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Changes one stream's positions. In the result no reader holds a shard: each unfinished one waits
 * in the enumerator's state, which hands it out once its parents are finished.
 */
final class StreamSeek {
  /** Arrival times are not strictly in order, so a last record may not be the latest. */
  private static final long DISORDER_MILLIS = 60_000;

  private final StreamState stored;
  private final NavigableMap<String, ShardState> before = new TreeMap<>();
  private final NavigableMap<String, ShardState> after = new TreeMap<>();
  private final List<String> notes = new ArrayList<>();
  private StreamStart start;

  StreamSeek(StreamState stored, StreamPositions positions) {
    this.stored = stored;
    start = stored.start();
    Map<String, Long> moves = new HashMap<>();
    stored.shards().forEach(shard -> moves.put(shard.shard().id(), shard.moves()));
    for (ShardPosition shard : positions.shards.values()) {
      String id = shard.shard.id();
      if (shard.position == null && !shard.isOver()) {
        throw refusal(id, "has no position in the savepoint, which is incomplete. Use another.");
      }
      before.put(
          id,
          new ShardState(
              shard.shard,
              requireNonNullElse(shard.position, Position.from(0)),
              shard.isOver() ? ShardStatus.FINISHED : ShardStatus.WAITING,
              moves.getOrDefault(id, 0L)));
    }
    after.putAll(before);
  }

  /**
   * Starts every shard at a time, those that are born after the savepoint included.
   *
   * @param millis the time, or 0 for the trim horizon
   */
  void startAt(long millis, long nowMillis) {
    if (!start.isListed()) {
      throw new IllegalArgumentException(
          "The job had not listed "
              + stored.arn()
              + " yet. Let it run, and take another savepoint.");
    }
    // As in a new job, the trim horizon has no time, and promises nothing that is older than now.
    long readUpTo = millis > 0 ? millis : nowMillis;
    for (ShardState shard : before.values()) {
      if (!isFinished(shard) || mayHaveRecordsFrom(shard.position(), millis)) {
        // A child takes that time from its parents, once they have been read.
        boolean first =
            shard.shard().parents().stream().map(after::get).allMatch(StreamSeek::isFinishedOrGone);
        put(shard, Position.from(millis).withReadUpTo(first ? readUpTo : Position.UNKNOWN));
      }
    }
    start = start.listed(millis > 0 ? start.listedMillis : nowMillis, millis);
    long retention = stored.description().retentionMillis;
    if (millis > 0 && retention > 0 && millis < nowMillis - retention) {
      notes.add(
          (Instant.ofEpochMilli(millis) + " is before the stream's retention period, so the job ")
              + "may report data loss. For all that is left, use --start trim-horizon.");
    }
  }

  /** Of a finished shard. One that is read again for nothing may expire, which counts as a loss. */
  private boolean mayHaveRecordsFrom(Position end, long millis) {
    if (end.lastSequenceNumber() == null) {
      // It was closed before the first listing, or has been read from its start and was empty.
      return millis < Math.max(start.listedMillis, end.startMillis());
    }
    long last = end.lastArrivalMillis();
    return last == Position.UNKNOWN || millis <= last + DISORDER_MILLIS;
  }

  /** Moves one shard, and leaves its parents and children as they are. */
  void move(String id, Position target) {
    ShardState shard = get(id);
    for (ShardState child : after.values()) {
      if (child.shard().parents().contains(id)
          && (isFinished(child) || child.position().number() != null)) {
        throw refusal(
            id,
            ("has ended, and its child " + child.shard().id() + " has begun. Reading it again ")
                + "would put old records after newer ones of their key. Go back with --start.");
      }
    }
    Position old = shard.position();
    if (RangeExport.compare(target, old) <= 0) {
      put(shard, target);
      return;
    }
    // No unread record is older than before, which spares the job a search for trimmed ones.
    put(shard, target.withReadUpTo(Math.max(0, old.readUpToMillis())));
    notes.add(
        ("This skips all of "
                + id
                + " between the two positions, where --skip would leave out one record. To print them:\n")
            + ("  kinesis-efo tail --replay " + stored.arn() + "," + id + ",")
            + (RangeExport.firstOf(old) + "," + target.lastSequenceNumber()));
  }

  /** Leaves one record out, and reads all before it. */
  void skip(String id, String record) {
    ShardState shard = get(id);
    List<String> skips = new ArrayList<>(shard.position().skips());
    skips.add(record);
    Position position = shard.position().withSkips(skips);
    if (isFinished(shard) || !position.skips().contains(record)) {
      throw refusal(id, "has already been read beyond " + record + ". Use an earlier savepoint.");
    }
    after.put(id, new ShardState(shard.shard(), position, shard.status(), shard.moves()));
  }

  StreamState result() {
    return new StreamState(
        stored.arn(),
        stored.epoch(),
        start,
        stored.description(),
        stored.takeover(),
        after.values());
  }

  String report() {
    Table table = new Table("SHARD", "BEFORE", "AFTER");
    before.forEach(
        (id, old) -> {
          String was = place(old);
          String is = place(after.getOrDefault(id, old));
          table.add(id, was, is.equals(was) ? "unchanged" : is);
        });
    StringBuilder text = new StringBuilder(stored.arn() + "\n" + table);
    notes.forEach(note -> text.append(note).append('\n'));
    return text.toString();
  }

  private ShardState get(String id) {
    ShardState shard = after.get(id);
    if (shard == null) {
      throw refusal(id, "is not in the savepoint. It has expired, or was created later.");
    }
    return shard;
  }

  private void put(ShardState shard, Position position) {
    after.put(
        shard.shard().id(),
        new ShardState(
            shard.shard(),
            position.withSkips(shard.position().skips()),
            ShardStatus.WAITING,
            shard.moves()));
  }

  private static String place(ShardState shard) {
    return isFinished(shard)
        ? "FINISHED"
        : ShardPosition.spell(shard.position()) + ShardPosition.spellSkips(shard.position());
  }

  private static boolean isFinished(ShardState shard) {
    return shard.status() == ShardStatus.FINISHED;
  }

  private static boolean isFinishedOrGone(@Nullable ShardState shard) {
    return shard == null || isFinished(shard);
  }

  private IllegalArgumentException refusal(String id, String reason) {
    return new IllegalArgumentException(id + " of " + stored.arn() + " " + reason);
  }
}
