package io.kinesisefo.emulator;

import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The operations that create, describe and reshape a stream. */
final class StreamCalls {
  private static final int SCALINGS_PER_DAY = 10;

  private final Streams streams;
  private final RateLimits limits;
  private final Map<Long, List<Long>> scalingMillis = new HashMap<>();

  StreamCalls(Streams streams, RateLimits limits) {
    this.streams = streams;
    this.limits = limits;
  }

  Struct create(Request request) {
    limits.call(request, request.region, 5);
    boolean onDemand =
        "ON_DEMAND".equals(request.child("StreamModeDetails").optional("StreamMode"));
    int shards = onDemand ? 4 : request.number("ShardCount", 4);
    int maxRecordKib = request.number("MaxRecordSizeInKiB", 1024);
    EmulatedStream stream =
        streams.create(request.region, Streams.DEFAULT_ACCOUNT, request.text("StreamName"), shards);
    stream.maxRecordKib = maxRecordKib;
    if (onDemand || !request.has("ShardCount")) {
      stream.mode = "ON_DEMAND";
    }
    return new Struct();
  }

  Struct delete(Request request) {
    EmulatedStream stream = target(request, 5);
    if (!"true".equals(request.optional("EnforceConsumerDeletion"))
        && !stream.consumerNames().isEmpty()) {
      throw ApiException.inUse("Stream " + stream + " has consumers. Set EnforceConsumerDeletion.");
    }
    streams.delete(stream);
    return new Struct();
  }

  Struct describe(Request request) {
    EmulatedStream stream = target(request, 10);
    int limit = Math.min(100, request.number("Limit", 100));
    String after = Objects.toString(request.optional("ExclusiveStartShardId"), "");
    List<Shard> shards = stream.shardMap.page(after, shard -> true, limit + 1);
    return new Struct()
        .with(
            "StreamDescription",
            details(stream)
                .with("HasMoreShards", shards.size() > limit)
                .with(
                    "Shards",
                    shards.stream()
                        .limit(limit)
                        .map(Shard::describe)
                        .collect(Collectors.toList())));
  }

  Struct summarize(Request request) {
    EmulatedStream stream = target(request, 20);
    return new Struct()
        .with(
            "StreamDescriptionSummary",
            details(stream)
                .with("OpenShardCount", stream.shardMap.open().size())
                .with("ConsumerCount", stream.consumerNames().size())
                .with("MaxRecordSizeInKiB", stream.maxRecordKib)
                .with(
                    "RecordDistributionStrategy",
                    stream.placesRecords ? "AUTO" : "USER_PARTITION_KEY"));
  }

  Struct split(Request request) {
    ShardMap shards = target(request, 5).shardMap;
    if (shards.open().size() >= ShardMap.MAX_OPEN) {
      throw ApiException.limit("A stream has at most " + ShardMap.MAX_OPEN + " open shards.");
    }
    Shard parent = shards.get(request.text("ShardToSplit"));
    BigInteger at = request.hashKey("NewStartingHashKey");
    if (streams.settings.strictArguments()
        && (at.equals(parent.firstHash.add(BigInteger.ONE)) || at.equals(parent.lastHash))) {
      throw ApiException.invalid(
          "NewStartingHashKey must leave each child more than one hash key.");
    }
    shards.split(parent, at);
    return new Struct();
  }

  Struct merge(Request request) {
    ShardMap shards = target(request, 5).shardMap;
    Shard shard = shards.get(request.text("ShardToMerge"));
    Shard adjacent = shards.get(request.text("AdjacentShardToMerge"));
    if (streams.settings.strictArguments() && shard.firstHash.compareTo(adjacent.firstHash) > 0) {
      throw ApiException.invalid(
          "ShardToMerge must have lower hash keys than AdjacentShardToMerge.");
    }
    shards.merge(shard, adjacent);
    return new Struct();
  }

  synchronized Struct scale(Request request) {
    EmulatedStream stream = streams.get(request);
    int target = request.number("TargetShardCount");
    int current = stream.shardMap.open().size();
    if (stream.mode.equals("ON_DEMAND")) {
      throw ApiException.validation("UpdateShardCount needs a provisioned stream.");
    }
    if (target > current * 2 || target * 2 < current) {
      throw ApiException.limit(
          "UpdateShardCount can at most halve or double the " + current + " open shards.");
    }
    long now = streams.nowMillis();
    List<Long> recent =
        scalingMillis.computeIfAbsent(stream.incarnation, unused -> new ArrayList<>());
    recent.removeIf(millis -> now - millis >= Duration.ofDays(1).toMillis());
    if (streams.settings.rateLimits() && recent.size() >= SCALINGS_PER_DAY) {
      throw ApiException.limit(
          "A stream can be scaled " + SCALINGS_PER_DAY + " times in 24 hours.");
    }
    stream.updateShardCount(target);
    recent.add(now);
    return new Struct()
        .with("StreamName", stream.name())
        .with("StreamARN", stream.arn())
        .with("CurrentShardCount", current)
        .with("TargetShardCount", target);
  }

  Struct retain(Request request, boolean increase) {
    EmulatedStream stream = target(request, 5);
    int hours = request.number("RetentionPeriodHours");
    if (hours < 24 || hours > 8760) {
      throw ApiException.invalid("The retention period must be between 24 and 8760 hours.");
    }
    int change = Duration.ofHours(hours).compareTo(stream.retention());
    if (increase ? change < 0 : change > 0) {
      throw ApiException.invalid(
          request.operation
              + " cannot go from "
              + stream.retention().toHours()
              + " to "
              + hours
              + " hours.");
    }
    stream.retention(Duration.ofHours(hours));
    return new Struct();
  }

  static Struct summary(EmulatedStream stream) {
    return new Struct()
        .with("StreamName", stream.name())
        .with("StreamARN", stream.arn())
        .with("StreamStatus", "ACTIVE")
        .with("StreamModeDetails", new Struct().with("StreamMode", stream.mode))
        .with("StreamCreationTimestamp", stream.created);
  }

  static String account(EmulatedStream stream) {
    return stream.arn().substring(0, stream.arn().indexOf(":stream/"));
  }

  private static Struct details(EmulatedStream stream) {
    // Rounded up, so that a period under an hour does not read as none.
    long hours = stream.retention().plusHours(1).minusNanos(1).toHours();
    return summary(stream)
        .with("RetentionPeriodHours", hours)
        .with("EncryptionType", "NONE")
        .with("EnhancedMonitoring", List.of(new Struct().with("ShardLevelMetrics", List.of())));
  }

  private EmulatedStream target(Request request, int callsPerAccount) {
    EmulatedStream stream = streams.get(request);
    limits.call(request, account(stream), callsPerAccount);
    return stream;
  }
}
