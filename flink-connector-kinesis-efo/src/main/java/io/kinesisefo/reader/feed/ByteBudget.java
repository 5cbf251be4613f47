package io.kinesisefo.reader.feed;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * The bytes that a subtask's shards may hold between the network and the collector.
 *
 * <p>An eighth is set aside in equal shares, and a shard never waits for its share. What it wants
 * beyond that it borrows from the rest, in the order of asking. A request that does not fit is
 * still granted once no running shard has borrowed anything, so neither a huge record nor paused
 * shards can stop the reader. Task thread only, except for {@link #held}.
 */
@Internal
public final class ByteBudget {
  private final long shared;
  private final long lendable;
  private final Set<Account> waiting = new LinkedHashSet<>();
  private int accounts;
  private int runningBorrowers;
  private long heldByPaused;

  /** The task thread writes it, and a metric reads it. */
  private volatile long held;

  public ByteBudget(long capacity) {
    shared = capacity / 8;
    lendable = capacity - shared;
  }

  public long held() {
    return held;
  }

  /**
   * Opens a shard's account.
   *
   * @param onRoom must arrange for a refused reservation to be tried again, but not at once
   */
  public Account open(Runnable onRoom) {
    accounts++;
    return new Account(onRoom);
  }

  private boolean canLend(long bytes) {
    return held + bytes <= lendable || runningBorrowers == 0;
  }

  private void wakeNext() {
    if (!waiting.isEmpty()) {
      Account next = waiting.iterator().next();
      if (canLend(next.wanted)) {
        next.onRoom.run();
      }
    }
  }

  /** What one shard holds. */
  public final class Account {
    private final Runnable onRoom;
    private long own;

    /** What it is queued for, or 0. A metric reads it too. */
    private volatile long wanted;

    private boolean paused;
    private boolean isRunningBorrower;
    private boolean closed;

    private Account(Runnable onRoom) {
      this.onRoom = onRoom;
    }

    /** Whether it is queued for room. Any thread may ask. */
    public boolean isWaiting() {
      return wanted > 0;
    }

    /** How much it can hold without waiting. */
    long share() {
      return shared / Math.max(1, accounts);
    }

    boolean reserve(long bytes) {
      if (paused) {
        return false;
      }
      boolean isNext = waiting.isEmpty() || waiting.iterator().next() == this;
      if (own + bytes <= share() || (isNext && canLend(bytes))) {
        leaveQueue();
        add(bytes);
        return true;
      }
      wanted = bytes;
      waiting.add(this);
      return false;
    }

    /** Gives up its place in the queue. */
    void withdraw() {
      leaveQueue();
      wakeNext();
    }

    private void leaveQueue() {
      wanted = 0;
      waiting.remove(this);
    }

    public void release(long bytes) {
      add(-bytes);
    }

    /** Counts bytes that are here already, whether or not they fit. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
    void add(long bytes) {
      own += bytes;
      held += bytes;
      heldByPaused += paused ? bytes : 0;
      boolean borrows = !paused && own > share();
      runningBorrowers += (borrows ? 1 : 0) - (isRunningBorrower ? 1 : 0);
      isRunningBorrower = borrows;
      wakeNext();
    }

    public void setPaused(boolean pause) {
      if (pause != paused) {
        paused = pause;
        heldByPaused += pause ? own : -own;
        leaveQueue();
        add(0);
        onRoom.run();
      }
    }

    /** Whether it is paused while paused shards alone exceed the budget. It must then let go. */
    public boolean mustLetGo() {
      return paused && heldByPaused > lendable;
    }

    /** Passes its share to the others. It must hold nothing. */
    public void close() {
      accounts -= closed ? 0 : 1;
      closed = true;
    }
  }
}
