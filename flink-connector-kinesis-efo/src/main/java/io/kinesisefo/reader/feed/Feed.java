package io.kinesisefo.reader.feed;

import io.kinesisefo.kinesis.Delivery;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.split.StartingPosition;
import io.kinesisefo.split.StreamInfo;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Brings one shard's batches from Kinesis. A feed connects only inside {@link #poll}, when all that
 * it has brought is emitted, and always from the owner's position. So an expiry, a fault and a
 * restore are all the same step. Task thread only.
 *
 * <p>A new kind of feed implements this in this package, and is chosen in {@link Feeds}. It must
 * take each delivery's bytes from its {@link ByteBudget.Account}. The owner gives them back.
 */
@Internal
public interface Feed {
  /** The type of the failure for an empty batch that {@linkplain Batch#isDeadEnd leads nowhere}. */
  String DEAD_END = "EndWithoutChildren";

  /** The next batch. If there is none yet, the owner is woken when it is worth asking again. */
  @Nullable Delivery poll();

  /**
   * Whether a batch's {@link Batch#next} is a continuation number, and not an iterator. If such a
   * feed reaches a dead end in a closed shard, the owner polls the rest.
   */
  boolean hasContinuations();

  /** Carries on with what had to wait for room in the budget. */
  void onRoom();

  /**
   * The shard is caught up, and a newer {@link Delivery#earliestMillis} is wanted after this long.
   * Each poll brings one anyway.
   *
   * @param onRenewal runs if the feed connects anew for that
   */
  default void proveAfter(long millis, Runnable onRenewal) {}

  /** Drops the connection and all that it has not delivered. */
  void reset();

  /** The shard that a feed works for. Its {@code toString} names it. */
  interface Owner {
    StreamInfo stream();

    String shardId();

    /** Where the next connection is to start. */
    StartingPosition startingPosition();

    void wake();

    /**
     * Whether a poll that leads nowhere is now taken as the shard's end, and is to be delivered.
     */
    boolean endsAtDeadEnd();

    /**
     * A connection closed early, with no record and no error. Some servers end a shard that way.
     */
    void endedEarly();

    /**
     * Reports a failure, and returns the one that the feed's back-off should judge.
     *
     * @param start what the failed call asked for, or null if it named no position
     */
    KinesisFailure failed(KinesisFailure failure, @Nullable StartingPosition start);
  }
}
