package io.kinesisefo.config.keys;

import static io.kinesisefo.config.keys.OptionSyntax.JAVA;
import static io.kinesisefo.config.keys.OptionSyntax.SQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIllegalArgumentException;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.testing.Warnings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options are written as "key=value". */
class OptionKeysTest {
  private static final String ARN = "arn:aws:kinesis:eu-west-1:123456789012:stream/orders";
  private static final String STREAM = "stream.arn=" + ARN;
  private static final String CONSUMER = "source.efo.consumer.name=billing";

  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  /** Every name that the consumer of 4.3 or of awslabs' fork reads after "flink.". */
  static List<String> legacyNames() {
    List<String> names =
        new ArrayList<>(
            List.of(
                ("stream.initpos stream.initpos.timestamp stream.initpos.timestamp.format "
                        + "stream.recordpublisher stream.efo.consumername stream.efo.registration "
                        + "stream.efo.consumerarn.orders stream.efo.http-client.max-concurrency "
                        + "stream.efo.http-client.read-timeout shard.subscribetoshard.timeout "
                        + "stream.efo.http-client.acquisition-timeout shard.adaptivereads "
                        + "stream.registerstreamconsumer.timeout shard.getrecords.maxrecordcount "
                        + "stream.deregisterstreamconsumer.timeout shard.getrecords.intervalmillis "
                        + "shard.discovery.intervalmillis shard.idle.interval "
                        + "watermark.sync.interval watermark.lookahead.millis "
                        + "watermark.sync.queue.capacity "
                        + "shard.consumer.error.recoverable[0].exception")
                    .split(" ")));
    for (String call :
        List.of(
            "stream.describe",
            "list.shards",
            "stream.describestreamconsumer",
            "stream.registerstreamconsumer",
            "stream.deregisterstreamconsumer",
            "shard.subscribetoshard",
            "shard.getrecords",
            "shard.getiterator")) {
      List.of("maxretries", "backoff.base", "backoff.max", "backoff.expconst")
          .forEach(setting -> names.add(call + "." + setting));
    }
    return names;
  }

  @ParameterizedTest
  @MethodSource("legacyNames")
  void everyLegacyKeyIsRefusedUnderEveryPrefix(String name) {
    assertThat(refusal(SQL, STREAM, CONSUMER, "scan." + name + "=1"))
        .contains("'scan." + name + "' belongs to the legacy")
        .doesNotContain("no such setting");
    for (String prefix : List.of("flink.", "scan.", "", "ConsumerConfigProperties.flink.")) {
      String key = prefix + name;
      assertThat(refusal(JAVA, STREAM, CONSUMER, key + "=1"))
          .contains("'" + key + "' belongs to the legacy");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "flink.watermark.sync.interval, withWatermarkAlignment",
    "flink.list.shards.maxretries, retries whatever can pass",
    "Group.flink.stream.efo.consumername, Use source.efo.consumer.name"
  })
  void aLegacyKeysRefusalSaysWhatReplacesIt(String key, String advice) {
    assertThat(refusal(JAVA, STREAM, CONSUMER, key + "=1")).contains(advice);
  }

  @ParameterizedTest
  @CsvSource({
    "flink.source.init.position=TRIM_HORIZON, source.init.position",
    "init.position=TRIM_HORIZON, source.init.position",
    "InputStream0.source.init.position=LATEST, source.init.position",
    "SOURCE_INIT_POSITION=LATEST, source.init.position",
    "sorce.init.positon=LATEST, source.init.position",
    "soruce.inti.position=TRIM_HORIZON, source.init.position",
    "scan.init.postion=LATEST, source.init.position",
    "flink.inputstream.initpos=LATEST, source.init.position",
    "flink.stream.initpos=LATEST, source.init.position",
    "STREAM_INITIAL_POSITION=LATEST, source.init.position",
    "startingPosition=earliest, source.init.position",
    "initialPositionInStream=LATEST, source.init.position",
    "ShardIteratorType=trim_horizon, source.init.position",
    "flink.source.stop.position=LATEST, source.stop.position",
    "stopPosition=LATEST, source.stop.position",
    "kinesis.init.timestamp=1769860800, source.init.timestamp",
    "flink.inputstream.initpos.timestamp=1769860800, source.init.timestamp",
    "job.source.start.timestamp=1769860800, source.init.timestamp",
    "kinesis.init.timestamp.format=yyyy, source.init.timestamp.format",
    "stop.timestamp=1769860800, source.stop.timestamp",
    "flink.source.init.shard-positions=x, source.init.shard-positions",
    "replay.ranges=x, source.replay.ranges",
  })
  void aStartOrStopUnderAnyNameIsRefusedAndTheRealKeyNamed(String option, String real) {
    for (OptionSyntax syntax : OptionSyntax.values()) {
      assertThat(refusal(syntax, STREAM, CONSUMER, option))
          .containsPattern(
              Pattern.quote("'" + option.split("=")[0] + "'")
                  + ".* "
                  + real
                  + "( instead)?\\.(\n|$)");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flink.source.init.position", "flink.stream.initpos", "orders.from"})
  void besideTheRealKeySuchAKeyIsTheJobsOwn(String key) {
    Map<String, String> options =
        options(STREAM, CONSUMER, key + "=TRIM_HORIZON", "source.init.position=TRIM_HORIZON");

    assertThat(SourceConfig.parse(options).startMillis).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "source.efo.consumer.lifecycle=JOB_MANAGED, source.efo.lifecycle",
    "source.start.position=LATEST, source.init.position",
    "stream.init.position=LATEST, source.init.position",
    "source.buffer-size=1mb, source.reader.buffer-size",
    "source.onDataLoss=WARN, source.on-data-loss",
  })
  void aNearMissIsMended(String option, String real) {
    assertThat(refusal(JAVA, STREAM, CONSUMER, option))
        .contains("The nearest valid key is " + real + ".")
        .endsWith("(\"" + real + "\", \"" + option.split("=")[1] + "\");");
  }

  @Test
  void aBadValueOfAnOptionWithoutADefaultIsRefusedLikeAnyOther() {
    assertThat(refusal(JAVA, STREAM, CONSUMER, "source.watermark.delay=soon"))
        .startsWith("Option source.watermark.delay has the invalid value 'soon'.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flink.hadoop.fs.s3a.endpoint",
        "flink.yarn.tags",
        "scan.watermark.idle-timeout",
        "table.exec.source.idle-timeout",
        "pipeline.watermark-alignment.allow-unaligned-source-splits",
        "source.reader.close.timeout",
        "input.stream.name",
        "emit.timestamp",
        "report.start.timestamp",
        "shop.position",
        "init.partition",
        "stop.timeout",
        "watermark.synchronous",
        "..."
      })
  void flinksAndTheJobsOwnKeysPassWithoutAWord(String key) {
    SourceConfig.parse(options(STREAM, CONSUMER, key + "=1"));

    assertThat(WARNINGS.mentioning("'" + key)).isEmpty();
  }

  @Test
  void oneRefusalListsEveryProblemAndEndsWithTheCorrectedOptions() {
    String refusal =
        refusal(
            SQL,
            "stream=orders",
            "aws.region=eu-west-1",
            "scan.stream.initpos=AT_TIMESTAMP",
            "scan.stream.initpos-timestamp=2026-01-31T12:00:00",
            "scan.stream.initpos-timestamp-format=yyyy-MM-dd'T'HH:mm:ss",
            "scan.stream.recordpublisher=EFO",
            "scan.stream.efo.consumername=billing",
            "scan.stream.efo.registration=LAZY",
            "scan.shard.discovery.intervalmillis=20000",
            "scan.list.shards.maxretries=3",
            "source.on-data-los=WARN",
            "source.kpl.deaggregate=maybe",
            "source.reader.buffer-size=1");

    assertThat(refusal)
        .startsWith("The options have 12 problems:\n")
        .contains("'scan.list.shards.maxretries'", "'maybe'", "source.reader.buffer-size has")
        .endsWith(
            String.join(
                "\n  ",
                "add:",
                "'source.efo.consumer.name' = 'billing',",
                "'source.efo.lifecycle' = 'JOB_MANAGED',",
                "'source.init.position' = 'AT_TIMESTAMP',",
                "'source.init.timestamp' = '2026-01-31T12:00:00',",
                "'source.init.timestamp.format' = 'yyyy-MM-dd''T''HH:mm:ss',",
                "'source.on-data-loss' = 'WARN',",
                "'source.reader.type' = 'EFO',",
                "'source.shard.discovery.interval' = '20000 ms',",
                "'stream.arn' = 'arn:aws:kinesis:eu-west-1:ACCOUNT:stream/orders'"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "flink.stream.initpos=TRIM_HORIZON | polling | true",
        "flink.stream.efo.consumername=unused | polling | true",
        "flink.stream.initpos.timestamp=1769860800 | startMillis | -1",
        "flink.stream.initpos=AT_TIMESTAMP flink.stream.initpos.timestamp=1769860800.5"
            + " | startMillis | 1769860800500",
        "flink.shard.getrecords.maxrecordcount=500 | pollRecords | 500",
        "flink.shard.getrecords.intervalmillis=900 | emptyPollIntervalMillis | 900",
        "flink.shard.getrecords.intervalmillis=900 | nonemptyPollIntervalMillis | 900",
        "flink.shard.subscribetoshard.timeout=45 | stallTimeoutMillis | 45000",
        "$EFO flink.stream.efo.registration=EAGER | consumer.deregister | false",
        "$EFO flink.stream.efo.registration=LAZY $ARN | consumer.name | c",
        "$EFO flink.stream.efo.registration=NONE $ARN | consumer.name | ''",
        "$EFO flink.stream.deregisterstreamconsumer.timeout=7"
            + " | consumer.deregisterTimeoutMillis | 7000"
      })
  void thePastedOptionsDoWhatTheLegacyOnesDid(String legacy, String field, String expected) {
    String all =
        legacy
            .replace("$EFO", "flink.stream.recordpublisher=EFO flink.stream.efo.consumername=c")
            .replace("$ARN", "flink.stream.efo.consumerarn.orders=" + ARN + "/consumer/c:1");
    Map<String, String> pasted = options(STREAM);
    Pattern.compile("config.setString\\(\"(.*)\", \"(.*)\"\\);")
        .matcher(refusal(JAVA, (STREAM + " " + all).split(" ")))
        .results()
        .forEach(line -> pasted.put(line.group(1), line.group(2)));

    assertThat(SourceConfig.parse(pasted)).extracting(field).hasToString(expected);
  }

  @Test
  void theClientsProxyGetsItsRealReplacementWithoutItsSecrets() {
    assertThat(
            refusal(
                JAVA,
                STREAM,
                CONSUMER,
                "aws.clientconfig.proxyHost=proxy.internal",
                "aws.clientconfig.proxyPort=3128",
                "aws.clientconfig.proxyUsername=hush-1",
                "aws.clientconfig.proxyPassword=hush-2",
                "aws.credentials.basic.secertkey=hush-3",
                "aws.credentials.basic.accesskeyid=hush-4"))
        .startsWith("The options have 5 problems")
        .contains("\"aws.http-client.proxy\", \"http://USER@proxy.internal:3128\"")
        .contains("\"aws.http-client.proxy-password\"")
        .doesNotContain("hush");
  }

  @ParameterizedTest
  @ValueSource(strings = {"aws.sdk.retries", "source.efo.consumer", "stream.shards"})
  void aKeyThatIsNotNearGetsNoGuess(String key) {
    assertThat(refusal(JAVA, STREAM, CONSUMER, key + "=1"))
        .startsWith("Unknown option '" + key)
        .doesNotContain("nearest", "add:");
  }

  @Test
  void sevenLegacyKeysAreAllNamed() {
    List<String> keys =
        List.of(
            "flink.stream.initpos",
            "flink.stream.recordpublisher",
            "flink.stream.efo.consumername",
            "flink.shard.getrecords.maxretries",
            "flink.list.shards.maxretries",
            "flink.watermark.sync.interval",
            "aws.clientconfig.socketTimeout");
    String all = STREAM + " " + CONSUMER + " " + String.join("=1 ", keys) + "=1";

    assertThat(refusal(JAVA, all.split(" "))).contains(keys);
  }

  @Test
  void emitIsForSqlAndPointsDataStreamToItsOwnWay() {
    String emit = "source.on-bad-record= emit;";
    assertThat(SourceConfig.parse(options(STREAM, CONSUMER, emit), SQL).emitBadRecords).isTrue();
    assertThat(refusal(JAVA, STREAM, CONSUMER, emit)).contains("only in SQL", "DeadLetters.around");
  }

  @Test
  void aBadValueIsNotBlamedAgainForWhatFollowsFromItsDefault() {
    assertThat(refusal(JAVA, STREAM, "source.reader.type=POLING"))
        .isEqualTo(
            "Option source.reader.type has the invalid value 'POLING'. Use one of [EFO, POLLING].");
  }

  private static String refusal(OptionSyntax syntax, String... options) {
    return catchIllegalArgumentException(() -> SourceConfig.parse(options(options), syntax))
        .getMessage();
  }

  private static Map<String, String> options(String... options) {
    Map<String, String> map = new HashMap<>();
    for (String option : options) {
      map.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    return map;
  }
}
