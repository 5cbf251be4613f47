package io.kinesisefo.enumerator.assigner;

import static java.util.stream.Collectors.joining;

import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.ShardSplit;
import java.time.Instant;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;

/**
 * Words the steps of a shard's life. Each line has the shard's id, so one search finds them all.
 */
@Internal
public final class ShardLog {
  private final SparingLog log;

  public ShardLog(SparingLog log) {
    this.log = log.of(ShardLog.class);
  }

  void assigned(ShardSplit split, int subtask) {
    List<String> parents = split.shard().parents();
    String lineage = parents.isEmpty() ? "" : ", child of " + String.join(" and ", parents) + ",";
    log.info(
        "assigned shards",
        "Assigned " + split.splitId() + lineage + " to subtask " + subtask + from(split));
  }

  public void restored(ShardSplit split, int subtask) {
    String place = split.children() == null ? from(split) : ". It had ended.";
    log.info("restored shards", "Restored " + split.splitId() + " on subtask " + subtask + place);
  }

  public void returned(ShardSplit split, int subtask) {
    log.info(
        "returned shards",
        ("Took " + split.splitId() + " back from subtask " + subtask)
            + ", which failed before a checkpoint had it.");
  }

  public void finished(ShardSplit split, int subtask) {
    List<Shard> children = split.children();
    String number = split.position().lastSequenceNumber();
    log.info(
        "finished shards",
        ("Finished " + split.splitId() + " on subtask " + subtask)
            + (number == null ? ", with no record. " : ", after the record " + number + ". ")
            + (children == null ? "It has reached the stop." : named(children)));
  }

  /** The whole at a glance, however many of the lines above were left out. */
  void running(Frontier frontier, int streams, int subtasks) {
    IntSummaryStatistics each =
        IntStream.range(0, subtasks).map(i -> frontier.held.of(i).size()).summaryStatistics();
    log.info(
        "overviews",
        ("Running. Streams: " + streams + ". Subtasks: " + subtasks)
            + (". Shards being read: " + frontier.assigned().size())
            + (", " + each.getMin() + " to " + each.getMax() + " on a subtask")
            + (". Shards that wait: " + frontier.waitingShards() + "."));
  }

  void moving(String splitId, int from, int to, String reason) {
    log.info(
        "planned moves",
        ("Moving " + splitId + " from subtask " + from + " to subtask " + to)
            + (": " + reason + "."));
  }

  void moved(String splitId, int from, int to) {
    log.info(
        "moved shards", "Moved " + splitId + " from subtask " + from + " to subtask " + to + ".");
  }

  void staysUneven() {
    log.warn(
        "uneven",
        "Some subtasks have more shards than others. Without aligned checkpoints a move could "
            + "reorder a key's records, so none is made. To move them all the same, set "
            + "source.shard.balancing to LOAD.");
  }

  private static String named(List<Shard> children) {
    return children.isEmpty()
        ? "Kinesis named no children."
        : children.stream().map(Shard::id).collect(joining(", ", "Children: ", "."));
  }

  private static String from(ShardSplit split) {
    Position position = split.position();
    long readUpTo = position.number() == null ? Position.UNKNOWN : position.readUpToMillis();
    return (", from " + position)
        + (readUpTo > 0 ? " (read up to " + Instant.ofEpochMilli(readUpTo) + ")." : ".");
  }
}
