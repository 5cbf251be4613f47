package io.kinesisefo.sdk.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.config.aws.AwsOptions;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  /**
   * A setting with a dot in its name is the JVM's or an option, and any other the environment's.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "https://k.aws.example | HTTPS_PROXY=http://env:3128 | env:3128",
        "https://k.aws.example | https_proxy=user:p^ss@env:3128/ | env:3128",
        "https://k.aws.example | HTTPS_PROXY=https://env | env:443",
        "https://k.aws.example | HTTPS_PROXY=env:1 https.proxyHost=jvm | jvm:443",
        "https://k.aws.example | HTTPS_PROXY=env:1 http.proxyHost=jvm | env:1",
        "https://k.aws.example | HTTP_PROXY=http://env:1 | env:1",
        "https://k.aws.example | http.proxyHost=jvm http.proxyPort=2 | jvm:2",
        "https://k.aws.example | HTTPS_PROXY=socks5://user:secret@env:1 |",
        "https://k.aws.example | HTTPS_PROXY=env:1 NO_PROXY=other,.aws.example |",
        "https://k.aws.example | HTTPS_PROXY=env:1 no_proxy=AWS.example |",
        "https://k.aws.example | HTTPS_PROXY=env:1 NO_PROXY=* |",
        "https://k.aws.example | HTTPS_PROXY=env:1 NO_PROXY=ws.example,10.0.0.0/8 | env:1",
        "https://k.aws.example:8 | HTTPS_PROXY=env:1 NO_PROXY=aws.example:8 |",
        "https://k.aws.example | https.proxyHost=jvm http.nonProxyHosts=*.example |",
        "https://k.aws.example | https.proxyHost=jvm http.nonProxyHosts=example | jvm:443",
        "https://k.aws.example | HTTPS_PROXY=env:1 aws.http-client.proxy=none |",
        "https://k.aws.example | NO_PROXY=* aws.http-client.proxy=http://own:3 | own:3",
        "http://localstack:4566 | HTTPS_PROXY=env:1 |",
        "http://localstack:4566 | HTTP_PROXY=env:1 | env:1",
        "http://127.0.0.1:4566 | HTTP_PROXY=env:1 HTTPS_PROXY=env:1 |",
        "http://localhost:4566 | http.proxyHost=jvm |",
      })
  void choosesAnEndpointsProxy(URI endpoint, String settings, String expected) {
    Map<String, String> options = new HashMap<>();
    Map<String, String> environment = new HashMap<>();
    Properties properties = new Properties();
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      if (parts[0].startsWith("aws.")) {
        options.put(parts[0], parts[1]);
      } else if (parts[0].contains(".")) {
        properties.put(parts[0], parts[1]);
      } else {
        environment.put(parts[0], parts[1]);
      }
    }

    Proxies proxies = new Proxies(new AwsOptions(options), properties, environment);

    assertThat(proxies.forEndpoint(endpoint).map(Object::toString).orElse(null))
        .isEqualTo(expected);
  }
}
