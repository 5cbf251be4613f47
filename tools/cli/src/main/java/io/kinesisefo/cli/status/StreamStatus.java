package io.kinesisefo.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kinesisefo.cli.options.Lookups;
import io.kinesisefo.split.Arn;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.Consumer;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;

/** Gathers a stream's status in the form of {@code --json}, from which the tables are made too. */
final class StreamStatus {
  /** What {@code {job_id}} stands for: the job's id, and a digest of the source's. */
  private static final Pattern JOB_ID = Pattern.compile("([0-9a-f]{32})-[0-9a-f]{8}");

  private static final Pattern TAIL = Pattern.compile("tail-[0-9a-f-]{36}");

  private StreamStatus() {}

  static ObjectNode of(
      String arn, Lookups kinesis, @Nullable Sampler sampler, @Nullable String endpoint) {
    StreamDescriptionSummary summary = kinesis.describe(arn);
    ObjectNode stream =
        JsonNodeFactory.instance
            .objectNode()
            .put("arn", arn)
            .put("status", summary.streamStatusAsString())
            .put(
                "mode",
                summary.streamModeDetails() == null
                    ? "PROVISIONED"
                    : summary.streamModeDetails().streamModeAsString())
            .put("retentionHours", summary.retentionPeriodHours());
    ArrayNode shards = stream.putArray("shards");
    for (Shard shard : kinesis.shards(arn)) {
      ObjectNode node = shards.addObject();
      fill(node, shard);
      if (sampler != null) {
        fill(node, sampler.of(arn, shard.shardId()), sampler.span);
      }
    }
    try {
      ArrayNode consumers = stream.arrayNode();
      for (Consumer consumer : kinesis.consumers(arn)) {
        fill(consumers.addObject(), consumer, kinesis.serviceTime(), endpoint);
      }
      stream.set("consumers", consumers);
    } catch (IllegalStateException e) {
      // A job's own policy does not allow this call, and the rest is still worth seeing.
      stream.put("consumersError", e.getMessage());
    }
    return stream;
  }

  private static void fill(ObjectNode node, Shard shard) {
    ArrayNode parents = node.put("id", shard.shardId()).putArray("parents");
    Stream.of(shard.parentShardId(), shard.adjacentParentShardId())
        .filter(Objects::nonNull)
        .forEach(parents::add);
    node.put(
            "status",
            shard.sequenceNumberRange().endingSequenceNumber() == null ? "open" : "closed")
        .put("startingHashKey", shard.hashKeyRange().startingHashKey())
        .put("endingHashKey", shard.hashKeyRange().endingHashKey());
  }

  private static void fill(ObjectNode node, Sample sample, Duration span) {
    double seconds = span.toMillis() / 1000.0;
    ArrayNode keys =
        node.put("records", sample.records)
            .put("recordsPerSecond", sample.records / seconds)
            .put("bytesPerSecond", sample.bytes / seconds)
            .putArray("hottestKeys");
    sample
        .hottestKeys()
        .forEach(key -> keys.addObject().put("key", key.getKey()).put("records", key.getValue()));
  }

  private static void fill(
      ObjectNode node, Consumer consumer, Instant now, @Nullable String endpoint) {
    Instant created = consumer.consumerCreationTimestamp();
    // A valid ARN has nothing that a shell would interpret.
    String remove =
        ("aws kinesis deregister-stream-consumer --region "
                + Arn.of(consumer.consumerARN()).region())
            + (" --consumer-arn " + consumer.consumerARN())
            + (endpoint == null ? "" : " --endpoint-url '" + endpoint.replace("'", "'\\''") + "'");
    node.put("name", consumer.consumerName())
        .put("arn", consumer.consumerARN())
        .put("status", consumer.consumerStatusAsString())
        .put("created", created.toString())
        .put("ageMillis", Math.max(0, Duration.between(created, now).toMillis()))
        .put("job", jobOf(consumer.consumerName()))
        .put("remove", remove);
  }

  private static @Nullable String jobOf(String consumerName) {
    Matcher id = JOB_ID.matcher(consumerName);
    return id.find() ? id.group(1) : TAIL.matcher(consumerName).find() ? "kinesis-efo tail" : null;
  }
}
