package io.kinesisefo.sdk;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.kinesis.KinesisFailure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What the tests of this package share. */
public final class Clients {
  public static final Duration PATIENCE = Duration.ofSeconds(60);
  public static final String STREAM = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";
  public static final String ROLE = "arn:aws:iam::123456789012:role/reader";
  public static final String KEY_STORE_PASSWORD = "password";

  private Clients() {}

  /** Each option is {@code key=value}. One with nothing after its {@code =} is left out. */
  public static SourceConfig config(Object endpoint, String... more) {
    Map<String, String> options = new HashMap<>();
    options.put("stream.arn", STREAM);
    options.put("source.efo.consumer.name", "test");
    options.put("source.efo.stall.timeout", "60s");
    options.put("aws.endpoint", endpoint.toString());
    for (String option : more) {
      String[] parts = option.split("=", 2);
      options.put(parts[0], parts[1]);
    }
    options.values().removeIf(String::isEmpty);
    return SourceConfig.parse(options);
  }

  public static SdkKinesis connect(Object endpoint, String... more) {
    return new SdkKinesis(config(endpoint, more));
  }

  public static KinesisFailure failureOf(CompletableFuture<?> call) {
    assertThat(call).failsWithin(PATIENCE);
    return KinesisFailure.in(call.handle((value, error) -> error).join()).orElseThrow();
  }

  /** How a first call with these options fails. */
  public static KinesisFailure firstFailure(Object endpoint, String... more) {
    try (SdkKinesis kinesis = connect(endpoint, more)) {
      return failureOf(kinesis.listShards(STREAM, 0, null));
    }
  }

  /** A key whose certificate nobody trusts. */
  public static Path keyStore(Path folder) throws IOException, InterruptedException {
    Path keys = folder.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    Process process =
        new ProcessBuilder(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=other",
                "-storepass",
                KEY_STORE_PASSWORD,
                "-keystore",
                keys.toString())
            .start();
    assertThat(process.waitFor()).isZero();
    return keys;
  }
}
