package io.kinesisefo.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The hosts that messages name. No test here makes a call. */
class EndpointsTest {
  @AutoClose private final JvmProperties jvm = new JvmProperties();

  @ParameterizedTest
  @CsvSource({
    "aws, eu-west-1, , 123456789012.control-kinesis.eu-west-1.amazonaws.com",
    "aws-cn, cn-north-1, , 123456789012.control-kinesis.cn-north-1.amazonaws.com.cn",
    "aws-iso, us-iso-east-1, , kinesis.us-iso-east-1.c2s.ic.gov",
    "aws, us-east-1, aws.useFipsEndpoint=true, 123456789012.control-kinesis-fips.us-east-1.amazonaws.com",
    "aws, us-east-1, aws.useDualstackEndpoint=true, 123456789012.control-kinesis.us-east-1.api.aws",
    "aws, us-east-1, aws.endpointUrl=http://localhost:4566, localhost:4566",
    "aws, us-east-1, aws.endpointUrlKinesis=http://localhost:4567, localhost:4567",
  })
  void aListingsHostFollowsThePartitionAndTheEnvironment(
      String partition, String region, String setting, String host) {
    if (setting != null) {
      String[] parts = setting.split("=", 2);
      jvm.set(parts[0], parts[1]);
    }
    String stream = "arn:" + partition + ":kinesis:" + region + ":123456789012:stream/orders";

    try (SdkKinesis kinesis = Clients.connect("", "stream.arn=" + stream)) {
      assertThat(kinesis.listingHost(region, stream)).isEqualTo(host);
    }
  }

  @Test
  void recordsComeFromTheDataHost() {
    try (SdkKinesis kinesis = Clients.connect("")) {
      assertThat(kinesis.dataHost(Clients.STREAM))
          .isEqualTo("123456789012.data-kinesis.us-east-1.amazonaws.com");
    }
  }

  @Test
  void eachKindOfCallHasItsHost() {
    try (SdkClients clients = new SdkClients(Clients.config("", "aws.region=eu-west-1"))) {
      Endpoints endpoints = clients.endpoints();

      assertThat(endpoints.data(Clients.STREAM))
          .hasHost("123456789012.data-kinesis.us-east-1.amazonaws.com");
      assertThat(endpoints.listStreams("us-east-1")).hasHost("kinesis.us-east-1.amazonaws.com");
      assertThat(endpoints.sts()).hasHost("sts.eu-west-1.amazonaws.com");
    }
  }
}
