package io.kinesisefo.simulation;

import io.kinesisefo.loop.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Simulated time and chance. Everything that happens is a task here, and runs in one thread. */
public final class Timeline {
  public final Random random;
  public long now = 1_700_000_000_000L;

  private final PriorityQueue<Task> tasks =
      new PriorityQueue<>(
          Comparator.<Task>comparingLong(t -> t.at).thenComparingLong(t -> t.order));

  /** If it is not negative, every message takes exactly this long. */
  public int fixedLatencyMillis = -1;

  private long order;

  public Timeline(long seed) {
    // Neighbouring seeds would otherwise begin with nearly the same numbers.
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  public void after(long millis, Runnable action) {
    tasks.add(new Task(now + millis, order++, action));
  }

  /** Returns whether the condition came true in time. It is asked once a simulated second. */
  public boolean runUntil(BooleanSupplier condition, long limitMillis) {
    long end = now + limitMillis;
    while (now < end && !condition.getAsBoolean()) {
      run(1000);
    }
    return condition.getAsBoolean();
  }

  public void run(long millis) {
    long end = now + millis;
    int atThisInstant = 0;
    while (!tasks.isEmpty() && tasks.peek().at <= end) {
      Task task = tasks.poll();
      atThisInstant = task.at == now ? atThisInstant + 1 : 0;
      Model.check(atThisInstant < 100_000, "tasks spin without letting time pass");
      now = task.at;
      task.action.run();
    }
    now = end;
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  int between(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Mostly quick, and now and then slow enough for much else to happen first. */
  int latency() {
    if (fixedLatencyMillis >= 0) {
      return fixedLatencyMillis;
    }
    return chance(5) ? between(100, 1500) : between(0, 20);
  }

  /** A clock for one reader or enumerator, whose timers end with it. */
  public Clock clock() {
    return new Clock() {
      private boolean closed;

      @Override
      public long millis() {
        return now;
      }

      @Override
      public void schedule(long delayMillis, Runnable task) {
        after(delayMillis, () -> runIf(!closed, task));
      }

      @Override
      public void close() {
        closed = true;
      }
    };
  }

  static void runIf(boolean condition, Runnable action) {
    if (condition) {
      action.run();
    }
  }

  /** A connection: what is posted arrives late but in order, or is lost when it closes. */
  final class Lane {
    boolean closed;
    private long last;

    void post(Runnable action) {
      last = Math.max(last, now + latency());
      after(last - now, () -> runIf(!closed, action));
    }
  }

  private static final class Task {
    final long at;
    final long order;
    final Runnable action;

    Task(long at, long order, Runnable action) {
      this.at = at;
      this.order = order;
      this.action = action;
    }
  }
}
