package io.kinesisefo.sdk;

import static io.kinesisefo.sdk.Clients.PATIENCE;
import static io.kinesisefo.sdk.Clients.STREAM;
import static io.kinesisefo.sdk.Clients.failureOf;
import static io.kinesisefo.sdk.Clients.firstFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.Batch;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.split.StartingPosition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.util.VersionInfo;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;
import software.amazon.awssdk.services.kinesis.model.SubscribeToShardRequest;

/** The kind that each failure of a call gets. Credentials and proxies have tests of their own. */
class SdkFailuresTest {
  @AutoClose private final FakeService service = new FakeService();
  @AutoClose private final JvmProperties jvm = new JvmProperties();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ListShards | <html>Welcome</html> | Unexpected character",
        "ListShards | \"\" | Shards",
        "ListShards | {} | Shards",
        "ListShards | {'Shards':[{'ShardId':'a'}]} | HashKeyRange",
        "ListStreams | {'StreamNames':['orders']} | StreamSummaries",
        "ListStreams | {'StreamSummaries':[{'StreamARN':'orders'}]} | StreamARN",
        "DescribeStreamSummary | {} | StreamDescriptionSummary",
        "DescribeStreamSummary | {'StreamDescriptionSummary':{}} | StreamCreationTimestamp",
        "DescribeStreamConsumer | {'ConsumerDescription':{}} | ConsumerARN",
        "RegisterStreamConsumer | {} | Consumer",
        "GetShardIterator | {} | ShardIterator",
        "GetRecords | {'NextShardIterator':'a'} | Records",
        "GetRecords | {'Records':[{'Data':'AA=='}]} | SequenceNumber",
        "GetRecords | {'Records':[{'SequenceNumber':'1'}]} | Data",
        "GetRecords | {'Records':[],'ChildShards':[{'ShardId':'a'}]} | ParentShards",
      })
  void aWholeReplyThatCannotBeUsedIsBad(String operation, String body, String cause) {
    service.answer(200, body);

    KinesisFailure failure = failureOfCall(operation);

    assertThat(failure.kind()).isEqualTo(FailureKind.BAD_REPLY);
    assertThat(failure).hasMessageContainingAll(operation, cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ListShards", "GetRecords"})
  void aReplyThatIsCutShortIsRetried(String operation) {
    service.answer(200, "{'Shards':[");
    service.cutShort();

    assertThat(failureOfCall(operation).kind()).isEqualTo(FailureKind.RETRYABLE);
  }

  @Test
  void aRecordWithoutAnArrivalTimeGetsTheReplys() {
    service.answer(200, "{'Records':[{'SequenceNumber':'1','Data':'AA=='}]}");

    try (SdkKinesis kinesis = connectByJson()) {
      Kinesis.Reply<Batch> reply = kinesis.getRecords(STREAM, "iterator", 1).join();

      assertThat(reply.value.records.get(0).arrivalMillis()).isEqualTo(reply.serviceMillis);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "400 | InvalidSignatureException | Signature expired: 20260101T000000Z | CLOCK_SKEW",
        "400 | InvalidSignatureException | Signature not yet current: x | CLOCK_SKEW",
        "400 | InvalidSignatureException | It does not match | CREDENTIALS_REJECTED",
        "400 | ExpiredTokenException | The token is expired | CREDENTIALS_REJECTED",
        "400 | KMSInternalException | Try again | RETRYABLE",
        "400 | ValidationException | Value at shardId | BAD_REQUEST",
        "503 | | <html>Unavailable</html> | RETRYABLE",
        "429 | | <html>Slow down</html> | THROTTLED",
        "407 | | <html>Log in</html> | PROXY_REFUSED",
        "404 | | <html>Not found</html> | BAD_REQUEST",
      })
  void sortsARefusal(int status, String type, String text, FailureKind kind) {
    service.answer(
        status, type == null ? text : "{'__type':'" + type + "','message':'" + text + "'}");

    assertThat(failureOfCall("ListShards").kind()).isEqualTo(kind);
  }

  @ParameterizedTest
  @CsvSource({
    "ListShards, 500, false",
    "ListShards, 200, false",
    "GetRecords, 400, false",
    "GetRecords, 200, false",
    "GetRecords, 200, true"
  })
  void aFailureAfterAnyReplyHasItsRequestIds(String operation, int status, boolean cutShort) {
    service.answer(status, "{}");
    if (cutShort) {
      service.cutShort();
    }

    assertThat(failureOfCall(operation)).hasMessageEndingWith(" (request id short-id, long-id)");
  }

  @Test
  void aSubscriptionsFailuresHaveItsRequestId() {
    try (KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());
        SdkKinesis kinesis = Clients.connect(emulator.endpoint())) {
      Body open = Body.ofAll(kinesis, emulator.createStream("orders", 1), "test").get(0);
      open.take(1);
      Body refused = Body.of(kinesis, STREAM + "/consumer/absent:1", "shardId-000000000000");
      KinesisFailure inBody =
          KinesisFailure.named(
              "SubscribeToShard", "c", "InternalFailureException", "Oops", FailureKind.RETRYABLE);

      assertThat(List.of(refused.end.join(), open.subscription.identify(inBody).asRetryable()))
          .allMatch(failure -> failure.getMessage().matches(".* \\(request id [0-9a-f-]{36}\\)"));
    }
  }

  @ParameterizedTest
  @CsvSource({"InternalFailureException, true", "ServiceUnavailable, true", ", false"})
  void aFaultThatAwsOwnsUpToIsNotBlamedOnTheNetwork(String type, boolean ofAws) {
    service.answer(500, type == null ? "Bad gateway" : "{'__type':'" + type + "'}");

    assertThat(failureOfCall("ListShards").remedy())
        .startsWith(ofAws ? "The fault is AWS's." : "Check that the network");
  }

  @ParameterizedTest
  @CsvSource({",true", "USER_PARTITION_KEY, true", "AUTO, false"})
  void onlyAStreamThatPlacesRecordsItselfLacksKeyOrder(String strategy, boolean keepsKeyOrder) {
    service.answer(
        200,
        "{'StreamDescriptionSummary':{'StreamCreationTimestamp':1,'RetentionPeriodHours':24"
            + (strategy == null ? "}}" : ",'RecordDistributionStrategy':'" + strategy + "'}}"));

    try (SdkKinesis kinesis = connectByJson()) {
      assertThat(kinesis.describeStream(STREAM).join().value.keepsKeyOrder)
          .isEqualTo(keepsKeyOrder);
    }
  }

  @Test
  void aNetworkFailureNamesTheHost() {
    service.close();

    assertThat(firstFailure(service.endpoint()))
        .hasMessageContaining("calling " + service.endpoint().getAuthority())
        .matches(failure -> failure.kind() == FailureKind.RETRYABLE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"aws.useFipsEndpoint", "aws.useDualstackEndpoint"})
  void theEndpointOptionWinsOverTheEnvironmentButTwoOfItsSettingsClash(String setting) {
    try (KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits())) {
      emulator.createStream("orders", 1);
      jvm.set(setting, true).set("aws.endpointUrl", emulator.endpoint());

      try (SdkKinesis kinesis = Clients.connect(emulator.endpoint())) {
        assertThat(kinesis.listShards(STREAM, 0, null)).succeedsWithin(PATIENCE);
      }
      try (SdkKinesis kinesis = Clients.connect("")) {
        Body body = Body.of(kinesis, STREAM + "/consumer/test:1", "shardId-000000000000");
        assertThat(List.of(failureOf(kinesis.listShards(STREAM, 0, null)), body.end.join()))
            .allMatch(failure -> failure.kind() == FailureKind.BAD_CLIENT_SETUP)
            .allMatch(failure -> failure.getMessage().contains("custom endpoint"));
        assertThat(kinesis.listingHost("us-east-1", STREAM)).contains("custom endpoint");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP2", "HTTP1_1"})
  void aKeyThatCannotBeSentIsNotRetried(String protocol) {
    try (KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits())) {
      KinesisFailure failure =
          firstFailure(
              emulator.endpoint(),
              "source.reader.type=POLLING",
              "aws.http.protocol.version=" + protocol,
              "aws.credentials.basic.accesskeyid=two\nlines",
              "aws.credentials.basic.secretkey=secret");

      assertThat(failure.kind()).isEqualTo(FailureKind.BAD_CLIENT_SETUP);
    }
  }

  @Test
  void aDenialNamesTheResourceThatWasMissing() {
    String onlyTheStream =
        "{'Statement':{'Effect':'Allow','Action':'kinesis:*','Resource':'" + STREAM + "'}}";
    Settings settings = Settings.aws().shortWaits().policy(onlyTheStream.replace('\'', '"'));
    try (KinesisEmulator emulator = KinesisEmulator.start(settings);
        SdkKinesis kinesis = Clients.connect(emulator.endpoint())) {
      emulator.createStream("orders", 1).registerConsumer("test");

      assertThat(failureOf(kinesis.deregisterConsumer(STREAM, "test")).remedy())
          .contains("DeregisterStreamConsumer on " + STREAM + "/consumer/test ");
    }
  }

  @Test
  void anSdkThatKeepsASubscriptionsBodyFailsNamingItsVersion() {
    try (KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());
        SdkClients clients = new SdkClients(Clients.config(emulator.endpoint()))) {
      EmulatedStream stream = emulator.createStream("orders", 1);
      Body body = new Body();
      SdkSubscription subscription =
          new SdkSubscription(new Attempt("SubscribeToShard", "c"), body, Runnable::run);
      SubscribeToShardRequest unmarked =
          SubscribeToShardRequest.builder()
              .consumerARN(stream.registerConsumer("test"))
              .shardId(stream.openShardIds().get(0))
              .startingPosition(position -> position.type(ShardIteratorType.LATEST))
              .build();

      CompletableFuture<Void> call =
          clients.kinesis("us-east-1").subscribeToShard(unmarked, subscription.failOnEvents());

      assertThat(body.end).succeedsWithin(PATIENCE);
      assertThat(body.end.join().kind()).isEqualTo(FailureKind.CLASS_PATH_CLASH);
      assertThat(body.end.join()).hasMessageContainingAll(VersionInfo.SDK_VERSION, "Netty 4.");
      call.cancel(false);
    }
  }

  private SdkKinesis connectByJson() {
    jvm.set("aws.cborEnabled", false);
    return Clients.connect(
        service.endpoint(), "source.reader.type=POLLING", "aws.http.protocol.version=HTTP1_1");
  }

  private KinesisFailure failureOfCall(String operation) {
    try (SdkKinesis kinesis = connectByJson()) {
      return failureOf(call(kinesis, operation));
    }
  }

  private static CompletableFuture<?> call(Kinesis kinesis, String operation) {
    switch (operation) {
      case "ListShards":
        return kinesis.listShards(STREAM, 0, null);
      case "ListStreams":
        return kinesis.listStreams("us-east-1", null);
      case "DescribeStreamSummary":
        return kinesis.describeStream(STREAM);
      case "DescribeStreamConsumer":
        return kinesis.describeConsumer(STREAM, "test");
      case "RegisterStreamConsumer":
        return kinesis.registerConsumer(STREAM, "test");
      case "GetShardIterator":
        return kinesis.shardIterator(STREAM, "shard", StartingPosition.TRIM_HORIZON);
      default:
        return kinesis.getRecords(STREAM, "iterator", 1);
    }
  }
}
