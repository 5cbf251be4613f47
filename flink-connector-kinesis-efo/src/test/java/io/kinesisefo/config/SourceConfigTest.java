package io.kinesisefo.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kinesisefo.split.Position;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options are written as "key=value & key=value", on top of a stream and a consumer. */
class SourceConfigTest {
  private static final String A = "arn:aws:kinesis:us-east-1:123456789012:stream/a";
  private static final String B = "arn:aws-cn:kinesis:cn-north-1:210987654321:stream/b";
  private static final String SHARD = "shardId-000000000001";
  private static final String AT = "source.init.position=AT_TIMESTAMP & source.init.timestamp=";

  @Test
  void theDefaultsFailLoudlyAndKeepTheConsumer() {
    SourceConfig config = parse("unrelated.key=1");
    assertThat(config)
        .extracting("polling", "consumer.register", "consumer.deregister", "handoff")
        .containsExactly(false, true, false, io.kinesisefo.KinesisEfoOptions.Handoff.ORDERED);
    assertThat(config)
        .extracting("deaggregate", "failOnDataLoss", "failOnBadRecord")
        .containsOnly(true);
    assertThat(config.startMillis).isEqualTo(SourceConfig.LATEST);
    assertThat(config.isBounded()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "source.reader.type=polling & source.efo.consumer.name | polling | true",
        "source.efo.lifecycle=job-managed | consumer.deregister | true",
        "source.efo.lifecycle=Self Managed | consumer.register | false",
        "'source.efo.consumer.name=\u00a0Billing\u200b;\r\n' | consumer.name | Billing",
        "source.init.position= trim_horizon ; | startMillis | 0",
        "source.init.position=TRIM_HORIZON & source.stop.position=latest | stopMillis | -1",
        "source.kpl.deaggregate=False; | deaggregate | false",
        "source.on-data-loss=warn | failOnDataLoss | false",
        "source.shard.balancing=load | balanceLoad | true",
        "source.shard.balancing=load & source.replay.ranges=$A,$S,1,2 | balanceLoad | false",
        "source.rate-limit.records-per-second=5e3 | recordsPerSecond | 5000.0",
        "source.rate-limit.bytes-per-second=2 KiB | bytesPerSecond | 2048.0",
        "source.on-bad-record=skip | failOnBadRecord | false",
        "source.shard.handoff=on-checkpoint | handoff | ON_CHECKPOINT",
        "source.metrics.cloudwatch=TRUE | cloudWatchMetrics | true",
        "source.reader.buffer-size=2 MB | bufferBytes | 2097152",
        "source.reader.buffer-size=2MiB | bufferBytes | 2097152",
        "source.reader.buffer-size=2048 | bufferBytes | 2048",
        "source.efo.stall.timeout=45\u00a0S | stallTimeoutMillis | 45000",
        "source.efo.deregister.timeout=pt2m | consumer.deregisterTimeoutMillis | 120000",
        "source.shard.discovery.interval=10000 | discoveryIntervalMillis | 10000",
        "source.replay.ranges=$A,$S,1,2 & source.replay.timeout=1 hour | retryTimeoutMillis | 3600000",
        "source.access-denied.timeout=0s | deniedTimeoutMillis | 0",
        "source.startup.timeout=20s | startupTimeoutMillis | 20000",
        "source.reader.empty-records-fetch-interval=7ms | emptyPollIntervalMillis | 7",
        "source.shard.get-records.max-record-count=500 | pollRecords | 500",
        "source.shard.get-records.max-record-count=5e+03 | pollRecords | 5000",
        "source.shard.get-records.max-record-count=500.0 | pollRecords | 500",
        "'stream.arn=;$A ;\n $B;;$A;' | streams.arns | [$A, $B]",
        "stream.arn & stream.pattern=a.* & aws.region=US-East-1 | streams.region | us-east-1",
        "source.efo.consumer.name & source.efo.consumer.arn=$A/consumer/c:1 | consumer.arns"
            + " | {$A=$A/consumer/c:1}",
        "retry-strategy.attempts.max=3 & source.efo.subscription.timeout=1s | streams.arns | [$A]"
      })
  void readsValuesAsPeopleTypeThem(String options, String field, String expected) {
    assertThat(parse(options)).extracting(field).hasToString(expand(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-01-31T12:00:00Z",
        "2026-01-31t12:00z",
        " 2026-01-31 12:00:00.000 UTC;",
        "2026-01-31T12:00:00,000000Z",
        "2026-01-31T17:30:00+05:30",
        "2026-01-31 07:00:00 -0500",
        "2026-01-31 13:00:00+01",
        "2026-01-31 13:00:00 +01",
        "2026-01-31T13:00+01:00[Europe/Berlin]",
        "1769860800",
        "1769860800.0004",
        "1.7698608E9",
        "1.7698608e+09",
        "31.01.2026 13:00 +0100 & source.init.timestamp.format=dd.MM.yyyy HH:mm Z",
        "1769860800 & source.init.timestamp.format=yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
      })
  void readsOneInstantInEachOfItsSpellings(String time) {
    assertThat(Instant.ofEpochMilli(parse(AT + time).startMillis))
        .isEqualTo("2026-01-31T12:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2026-01-31T12:00:00 | no time zone | 2026-01-31T12:00:00Z",
        "2026-01-31 | no time zone | 2026-01-31T00:00:00Z",
        "20260131 | looks like a date | ISO-8601",
        "1769860800000 | not milliseconds | seconds since 1970",
        "01/02/2026 | 01/02/2026 | source.init.timestamp.format",
        "2026-02-30T12:00:00Z | 2026-02-30 | ISO-8601",
        "1969-12-31T00:00:00Z | 1969 | after 1970",
        "+999999999-01-01T00:00:00Z | 999999999 | ISO-8601",
        "20261341 & source.init.timestamp.format=yyyyMMdd | 20261341 | ISO-8601",
        "1 & source.init.timestamp.format=qq | timestamp.format | SimpleDateFormat"
      })
  void refusesATimeThatCouldBeMisread(String time, String cause, String remedy) {
    assertRefused(AT + time, "source.init.timestamp", cause, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "stream.arn | No stream | Set stream.arn or stream.pattern",
        "stream.arn= ; | stream.arn | Give it a value",
        "stream.arn=orders | orders | Write arn:aws:kinesis:",
        "stream.arn=$A,$B | stream.arn | with ; between",
        "stream.arn=$A/consumer/c:1 | stream.arn | stream/NAME",
        "stream.pattern=a.* | stream.pattern and stream.arn | Remove one",
        "stream.arn & stream.pattern=a.* | needs a region | Set aws.region",
        "stream.arn & stream.pattern=*a | Dangling | regular expression",
        "stream.arn & stream.pattern=$A.* & aws.region=us-east-1 | not ARNs | stream.arn",
        "source.efo.consumer.name | needs a consumer | source.reader.type to POLLING",
        "source.efo.consumer.name=my job | my job | letters, digits",
        "source.efo.consumer.name=$A/consumer/c:1 | consumer.name | source.efo.consumer.arn",
        "source.efo.consumer.arn=$A/consumer/c:1 | exclude each other | Remove one",
        "source.efo.consumer.name & source.efo.consumer.arn=$A/consumer/c | /c | CREATION_TIME",
        "source.efo.consumer.name & source.efo.consumer.arn=$B/consumer/c:1 | $B | Add the stream",
        "source.efo.consumer.name & source.efo.consumer.arn=$A/consumer/c:1;$A/consumer/d:1"
            + " | also has | Keep one",
        "source.efo.consumer.name & source.efo.consumer.arn=$A/consumer/c:1 & stream.arn=$A;$B"
            + " | no consumer for $B | one for each stream",
        "source.efo.consumer.name & source.efo.consumer.arn=$A/consumer/c:1"
            + " & source.efo.lifecycle=JOB_MANAGED | never registered | Remove source.efo.lifecycle",
        "source.init.position=EARLIEST | EARLIEST | [LATEST, TRIM_HORIZON, AT_TIMESTAMP]",
        "source.init.position=AT_TIMESTAMP | source.init.timestamp | Set both",
        "source.init.timestamp=1769860800 | source.init.position | Set both",
        "source.stop.timestamp=1769860800 | source.stop.position | Set both",
        "source.stop.position=LATEST | also starts | Set source.init.position",
        AT
            + "1769860800 & source.stop.position=AT_TIMESTAMP & source.stop.timestamp=1769860800"
            + " | not after the start | Stop later",
        "source.rate-limit.records-per-second=0 | above 0 | remove it for no limit",
        "source.rate-limit.bytes-per-second=5 | at least 1kb | remove it for no limit",
        "source.kpl.deaggregate=yes | yes | true or false",
        "source.reader.buffer-size=64 | buffer-size | at least 1kb",
        "source.reader.buffer-size=1.5gb | 1.5gb | whole number",
        "source.efo.stall.timeout=30 | stall.timeout | with a unit",
        "source.efo.stall.timeout=1.5s | 1.5s | whole number",
        "source.efo.stall.timeout=PT-1S | PT-1S | from 100 ms",
        "source.efo.stall.timeout=PT999999999999999H | stall.timeout | to 365 d",
        "source.shard.get-records.max-record-count=10001 | 10001 | from 1 to 10000",
        "source.shard.get-records.max-record-count=1,000 | 1,000 | whole number",
        "source.shard.get-records.max-record-count=5.000 | 5.000 | whole number",
        "source.init.positon=LATEST | source.init.positon | key is source.init.position",
        "Source.Reader.Type=EFO | Source.Reader.Type | key is source.reader.type",
        "aws.regoin=x | aws.regoin | key is aws.region",
        "stream=orders | legacy | Use stream.arn",
        "scan.stream.initpos=LATEST | legacy | Use source.init.position",
        "flink.stream.efo.consumerarn.orders=x | legacy | Use source.efo.consumer.arn",
        "scan.shard.adaptivereads=true | scan.shard.adaptivereads | remove it"
      })
  void aRefusalNamesCauseAndRemedy(String options, String cause, String remedy) {
    assertRefused(options, cause, remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "$A,$S,20,10 | ends before it begins | lower number first",
        "$A,$S,10,9 | ends before it begins | lower number first",
        "$A,$S,AFTER:10,10 | ends before it begins | lower number first",
        "$A,$S,10,20;$A,$S,20,30 | overlaps $A,$S,10,20 | Join the two",
        "$A,$S,5,100;$A,$S,10,20 | overlaps | Join the two",
        "$A,$S,10,20;$A,$S,10,20 | overlaps | Join the two",
        "$A,$S,10,20;$A,$S,TRIM_HORIZON,30 | overlaps | Join the two",
        "$A,$S,10 | $A,$S,10 | Write each entry as",
        "$A,$S,10,20,$A,$S,30,40 | invalid value | with ; between entries",
        "a,$S,10,20 | a,$S | streamArn,shardId",
        "$A,1,10,20 | $A,1, | shardId-000000000003",
        "$A,$S,4.95E+55,20 | no sequence number | all its digits",
        "$A,$S,010,20 | no sequence number | no leading zero",
        "$A,$S,,20 | no sequence number | all its digits",
        "$B,$S,10,20 | $B | Add the stream",
        "$A,$S,1,2 & source.stop.position=LATEST | end of its ranges | Remove source.stop.position",
        "$A,$S,1,2 & source.init.shard-positions=$A,$S,1 | exclude each other | Remove one"
      })
  void refusesReversedOverlappingAndMalformedRanges(String ranges, String cause, String remedy) {
    assertRefused("source.replay.ranges=" + ranges, cause, remedy);
  }

  @Test
  void aReplayNeedsOnlyItsRangesAndSortsThemByNumber() {
    SourceConfig config =
        parse(
            "stream.arn & source.efo.consumer.name & source.replay.ranges="
                + "$A, SHARDID-000000000001 ,100,100;\n$B,$S,9,100; $A,$S,after:9,99; $A,$S,9,9;");

    assertThat(config.streams.arns).containsExactlyInAnyOrder(A, B);
    assertThat(config.polling && config.isBounded()).isTrue();
    assertThat(config.replay.rangesOf(A, SHARD))
        .extracting(r -> r.to)
        .containsExactly("9", "99", "100");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "$A,$S | invalid value | [,subSequenceNumber]",
        "$A,$S,10,-1 | $S,10,-1 | counts from 0",
        "$A,$S,TRIM_HORIZON,1 | TRIM_HORIZON,1 | in a record",
        "$A,$S,10;$A,$S,20 | listed twice | Keep one",
        "$A,$S,FINISHED;$A,$S,20 | listed twice | Keep one",
        "$A,$S,FINISHED,0 | FINISHED | no sequence number",
        "$B,$S,FINISHED | $B | Add the stream",
        "$B,$S,10 | $B | Add the stream"
      })
  void refusesMalformedShardPositions(String positions, String cause, String remedy) {
    assertRefused("source.init.shard-positions=" + positions, cause, remedy);
  }

  @Test
  void readsEachFormOfAShardPosition() {
    Map<String, Position> positions =
        parse(
                "source.init.shard-positions=$A,shardId-000000000001,10;$A,shardId-000000000002,10,0;"
                    + "$A,shardId-000000000003,trim_horizon;$A,shardId-000000000004,AT_TIMESTAMP:7")
            .shardPositions
            .get(A);

    assertThat(positions.values())
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactlyElementsOf(
            List.of(
                Position.after("10", Position.WHOLE),
                Position.after("10", 0),
                Position.from(0),
                Position.from(7).withReadUpTo(7)));
  }

  private static void assertRefused(String options, String... parts) {
    for (String part : parts) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> parse(options))
          .withMessageContaining(expand(part));
    }
  }

  /** A key without a value is removed. */
  private static SourceConfig parse(String options) {
    Map<String, String> all =
        new HashMap<>(Map.of("stream.arn", A, "source.efo.consumer.name", "c"));
    for (String option : expand(options).split(" & ")) {
      String[] parts = option.split("=", 2);
      all.compute(parts[0], (key, old) -> parts.length == 2 ? parts[1] : null);
    }
    return SourceConfig.parse(all);
  }

  private static String expand(String text) {
    return text.replace("$A", A).replace("$B", B).replace("$S", SHARD);
  }
}
