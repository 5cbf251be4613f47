package io.kinesisefo.reader.feed;

import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.wire.Frames;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's frames, and the budget for them. A frame's prelude gives its length, and the
 * rest is only asked for once the budget has granted that. Frames stay raw until they are emitted.
 * Task thread only.
 */
final class FrameQueue {
  /** Enough to keep the task thread busy, without one shard taking the whole budget. */
  private static final int READ_AHEAD_BYTES = 1 << 20;

  private final Queue<Frame> granted = new ArrayDeque<>();

  /** Whole frames that the transport's window let through ahead of the budget. */
  private final Queue<Frame> ahead = new ArrayDeque<>();

  private final ByteBudget.Account budget;

  /** The length of the frame behind all those, which is on its way. 0 until it is known. */
  private int begunLength;

  private @Nullable KinesisFailure damage;

  /** Whether the first frame that is not in {@link #granted} has its budget. */
  private boolean isNextGranted;

  /** The length of all frames that have ever been in {@link #granted}. */
  private long passed;

  /** The budget held for {@link #granted}, and for the next frame if that has been granted. */
  private long reserved;

  FrameQueue(ByteBudget.Account budget) {
    this.budget = budget;
  }

  /**
   * Shards take turns inside their events, so each frame needs room for its decoded records too.
   */
  static long cost(int frameBytes) {
    return frameBytes * 7L / 4;
  }

  void begun(int length) {
    begunLength = length;
  }

  void completed(Frame frame) {
    begunLength = 0;
    ahead.add(frame);
  }

  void damaged(KinesisFailure failure) {
    damage = failure;
  }

  /** Goes as far as the frames and the budget allow. */
  void grant() {
    while (reserveNext() && !ahead.isEmpty()) {
      passed += nextLength();
      granted.add(ahead.remove());
      isNextGranted = false;
    }
  }

  private boolean reserveNext() {
    long cost = cost(nextLength());
    if (!isNextGranted && cost > 0 && reserved < cost(READ_AHEAD_BYTES) && budget.reserve(cost)) {
      reserved += cost;
      isNextGranted = true;
    }
    return isNextGranted;
  }

  private int nextLength() {
    return ahead.isEmpty() ? begunLength : ahead.element().bytes.length;
  }

  /** The next frame, whose budget passes to the caller. Throws on reaching a damaged one. */
  @Nullable Frame poll() {
    Frame frame = granted.poll();
    if (frame != null) {
      reserved -= cost(frame.bytes.length);
    } else if (damage != null && ahead.isEmpty()) {
      throw damage;
    }
    return frame;
  }

  boolean isEmpty() {
    return granted.isEmpty() && nextLength() == 0;
  }

  boolean canPoll() {
    return !granted.isEmpty() || (damage != null && ahead.isEmpty());
  }

  /** False while it waits for the budget or the task thread instead. */
  boolean waitsForKinesis() {
    return nextLength() == 0 || isNextGranted;
  }

  /** How much of the body it has use for, counted from the beginning. */
  long wantedBytes() {
    return passed + (isNextGranted ? nextLength() : Frames.PRELUDE_BYTES);
  }

  void discard() {
    granted.clear();
    ahead.clear();
    begunLength = 0;
    isNextGranted = false;
    budget.withdraw();
    budget.release(reserved);
    reserved = 0;
  }

  static final class Frame {
    final byte[] bytes;
    final long receivedAt;

    Frame(byte[] bytes, long receivedAt) {
      this.bytes = bytes;
      this.receivedAt = receivedAt;
    }
  }
}
