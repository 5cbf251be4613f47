package io.kinesisefo.config.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kinesisefo.config.aws.AwsOptions.Provider;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AwsOptionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "aws.region",
        "aws.endpoint",
        "aws.trust.all.certificates",
        "aws.http.protocol.version",
        "aws.http-client.max-concurrency",
        "aws.http-client.read-timeout",
        "aws.kinesis.client.user-agent-prefix",
        "aws.credentials.provider",
        "aws.credentials.provider.basic.accesskeyid",
        "aws.credentials.basic.secretkey",
        "aws.credentials.provider.profile.name",
        "aws.credentials.profile.path",
        "aws.credentials.provider.role.arn",
        "aws.credentials.role.sessionName",
        "aws.credentials.role.externalId",
        "aws.credentials.role.stsEndpoint",
        "aws.credentials.role.provider",
        "aws.credentials.provider.webIdentityToken.file",
        "aws.credentials.custom.class",
        "aws.credentials.custom.vault.address",
        "aws.credentials.role.provider.custom.vault.address",
        "aws.credentials.provider.role.provider.basic.accesskeyid",
        "aws.credentials.role.provider.role.provider.role.provider.role.arn",
      })
  void knowsApachesKeysInBothSpellingsAndAtAnyDepth(String key) {
    assertThat(AwsOptions.keysLike(key)).contains(key);
  }

  @ParameterizedTest
  @CsvSource({
    "aws.credentials, aws.credentials.provider",
    "aws.credentials.role.sessionname, aws.credentials.role.sessionName",
    "aws.credentials.provider.provider.role.arn, aws.credentials.provider.role.arn",
    "aws.credentials.role.providr.role.arn, aws.credentials.role.provider.role.arn",
    "aws.credentials.role.provider.basic.secret, aws.credentials.role.provider.basic.secretkey",
  })
  void offersTheIntendedKeyForATypo(String typo, String intended) {
    assertThat(AwsOptions.keysLike(typo)).doesNotContain(typo).contains(intended);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "aws.region | us east hunter2 | us-east-1",
        "aws.endpoint | hunter2:4567 | scheme",
        "aws.endpoint | https://user:hunter2@host | no password",
        "aws.endpoint | http://hunter2 x | URL",
        "aws.endpoint | http://hunter2:99999 | URL",
        "aws.http-client.proxy | user:hunter2@host:3128 | http://host:3128",
        "aws.http-client.proxy | socks5://user:hunter2@host | http://host:3128",
        "aws.http-client.proxy | http://user:hunter2@host:99999 | http://host:3128",
        "aws.http-client.proxy | http://user:hunter2 | http://host:3128",
        "aws.http-client.proxy | http://hunter2@host | go together",
        "aws.http-client.proxy-password | hunter2 | a URL with a user",
        "aws.trust.all.certificates | hunter2 | true or false",
        "aws.http.protocol.version | hunter2 | HTTP2 or HTTP1_1",
        "aws.http-client.max-concurrency | 0 | above 0",
        "aws.http-client.read-timeout | 6 min | milliseconds",
        "aws.credentials.provider | hunter2 | WEB_IDENTITY_TOKEN",
        "aws.credentials.role.arn | '' | is empty",
      })
  void refusesABadValueWithoutRepeatingIt(String key, String value, String remedy) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AwsOptions.validate(Map.of(key, value)))
        .withMessageContainingAll(key, remedy)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "aws.credentials.provider, basic, aws.credentials.provider.basic.accesskeyid",
    "aws.credentials.basic.accesskeyid, id, aws.credentials.provider.basic.secretkey",
    "aws.credentials.provider, assume_role, aws.credentials.provider.role.arn",
    "aws.credentials.provider, Custom, aws.credentials.provider.custom.class",
  })
  void namesTheKeyThatAProviderLacks(String key, String value, String missing) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AwsOptions.validate(Map.of(key, value)))
        .withMessageContaining("needs " + missing);
  }

  @Test
  void checksTheProviderBehindARole() {
    Map<String, String> options =
        Map.of(
            "aws.credentials.provider", "ASSUME_ROLE",
            "aws.credentials.role.arn", "arn:aws:iam::123456789012:role/outer",
            "aws.credentials.role.provider", "ASSUME_ROLE",
            "aws.credentials.role.provider.role.arn", "inner");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> AwsOptions.validate(options))
        .withMessageContainingAll("aws.credentials.role.provider.role.arn", "ACCOUNT:role/NAME");
  }

  @Test
  void refusesTwoSpellingsThatDisagree() {
    Map<String, String> options =
        Map.of(
            "aws.credentials.basic.secretkey", "hunter2",
            "aws.credentials.provider.basic.secretkey", "hunter3");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> AwsOptions.validate(options))
        .withMessageContainingAll(options.keySet().toArray(new String[0]))
        .withMessageNotContaining("hunter");
  }

  @Test
  void acceptsTwoSpellingsThatAgree() {
    AwsOptions options =
        new AwsOptions(
            Map.of(
                "aws.credentials.role.provider", "env_var",
                "aws.credentials.provider.role.provider", "ENV_VAR"));

    assertThat(options.provider("aws.credentials.provider.role.provider"))
        .isEqualTo(Provider.ENV_VAR);
  }
}
