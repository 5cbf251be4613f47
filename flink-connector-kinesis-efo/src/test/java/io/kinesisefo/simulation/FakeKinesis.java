package io.kinesisefo.simulation;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.simulation.World.Log;
import io.kinesisefo.simulation.World.Stream;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StartingPosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One reader's or enumerator's client of the {@link World}. It checks the pace of their calls. */
public final class FakeKinesis implements Kinesis {
  private static final int PAGE = 4;

  /** How much time without records one poll crosses. */
  private static final long EMPTY_MILLIS_A_POLL = 600_000;

  final List<FakeSubscription> subscriptions = new ArrayList<>();
  public int polls;
  private final Map<String, Long> lastReadAt = new HashMap<>();
  private final List<Iterator> iterators = new ArrayList<>();
  private final Timeline time;
  private final World world;

  public FakeKinesis(Timeline time, World world) {
    this.time = time;
    this.world = world;
  }

  static KinesisFailure failure(String type) {
    return KinesisFailure.named("Call", "a resource", type, "Rate exceeded", FailureKind.RETRYABLE);
  }

  static void refuseIf(boolean condition, String type) {
    if (condition) {
      throw failure(type);
    }
  }

  @Override
  public CompletableFuture<Reply<List<Shard>>> listShards(String arn, long from, String token) {
    return call(
        () -> {
          refuseIf(token != null && world.stormy && time.chance(5), "ExpiredNextTokenException");
          refuseIf(world.errs("list " + arn), "ResourceNotFoundException");
          List<Shard> rest =
              stream(arn).logs.stream()
                  .filter(log -> !world.trimmed(log).expired && log.closedMillis >= from)
                  .filter(log -> !log.missesListing)
                  .map(log -> log.shard)
                  .filter(shard -> token == null || shard.id().compareTo(token) > 0)
                  .collect(toList());
          stream(arn).logs.forEach(log -> log.missesListing = false);
          // Without its last shard, a listing would only be an earlier one.
          if (rest.size() > 1 && world.errs("gap in " + arn)) {
            rest.remove(time.random.nextInt(rest.size() - 1));
          }
          return rest.size() > PAGE
              ? new Reply<>(rest.subList(0, PAGE), rest.get(PAGE - 1).id(), world.date())
              : reply(rest);
        });
  }

  @Override
  public CompletableFuture<Reply<List<String>>> listStreams(String region, String token) {
    return call(
        () ->
            reply(
                world.streams.values().stream()
                    .filter(s -> !s.deleted)
                    .map(s -> s.arn)
                    .collect(toList())));
  }

  @Override
  public CompletableFuture<Reply<StreamSummary>> describeStream(String arn) {
    return call(
        () -> {
          refuseIf(world.errs("describe " + arn), "ResourceNotFoundException");
          long created =
              world.errs("creation of " + arn) ? world.now() + 60_000 : stream(arn).createdMillis;
          return reply(new StreamSummary(created, world.retentionMillis, true));
        });
  }

  @Override
  public CompletableFuture<ConsumerSummary> describeConsumer(String arn, String name) {
    return call(
        () -> {
          refuseIf(world.errs("consumer of " + arn), "ResourceNotFoundException");
          return consumer(stream(arn));
        });
  }

  @Override
  public CompletableFuture<ConsumerSummary> registerConsumer(String arn, String name) {
    return call(
        () -> {
          Stream stream = stream(arn);
          refuseIf(stream.consumerArn != null, "ResourceInUseException");
          if (stream.hasAllConsumers) {
            throw KinesisFailure.named(
                "Call", arn, "LimitExceededException", "Too many", FailureKind.RETRYABLE);
          }
          stream.consumerArn = arn + "/consumer/" + name + ":" + time.now;
          stream.consumerActiveAt = time.now + time.between(0, 2000);
          return consumer(stream);
        });
  }

  @Override
  public CompletableFuture<?> deregisterConsumer(String arn, String name) {
    Model.check(world.expectsDeregistering, "a PERSISTENT consumer is never deregistered");
    stream(arn).consumerArn = null;
    return CompletableFuture.completedFuture(null); // A closing enumerator blocks on it.
  }

  @Override
  public CompletableFuture<String> shardIterator(
      String arn, String shardId, StartingPosition start) {
    return call(
        () -> {
          Log log = open(arn, shardId, start);
          Model.check(
              start.number() == null
                  || log.records.stream().anyMatch(r -> r.sequenceNumber().equals(start.number())),
              "polling starts from a number that is no record's");
          long from =
              start.number() != null
                  ? log.records.get(log.numbers.get(start.number()) - 1).arrivalMillis()
                  : start.millis() > 0 ? start.millis() : Long.MAX_VALUE / 2;
          return issue(new Iterator(log, log.indexOf(start), from));
        });
  }

  @Override
  public CompletableFuture<Reply<Batch>> getRecords(String arn, String token, int limit) {
    Iterator iterator = iterators.get(Integer.parseInt(token));
    Log log = iterator.log;
    polls++;
    if (limit > 1) {
      pace(log.toString(), 200);
    }
    return call(
        () -> {
          refuseIf(isGone(world.trimmed(log)), "ResourceNotFoundException");
          refuseIf(world.stormy && time.chance(2), "ExpiredIteratorException");
          int from = Math.max(log.trimmed, iterator.next);
          long nextMillis =
              from < log.records.size()
                  ? log.records.get(from).arrivalMillis()
                  : Math.min(world.now(), log.closedMillis);
          long crossed = iterator.millis + EMPTY_MILLIS_A_POLL;
          if (crossed < nextMillis) {
            return reply(
                new Batch(
                    List.of(),
                    issue(new Iterator(log, from, crossed)),
                    List.of(),
                    lagFrom(log, crossed)));
          }
          int most = world.quotas.admitPoll(log, time.now, recordsInBatch());
          int to = Math.min(log.records.size(), from + Math.min(limit, most));
          world.quotas.polled(log, to - from, time.now);
          boolean ends = to == log.records.size() && !log.isOpen();
          List<Shard> children =
              ends && !world.unknowns.neverNamesChildren
                  ? log.children.stream().map(child -> child.shard).collect(toList())
                  : List.of();
          long searched = to > from ? log.records.get(to - 1).arrivalMillis() : nextMillis;
          String next = ends ? null : issue(new Iterator(log, to, searched));
          return reply(
              new Batch(
                  List.copyOf(log.records.subList(from, to)), next, children, lag(log, from, to)));
        });
  }

  @Override
  public Subscription subscribe(
      String consumer, String shardId, StartingPosition start, Listener listener) {
    String arn = Arn.of(consumer).streamArn();
    // The splits of a deleted stream and of its successor can overlap for a moment.
    boolean unique = !world.streams.get(arn).isRecreated;
    String name = arn + "/" + shardId;
    Timeline.runIf(unique, () -> pace(name, 1000));
    subscriptions.removeIf(subscription -> subscription.cancelled);
    Model.check(
        !unique || subscriptions.stream().noneMatch(other -> other.name.equals(name)),
        "a reader has two subscriptions to a shard");
    FakeSubscription subscription = new FakeSubscription(time, world, this, name, listener);
    subscriptions.add(subscription);
    time.after(
        time.latency(), () -> subscription.open(consumer, start, () -> open(arn, shardId, start)));
    return subscription;
  }

  @Override
  public String listingHost(String region, String streamArn) {
    return "kinesis.example";
  }

  @Override
  public void close() {
    Model.check(
        subscriptions.stream().allMatch(subscription -> subscription.cancelled),
        "a subscription outlives its reader");
  }

  int recordsInBatch() {
    return world.mostRecordsInEvent > 5 ? world.mostRecordsInEvent : time.between(0, 5);
  }

  /** The lag that is reported with the records from one index up to another. */
  long lag(Log log, int from, int to) {
    if (to == log.records.size() || (to > from && world.unknowns.zeroLagWithRecords)) {
      return 0;
    }
    return lagFrom(log, log.records.get(to).arrivalMillis());
  }

  private long lagFrom(Log log, long millis) {
    boolean fromEnd = !log.isOpen() && world.unknowns.closedShardsLagFromTheirEnd;
    return Math.max(1, (fromEnd ? log.closedMillis : world.now()) - millis);
  }

  /** The shard, unless Kinesis refuses to read it from there. */
  private Log open(String arn, String shardId, StartingPosition start) {
    Log log = stream(arn).log(shardId);
    refuseIf(log == null || isGone(log) || "0".equals(start.number()), "ResourceNotFoundException");
    refuseIf(start.millis() > world.now(), "InvalidArgumentException");
    if (start.number() != null) {
      Integer next = log.numbers.get(start.number());
      boolean trimmed = next != null && next > 0 && next <= log.trimmed;
      refuseIf(
          next == null || (trimmed && world.unknowns.refusesTrimmedNumbers),
          "InvalidArgumentException");
    }
    refuseIf(
        world.errs("read " + log),
        time.chance(70) ? "InvalidArgumentException" : "ResourceNotFoundException");
    return log;
  }

  private boolean isGone(Log log) {
    return log.stream.deleted
        || log.isUnreadable
        || (log.expired && !world.unknowns.expiredShardsLinger);
  }

  private Stream stream(String arn) {
    Stream stream = world.streams.get(arn);
    refuseIf(stream.deleted, "ResourceNotFoundException");
    return stream;
  }

  private String issue(Iterator iterator) {
    iterators.add(iterator);
    return String.valueOf(iterators.size() - 1);
  }

  private void pace(String shard, long millis) {
    Long last = lastReadAt.put(shard + millis, time.now);
    boolean unique = !world.streams.get(shard.substring(0, shard.lastIndexOf('/'))).isRecreated;
    Model.check(
        !unique || last == null || time.now - last >= millis, "a shard is called too often");
  }

  private ConsumerSummary consumer(Stream stream) {
    refuseIf(stream.consumerArn == null, "ResourceNotFoundException");
    return new ConsumerSummary(
        stream.consumerArn, time.now < stream.consumerActiveAt ? "CREATING" : "ACTIVE");
  }

  private <T> Reply<T> reply(T value) {
    return new Reply<>(value, null, world.date());
  }

  /** The answer is made at one time and arrives at a later one, so it can be stale. */
  private <T> CompletableFuture<T> call(Supplier<T> answer) {
    CompletableFuture<T> result = new CompletableFuture<>();
    time.after(
        time.latency(),
        () -> {
          try {
            refuseIf(
                world.stormy && time.chance(8),
                time.chance(50) ? "LimitExceededException" : "InternalFailureException");
            T value = answer.get();
            time.after(time.latency(), () -> result.complete(value));
          } catch (KinesisFailure e) {
            time.after(time.latency(), () -> result.completeExceptionally(e));
          }
        });
    return result;
  }

  /** A place in a shard: the next record's index, and the time that has been searched up to. */
  private static final class Iterator {
    final Log log;
    final int next;
    final long millis;

    Iterator(Log log, int next, long millis) {
      this.log = log;
      this.next = next;
      this.millis = millis;
    }
  }
}
