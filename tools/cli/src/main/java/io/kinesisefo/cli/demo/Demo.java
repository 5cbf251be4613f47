package io.kinesisefo.cli.demo;

import static java.util.Objects.requireNonNull;

import io.kinesisefo.cli.flink.LocalFlink;
import io.kinesisefo.emulator.Faults;
import io.kinesisefo.emulator.Rule;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The demo's script, for the emulator and for AWS. It writes, reshards and draws on one thread. */
final class Demo {
  static final int FIRST_SHARDS = 2;

  /** A shorter demo leaves out the move, which takes about 20 seconds whatever was asked for. */
  static final int LEAST_SECONDS_FOR_MOVE = 10;

  private static final int STAGES = 6;
  private static final int PAUSE_MILLIS = 10;
  private static final int OUTAGE_SECONDS = 3;

  /** A reshard can take minutes, and every record stays in the job's state. */
  private static final int SLOW_RECORDS_PER_SECOND = 50;

  /** Even when nothing is missing, this many checkpoints are awaited: a duplicate may come last. */
  private static final int LAST_CHECKPOINTS = 3;

  private final Pace pace;
  private final DemoStream stream;
  private final Producer producer;
  private final Progress progress;
  private final Display display;
  private final LocalFlink.Job job;

  Demo(
      Pace pace,
      DemoStream stream,
      Producer producer,
      Progress progress,
      Display display,
      LocalFlink.Job job) {
    this.pace = pace;
    this.stream = stream;
    this.producer = producer;
    this.progress = progress;
    this.display = display;
    this.job = job;
  }

  /** Only an emulator has faults to order. */
  Verdict run(int seconds, @Nullable Faults faults) throws InterruptedException {
    int records = seconds * pace.recordsPerSecond / STAGES;
    display.announce("Starting a Flink job on a stream of " + FIRST_SHARDS + " shards");
    await("take a checkpoint", () -> progress.checkpoints.get() > 0);
    write(records, pace.recordsPerSecond);
    await("read a record", () -> progress.read > 0);
    scale(4);
    if (seconds >= LEAST_SECONDS_FOR_MOVE) {
      moveHotShard();
    } else {
      display.announce(
          "Leaving out the hot shard's move: it needs --seconds "
              + LEAST_SECONDS_FOR_MOVE
              + " or more");
      write(records, pace.recordsPerSecond);
    }
    scale(8);
    write(records, pace.recordsPerSecond);
    display.announce("Crashing a source task: the job goes back to its last checkpoint");
    progress.crashWanted.set(true);
    write(records, pace.recordsPerSecond);
    scale(4, 3);
    write(records, pace.recordsPerSecond);
    if (faults != null) {
      cutOffOneShard(faults);
    }
    scale(2, 1);
    write(records, pace.recordsPerSecond);
    display.announce("Waiting for checkpoints to commit the rest");
    await("crash and restart", () -> progress.starts.get() > 1);
    settle();
    display.announce("Writing nothing more: the last windows should fire all the same");
    awaitWindows();
    display.draw();
    return verdict();
  }

  /**
   * Each subtask reads two neighbours of the four shards, so the lower keys all go to one subtask.
   * This comes before the crash, as a restart could also give a shard to another subtask.
   */
  private void moveHotShard() throws InterruptedException {
    Emissions emissions = progress.emissions;
    int earlierMoves = emissions.moves().size();
    display.announce("Making two shards hot: the source should move one in about 20 s");
    producer.useKeys(Producer.LOWER_KEYS);
    long start = System.nanoTime();
    int[] atStart = emissions.recordsBySubtask();
    int[] beforeMove = atStart;
    while (emissions.moves().size() == earlierMoves) {
      checkPatience(start, "the source did not move a hot shard");
      beforeMove = emissions.recordsBySubtask();
      write(pace.recordsPerSecond, pace.recordsPerSecond);
    }
    Emissions.Move move = emissions.moves().get(earlierMoves);
    display.announceEmitted("At first", atStart, beforeMove);
    display.announce(
        "Shard "
            + Display.brief(move.shardId)
            + " moved from subtask "
            + move.from
            + " to subtask "
            + move.to);
    int[] afterMove = emissions.recordsBySubtask();
    write(pace.recordsPerSecond, pace.recordsPerSecond);
    for (int subtask : List.of(move.from, move.to)) {
      await(
          "read on after the move",
          () -> emissions.recordsBySubtask()[subtask] > afterMove[subtask]);
    }
    display.announceEmitted("Since then", afterMove, emissions.recordsBySubtask());
    producer.useKeys(Producer.ALL_KEYS);
  }

  /** The other shards run on for longer than the watermark's delay, and no window may pass it. */
  private void cutOffOneShard(Faults faults) throws InterruptedException {
    String shard = stream.shards().get(stream.shards().size() - 1).shardId();
    display.announce("Outage: shard " + Display.brief(shard) + " cannot be read for a while");
    Rule outage =
        faults.atomically(
            f -> f.refuse("SubscribeToShard", "InternalFailureException").forShard(shard));
    faults.expireSubscriptions();
    write(OUTAGE_SECONDS * SLOW_RECORDS_PER_SECOND, SLOW_RECORDS_PER_SECOND);
    outage.cancel();
  }

  /** Kinesis at most halves or doubles a stream in one step. Writing goes on meanwhile. */
  private void scale(int... steps) throws InterruptedException {
    for (int shards : steps) {
      String goal = shards + (shards == 1 ? " shard" : " shards");
      stream.startScaling(shards);
      long start = System.nanoTime();
      while (!stream.isActiveWith(shards)) {
        checkPatience(start, "the stream did not scale to " + goal);
        write(SLOW_RECORDS_PER_SECOND, SLOW_RECORDS_PER_SECOND);
      }
      display.announce("Scaled the stream to " + goal);
    }
  }

  private void write(int records, int perSecond) throws InterruptedException {
    long start = System.nanoTime();
    for (int done = 0; done < records; ) {
      pause();
      long due = Math.min(records, (System.nanoTime() - start) * perSecond / 1_000_000_000L);
      producer.write((int) due - done);
      done = (int) due;
    }
  }

  private void settle() throws InterruptedException {
    long lastArrival = System.nanoTime();
    int lost = verdict().lost;
    while (lost > 0 && System.nanoTime() - lastArrival < pace.silence.toNanos()) {
      awaitCheckpoints(1);
      int before = lost;
      lost = verdict().lost;
      lastArrival = lost == before ? lastArrival : System.nanoTime();
    }
    awaitCheckpoints(LAST_CHECKPOINTS);
  }

  private void awaitWindows() throws InterruptedException {
    long start = System.nanoTime();
    while (verdict().windows.unfired > 0 && System.nanoTime() - start < pace.patience.toNanos()) {
      awaitCheckpoints(1);
    }
  }

  private Verdict verdict() {
    long[] committed = progress.committed;
    LongStream arrivals =
        Arrays.stream(committed)
            .map(entry -> requireNonNull(progress.arrivalMillis.get(Entry.number(entry))));
    return producer.verdict(committed, new Windows(arrivals, progress.totals));
  }

  private void awaitCheckpoints(int count) throws InterruptedException {
    int goal = progress.checkpoints.get() + count;
    await("take a checkpoint", () -> progress.checkpoints.get() >= goal);
  }

  private void await(String what, BooleanSupplier condition) throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      checkPatience(start, "the job did not " + what);
      pause();
    }
  }

  private void checkPatience(long startNanos, String complaint) {
    if (System.nanoTime() - startNanos > pace.patience.toNanos()) {
      throw new IllegalStateException("FAIL: " + complaint + " in time.");
    }
  }

  private void pause() throws InterruptedException {
    TimeUnit.MILLISECONDS.sleep(PAUSE_MILLIS);
    if (job.hasFinished()) {
      throw new IllegalStateException("FAIL: the job ended early.");
    }
    display.refresh();
  }
}
