package io.kinesisefo.simulation;

import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.simulation.World.Stream;
import java.util.HashMap;
import java.util.Map;

/** A simulated job without faults, whose shards get records at rates that a test chooses. */
public final class SteadyJob {
  public static final long SECOND = 1000;
  public static final long MINUTE = 60 * SECOND;

  public final Simulation simulation = new Simulation(1);
  public final Timeline time = simulation.time;
  public final World world = simulation.world;
  public final Scenario scenario = simulation.scenario;
  public final Stream stream;

  /** Records a second, by key. Each of the first shards has one key. */
  public final double[] rates;

  /** The keys that go to another stream than the first. */
  public final Map<Integer, Stream> elsewhere = new HashMap<>();

  public SteadyJob(int shards) {
    world.stormy = false;
    world.keys = shards;
    world.mostRecordsInEvent = 1000;
    world.mostBytesInChunk = 16 << 10;
    time.fixedLatencyMillis = 2;
    scenario.recordCostMillis = 0;
    scenario.hasShuffle = true;
    scenario.hasUsersWatermarks = true;
    scenario.set("source.reader.buffer-size", "64mb");
    stream = world.create(shards);
    rates = new double[shards];
  }

  /** Starts the job and the writing, with a checkpoint every two seconds. */
  public SteadyJob start(int parallelism) {
    simulation.start(parallelism);
    write(new double[rates.length]);
    simulation.keepCheckpointing(() -> 2 * SECOND);
    return this;
  }

  public SteadyJob startWithoutCheckpoints(int parallelism) {
    scenario.hasCheckpoints = false;
    return start(parallelism);
  }

  public void backlog(int key, int records) {
    for (int i = 0; i < records; i++) {
      stream.write(key, 1);
      time.run(1);
    }
  }

  public long unread() {
    return world.items.size() - emitted();
  }

  public long emitted() {
    return world.items.stream().filter(item -> item.emittedBy != null).count();
  }

  /** The records a second that the job emits in the next while. */
  public double emitRateOver(long millis) {
    long before = emitted();
    time.run(millis);
    return (emitted() - before) * 1000.0 / millis;
  }

  /** What arrives for each subtask, in records a second, by who emitted each key's last record. */
  public double[] loads() {
    int[] subtaskOfKey = new int[rates.length];
    for (Item item : world.items) {
      Timeline.runIf(item.emittedBy != null, () -> subtaskOfKey[item.key] = item.emittedBy.subtask);
    }
    double[] loads = new double[simulation.job.parallelism];
    for (int key = 0; key < rates.length; key++) {
      loads[subtaskOfKey[key]] += rates[key];
    }
    return loads;
  }

  private void write(double[] owed) {
    for (int key = 0; key < rates.length; key++) {
      for (owed[key] += rates[key] / 20; owed[key] >= 1; owed[key]--) {
        elsewhere.getOrDefault(key, stream).write(key, 1);
      }
    }
    time.after(SECOND / 20, () -> write(owed));
  }
}
