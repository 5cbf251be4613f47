package io.kinesisefo.sdk.credentials;

import static io.kinesisefo.sdk.Clients.ROLE;
import static io.kinesisefo.sdk.Clients.STREAM;
import static io.kinesisefo.sdk.Clients.failureOf;
import static io.kinesisefo.sdk.Clients.firstFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.FakeSts;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.kinesis.FailureKind;
import io.kinesisefo.kinesis.KinesisFailure;
import io.kinesisefo.sdk.Clients;
import io.kinesisefo.sdk.FakeService;
import io.kinesisefo.sdk.JvmProperties;
import io.kinesisefo.sdk.SdkKinesis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The default chain and its profiles. Every service that they can call is a fake on loopback. */
class DefaultChainTest {
  private static final String KEYS =
      "{'AccessKeyId':'served','SecretAccessKey':'s','Token':'t','Expiration':'2999-01-01T00:00:00Z'}";

  @AutoClose
  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());

  @AutoClose private final FakeService service = new FakeService();
  @AutoClose private final FakeSts sts = new FakeSts();
  @AutoClose private final JvmProperties jvm = new JvmProperties().withoutKeys();
  @TempDir private Path folder;

  @BeforeEach
  void isolate() throws IOException {
    emulator.createStream("orders", 1);
    jvm.set("aws.region", "eu-west-1").set("aws.endpointUrlSts", sts.endpoint());
    jvm.set("aws.ec2MetadataServiceEndpoint", service.endpoint());
    jvm.set("aws.configFile", folder.resolve("absent"));
    profiles("");
  }

  @ParameterizedTest
  @CsvSource({"container, 429", "container, 503", "instance, 429", "instance, 500"})
  void waitsForABusyCredentialsService(String owner, int status) {
    if (owner.equals("container")) {
      jvm.set("aws.containerCredentialsFullUri", service.endpoint());
    } else {
      jvm.set("aws.disableEc2Metadata", false);
    }
    service.answer(status, "{'message':'busy'}");

    try (SdkKinesis kinesis = Clients.connect(emulator.endpoint())) {
      KinesisFailure failure = failureOf(kinesis.listShards(STREAM, 0, null));
      assertThat(failure.kind()).isEqualTo(FailureKind.RETRYABLE);
      assertThat(failure).hasMessageContainingAll(owner, "busy");

      service.answer(200, KEYS);
      kinesis.listShards(STREAM, 0, null).join();
      assertThat(signers()).containsExactly("served");
    }
  }

  @Test
  void noCredentialsAnywhereIsFinalAndSaysWhatWasTried() {
    jvm.set("aws.disableEc2Metadata", false);
    service.close();

    KinesisFailure failure = firstFailure(emulator.endpoint());

    assertThat(failure.kind()).isEqualTo(FailureKind.NO_CREDENTIALS);
    assertThat(failure)
        .hasMessageContainingAll(
            "found no credentials", "AWS_ACCESS_KEY_ID", "profile", "container", "instance");
  }

  @Test
  void troubleAtStsDoesNotChangeTheJobsIdentity() throws IOException {
    webIdentity();
    jvm.set("aws.containerCredentialsFullUri", service.endpoint());
    service.answer(200, KEYS);
    sts.refuse(503, "ServiceUnavailable");

    assertThat(firstFailure(emulator.endpoint()).kind()).isEqualTo(FailureKind.RETRYABLE);
    assertThat(signers()).isEmpty();
  }

  @Test
  void aRefusalOfStsIsReportedUnlessALaterSourceHasCredentials() throws IOException {
    webIdentity();
    sts.refuse(403, "AccessDenied");
    assertThat(firstFailure(emulator.endpoint()).kind()).isEqualTo(FailureKind.ROLE_DENIED);

    jvm.set("aws.containerCredentialsFullUri", service.endpoint());
    service.answer(200, KEYS);

    call();
    assertThat(signers()).containsExactly("served");
  }

  @ParameterizedTest
  @CsvSource({
    "'echo vault is sealed >&2; exit 1', RETRYABLE, vault is sealed",
    "/no/such/command, NO_CREDENTIALS, /no/such/command",
    "echo [], NO_CREDENTIALS, JSON object",
  })
  void aProfilesProcessIsRetriedOnlyIfItRanAndFailed(String command, FailureKind kind, String cause)
      throws IOException {
    profiles("[default]\ncredential_process=" + command);

    KinesisFailure failure = firstFailure(emulator.endpoint());

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure).hasMessageContaining(cause);
  }

  @Test
  void profilesChainTheirRoles() throws IOException {
    profiles(
        ("[default]\nsource_profile=hop\nexternal_id=shared\nrole_session_name=billing\n")
            + ("region=us-west-2\nrole_arn=" + ROLE + "\n")
            + ("[hop]\ncredential_source=EcsContainer\nrole_arn=" + ROLE + "-hop\n"));
    jvm.set("aws.containerCredentialsFullUri", service.endpoint());
    service.answer(200, KEYS);

    call();

    assertThat(signers()).containsExactly("reader-1");
    assertThat(sts.requests())
        .extracting(r -> r.get("Signer"), r -> r.get("Region"), r -> r.get("ExternalId"))
        .containsExactly(
            tuple("served", "eu-west-1", null), tuple("reader-hop-1", "us-west-2", "shared"));
    assertThat(sts.requests().get(1)).containsEntry("RoleSessionName", "billing");
  }

  @Test
  void aCycleOfProfilesIsNamed() throws IOException {
    profiles("[default]\nsource_profile=default\nrole_arn=" + ROLE);

    assertThat(firstFailure(emulator.endpoint()))
        .hasMessageContaining("[default] forms a cycle")
        .matches(failure -> failure.kind() == FailureKind.NO_CREDENTIALS);
  }

  private void webIdentity() throws IOException {
    jvm.set("aws.webIdentityTokenFile", Files.writeString(folder.resolve("token"), "token"));
    jvm.set("aws.roleArn", ROLE);
  }

  private void profiles(String text) throws IOException {
    jvm.set("aws.sharedCredentialsFile", Files.writeString(folder.resolve("profiles"), text));
  }

  private void call() {
    try (SdkKinesis kinesis = Clients.connect(emulator.endpoint())) {
      kinesis.listShards(STREAM, 0, null).join();
    }
  }

  private String[] signers() {
    return emulator.calls("ListShards").stream().map(Call::accessKeyId).toArray(String[]::new);
  }
}
