package io.kinesisefo.bench.enumerator;

import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StartingPosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams in memory that all have one history: in each generation every shard was split, or every
 * pair merged again. Immutable.
 */
final class ReshardedStreams {
  private static final long CALL_MILLIS = 20;
  private static final long DAY_MILLIS = 86_400_000;

  final List<String> arns = new ArrayList<>();
  private final List<Shard> shards = new ArrayList<>();
  private final Map<String, List<Shard>> childrenById = new HashMap<>();

  ReshardedStreams(int streams, int firstShards, int generations) {
    IntStream.range(0, streams)
        .forEach(i -> arns.add("arn:aws:kinesis:us-east-1:123456789012:stream/bench-" + i));
    List<Shard> open = new ArrayList<>();
    for (int i = 0; i < firstShards; i++) {
      open.add(add((double) i / firstShards, 1.0 / firstShards));
    }
    for (int generation = 0; generation < generations; generation++) {
      open = generation % 2 == 0 ? split(open) : merge(open);
    }
  }

  int shardCount() {
    return arns.size() * shards.size();
  }

  /** Empty for an open shard. */
  List<Shard> childrenOf(Shard shard) {
    return childrenById.getOrDefault(shard.id(), List.of());
  }

  /** A client that answers an enumerator's calls, with every consumer in place. */
  Kinesis client(VirtualClock clock) {
    return new Client(clock);
  }

  private List<Shard> split(List<Shard> parents) {
    List<Shard> open = new ArrayList<>();
    for (Shard parent : parents) {
      double half = parent.hashShare() / 2;
      open.add(add(parent.hashStart(), half, parent));
      open.add(add(parent.hashStart() + half, half, parent));
    }
    return open;
  }

  private List<Shard> merge(List<Shard> parents) {
    List<Shard> open = new ArrayList<>();
    for (int i = 0; i < parents.size(); i += 2) {
      Shard left = parents.get(i);
      open.add(add(left.hashStart(), 2 * left.hashShare(), left, parents.get(i + 1)));
    }
    return open;
  }

  private Shard add(double hashStart, double hashShare, Shard... parents) {
    List<String> parentIds = new ArrayList<>();
    List.of(parents).forEach(parent -> parentIds.add(parent.id()));
    String id = String.format(Locale.ROOT, "shardId-%012d", shards.size());
    Shard shard = new Shard(id, parentIds, hashStart, hashShare);
    shards.add(shard);
    parentIds.forEach(p -> childrenById.computeIfAbsent(p, unused -> new ArrayList<>()).add(shard));
    return shard;
  }

  private final class Client implements Kinesis {
    private final VirtualClock clock;

    Client(VirtualClock clock) {
      this.clock = clock;
    }

    @Override
    public CompletableFuture<Reply<List<Shard>>> listShards(
        String streamArn, long fromMillis, @Nullable String token) {
      return answer(new Reply<>(shards, null, clock.millis()));
    }

    @Override
    public CompletableFuture<Reply<List<String>>> listStreams(
        String region, @Nullable String token) {
      return answer(new Reply<>(arns, null, clock.millis()));
    }

    @Override
    public CompletableFuture<Reply<StreamSummary>> describeStream(String streamArn) {
      return answer(new Reply<>(new StreamSummary(0, DAY_MILLIS, true), null, clock.millis()));
    }

    @Override
    public CompletableFuture<ConsumerSummary> describeConsumer(String streamArn, String name) {
      return answer(new ConsumerSummary(streamArn + "/consumer/" + name + ":1", "ACTIVE"));
    }

    @Override
    public CompletableFuture<ConsumerSummary> registerConsumer(String streamArn, String name) {
      throw new UnsupportedOperationException("Every consumer exists.");
    }

    @Override
    public CompletableFuture<?> deregisterConsumer(String streamArn, String name) {
      throw new UnsupportedOperationException("Every consumer is kept.");
    }

    @Override
    public CompletableFuture<String> shardIterator(
        String streamArn, String shardId, StartingPosition start) {
      throw noRecords();
    }

    @Override
    public CompletableFuture<Reply<Batch>> getRecords(
        String streamArn, String iterator, int limit) {
      throw noRecords();
    }

    @Override
    public Subscription subscribe(
        String consumerArn, String shardId, StartingPosition start, Listener listener) {
      throw noRecords();
    }

    @Override
    public String listingHost(String region, @Nullable String streamArn) {
      return "memory";
    }

    @Override
    public void close() {}

    private <T> CompletableFuture<T> answer(T value) {
      CompletableFuture<T> reply = new CompletableFuture<>();
      clock.schedule(CALL_MILLIS, () -> reply.complete(value));
      return reply;
    }

    private UnsupportedOperationException noRecords() {
      return new UnsupportedOperationException("An enumerator reads no records.");
    }
  }
}
