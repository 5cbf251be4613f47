package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.STOP_POSITION;
import static io.kinesisefo.KinesisEfoOptions.STOP_TIMESTAMP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.KinesisEfoOptions.StopPosition;
import io.kinesisefo.config.keys.OptionValues;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The ranges of {@code source.replay.ranges}. Immutable. */
@Internal
public final class Replay implements Serializable {
  private static final long serialVersionUID = 1L;

  /** By stream ARN and shard id, and sorted at every level. */
  private final Map<String, Map<String, List<ReplayRange>>> ranges;

  private Replay(Map<String, Map<String, List<ReplayRange>>> ranges) {
    this.ranges = ranges;
  }

  /** Null if the options ask for no replay. */
  static @Nullable Replay parse(OptionValues values) {
    Replay replay = new Replay(PositionLists.replayRanges(values.list(REPLAY_RANGES)));
    if (replay.ranges.isEmpty()) {
      return null;
    }
    values.exclude(REPLAY_RANGES, SHARD_POSITIONS, START_TIMESTAMP, STOP_TIMESTAMP);
    checkArgument(
        values.choice(STOP_POSITION) == StopPosition.NEVER,
        "A replay stops at the end of its ranges. Remove source.stop.position.");
    return replay;
  }

  Set<String> streamArns() {
    return ranges.keySet();
  }

  /** The shards of a stream that have ranges. */
  public Set<String> shardIds(String streamArn) {
    return new TreeSet<>(ranges.getOrDefault(streamArn, Map.of()).keySet());
  }

  /** A shard's ranges, in order. */
  public List<ReplayRange> rangesOf(String streamArn, String shardId) {
    return List.copyOf(ranges.getOrDefault(streamArn, Map.of()).getOrDefault(shardId, List.of()));
  }

  /** Identifies the ranges in a checkpoint, whose positions mean nothing for other ranges. */
  public String digest() {
    return UUID.nameUUIDFromBytes(ranges.toString().getBytes(UTF_8)).toString();
  }
}
