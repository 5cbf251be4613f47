package io.kinesisefo.reader.feed;

import static java.util.Comparator.comparingLong;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.flink.annotation.Internal;

/**
 * The bytes that a subtask's shards may hold between the network and the collector.
 *
 * <p>An eighth is set aside in equal shares, and a shard never waits for its share. What it wants
 * beyond that it borrows from the rest, in the order of asking. A request that does not fit is
 * still granted once no running shard has borrowed anything, so neither a huge record nor paused
 * shards can stop the reader.
 *
 * <p>Under watermark alignment every shard needs its next records at hand, and keeps them through
 * each pause. So a shard that has ever been paused reads ahead only within its {@linkplain
 * Account#fairPart fair part}. If paused shards still hold too much, the largest cuts back to that
 * part. Task thread only, except for {@link #held}.
 */
@Internal
public final class ByteBudget {
  /** About what the objects of a decoded record take up, besides its data. */
  public static final long RECORD_OVERHEAD_BYTES = 300;

  private final long shared;
  private final long lendable;
  private final Set<Account> waiting = new LinkedHashSet<>();
  private final Set<Account> pausedAccounts = new LinkedHashSet<>();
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
   * @param onChange must arrange, but not at once, for a refused reservation to be tried again, and
   *     for a paused shard to give back what it must
   */
  public Account open(Runnable onChange) {
    accounts++;
    return new Account(onChange);
  }

  private boolean canLend(long bytes) {
    return held + bytes <= lendable || runningBorrowers == 0;
  }

  private void wakeNext() {
    if (!waiting.isEmpty()) {
      Account next = waiting.iterator().next();
      if (canLend(next.wanted)) {
        next.onChange.run();
      }
    }
  }

  private void wakeLargestPaused() {
    if (heldByPaused > lendable) {
      Collections.max(pausedAccounts, comparingLong(account -> account.own)).onChange.run();
    }
  }

  /** What one shard holds. */
  public final class Account {
    private final Runnable onChange;
    private long own;

    /** What it is queued for, or 0. A metric reads it too. */
    private volatile long wanted;

    private boolean paused;
    private boolean wasEverPaused;

    /** It was not allowed to read ahead, and asks again when it holds nothing. */
    private boolean isPutOff;

    private boolean isRunningBorrower;
    private boolean closed;

    private Account(Runnable onChange) {
      this.onChange = onChange;
    }

    /** Whether it is queued for room. Any thread may ask. */
    public boolean isWaiting() {
      return wanted > 0;
    }

    /** How much it can hold without waiting. */
    long share() {
      return shared / Math.max(1, accounts);
    }

    /** How much it could hold if all the shards held as much. */
    public long fairPart() {
      return lendable / Math.max(1, accounts);
    }

    /** The most that it should ask for, if it has a choice. */
    long mostToAsk() {
      return wasEverPaused ? fairPart() : Long.MAX_VALUE;
    }

    /** How much it may {@link #add} for something that it can do without. As much stays free. */
    long spare() {
      return waiting.isEmpty() ? Math.max(0, Math.min(mostToAsk(), (lendable - held) / 2)) : 0;
    }

    boolean reserve(long bytes) {
      if (paused) {
        return false;
      }
      isPutOff = own > 0 && own + bytes > mostToAsk();
      if (isPutOff) {
        withdraw();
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
      if (isPutOff && own == 0) {
        isPutOff = false;
        onChange.run();
      }
      wakeNext();
      wakeLargestPaused();
    }

    public void setPaused(boolean pause) {
      if (pause != paused && !closed) {
        paused = pause;
        wasEverPaused = true;
        heldByPaused += pause ? own : -own;
        if (pause) {
          pausedAccounts.add(this);
        } else {
          pausedAccounts.remove(this);
        }
        leaveQueue();
        add(0);
        onChange.run();
      }
    }

    /** Whether it is paused with more than its fair part. It should free what it can at no loss. */
    public boolean shouldShrink() {
      return paused && own > fairPart();
    }

    /** Whether paused shards alone exceed the budget, so that it must cut back to its fair part. */
    public boolean mustLetGo() {
      return shouldShrink() && heldByPaused > lendable;
    }

    /** Passes its share to the others. It must hold nothing. */
    public void close() {
      accounts -= closed ? 0 : 1;
      closed = true;
      pausedAccounts.remove(this);
    }
  }
}
