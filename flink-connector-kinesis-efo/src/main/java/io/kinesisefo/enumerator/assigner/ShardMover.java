package io.kinesisefo.enumerator.assigner;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.enumerator.assigner.FlinkJob.Checkpointing;
import io.kinesisefo.enumerator.assigner.LoadBalancer.Candidate;
import io.kinesisefo.enumerator.assigner.LoadBalancer.Proposal;
import io.kinesisefo.enumerator.graph.CheckpointTracker;
import io.kinesisefo.enumerator.graph.Frontier;
import io.kinesisefo.enumerator.graph.TrackedShard;
import io.kinesisefo.event.SplitHandedOverEvent;
import io.kinesisefo.event.SplitLoadsEvent;
import io.kinesisefo.event.SplitLoadsEvent.Load;
import io.kinesisefo.loop.Loop;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Keeps the subtasks even. Every few seconds it asks the {@link LoadBalancer} what should move, by
 * the number of shards or by their traffic, and starts a {@link ShardMove} for each. A child shard
 * starts beside its parent, so this is also how children spread. Coordinator thread only.
 */
@Internal
public final class ShardMover {
  /** A shard that has moved for its load stays for this long, so that none goes back and forth. */
  private static final long REST_MILLIS = 10 * 60_000;

  private final List<ShardMove> moves = new ArrayList<>();
  private final Map<TrackedShard, Long> movedAt = new HashMap<>();

  /** By split id: the last that any reader said of it. */
  private final Map<String, Load> loads = new HashMap<>();

  /** The subtasks that have given a shard away without a checkpoint. */
  private final BitSet uncovered = new BitSet();

  private final SourceConfig config;
  private final Frontier frontier;
  private final ReaderRegistry readers;
  private final CheckpointTracker checkpoints;
  private final Loop loop;
  private final ShardLog log;
  private final Counter moveCounter;
  private Checkpointing checkpointing = Checkpointing.UNKNOWN;
  private boolean lookDue;
  private boolean wasUneven;
  private boolean hasWarned;

  public ShardMover(
      SourceConfig config,
      Frontier frontier,
      ReaderRegistry readers,
      CheckpointTracker checkpoints,
      Loop loop,
      ShardLog log,
      Counter moveCounter) {
    this.config = config;
    this.frontier = frontier;
    this.readers = readers;
    this.checkpoints = checkpoints;
    this.loop = loop;
    this.log = log;
    this.moveCounter = moveCounter;
  }

  public void handedOver(SplitHandedOverEvent event) {
    moves.forEach(move -> move.handedOver(event));
  }

  public void loadsReported(SplitLoadsEvent event) {
    if (readers.parallelism() > 1) {
      loads.putAll(event.loads); // Each look forgets the shards that have ended.
    }
  }

  /**
   * What the reader was giving away is void with it.
   *
   * @throws FlinkRuntimeException if the reader would come back with a shard that another has now
   */
  public void readerLost(int subtask) {
    moves.removeIf(move -> move.from == subtask);
    if (uncovered.get(subtask)) {
      throw new FlinkRuntimeException(
          ("Subtask " + subtask + " of the Kinesis source has failed after it gave a shard to ")
              + "another. The job has no checkpoints, so all of it has to start over.");
    }
  }

  void start(Checkpointing how) {
    checkpointing = how;
    if (how != Checkpointing.BATCH && readers.parallelism() > 1) {
      keepLooking();
    }
  }

  List<ShardMove> moves() {
    moves.removeIf(ShardMove::isOver);
    return moves;
  }

  void assigned(TrackedShard shard) {
    moves.stream().filter(move -> move.shard == shard).forEach(ShardMove::arrive);
  }

  boolean waitsForCheckpoint() {
    return moves.stream().anyMatch(ShardMove::waitsForCheckpoint);
  }

  void step(boolean allReadersReported) {
    for (ShardMove move : moves()) {
      if (move.advance()) {
        uncovered.set(move.from, checkpointing == Checkpointing.NONE);
        movedAt.put(move.shard, loop.now());
        moveCounter.inc();
        log.moved(move.splitId, move.from, move.to);
      }
    }
    if (lookDue && allReadersReported && readers.dismissed().isEmpty()) {
      lookDue = false;
      look();
    }
  }

  private void keepLooking() {
    loop.schedule(
        SplitLoadsEvent.INTERVAL_MILLIS,
        () -> {
          lookDue = true;
          keepLooking();
        });
  }

  /** Traffic must be uneven in two looks in a row, so a short burst moves nothing. */
  private void look() {
    long restMillis = config.balanceLoad ? REST_MILLIS : SplitLoadsEvent.INTERVAL_MILLIS;
    movedAt.values().removeIf(at -> loop.now() - at > restMillis);
    List<Proposal<TrackedShard>> proposals =
        config.balanceLoad
            ? LoadBalancer.byLoad(candidates(), readers.parallelism())
            : LoadBalancer.byCount(candidates(), readers.parallelism());
    boolean isDue = !proposals.isEmpty() && (wasUneven || !config.balanceLoad);
    wasUneven = !isDue && !proposals.isEmpty();
    if (isDue && mayMove()) {
      proposals.forEach(this::begin);
    }
  }

  private boolean mayMove() {
    if (checkpointing == Checkpointing.ALIGNED || checkpointing == Checkpointing.NONE) {
      return true;
    }
    if (!config.balanceLoad && !hasWarned) {
      hasWarned = true;
      log.staysUneven();
    }
    // A handed-over shard waits for a checkpoint, so without any it would never be read again.
    return config.balanceLoad && checkpoints.hasCompleted(1);
  }

  /** A shard that is on its way counts where it is going. */
  private List<Candidate<TrackedShard>> candidates() {
    Map<TrackedShard, Integer> destinations = new HashMap<>();
    moves.forEach(move -> destinations.put(move.shard, move.to));
    Map<String, Load> known = new HashMap<>(loads);
    loads.clear();
    List<Candidate<TrackedShard>> candidates = new ArrayList<>();
    for (TrackedShard shard : frontier.assigned()) {
      Load load = known.isEmpty() ? null : known.get(shard.splitId());
      if (load != null) {
        loads.put(shard.splitId(), load);
      }
      boolean rests = movedAt.containsKey(shard);
      int subtask = destinations.getOrDefault(shard, shard.subtask());
      candidates.add(
          new Candidate<>(shard, subtask, load, !rests && !destinations.containsKey(shard)));
    }
    return candidates;
  }

  /** No subtask gives and takes at once, or two could each wait for the other's watermark. */
  private void begin(Proposal<TrackedShard> proposal) {
    TrackedShard shard = proposal.shard;
    if (moves.stream().noneMatch(move -> move.to == shard.subtask() || move.from == proposal.to)) {
      log.moving(shard.splitId(), shard.subtask(), proposal.to, proposal.reason);
      boolean needsCheckpoint = checkpointing != Checkpointing.NONE;
      moves.add(new ShardMove(shard, proposal.to, readers, checkpoints, needsCheckpoint));
    }
  }
}
