package io.kinesisefo.sdk;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.kinesis.Kinesis.ConsumerSummary;
import io.kinesisefo.kinesis.Kinesis.Reply;
import io.kinesisefo.kinesis.Kinesis.StreamSummary;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Shard;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkResponse;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.services.kinesis.model.Consumer;
import software.amazon.awssdk.services.kinesis.model.ConsumerDescription;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamConsumerResponse;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryResponse;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorResponse;
import software.amazon.awssdk.services.kinesis.model.HashKeyRange;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.ListStreamsResponse;
import software.amazon.awssdk.services.kinesis.model.RegisterStreamConsumerResponse;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;
import software.amazon.awssdk.services.kinesis.model.StreamStatus;
import software.amazon.awssdk.utils.DateUtils;

/**
 * Turns the SDK's replies into the types that the rest of the source knows. The SDK lets any field
 * be missing, so each that the source needs is checked here, and a bad one throws.
 */
final class SdkReplies {
  private SdkReplies() {}

  static long serviceMillis(SdkHttpResponse response) {
    return serviceMillis(response.firstMatchingHeader("Date"));
  }

  static long serviceMillis(Optional<? extends CharSequence> dateHeader) {
    try {
      return dateHeader
          .map(date -> DateUtils.parseRfc1123Date(date.toString()).toEpochMilli())
          .orElseGet(System::currentTimeMillis);
    } catch (DateTimeException e) {
      return System.currentTimeMillis();
    }
  }

  static Reply<List<Shard>> shards(ListShardsResponse page) {
    // Taken for an empty list, a missing one would say that every shard has expired.
    require(page.hasShards() || page.nextToken() != null, "Shards");
    List<Shard> shards = page.shards().stream().map(SdkReplies::shard).collect(toList());
    return reply(shards, page.nextToken(), page);
  }

  static Reply<List<String>> streamArns(ListStreamsResponse page) {
    require(
        page.hasStreamSummaries() || (page.hasStreamNames() && page.streamNames().isEmpty()),
        "StreamSummaries");
    List<String> arns =
        page.streamSummaries().stream()
            .filter(stream -> stream.streamStatus() != StreamStatus.DELETING)
            .map(stream -> valid(stream.streamARN(), Arn::isStream, "StreamARN"))
            .collect(toList());
    return reply(arns, page.nextToken(), page);
  }

  static Reply<StreamSummary> stream(DescribeStreamSummaryResponse response) {
    StreamDescriptionSummary stream =
        present(response.streamDescriptionSummary(), "StreamDescriptionSummary");
    Instant created = present(stream.streamCreationTimestamp(), "StreamCreationTimestamp");
    int hours = present(stream.retentionPeriodHours(), "RetentionPeriodHours");
    // By name, since older SDKs, which a job may pin, lack the field.
    boolean keepsKeyOrder =
        !stream
            .getValueForField("RecordDistributionStrategy", String.class)
            .equals(Optional.of("AUTO"));
    return reply(
        new StreamSummary(created.toEpochMilli(), TimeUnit.HOURS.toMillis(hours), keepsKeyOrder),
        null,
        response);
  }

  static ConsumerSummary described(DescribeStreamConsumerResponse response) {
    ConsumerDescription consumer = present(response.consumerDescription(), "ConsumerDescription");
    return consumer(consumer.consumerARN(), consumer.consumerStatusAsString());
  }

  static ConsumerSummary registered(RegisterStreamConsumerResponse response) {
    Consumer consumer = present(response.consumer(), "Consumer");
    return consumer(consumer.consumerARN(), consumer.consumerStatusAsString());
  }

  static String iterator(GetShardIteratorResponse response) {
    return present(response.shardIterator(), "ShardIterator");
  }

  private static <T> Reply<T> reply(T value, @Nullable String token, SdkResponse response) {
    return new Reply<>(value, token, serviceMillis(response.sdkHttpResponse()));
  }

  private static ConsumerSummary consumer(@Nullable String arn, @Nullable String status) {
    return new ConsumerSummary(
        valid(arn, Arn::isConsumer, "ConsumerARN"), present(status, "ConsumerStatus"));
  }

  private static Shard shard(software.amazon.awssdk.services.kinesis.model.Shard shard) {
    List<String> parents =
        Stream.of(shard.parentShardId(), shard.adjacentParentShardId())
            .filter(Objects::nonNull)
            .collect(toList());
    HashKeyRange keys = present(shard.hashKeyRange(), "HashKeyRange");
    return Shard.of(
        present(shard.shardId(), "ShardId"),
        parents,
        present(keys.startingHashKey(), "StartingHashKey"),
        present(keys.endingHashKey(), "EndingHashKey"));
  }

  private static <T> T present(@Nullable T value, String field) {
    return valid(value, any -> true, field);
  }

  private static <T> T valid(@Nullable T value, Predicate<T> test, String field) {
    if (value == null || !test.test(value)) {
      throw missing(field);
    }
    return value;
  }

  private static void require(boolean present, String field) {
    if (!present) {
      throw missing(field);
    }
  }

  private static IllegalArgumentException missing(String field) {
    return new IllegalArgumentException("the reply has no valid " + field);
  }
}
