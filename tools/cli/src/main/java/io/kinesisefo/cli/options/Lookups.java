package io.kinesisefo.cli.options;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.SdkClients;
import io.kinesisefo.split.Arn;
import java.net.URI;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import software.amazon.awssdk.services.kinesis.KinesisAsyncClient;
import software.amazon.awssdk.services.kinesis.model.Consumer;
import software.amazon.awssdk.services.kinesis.model.KinesisResponse;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.ListStreamConsumersRequest;
import software.amazon.awssdk.services.kinesis.model.ListStreamConsumersResponse;
import software.amazon.awssdk.services.kinesis.model.ListStreamsRequest;
import software.amazon.awssdk.services.kinesis.model.ListStreamsResponse;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;

/** Calls that only look, made one at a time with the clients that a job would have. */
public final class Lookups implements AutoCloseable {
  private static final int TIMEOUT_SECONDS = 10;
  private static final int ATTEMPTS = 4;
  private static final long PAUSE_MILLIS = 300;

  private final SourceConfig config;
  private final SdkClients clients;
  private Instant serviceTime = Instant.now();

  public Lookups(SourceConfig config) {
    this.config = config;
    clients = new SdkClients(config);
  }

  /** The time of the last reply on Kinesis's clock, up to a second early. */
  public Instant serviceTime() {
    return serviceTime;
  }

  /** The time on Kinesis's clock, which it gives with any reply. */
  public Instant now(String streamArn) {
    describe(streamArn);
    return serviceTime;
  }

  String arnOf(String name) {
    return call(
            "DescribeStreamSummary",
            name,
            client -> client.describeStreamSummary(r -> r.streamName(name)))
        .streamDescriptionSummary()
        .streamARN();
  }

  /** The streams that the options name or match. */
  public Set<String> streamArns() {
    Set<String> arns = new TreeSet<>(config.streams.arns);
    if (config.streams.pattern == null) {
      return arns;
    }
    String token = null;
    do {
      ListStreamsRequest request = ListStreamsRequest.builder().nextToken(token).build();
      ListStreamsResponse page = call("ListStreams", "*", client -> client.listStreams(request));
      page.streamSummaries().stream()
          .map(stream -> stream.streamARN())
          .filter(config.streams::contains)
          .forEach(arns::add);
      token = page.nextToken();
    } while (token != null);
    return arns;
  }

  public StreamDescriptionSummary describe(String arn) {
    return call(
            "DescribeStreamSummary",
            arn,
            client -> client.describeStreamSummary(r -> r.streamARN(arn)))
        .streamDescriptionSummary();
  }

  public List<Shard> shards(String arn) {
    List<Shard> shards = new ArrayList<>();
    String token = null;
    do {
      // Kinesis refuses a token that comes with anything else.
      ListShardsRequest request =
          ListShardsRequest.builder()
              .streamARN(token == null ? arn : null)
              .nextToken(token)
              .build();
      ListShardsResponse page = call("ListShards", arn, client -> client.listShards(request));
      shards.addAll(page.shards());
      token = page.nextToken();
    } while (token != null);
    return shards;
  }

  public List<Consumer> consumers(String arn) {
    List<Consumer> consumers = new ArrayList<>();
    String token = null;
    do {
      ListStreamConsumersRequest request =
          ListStreamConsumersRequest.builder().streamARN(arn).nextToken(token).build();
      ListStreamConsumersResponse page =
          call("ListStreamConsumers", arn, client -> client.listStreamConsumers(request));
      consumers.addAll(page.consumers());
      token = page.nextToken();
    } while (token != null);
    return consumers;
  }

  @Override
  public void close() {
    clients.close();
  }

  /** Repeats what may pass. A failure that stays is thrown with its remedy. */
  private <R extends KinesisResponse> R call(
      String operation, String resource, Function<KinesisAsyncClient, CompletableFuture<R>> call) {
    boolean hasArn = Arn.isStream(resource);
    String region = hasArn ? Arn.of(resource).region() : config.streams.region;
    URI host =
        hasArn ? clients.endpoints().control(resource) : clients.endpoints().listStreams(region);
    for (int attempt = 1; ; attempt++) {
      try {
        R reply =
            call.apply(clients.kinesis(region)).orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
        reply
            .sdkHttpResponse()
            .firstMatchingHeader("Date")
            .ifPresent(
                date ->
                    serviceTime = DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from));
        return reply;
      } catch (RuntimeException e) {
        KinesisFailure failure = SdkClients.failure(operation, resource, host, e);
        if (!failure.isTransient() || attempt == ATTEMPTS) {
          String remedy =
              failure.kind() == FailureKind.NOT_FOUND
                  ? "Check the name, the region and the account. It was sought in " + region + "."
                  : failure.remedy();
          throw new IllegalStateException(failure.getMessage() + "\n" + remedy, failure);
        }
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(attempt * PAUSE_MILLIS));
      }
    }
  }
}
