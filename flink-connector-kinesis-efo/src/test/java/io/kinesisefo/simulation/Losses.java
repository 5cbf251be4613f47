package io.kinesisefo.simulation;

import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that each shard that lost records is reported, and none that could not have. */
final class Losses {
  private static final Pattern SHARD = Pattern.compile("(shardId-\\d+) of (arn:\\S+/s\\d+)");
  private static final Pattern STREAM = Pattern.compile("(arn:\\S+) has been deleted");

  private static final long HOUR = 3_600_000;

  /** Shards, as {@link Log#toString} names them, and streams by their ARNs. */
  private final Set<String> possible = new HashSet<>();

  private final Set<String> reported = new HashSet<>();
  private final List<String> falseAlarms = new ArrayList<>();
  private final World world;

  /** What a job at the horizon may lose: the records that are trimmed in its first minutes. */
  private long excusedBeforeMillis;

  /** How long the job must stay down for what it has not read to be trimmed. */
  long downtimeMillis = World.RETENTION_MILLIS + HOUR;

  Losses(World world) {
    this.world = world;
  }

  /**
   * Lets the backlog grow old before the job starts: until it is being trimmed, until it has two
   * hours left, or until only a week's retention keeps it.
   */
  void ageBacklog(long createdMillis, Timeline time) {
    long age = time.oneOf(List.of(24, 22, 30)) * HOUR;
    world.skewMillis += createdMillis + age - world.now();
    world.retentionMillis = age > World.RETENTION_MILLIS ? 7 * 24 * HOUR : World.RETENTION_MILLIS;
    world.trimsPromptly = true;
    excusedBeforeMillis = world.now() - world.retentionMillis + 600_000;
    downtimeMillis = world.retentionMillis - age + HOUR;
  }

  /** Shortens a long retention at once, and returns whether there was one. */
  boolean shortenRetention() {
    if (world.retentionMillis == World.RETENTION_MILLIS) {
      return false;
    }
    world.retentionMillis = World.RETENTION_MILLIS;
    world.shards().forEach(log -> mayLose(world.trimmed(log)));
    return true;
  }

  /** The job was down for longer than the retention period before it had finished this shard. */
  void mayLose(Log log) {
    possible.add(log.toString());
  }

  void mayLose(Stream stream) {
    possible.add(stream.arn);
  }

  void reported(String message) {
    Matcher shard = SHARD.matcher(message);
    Matcher stream = STREAM.matcher(message);
    if (shard.find()) {
      Log log = world.streams.get(shard.group(2)).log(shard.group(1));
      reported.add(shard.group(2) + "/" + shard.group(1));
      // A shard of a deleted stream can look expired before the deletion is known.
      Timeline.runIf(
          !possible.contains(shard.group(2)) && !isAtRisk(log), () -> falseAlarms.add(message));
    } else if (stream.find() && possible.contains(stream.group(1))) {
      reported.add(stream.group(1));
    } else {
      falseAlarms.add(message);
    }
  }

  void checkNoFalseAlarm() {
    Model.check(falseAlarms.isEmpty(), "a false alarm: " + falseAlarms);
  }

  /** A record that is gone unread and whose loss nobody has reported, or null. */
  Item firstUnreported(Predicate<Item> wanted) {
    return world.items.stream()
        .filter(item -> item.stored.arrivalMillis() >= excusedBeforeMillis)
        .filter(item -> item.trimmed && item.emittedBy == null && wanted.test(item))
        .filter(item -> !reported.contains(item.log.stream.arn) && !isReported(item.log))
        .findFirst()
        .orElse(null);
  }

  /** A child of an empty shard has no record to show that it is whole. */
  private boolean isAtRisk(Log log) {
    return possible.contains(log.toString()) || log.parents.stream().anyMatch(this::isAtRisk);
  }

  /** Of several generations that came and expired unseen, a listing names only the last. */
  private boolean isReported(Log log) {
    return reported.contains(log.toString())
        || (log.expired
            && log.children.stream().allMatch(child -> child.expired)
            && log.children.stream().anyMatch(this::isReported));
  }
}
