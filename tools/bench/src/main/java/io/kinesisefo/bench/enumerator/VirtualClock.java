package io.kinesisefo.bench.enumerator;

import io.kinesisefo.loop.Clock;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;

/** Time that passes only from one task to the next, on the thread that calls {@link #run}. */
final class VirtualClock implements Clock {
  private final NavigableMap<Long, Queue<Runnable>> timers = new TreeMap<>();
  private final Queue<Runnable> urgent = new ArrayDeque<>();
  private long now = 1_700_000_000_000L;

  @Override
  public long millis() {
    return now;
  }

  @Override
  public void schedule(long delayMillis, Runnable task) {
    timers.computeIfAbsent(now + delayMillis, unused -> new ArrayDeque<>()).add(task);
  }

  /** Runs the task before any timer, even one that is due. */
  void next(Runnable task) {
    urgent.add(task);
  }

  void run(long millis) {
    long end = now + millis;
    while (!timers.isEmpty() && timers.firstKey() <= end) {
      Map.Entry<Long, Queue<Runnable>> due = timers.pollFirstEntry();
      now = due.getKey();
      for (Runnable timer : due.getValue()) {
        for (Runnable task = timer; task != null; task = urgent.poll()) {
          task.run();
        }
      }
    }
    now = end;
  }

  @Override
  public void close() {
    timers.clear();
  }
}
