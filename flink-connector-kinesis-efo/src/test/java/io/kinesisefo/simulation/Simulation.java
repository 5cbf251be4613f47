package io.kinesisefo.simulation;

import static io.kinesisefo.simulation.Model.check;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.kinesisefo.enumerator.graph.FrontierCheck;
import io.kinesisefo.enumerator.graph.ShardState;
import io.kinesisefo.enumerator.graph.ShardStatus;
import io.kinesisefo.enumerator.graph.StreamState;
import io.kinesisefo.metrics.Condition;
import io.kinesisefo.simulation.World.Item;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stream;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.ShardSplit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** One seed: a storm of writes, reshards and faults, then a calm in which all must come right. */
public final class Simulation {
  private static final long CATCH_UP_MILLIS = 1_200_000;

  /** How long after a record was written its shard may still pass for quiet. */
  private static final long STALE_QUIET_MILLIS = 20_000;

  public final Timeline time;
  public final World world;
  public final Scenario scenario;
  final Model model;
  public final FakeMetrics metrics = new FakeMetrics();
  public FakeJob job;
  public Checkpoint completed;
  long lastCheckpointId;
  public int lateRecords;

  private final Losses losses;
  private Checkpoint lastInspected;
  private boolean holdsOnlyOpenShards;
  private boolean isEnding;

  /** Whether the conditions hold under which no record may be late. */
  private boolean promisesNoneLate;

  /** A seed has at most one of: downtime beyond retention, a deleted stream, a takeover. */
  private boolean hadUpheaval;

  public Simulation(long seed) {
    time = new Timeline(seed);
    world = new World(time);
    scenario = new Scenario(time);
    model = new Model(world, scenario);
    losses = new Losses(world);
  }

  /** What a failure needs for a start. */
  String describe() {
    return (scenario.config.description.split("Defaults")[0] + ", " + scenario.checkpointing())
        + (", shuffle "
            + scenario.hasShuffle
            + ", user's watermarks "
            + scenario.hasUsersWatermarks)
        + (", idleness " + scenario.idleness + ", drift " + scenario.driftMillis)
        + (", now " + world.now() + ", " + job.tasks.values());
  }

  void run() {
    LogWatch.listen(this::warned);
    prepare();
    start(time.between(scenario.config.balanceLoad ? 2 : 1, 4));
    keepCheckpointing(() -> time.between(200, world.stormy ? 6000 : 15_000));
    int steps = time.between(20, scenario.config.balanceLoad ? 200 : 120);
    for (int i = steps; i > 0 && !job.isFinished(); i--) {
      time.run(time.between(0, 1200));
      disturb();
      checkMemory();
      FrontierCheck.verify(job.enumerator);
    }
    world.stormy = false;
    scenario.calm();
    if (scenario.driftMillis == 0) {
      catchUp("with some splits paused", item -> !isBehindPausedSplit(item.log));
      job.tasks.values().forEach(FakeTask::resumeAll);
    }
    catchUp("after the faults stopped", item -> true);
    if (!time.runUntil(() -> losses.firstUnreported(scenario::allows) == null, CATCH_UP_MILLIS)) {
      throw new AssertionError(losses.firstUnreported(scenario::allows) + " was lost in silence");
    }
    if (scenario.config.isBounded()) {
      check(
          time.runUntil(() -> job.isFinished(), CATCH_UP_MILLIS),
          "the bounded read never finished");
    } else {
      checkEventTime();
      if (!scenario.hasCheckpoints) {
        isEnding = true;
        keepCheckpointing(() -> 10_000);
      }
      check(time.runUntil(this::holdsOnlyOpenShards, CATCH_UP_MILLIS), "the state keeps growing");
    }
    losses.checkNoFalseAlarm();
    job.fail();
    check(metrics.bufferedBytes() == 0, "the budget does not add up");
  }

  private void prepare() {
    world.unknowns.choose(time);
    world.skewMillis = time.between(-60_000, 60_000);
    long createdMillis = world.now();
    for (int i = time.chance(70) ? 1 : time.between(2, 3); i > 0; i--) {
      world.create(time.between(1, 4));
    }
    for (int i = time.between(0, 40); i > 0; i--) {
      change();
      time.run(time.between(0, 1500));
    }
    scenario.vary(world);
    if (scenario.startsAtTheHorizon) {
      losses.ageBacklog(createdMillis, time);
    }
    // The user's watermarks cannot wait for a stream that has yet to be found.
    promisesNoneLate = scenario.config.makesWatermarks() || scenario.config.streams.pattern == null;
  }

  public void start(int parallelism) {
    if (completed == null) {
      scenario.startWithoutState(world);
    } else if (parallelism != job.parallelism) {
      completed.rescale(parallelism);
    }
    job = new FakeJob(this, parallelism);
  }

  void keepCheckpointing(LongSupplier intervalMillis) {
    if (scenario.hasCheckpoints || isEnding) {
      job.checkpoint();
      time.after(intervalMillis.getAsLong(), () -> keepCheckpointing(intervalMillis));
    }
  }

  /** A record has reached an operator. With idleness, one that ends a silence may be late. */
  void arrived(int id, Downstream.Passage operator) {
    long arrival = world.items.get(id).stored.arrivalMillis();
    Long passedAt = operator.passedAt(arrival);
    if (passedAt == null) {
      return;
    }
    lateRecords++;
    boolean mayIdle = scenario.idleness != null && !scenario.config.makesWatermarks();
    if (promisesNoneLate && !(mayIdle && passedAt - arrival < STALE_QUIET_MILLIS)) {
      throw new AssertionError(world.items.get(id) + " was late");
    }
  }

  private void warned(String message) {
    if (message.startsWith("Data loss")) {
      losses.reported(message);
    }
  }

  private void change() {
    Stream stream = time.oneOf(List.copyOf(world.streams.values()));
    if (stream.deleted) {
      return;
    }
    // A burst is what fills a reader's budget.
    for (int i = time.random.nextInt(500) == 0 ? 200 : time.between(0, 3); i > 0; i--) {
      stream.write();
    }
    // A shard must last for a while if it is to move.
    while (time.chance(scenario.config.balanceLoad ? 4 : 15)) {
      stream.reshard();
    }
  }

  private void disturb() {
    change();
    int kind = time.between(0, scenario.config.balanceLoad ? 199 : 99);
    List<FakeTask> tasks = List.copyOf(job.tasks.values());
    FakeTask task = tasks.isEmpty() ? null : time.oneOf(tasks);
    if (kind < 4 && task != null) {
      job.failRegion(task);
    } else if (kind < 10 && task != null) {
      task.blockedUntil = time.now + time.between(100, 20_000);
    } else if (kind < 16 && task != null) {
      Timeline.runIf(scenario.driftMillis == 0, task::pauseOneSplit);
    } else if (kind < 20 && task != null) {
      Timeline.runIf(scenario.driftMillis == 0, task::resumeAll);
    } else if (kind < 23) {
      restart();
    } else if (kind < 26) {
      job.abortCheckpoint();
    } else if (kind < 27) {
      time.oneOf(List.copyOf(world.streams.values())).consumerArn = null;
    } else if (kind < 29 && scenario.config.streams.pattern != null && world.streams.size() < 5) {
      world.create(time.between(1, 2));
    } else if (kind < 34 && scenario.config.shardPositions.isEmpty()) {
      // Not with a named position: its age is unknown, so a parent's expiry looks like a loss.
      expireFinishedShards();
    } else if (kind < 36 && !scenario.batch) {
      job.savepoint();
    } else if (kind < 38
        && mayHaveUpheaval()
        && !scenario.config.failOnDataLoss
        && scenario.config.shardPositions.isEmpty()) {
      deleteStream(time.oneOf(List.copyOf(world.streams.values())));
    } else if (kind < 70 && !scenario.config.failOnDataLoss && mayHaveUpheaval()) {
      hadUpheaval = losses.shortenRetention();
    }
  }

  /** A move lasts only moments, so faults are aimed at it. */
  void handedOver(FakeTask task) {
    if (!world.stormy || time.chance(50)) {
      return;
    }
    FakeJob moving = job;
    time.after(
        time.between(0, time.chance(50) ? 100 : 4000),
        () -> {
          if (job != moving || !world.stormy || job.tasks.size() < job.parallelism) {
            return;
          }
          int kind = time.between(0, 9);
          if (kind < 6) {
            job.failRegion(
                job.tasks.get(kind < 4 ? task.subtask : time.random.nextInt(job.parallelism)));
          } else if (kind < 7) {
            job.abortCheckpoint();
          } else if (kind < 8) {
            job.savepoint();
          } else {
            restart();
          }
        });
  }

  public void restart() {
    job.fail();
    if (scenario.config.replay == null && time.chance(25)) {
      scenario.set("source.reader.type", scenario.config.polling ? "EFO" : "POLLING");
    }
    if (mayHaveUpheaval() && scenario.config.startMillis == 0 && time.chance(25)) {
      stayDownBeyondRetention();
    } else if (mayHaveUpheaval()
        && scenario.config.streams.arns.size() == 1
        && scenario.config.startMillis <= 0
        && !scenario.startsAtTheHorizon
        && time.chance(15)) {
      Checkpoint apaches = completed.asApaches(world);
      hadUpheaval = apaches != null;
      completed = hadUpheaval ? apaches : completed;
    }
    start(time.chance(50) ? job.parallelism : time.between(1, 4));
  }

  /**
   * Only a stream that a checkpoint has listed and described can be known to have lost anything.
   */
  private boolean mayHaveUpheaval() {
    return !hadUpheaval
        && !scenario.config.isBounded()
        && completed != null
        && completed.enumeratorState().streams().stream()
                .filter(
                    stream ->
                        stream.start().isListed()
                            && stream.description().createdMillis != Position.UNKNOWN)
                .count()
            == world.streams.size();
  }

  /** Unless Kinesis trims promptly, some of what is too old is still there. */
  private void stayDownBeyondRetention() {
    hadUpheaval = true;
    promisesNoneLate = false; // The children of a shard that has expired have no parent to wait.
    long stoppedMillis = world.now() - time.between(0, 60_000);
    world.skewMillis += losses.downtimeMillis;
    long trimmedBefore = Math.min(stoppedMillis, world.now() - world.retentionMillis);
    scenario.set("source.on-data-loss", "WARN");
    Set<Log> finished = finishedInCheckpoint();
    for (Log log : world.shards()) {
      log.trimBefore(trimmedBefore);
      Timeline.runIf(!finished.contains(log), () -> losses.mayLose(log));
    }
  }

  private void deleteStream(Stream stream) {
    hadUpheaval = true;
    promisesNoneLate = false;
    losses.mayLose(stream);
    stream.delete();
    time.after(time.between(1000, 30_000), () -> world.create(stream.arn, time.between(1, 4)));
  }

  private Set<Log> finishedInCheckpoint() {
    Set<String> unfinished =
        completed.splits().stream()
            .filter(split -> split.children() == null)
            .map(ShardSplit::splitId)
            .collect(toSet());
    Set<Log> finished = new HashSet<>();
    for (StreamState stream : completed.enumeratorState().streams()) {
      Stream actual = world.streams.get(stream.arn());
      for (ShardState shard : stream.shards()) {
        String id = shard.shard().id();
        if (shard.status() == ShardStatus.FINISHED
            && !unfinished.contains(ShardSplit.id(stream.arn(), stream.epoch(), id))
            && (!actual.isRecreated || stream.epoch() > 0)) {
          finished.add(actual.log(id));
        }
      }
    }
    return finished;
  }

  /** Expires what no restore can need again, so any loss that is reported is a false alarm. */
  private void expireFinishedShards() {
    if (completed == null || scenario.config.replay != null) {
      return;
    }
    Set<Log> finished = finishedInCheckpoint();
    for (Log log : world.shards()) {
      if (finished.contains(log) && log.parents.stream().allMatch(parent -> parent.expired)) {
        log.expired = true;
      }
    }
  }

  public void catchUp(String when, Predicate<Item> among) {
    if (!time.runUntil(() -> model.firstMissing(among) == null, CATCH_UP_MILLIS)) {
      throw new AssertionError(model.firstMissing(among) + " never came " + when);
    }
  }

  private boolean isBehindPausedSplit(Log log) {
    return job.tasks.values().stream()
            .anyMatch(
                t ->
                    t.eventTime.paused.stream()
                        .anyMatch(id -> scenario.batch || id.startsWith(log.toString())))
        || log.parents.stream().anyMatch(this::isBehindPausedSplit);
  }

  /** Counts at the service's end, so it does not rest on the reader's own accounts. */
  public void checkMemory() {
    for (FakeTask task : job.tasks.values()) {
      long bytes = 0;
      long largest = 0;
      long inFlight = 0;
      for (FakeSubscription subscription : task.kinesis.subscriptions) {
        bytes += subscription.cancelled ? 0 : subscription.unemittedBytes();
        largest = Math.max(largest, subscription.largestFrame);
        inFlight += 4 * world.mostBytesInChunk;
      }
      check(
          bytes <= scenario.config.bufferBytes + largest + inFlight, "a reader exceeds its budget");
    }
  }

  /** The watermark reaches the present, with no more traffic than its kind needs. */
  private void checkEventTime() {
    check(
        time.runUntil(
            () -> world.streams.values().stream().noneMatch(s -> s.deleted), CATCH_UP_MILLIS),
        "a stream stays deleted");
    // After days of downtime, polls take minutes to cross the time without records.
    if (scenario.config.polling) {
      check(
          time.runUntil(
              () ->
                  job.tasks.values().stream()
                      .noneMatch(t -> t.conditions().contains(Condition.READING)),
              CATCH_UP_MILLIS),
          "a shard never catches up");
    }
    long from = world.now();
    boolean isSources = scenario.config.makesWatermarks();
    for (int round = 0; round < 3 || !hasReached(from) || !isEven(); round++) {
      check(round < 40, hasReached(from) ? "the shards stay uneven" : "the watermark stands still");
      world.shards().stream()
          .filter(Log::isOpen)
          .limit(isSources ? 0 : scenario.idleness != null ? 1 : Long.MAX_VALUE)
          .forEach(log -> log.stream.write(log.from, 1));
      catchUp("in the calm", item -> true);
      time.run(5_000);
    }
    check(
        time.runUntil(this::areTheRightSubtasksIdle, 120_000), "a subtask is wrongly idle, or not");
  }

  private boolean hasReached(long millis) {
    return !scenario.hasWatermarks()
        || (job.tasks.values().stream().allMatch(task -> task.channel.chain.watermark() >= millis)
            && (!scenario.hasShuffle || job.downstream.passage.watermark() >= millis));
  }

  private boolean isEven() {
    IntSummaryStatistics shards =
        job.tasks.values().stream().mapToInt(task -> task.outputs().size()).summaryStatistics();
    return scenario.config.balanceLoad || shards.getMax() - shards.getMin() <= 1;
  }

  /** It is silent by now. A subtask with rows that no checkpoint has flushed stays active. */
  private boolean areTheRightSubtasksIdle() {
    boolean allIdle = scenario.idleness != null && !scenario.config.makesWatermarks();
    return job.tasks.values().stream()
        .allMatch(
            task ->
                scenario.hasWatermarks()
                    ? task.channel.idle == allIdle
                    : task.channel.idle == task.outputs().isEmpty()
                        || (!task.channel.idle && !task.uncommitted.isEmpty()));
  }

  private boolean holdsOnlyOpenShards() {
    if (completed == null || completed == lastInspected) {
      return holdsOnlyOpenShards;
    }
    lastInspected = completed;
    expireFinishedShards();
    List<String> open =
        sorted(world.shards().stream().filter(Log::isOpen).map(Log::toString).collect(toList()));
    List<String> tracked = new ArrayList<>();
    for (StreamState stream : completed.enumeratorState().streams()) {
      stream.shards().forEach(shard -> tracked.add(stream.arn() + "/" + shard.shard().id()));
    }
    List<String> outputs = new ArrayList<>();
    job.tasks.values().forEach(task -> outputs.addAll(task.outputs()));
    holdsOnlyOpenShards =
        job.tasks.size() == job.parallelism
            && open.equals(sorted(tracked))
            && open.equals(sorted(outputs))
            && open.equals(
                sorted(completed.splits().stream().map(ShardSplit::splitId).collect(toList())));
    return holdsOnlyOpenShards;
  }

  /** Without their epochs. */
  private static List<String> sorted(List<String> ids) {
    return ids.stream().map(id -> id.split("#", -1)[0]).sorted().collect(toList());
  }
}
