package io.kinesisefo.sdk.http;

import static io.kinesisefo.sdk.Clients.PATIENCE;
import static io.kinesisefo.sdk.Clients.ROLE;
import static io.kinesisefo.sdk.Clients.STREAM;
import static io.kinesisefo.sdk.Clients.failureOf;
import static io.kinesisefo.sdk.Clients.firstFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.FakeSts;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.Body;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.JvmProperties;
import io.kinesisefo.sdk.SdkKinesis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kinesis and STS behind a proxy that wants a password. */
class TunnelTest {
  private static final String TRUST = "aws.trust.all.certificates=true";

  @TempDir private static Path folder;
  private static Path keys;

  @AutoClose
  private final KinesisEmulator emulator =
      KinesisEmulator.start(Settings.aws().shortWaits().tls(keys, Clients.KEY_STORE_PASSWORD));

  @AutoClose private final FakeProxy proxy = new FakeProxy();
  @AutoClose private final FakeSts sts = new FakeSts();
  @AutoClose private final JvmProperties jvm = new JvmProperties();
  private final EmulatedStream stream = emulator.createStream("orders", 1);
  private final String address = "127.0.0.1:" + proxy.port();
  private final String option = "aws.http-client.proxy=http://flink:hunter2%2F%40%20+@" + address;

  TunnelTest() throws IOException {}

  @BeforeAll
  static void makeKey() throws Exception {
    keys = Clients.keyStore(folder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void callsAndSubscriptionsGoThroughTheTunnel(boolean byOption) {
    if (!byOption) {
      jvm.set("https.proxyHost", "127.0.0.1").set("https.proxyPort", proxy.port());
      jvm.set("https.proxyUser", FakeProxy.USER).set("https.proxyPassword", FakeProxy.PASSWORD);
    }
    stream.put("key", new byte[1 << 20]);

    try (SdkKinesis kinesis =
        Clients.connect(emulator.endpoint(), TRUST, byOption ? option : TRUST)) {
      assertThat(kinesis.listShards(STREAM, 0, null)).succeedsWithin(PATIENCE);
      Body.ofAll(kinesis, stream, "test").get(0).take(1 << 20);

      assertThat(proxy.targets)
          .hasSize(emulator.openConnections())
          .containsOnly(emulator.endpoint().getAuthority());
    }
  }

  @Test
  void http1GoesThroughTheTunnelWithThePasswordUnderItsOwnKey() {
    try (SdkKinesis kinesis =
        Clients.connect(
            emulator.endpoint(),
            TRUST,
            "source.reader.type=POLLING",
            "aws.http.protocol.version=HTTP1_1",
            "aws.http-client.proxy=http://flink@" + address,
            "aws.http-client.proxy-password=" + FakeProxy.PASSWORD)) {
      assertThat(kinesis.listShards(STREAM, 0, null)).succeedsWithin(PATIENCE);
    }

    assertThat(proxy.targets).containsExactly(emulator.endpoint().getAuthority());
  }

  @ParameterizedTest
  @ValueSource(strings = {"options", "role profile", "token profile", "token in the chain"})
  void everyRoleIsAssumedThroughTheProxy(String origin) throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "token");
    String role = "[default]\nrole_arn=" + ROLE + "\n";
    String profile = "";
    jvm.withoutKeys().set("aws.region", "us-east-1").set("aws.endpointUrlSts", sts.endpoint());
    if (origin.equals("role profile")) {
      profile = role + "source_profile=a\n[a]\naws_access_key_id=a\naws_secret_access_key=a\n";
    } else if (origin.equals("token profile")) {
      profile = role + "web_identity_token_file=" + token;
    } else {
      jvm.set("aws.webIdentityTokenFile", token).set("aws.roleArn", ROLE);
    }
    jvm.set("aws.sharedCredentialsFile", Files.writeString(folder.resolve("profiles"), profile));
    String provider = origin.equals("options") ? "WEB_IDENTITY_TOKEN" : "AUTO";

    try (SdkKinesis kinesis =
        Clients.connect(
            emulator.endpoint(), TRUST, option, "aws.credentials.provider=" + provider)) {
      assertThat(kinesis.listShards(STREAM, 0, null)).succeedsWithin(PATIENCE);
    }

    assertThat(emulator.calls("ListShards").get(0).accessKeyId()).isEqualTo("reader-1");
    assertThat(proxy.targets).contains(sts.endpoint().getAuthority());
  }

  @ParameterizedTest
  @CsvSource({"407, PROXY_REFUSED", "403, PROXY_REFUSED", "503, RETRYABLE"})
  void aRefusalNamesTheProxyAndTheHostButNoPassword(int status, FailureKind kind) {
    proxy.status = status;

    KinesisFailure ofKinesis = firstFailure(emulator.endpoint(), option);
    KinesisFailure ofSts =
        firstFailure(
            emulator.endpoint(),
            option,
            "aws.credentials.provider=ASSUME_ROLE",
            "aws.credentials.role.arn=" + ROLE,
            "aws.credentials.role.stsEndpoint=" + sts.endpoint());

    Map.of(emulator.endpoint(), ofKinesis, sts.endpoint(), ofSts)
        .forEach(
            (host, failure) -> {
              assertThat(failure.kind()).isEqualTo(kind);
              assertThat(failure)
                  .hasMessageContainingAll(address, "status " + status, host.getAuthority());
              assertThat(ExceptionUtils.stringifyException(failure)).doesNotContain("hunter2");
            });
  }

  /** The SDK makes all requests to a host wait for its first connection, without a time-out. */
  @Test
  void aTunnelThatNeverOpensIsGivenUp() {
    proxy.status = 0;
    try (SdkKinesis kinesis =
        Clients.connect(emulator.endpoint(), TRUST, option, "source.efo.stall.timeout=4s")) {
      assertThat(failureOf(kinesis.describeStream(STREAM)).kind()).isEqualTo(FailureKind.RETRYABLE);

      proxy.status = 200;

      Awaitility.await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(() -> kinesis.describeStream(STREAM).join() != null);
    }
  }
}
