package io.kinesisefo.enumerator.assigner;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.discovery.StreamDiscovery;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.event.Guidance;
import io.kinesisefo.split.Position;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Answers the readers' reports of their watermarks. Coordinator thread only.
 *
 * <p>Flink ignores a subtask that was idle until its watermark has caught up, so such a subtask
 * could hold nothing back. Therefore a subtask with nothing to read follows the others. Subtasks go
 * idle only all together, at one watermark, and none moves on until all are active again.
 */
final class WatermarkGuide {
  /** Between two reports: while any subtask goes by the others, and otherwise. */
  private static final long SHORT_PAUSE_MILLIS = 350;

  private static final long LONG_PAUSE_MILLIS = 2_000;

  /** Each further so many subtasks lengthen the pauses, to spare the JobManager. */
  private static final int SUBTASKS_PER_PAUSE = 200;

  private final SourceConfig config;
  private final StreamDiscovery discovery;
  private final Frontier frontier;
  private final ReaderRegistry readers;

  WatermarkGuide(
      SourceConfig config, StreamDiscovery discovery, Frontier frontier, ReaderRegistry readers) {
    this.config = config;
    this.discovery = discovery;
    this.frontier = frontier;
    this.readers = readers;
  }

  /** All shards that may start must have been assigned, or have a parent that holds for them. */
  void answer(List<ShardMove> moves, boolean awaitsCheckpoint) {
    BitSet due = readers.takeUnanswered();
    if (!due.isEmpty()) {
      Whole whole = new Whole(moves, awaitsCheckpoint);
      due.stream().forEach(subtask -> readers.guide(subtask, whole.guidanceFor(subtask)));
    }
  }

  /**
   * The source's own watermark may pass neither a stream that has yet to be found nor the stop,
   * where the next part of a HybridSource may begin.
   */
  private long cap() {
    if (!config.makesWatermarks()) {
      return Long.MAX_VALUE;
    }
    long listed = discovery.listedMillis();
    if (listed == Position.UNKNOWN || discovery.stopMillis() == SourceConfig.LATEST) {
      return Long.MIN_VALUE;
    }
    long known = Math.min(listed, discovery.stopMillis());
    return known == Long.MAX_VALUE ? known : known - config.watermarkDelayMillis - 1;
  }

  /** All the subtasks, at one moment. */
  private final class Whole {
    private final List<ShardMove> moves;
    private final boolean awaitsCheckpoint;
    private final long cap = cap();
    private long lowest = Long.MAX_VALUE;
    private long highest = Long.MIN_VALUE;
    private long ceiling = Long.MIN_VALUE;
    private boolean anyReads;
    private boolean anyFollows;
    private boolean anyMayBeIdle;

    Whole(List<ShardMove> moves, boolean awaitsCheckpoint) {
      this.awaitsCheckpoint = awaitsCheckpoint;
      this.moves = moves;
      for (int subtask = 0; subtask < readers.parallelism(); subtask++) {
        if (readers.takesSplits(subtask)) {
          add(readers.timeOf(subtask));
        }
      }
      moves.stream().filter(ShardMove::isBetweenReaders).forEach(move -> read(move.watermark()));
    }

    private void add(SubtaskTime time) {
      if (time.isReading()) {
        read(time.lowest());
      }
      anyFollows |= !time.isReading();
      anyMayBeIdle |= time.mayBeIdle();
      highest = Math.max(highest, time.last.highest);
      ceiling = Math.max(ceiling, time.ceiling());
    }

    private void read(long watermark) {
      anyReads = true;
      lowest = Math.min(lowest, watermark);
    }

    Guidance guidanceFor(int subtask) {
      boolean hasWatermarks = readers.timeOf(subtask).last.hasWatermarks;
      boolean mayIdle = hasWatermarks ? isAtRest() : anyReads;
      long limit = limit();
      List<String> leaving = new ArrayList<>();
      for (ShardMove move : moves) {
        if (move.to == subtask) {
          limit = Math.min(limit, move.watermark());
          mayIdle = false;
        } else if (move.from == subtask) {
          leaving.add(move.splitId);
        }
      }
      boolean isUrgent =
          awaitsCheckpoint || !moves.isEmpty() || (hasWatermarks && (anyFollows || anyMayBeIdle));
      long pause = isUrgent ? SHORT_PAUSE_MILLIS : LONG_PAUSE_MILLIS;
      return new Guidance(
          floor(),
          limit,
          mayIdle,
          leaving,
          pause * (1 + readers.parallelism() / SUBTASKS_PER_PAUSE));
    }

    private long floor() {
      if (anyReads) {
        return lowest;
      }
      return cap != Long.MAX_VALUE && frontier.isExhausted() ? cap : highest;
    }

    private long limit() {
      if (config.makesWatermarks()) {
        return cap;
      }
      if (!anyReads) {
        return highest;
      }
      return anyMayBeIdle ? Long.MIN_VALUE : Long.MAX_VALUE;
    }

    /**
     * Whether every shard is idle, and no subtask can pass the others any more. Idle subtasks would
     * let the final watermark of a finished one through.
     */
    private boolean isAtRest() {
      return !config.makesWatermarks()
          && !anyReads
          && ceiling <= highest
          && readers.dismissed().isEmpty();
    }
  }
}
