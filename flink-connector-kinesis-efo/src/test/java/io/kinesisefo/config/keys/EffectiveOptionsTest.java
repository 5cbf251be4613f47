package io.kinesisefo.config.keys;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.config.SourceConfig;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EffectiveOptionsTest {
  private static final String ARN = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";

  @Test
  void namesWhatIsSetAndTheDefaultsOfTheRest() {
    assertThat(describe("source.efo.stall.timeout=5s other.password=SECRET"))
        .containsSubsequence(
            "aws.credentials.provider=AUTO",
            "source.efo.stall.timeout=5s",
            "stream.arn=" + ARN,
            "Defaults",
            "source.init.position=LATEST",
            "source.startup.timeout=2 min")
        .containsOnlyOnce("source.efo.stall.timeout")
        .doesNotContain("SECRET");
  }

  @ParameterizedTest
  @CsvSource({
    "aws.credentials.basic.accesskeyid=SECRET aws.credentials.basic.secretkey=SECRET, =BASIC",
    "aws.http-client.proxy=http://SECRET:SECRET@SECRET@proxy:3128, proxy=proxy:3128",
    "aws.http-client.proxy=http://SECRET@proxy aws.http-client.proxy-password=SECRET, proxy:80",
    "aws.endpoint=https://host:1/SECRET?token=SECRET, endpoint=https://host:1",
    "aws.endpoint=https://host?token=SECRET, endpoint=https://host",
    "aws.credentials.provider=CUSTOM aws.credentials.custom.class=SECRET"
        + " aws.credentials.custom.pin=SECRET, aws.credentials.custom.pin=******",
    "aws.credentials.provider=ASSUME_ROLE aws.credentials.role.arn=arn:aws:iam::1:role/reader"
        + " aws.credentials.role.externalId=SECRET, role/reader",
    "aws.credentials.role.arn=SECRET aws.credentials.profile.name=SECRET aws.region=us-east-1,"
        + " aws.region=us-east-1"
  })
  void showsNoSecret(String options, String shown) {
    assertThat(describe(options)).contains(shown).doesNotContain("SECRET");
  }

  @Test
  void shortensALongList() {
    String streams = IntStream.range(0, 1000).mapToObj(i -> ARN + i).collect(joining(";"));

    assertThat(describe("stream.arn=" + streams)).contains(ARN + "0;").hasSizeLessThan(2000);
  }

  private static String describe(String more) {
    Map<String, String> options =
        new HashMap<>(Map.of("stream.arn", ARN, "source.efo.consumer.name", "billing"));
    for (String option : more.split(" ", -1)) {
      options.put(option.split("=", 2)[0], option.split("=", 2)[1]);
    }
    return SourceConfig.parse(options).description;
  }
}
