package io.kinesisefo.sdk.credentials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.FakeSts;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.JvmProperties;
import io.kinesisefo.sdk.SdkKinesis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Which key signs the calls. The build puts the key {@code test} in the environment. */
class CredentialsTest {
  private static final String ROLE = "arn:aws:iam::123456789012:role/";

  @AutoClose
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());

  @AutoClose private final FakeSts sts = new FakeSts();
  private final String stream = emulator.createStream("eu-west-1", "123456789012", "s", 1).arn();
  private final Map<String, String> options = new HashMap<>();

  private long stallMillis = 60_000;
  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"auto", "ENV_VAR"})
  void readsTheEnvironment(String provider) {
    options.put("aws.credentials.provider", provider);

    assertThat(call().accessKeyId()).isEqualTo("test");
  }

  @ParameterizedTest
  @ValueSource(strings = {"aws.credentials.", "aws.credentials.provider."})
  void twoBasicKeysNeedNoProvider(String prefix) {
    options.put(prefix + "basic.accesskeyid", "basic");
    options.put(prefix + "basic.secretkey", "secret");

    assertThat(call().accessKeyId()).isEqualTo("basic");
  }

  @Test
  void readsSystemProperties() {
    options.put("aws.credentials.provider", "SYS_PROP");
    System.setProperty("aws.accessKeyId", "property");
    System.setProperty("aws.secretAccessKey", "secret");
    try {
      assertThat(call().accessKeyId()).isEqualTo("property");
    } finally {
      System.clearProperty("aws.accessKeyId");
      System.clearProperty("aws.secretAccessKey");
    }
  }

  @Test
  void followsAProfileWhoseKeyIsRotated() throws IOException {
    Path file = folder.resolve("credentials");
    String profile = "[job]\naws_secret_access_key=secret\naws_access_key_id=";
    Files.writeString(file, profile + "old");
    options.put("aws.credentials.provider", "PROFILE");
    options.put("aws.credentials.profile.name", "job");
    options.put("aws.credentials.profile.path", file.toString());

    try (SdkKinesis kinesis = open()) {
      assertThat(call(kinesis).accessKeyId()).isEqualTo("old");
      Files.move(
          Files.writeString(folder.resolve("next"), profile + "new"),
          file,
          StandardCopyOption.ATOMIC_MOVE);
      await().until(() -> call(kinesis).accessKeyId().equals("new"));
    }
  }

  @Test
  void aMissingProfileFileIsNamed() {
    options.put("aws.credentials.provider", "PROFILE");
    options.put("aws.credentials.profile.path", folder.resolve("absent").toString());

    assertThatIllegalArgumentException()
        .isThrownBy(this::open)
        .withMessageContainingAll("absent", "profile.path");
  }

  @Test
  void aMissingTokenFileIsNamedAndNotWaitedFor() {
    assumeRole();
    options.put("aws.credentials.provider", "WEB_IDENTITY_TOKEN");
    options.put("aws.credentials.webIdentityToken.file", folder.resolve("absent").toString());

    KinesisFailure failure = failure();

    assertThat(failure.kind()).isEqualTo(FailureKind.NO_CREDENTIALS);
    assertThat(failure).hasMessageContaining("absent");
  }

  @Test
  void chainsRolesThroughOneStsEndpointInTheStreamsRegion() {
    assumeRole();
    options.put("aws.credentials.role.externalId", "shared");
    options.put("aws.credentials.role.sessionName", "billing");
    options.put("aws.credentials.provider.role.provider", "ASSUME_ROLE");
    options.put("aws.credentials.role.provider.role.arn", ROLE + "hop");
    options.put("aws.credentials.role.provider.role.provider.basic.accesskeyid", "first");
    options.put("aws.credentials.role.provider.role.provider.basic.secretkey", "secret");

    assertThat(call().accessKeyId()).isEqualTo("reader-1");
    assertThat(sts.requests())
        .extracting(
            r -> r.get("Signer"),
            r -> r.get("Region"),
            r -> r.get("RoleSessionName"),
            r -> r.get("ExternalId"))
        .containsExactly(
            tuple("first", "eu-west-1", "flink-connector-kinesis-efo", null),
            tuple("hop-1", "eu-west-1", "billing", "shared"));
  }

  @Test
  void theRegionOptionChoosesStsButNotTheStream() {
    assumeRole();
    options.put("aws.region", "US-WEST-2");

    assertThat(call().streamArn()).isEqualTo(stream);
    assertThat(sts.requests().get(0)).containsEntry("Region", "us-west-2");
  }

  @Test
  void keepsARolesKeyWhileItLasts() {
    assumeRole();
    try (SdkKinesis kinesis = open()) {
      call(kinesis);
      call(kinesis);
    }

    assertThat(sts.requests()).hasSize(1);
  }

  @Test
  void aRefreshReadsTheWebIdentityTokenAgain() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "one");
    assumeRole();
    options.put("aws.credentials.provider", "WEB_IDENTITY_TOKEN");
    options.put("aws.credentials.webIdentityToken.file", token.toString());
    sts.lifetime(Duration.ofSeconds(30));

    try (SdkKinesis kinesis = open()) {
      assertThat(call(kinesis).accessKeyId()).isEqualTo("reader-1");
      Files.writeString(token, "two");
      await().until(() -> !call(kinesis).accessKeyId().equals("reader-1"));
    }

    assertThat(sts.requests())
        .allSatisfy(request -> assertThat(request).doesNotContainKey("Signer"))
        .extracting(request -> request.get("WebIdentityToken"))
        .containsExactly("one", "two");
  }

  @ParameterizedTest
  @CsvSource({
    "403, AccessDenied, ROLE_DENIED",
    "400, ExpiredTokenException, CREDENTIALS_REJECTED",
    "403, InvalidClientTokenId, CREDENTIALS_REJECTED",
    "400, RequestExpired, CLOCK_SKEW",
    "403, RegionDisabledException, NO_CREDENTIALS",
    "400, Throttling, RETRYABLE",
    "400, IDPCommunicationError, RETRYABLE",
    "503, ServiceUnavailable, RETRYABLE",
  })
  void tellsARefusalOfStsFromPassingTrouble(int status, String code, FailureKind kind) {
    assumeRole();
    sts.refuse(status, code);

    KinesisFailure failure = failure();

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure).hasMessageContainingAll("NoCredentials", code);
  }

  @Test
  void closingEndsEveryThread() {
    call(); // Starts the emulator's threads, and those that the JDK keeps.
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    assumeRole();
    sts.lifetime(Duration.ofMinutes(3));

    try (SdkKinesis kinesis = open()) {
      call(kinesis);
      call(kinesis);
    }

    awaitNoThreadsBeyond(before);
  }

  @Test
  void aClientThatCannotBeMadeLeavesNoThreadAndClosesItsProvider() {
    call();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    assumeRole();
    options.put("aws.credentials.role.provider", "CUSTOM");
    options.put("aws.credentials.role.provider.custom.class", Vault.class.getName());
    Vault.CLOSED.set(0);

    try (JvmProperties jvm = new JvmProperties()) {
      jvm.set("aws.defaultsMode", "nonsense");
      assertThatIllegalArgumentException().isThrownBy(this::open).withMessageContaining("nonsense");
    }

    assertThat(Vault.CLOSED).hasValue(1);
    awaitNoThreadsBeyond(before);
  }

  private static void awaitNoThreadsBeyond(Set<Thread> before) {
    await()
        .untilAsserted(
            () ->
                assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !before.contains(thread))
                    .extracting(Thread::getName)
                    .allMatch(name -> name.matches("(kinesis-emulator|awaitility|Keep-Alive).*")));
  }

  @Test
  void aCustomProviderGetsItsSettingsAndIsClosedOnce() {
    options.put("aws.credentials.provider", "CUSTOM");
    options.put("aws.credentials.custom.class", Vault.class.getName());
    options.put("aws.credentials.custom.key", "vault");
    Vault.CLOSED.set(0);

    assertThat(call().accessKeyId()).isEqualTo("vault-eu-west-1");
    assertThat(Vault.CLOSED).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({
    "com.example.Absent, was not found",
    "java.lang.String, must implement AwsCredentialsProvider",
    "software.amazon.awssdk.auth.credentials.StaticCredentialsProvider, takes java.util.Properties",
  })
  void saysWhatIsWrongWithACustomClass(String name, String cause) {
    options.put("aws.credentials.provider", "CUSTOM");
    options.put("aws.credentials.custom.class", name);

    assertThatIllegalArgumentException()
        .isThrownBy(this::open)
        .withMessageContainingAll(name, "custom.class", cause);
  }

  @ParameterizedTest
  @CsvSource({"503, RETRYABLE", "403, NO_CREDENTIALS"})
  void theStatusOfAnotherSdksExceptionTellsWhetherWaitingHelps(int status, FailureKind kind) {
    AwsCredentialsProvider provider = CustomProvider.adapt(new Foreign(status));

    Throwable thrown = catchThrowable(provider::resolveCredentials);

    assertThat(CredentialsFailure.of((RuntimeException) thrown).kind).isEqualTo(kind);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void http1AppliesOnlyToPolling(boolean polling) {
    options.put("aws.http.protocol.version", "http1_1");
    options.put("source.reader.type", polling ? "POLLING" : "EFO");

    assertThat(call().http2()).isEqualTo(!polling);
  }

  @Test
  void aProviderThatHangsFailsTheCallSoThatItIsRetriedAndLogged() {
    options.put("aws.credentials.provider", "CUSTOM");
    options.put("aws.credentials.custom.class", Hanging.class.getName());
    stallMillis = 100;

    try (SdkKinesis kinesis = open()) {
      kinesis.listShards(stream, 0, null);
      assertThat(kinesis.listShards(stream, 0, null).handle((reply, error) -> error).join())
          .hasMessageContaining("credentials provider may hang")
          .matches(error -> KinesisFailure.in(error).orElseThrow().kind() == FailureKind.RETRYABLE);
    }
  }

  @Test
  void aLowConcurrencyHoldsUpNoCall() {
    options.put("aws.http-client.max-concurrency", "1");
    emulator.faults().hang("ListShards");

    try (SdkKinesis kinesis = open()) {
      List.of(1, 2, 3).forEach(i -> kinesis.listShards(stream, 0, null));

      await().until(() -> emulator.calls("ListShards").size() == 3);
    }
  }

  @Test
  void anUnknownCertificateIsRefusedUnlessAllAreTrusted() throws Exception {
    Path keys = Clients.keyStore(folder);

    try (KinesisEmulator secure =
        KinesisEmulator.start(Settings.aws().shortWaits().tls(keys, Clients.KEY_STORE_PASSWORD))) {
      secure.createStream("eu-west-1", "123456789012", "s", 1);
      options.put("aws.endpoint", secure.endpoint().toString());
      assertThat(failure().kind()).isEqualTo(FailureKind.UNTRUSTED_CERTIFICATE);

      options.put("aws.trust.all.certificates", "TRUE");
      try (SdkKinesis kinesis = open()) {
        assertThat(kinesis.listShards(stream, 0, null).join().value).hasSize(1);
      }
    }
  }

  private void assumeRole() {
    options.put("aws.credentials.provider", "ASSUME_ROLE");
    options.put("aws.credentials.role.arn", ROLE + "reader");
    options.put("aws.credentials.role.stsEndpoint", sts.endpoint().toString());
  }

  private SdkKinesis open() {
    options.putIfAbsent("aws.endpoint", emulator.endpoint().toString());
    options.put("stream.arn", stream);
    options.put("source.efo.consumer.name", "test");
    options.put("source.efo.stall.timeout", stallMillis + "ms");
    return new SdkKinesis(SourceConfig.parse(options));
  }

  private Call call() {
    try (SdkKinesis kinesis = open()) {
      return call(kinesis);
    }
  }

  private Call call(SdkKinesis kinesis) {
    kinesis.describeStream(stream).join();
    List<Call> calls = emulator.calls("DescribeStreamSummary");
    return calls.get(calls.size() - 1);
  }

  private KinesisFailure failure() {
    Throwable thrown = catchThrowable(this::call);
    assertThat(thrown).cause().isInstanceOf(KinesisFailure.class);
    return (KinesisFailure) thrown.getCause();
  }

  /** A provider as users write them for Apache's connector. */
  public static final class Vault implements AwsCredentialsProvider, AutoCloseable {
    static final AtomicInteger CLOSED = new AtomicInteger();

    private final String key;

    public Vault(Properties settings) {
      key = settings.get("aws.credentials.provider.custom.key") + "-" + settings.get("aws.region");
    }

    @Override
    public AwsCredentials resolveCredentials() {
      return AwsBasicCredentials.create(key, "secret");
    }

    @Override
    public void close() {
      CLOSED.incrementAndGet();
    }
  }

  /** A provider and its exception, as the bundle sees those of the user's SDK. */
  public static final class Foreign extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    Foreign(int status) {
      this.status = status;
    }

    public int statusCode() {
      return status;
    }

    public Object resolveCredentials() {
      throw this;
    }
  }

  /** Never answers, until it is interrupted. */
  public static final class Hanging implements AwsCredentialsProvider {
    public Hanging(Properties settings) {}

    @Override
    public AwsCredentials resolveCredentials() {
      try {
        Thread.currentThread().join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      throw new IllegalStateException("interrupted");
    }
  }
}
