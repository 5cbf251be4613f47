package io.kinesisefo.cli.tail;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.STOP_POSITION;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.cli.options.Lookups;
import io.kinesisefo.cli.options.SourceFlags;
import io.kinesisefo.config.ConsumerName;
import io.kinesisefo.config.SourceConfig;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import software.amazon.awssdk.services.kinesis.model.Shard;

/** The options of tail's source: the shared flags, and a consumer that disturbs nobody. */
final class TailOptions {
  @Mixin SourceFlags flags = new SourceFlags();

  @Option(
      names = "--consumer",
      paramLabel = "NAME",
      description =
          "Use this existing consumer. That EVICTS any job that is subscribed as it."
              + " A name with {job_id} or {job_name} makes a new one instead.")
  String consumer = "";

  @Option(
      names = "--shard",
      paramLabel = "ID",
      description = "Read only this shard, such as shardId-000000000003, or 3.")
  String shard = "";

  /** Empty for all shards. A dashboard shows the id with an underscore. */
  String shardId() {
    return shard.matches("\\d{1,12}")
        ? "shardId-" + "0".repeat(12 - shard.length()) + shard
        : shard.replace('_', '-');
  }

  /** A name of its own evicts nobody. A given name is another's, and not ours to create or end. */
  Map<String, String> toSourceOptions(Map<String, String> environment) {
    Map<String, String> options = flags.toSourceOptions(consumer, environment);
    String name = options.getOrDefault(CONSUMER_NAME.key(), "");
    if (ConsumerName.hasPlaceholder(name)) {
      // This is a job of its own, with a name that the policy for such jobs allows.
      options.put(CONSUMER_NAME.key(), ConsumerName.fill(name, "tail-" + UUID.randomUUID()));
      options.put(CONSUMER_LIFECYCLE.key(), "JOB_MANAGED");
    } else if (options.containsKey(CONSUMER_NAME.key())
        || options.containsKey(CONSUMER_ARN.key())) {
      options.putIfAbsent(CONSUMER_LIFECYCLE.key(), "SELF_MANAGED");
    } else {
      options.put(CONSUMER_NAME.key(), "kinesis-efo-tail-" + UUID.randomUUID());
      options.putIfAbsent(CONSUMER_LIFECYCLE.key(), "JOB_MANAGED");
    }
    if (!shard.isEmpty()) {
      startAtShard(options);
    }
    return options;
  }

  /** Gives the shard a position of its own, so that it does not wait for its parents. */
  private void startAtShard(Map<String, String> options) {
    SourceConfig config = SourceConfig.parse(options);
    checkArgument(
        config.streams.arns.size() == 1 && config.replay == null,
        "--shard needs one --stream, and no --replay.");
    String arn = config.streams.arns.get(0);
    try (Lookups kinesis = new Lookups(config)) {
      Shard found =
          kinesis.shards(arn).stream()
              .filter(each -> each.shardId().equals(shardId()))
              .findAny()
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          arn + " has no shard " + shardId() + ". 'status' lists them."));
      long start =
          config.startMillis == SourceConfig.LATEST
              ? kinesis.serviceTime().toEpochMilli()
              : config.startMillis;
      options.putIfAbsent(SHARD_POSITIONS.key(), arn + "," + shardId() + ",AT_TIMESTAMP:" + start);
      if (found.sequenceNumberRange().endingSequenceNumber() != null) {
        // Nothing more will come.
        options.putIfAbsent(STOP_POSITION.key(), "LATEST");
      }
    }
  }
}
