package io.kinesisefo.sdk;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.sdk.body.RawBodyHttpClient;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Shard;
import io.kinesisefo.split.StartingPosition;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamConsumerRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ShardFilterType;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardRequest;

/** Kinesis through the AWS SDK: the request that each call makes. */
@Internal
public final class SdkKinesis implements Kinesis {
  private final SdkClients clients;
  private final CallThread calls;
  private final Duration timeout;

  public SdkKinesis(SourceConfig config) {
    // The builder has checked the client's class path, but a cluster's can differ.
    Versions.check();
    try {
      clients = new SdkClients(config);
    } catch (LinkageError e) {
      throw Versions.clash(e);
    }
    calls = new CallThread(clients, 2 * config.stallTimeoutMillis);
    timeout = Duration.ofMillis(config.stallTimeoutMillis);
  }

  @Override
  public CompletableFuture<Reply<List<Shard>>> listShards(
      String streamArn, long fromMillis, @Nullable String token) {
    ListShardsRequest.Builder request = ListShardsRequest.builder();
    // Kinesis refuses a token that comes with anything else.
    request.nextToken(token).streamARN(token == null ? streamArn : null);
    if (token == null && fromMillis > 0) {
      request.shardFilter(
          f -> f.type(ShardFilterType.FROM_TIMESTAMP).timestamp(Instant.ofEpochMilli(fromMillis)));
    }
    return call(
        new Attempt("ListShards", streamArn),
        region(streamArn),
        (client, overrides) -> client.listShards(request.overrideConfiguration(overrides).build()),
        SdkReplies::shards);
  }

  @Override
  public CompletableFuture<Reply<List<String>>> listStreams(String region, @Nullable String token) {
    return call(
        new Attempt("ListStreams", "*"),
        region,
        (client, overrides) ->
            client.listStreams(r -> r.nextToken(token).overrideConfiguration(overrides)),
        SdkReplies::streamArns);
  }

  @Override
  public CompletableFuture<Reply<StreamSummary>> describeStream(String streamArn) {
    return call(
        new Attempt("DescribeStreamSummary", streamArn),
        region(streamArn),
        (client, overrides) ->
            client.describeStreamSummary(
                r -> r.streamARN(streamArn).overrideConfiguration(overrides)),
        SdkReplies::stream);
  }

  @Override
  public CompletableFuture<ConsumerSummary> describeConsumer(String streamArn, String nameOrArn) {
    boolean byArn = Arn.isConsumer(nameOrArn);
    DescribeStreamConsumerRequest.Builder request =
        byArn
            ? DescribeStreamConsumerRequest.builder().consumerARN(nameOrArn)
            : DescribeStreamConsumerRequest.builder().streamARN(streamArn).consumerName(nameOrArn);
    // By name, IAM checks the consumer's ARN without the creation time at its end.
    String resource = byArn ? nameOrArn : streamArn + "/consumer/" + nameOrArn;
    return call(
        new Attempt("DescribeStreamConsumer", resource),
        region(streamArn),
        (client, overrides) ->
            client.describeStreamConsumer(request.overrideConfiguration(overrides).build()),
        SdkReplies::described);
  }

  @Override
  public CompletableFuture<ConsumerSummary> registerConsumer(String streamArn, String name) {
    return call(
        new Attempt("RegisterStreamConsumer", streamArn),
        region(streamArn),
        (client, overrides) ->
            client.registerStreamConsumer(
                r -> r.streamARN(streamArn).consumerName(name).overrideConfiguration(overrides)),
        SdkReplies::registered);
  }

  @Override
  public CompletableFuture<?> deregisterConsumer(String streamArn, String name) {
    return call(
        new Attempt("DeregisterStreamConsumer", streamArn),
        region(streamArn),
        (client, overrides) ->
            client.deregisterStreamConsumer(
                r -> r.streamARN(streamArn).consumerName(name).overrideConfiguration(overrides)),
        Function.identity());
  }

  @Override
  public CompletableFuture<String> shardIterator(
      String streamArn, String shardId, StartingPosition start) {
    return call(
        new Attempt("GetShardIterator", streamArn),
        region(streamArn),
        (client, overrides) ->
            client.getShardIterator(
                r ->
                    r.streamARN(streamArn)
                        .shardId(shardId)
                        .shardIteratorType(start.type().name())
                        .startingSequenceNumber(start.number())
                        .timestamp(timestamp(start))
                        .overrideConfiguration(overrides)),
        SdkReplies::iterator);
  }

  @Override
  public CompletableFuture<Reply<Batch>> getRecords(String streamArn, String iterator, int limit) {
    PollReply reply = new PollReply();
    return call(
        new Attempt("GetRecords", streamArn),
        region(streamArn),
        (client, overrides) ->
            client.getRecords(
                r ->
                    r.streamARN(streamArn)
                        .shardIterator(iterator)
                        .limit(limit)
                        .overrideConfiguration(RawBodyHttpClient.divert(overrides, reply))),
        empty -> reply.decode());
  }

  @Override
  public Subscription subscribe(
      String consumerArn, String shardId, StartingPosition start, Listener listener) {
    Attempt attempt = new Attempt("SubscribeToShard", consumerArn);
    SdkSubscription subscription = new SdkSubscription(attempt, listener, clients.networkThread());
    SubscribeToShardRequest.Builder request =
        SubscribeToShardRequest.builder()
            .consumerARN(consumerArn)
            .shardId(shardId)
            .startingPosition(
                p ->
                    p.type(start.type().name())
                        .sequenceNumber(start.number())
                        .timestamp(timestamp(start)));
    calls.subscribe(
        subscription,
        region(consumerArn),
        client ->
            client.subscribeToShard(
                request
                    .overrideConfiguration(
                        RawBodyHttpClient.divert(attempt.overrides().build(), subscription))
                    .build(),
                subscription.failOnEvents()));
    return subscription;
  }

  @Override
  public String listingHost(String region, @Nullable String streamArn) {
    Endpoints endpoints = clients.endpoints();
    return host(
        () -> streamArn == null ? endpoints.listStreams(region) : endpoints.control(streamArn));
  }

  /** A consumer's ARN begins with its stream's, so both lead to one host. */
  @Override
  public String dataHost(String streamArn) {
    return host(() -> clients.endpoints().data(streamArn));
  }

  private static String host(Supplier<URI> endpoint) {
    try {
      return endpoint.get().getAuthority();
    } catch (SdkClientException e) {
      return "no host (" + e.getMessage() + ")";
    }
  }

  @Override
  public void close() {
    calls.close();
  }

  /** Sends a request with the overrides that it is given, and converts the reply. */
  private <R, T> CompletableFuture<T> call(
      Attempt attempt,
      String region,
      BiFunction<KinesisAsyncClient, AwsRequestOverrideConfiguration, CompletableFuture<R>> send,
      Function<R, T> convert) {
    return calls
        .call(
            region,
            client -> send.apply(client, attempt.overrides().apiCallTimeout(timeout).build()))
        .thenApply(
            reply -> {
              attempt.answered = true; // A reply without a body has no end to be noted.
              return convert.apply(reply);
            })
        .exceptionally(
            error -> {
              throw SdkFailures.of(attempt, error);
            });
  }

  private static String region(String arn) {
    return Arn.of(arn).region();
  }

  private static @Nullable Instant timestamp(StartingPosition start) {
    return start.type() == StartingPosition.Type.AT_TIMESTAMP
        ? Instant.ofEpochMilli(start.millis())
        : null;
  }
}
