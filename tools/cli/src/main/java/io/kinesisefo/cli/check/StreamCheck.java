package io.kinesisefo.cli.check;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Retention;
import io.kinesisefo.split.StartingPosition;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.DescribeStreamSummaryResponse;
import software.amazon.awssdk.services.kinesis.model.EncryptionType;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorRequest;
import software.amazon.awssdk.services.kinesis.model.GetShardIteratorResponse;
import software.amazon.awssdk.services.kinesis.model.ListShardsRequest;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;
import software.amazon.awssdk.services.kinesis.model.StreamStatus;

/** Tries the calls that every job makes on a stream, and then those of its consumer. */
final class StreamCheck {
  private static final String FIRST_SHARD = "shardId-000000000000";
  private static final String AWS_MANAGED_KEY = "alias/aws/kinesis";

  private final SourceConfig config;
  private final String arn;
  private final Prober prober;
  private final Report report;

  StreamCheck(SourceConfig config, String arn, Prober prober, Report report) {
    this.config = config;
    this.arn = arn;
    this.prober = prober;
    this.report = report;
  }

  void run() throws InterruptedException {
    Probe describe = prober.control("DescribeStreamSummary", arn, arn);
    Probe iterate = prober.data("GetShardIterator", arn, arn);
    Answer<DescribeStreamSummaryResponse> described =
        prober.call(describe, client -> client.describeStreamSummary(r -> r.streamARN(arn)));
    if (described.is(FailureKind.NOT_FOUND)) {
      reportMissing();
      return;
    }
    prober.report(describe, described);
    StreamDescriptionSummary summary =
        described.reply == null ? null : described.reply.streamDescriptionSummary();
    if (summary == null) {
      report.notTried(
          "status, retention, key order and encryption", "the stream was not described");
    } else {
      checkStatus(summary);
      checkRetention(summary);
      checkKeyOrder(summary);
      checkEncryption(summary);
    }
    NavigableSet<String> shardIds = listShards();
    poll(iterate, shardIds);
    checkNamedShards(iterate, shardIds);
    if (config.consumer != null) {
      new ConsumerCheck(config.consumer, arn, prober, report).run(summary);
    }
  }

  private void reportMissing() {
    report.fail(
        "stream", "it does not exist", "Check its name, region and account, and aws.endpoint.");
    report.notTried("its other calls", "they need the stream");
  }

  private void checkStatus(StreamDescriptionSummary summary) {
    String status = summary.streamStatusAsString();
    if (summary.streamStatus() == StreamStatus.DELETING) {
      report.fail("stream", "it is being deleted", "Create it again, or read another.");
    } else {
      report.pass("stream", status + ", open shards: " + summary.openShardCount());
    }
  }

  private void checkRetention(StreamDescriptionSummary summary) {
    int hours = summary.retentionPeriodHours();
    Instant horizon = Instant.now().minus(Duration.ofHours(hours));
    String detail = hours + " hours. A job that falls further behind loses records";
    if (config.stopMillis != SourceConfig.LATEST && config.stopMillis < horizon.toEpochMilli()) {
      report.fail(
          "retention",
          hours + " hours, so all that came before source.stop.timestamp has been trimmed",
          "Stop after " + horizon + ".");
    } else if (config.startMillis > 0
        && config.startMillis < horizon.toEpochMilli() - Retention.FIRST_MINUTES_MILLIS
        && summary.streamCreationTimestamp().isBefore(horizon)
        && config.failOnDataLoss) {
      report.fail(
          "retention",
          hours + " hours, so the first records from source.init.timestamp on have been trimmed",
          "Start at TRIM_HORIZON, or after " + horizon + ". A restored job is not affected.");
    } else {
      report.pass("retention", detail);
    }
  }

  private void checkKeyOrder(StreamDescriptionSummary summary) {
    if (summary
        .getValueForField("RecordDistributionStrategy", String.class)
        .orElse("")
        .equals("AUTO")) {
      report.warn(
          "key order",
          "none, as its RecordDistributionStrategy is AUTO. A key's records come in any order, "
              + "and a changelog table refuses this stream");
    } else {
      report.pass("key order", "records are placed by their partition key");
    }
  }

  private void checkEncryption(StreamDescriptionSummary summary) {
    if (summary.encryptionType() == EncryptionType.KMS
        && !String.valueOf(summary.keyId()).endsWith(AWS_MANAGED_KEY)) {
      report.notTried(
          "kms:Decrypt on " + summary.keyId(),
          "only reading a record shows it, as tail --polling --limit 1 does");
    }
  }

  /** Null if they cannot be listed. */
  private @Nullable NavigableSet<String> listShards() throws InterruptedException {
    NavigableSet<String> ids = new TreeSet<>();
    Probe probe = prober.control("ListShards", arn, arn);
    String token = null;
    while (true) {
      // As in the job, a later page is asked for by its token alone, which changes the host.
      ListShardsRequest request =
          ListShardsRequest.builder()
              .streamARN(token == null ? arn : null)
              .nextToken(token)
              .build();
      Answer<ListShardsResponse> page = prober.call(probe, client -> client.listShards(request));
      if (page.reply == null) {
        prober.report(probe, page);
        return null;
      }
      page.reply.shards().forEach(shard -> ids.add(shard.shardId()));
      token = page.reply.nextToken();
      if (token == null) {
        report.pass(probe.toString(), "allowed, shards listed: " + ids.size());
        return ids;
      }
      probe = prober.listing("ListShards", arn, Arn.of(arn).region());
    }
  }

  /** If DryRun is ignored, a poll for one record at the tip takes next to nothing from others. */
  private void poll(Probe iterate, @Nullable NavigableSet<String> shardIds)
      throws InterruptedException {
    boolean guessed = shardIds == null || shardIds.isEmpty();
    String shardId = shardIds == null || guessed ? FIRST_SHARD : shardIds.first();
    Answer<GetShardIteratorResponse> iterator =
        iterator(iterate, shardId, r -> r.shardIteratorType(ShardIteratorType.LATEST));
    if (guessed && iterator.is(FailureKind.NOT_FOUND)) {
      report.notTried(iterate.toString(), "no shard is known");
    } else {
      prober.report(iterate, iterator);
    }
    Probe read = prober.data("GetRecords", arn, arn);
    if (iterator.reply == null) {
      report.notTried(read.toString(), "it needs a shard iterator");
      return;
    }
    String start = iterator.reply.shardIterator();
    prober.report(
        read,
        prober.call(
            read,
            client ->
                client.getRecords(
                    r -> r.streamARN(arn).shardIterator(start).limit(1).dryRun(true))));
  }

  /** The shards in the replay's ranges and in source.init.shard-positions must still be there. */
  private void checkNamedShards(Probe iterate, @Nullable NavigableSet<String> listed)
      throws InterruptedException {
    String option = config.replay != null ? "source.replay.ranges" : "source.init.shard-positions";
    for (String shardId :
        config.replay != null
            ? config.replay.shardIds(arn)
            : new TreeSet<>(config.shardPositions.getOrDefault(arn, Map.of()).keySet())) {
      String subject = shardId + " in " + option;
      if (listed == null) {
        report.notTried(subject, "the shards were not listed");
      } else if (!listed.contains(shardId)) {
        report.fail(subject, "it has expired, or never existed", "Correct or remove the entry.");
      } else if (config.replay == null) {
        report.pass(subject, "listed");
      } else {
        checkStart(iterate, subject, shardId, config.replay.rangesOf(arn, shardId).get(0).from);
      }
    }
  }

  private void checkStart(Probe iterate, String subject, String shardId, StartingPosition start)
      throws InterruptedException {
    boolean byTime = start.type() == StartingPosition.Type.AT_TIMESTAMP;
    Answer<?> answer =
        iterator(
            iterate,
            shardId,
            r ->
                r.shardIteratorType(start.type().name())
                    .startingSequenceNumber(start.number())
                    .timestamp(byTime ? Instant.ofEpochMilli(start.millis()) : null));
    if (answer.succeeded()) {
      report.pass(subject, "listed, and the start of its first range is accepted");
    } else if (answer.failure != null && answer.is(FailureKind.INVALID_ARGUMENT)) {
      report.fail(subject, Prober.cause(answer.failure), answer.failure.remedy());
    } else {
      report.notTried(subject, "it needs a shard iterator");
    }
  }

  private Answer<GetShardIteratorResponse> iterator(
      Probe probe, String shardId, Consumer<GetShardIteratorRequest.Builder> position)
      throws InterruptedException {
    return prober.call(
        probe,
        client ->
            client.getShardIterator(
                r -> r.streamARN(arn).shardId(shardId).applyMutation(position)));
  }
}
