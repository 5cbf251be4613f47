package io.kinesisefo.sdk.http;

import static java.util.stream.Collectors.joining;

import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.config.aws.ProxyUrl;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses an endpoint's proxy: from the options, the JVM's properties or the environment. Left to
 * itself, the SDK reads only the settings for {@code http}, and no suffixes in {@code NO_PROXY}.
 */
final class Proxies {
  private static final Logger LOG = LoggerFactory.getLogger(Proxies.class);
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[::1]");

  private final AwsOptions options;
  private final Properties jvm;
  private final Map<String, String> environment;

  Proxies(AwsOptions options, Properties jvm, Map<String, String> environment) {
    this.options = options;
    this.jvm = jvm;
    this.environment = environment;
  }

  Optional<ProxyUrl> forEndpoint(URI endpoint) {
    if (options.get(AwsOptions.PROXY) != null) {
      return Optional.ofNullable(options.proxy());
    }
    String host = endpoint.getHost().toLowerCase(Locale.ROOT);
    boolean secure = "https".equalsIgnoreCase(endpoint.getScheme());
    if (isExempt(host, endpoint.getPort()) || (!secure && LOOPBACK.matcher(host).matches())) {
      return Optional.empty();
    }
    // The SDK takes the settings for http for every endpoint, and jobs rely on that.
    return secure ? forScheme("https").or(() -> forScheme("http")) : forScheme("http");
  }

  private Optional<ProxyUrl> forScheme(String scheme) {
    String host = jvm.getProperty(scheme + ".proxyHost", "");
    if (host.isBlank()) {
      return variable(scheme + "_proxy")
          .flatMap(url -> parse(url, scheme.toUpperCase(Locale.ROOT) + "_PROXY"));
    }
    String port = jvm.getProperty(scheme + ".proxyPort", scheme.equals("https") ? "443" : "80");
    String user = jvm.getProperty(scheme + ".proxyUser");
    return parse(host + ":" + port, scheme + ".proxyHost")
        .map(proxy -> proxy.withLogin(user, jvm.getProperty(scheme + ".proxyPassword")));
  }

  private boolean isExempt(String host, int port) {
    // An entry of NO_PROXY also stands for its subdomains.
    return matches(jvm.getProperty("http.nonProxyHosts", ""), "", host, port)
        || matches(variable("no_proxy").orElse(""), "(.*\\.)?", host, port);
  }

  private static boolean matches(String entries, String prefixRegex, String host, int port) {
    return Arrays.stream(entries.toLowerCase(Locale.ROOT).split("[,|\\s]+"))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> prefixRegex + globToRegex(entry.replaceFirst("^\\.", "")))
        .anyMatch(regex -> host.matches(regex) || (host + ":" + port).matches(regex));
  }

  private static String globToRegex(String glob) {
    return Arrays.stream(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*"));
  }

  private Optional<String> variable(String lowerCaseName) {
    return Optional.ofNullable(environment.get(lowerCaseName))
        .or(() -> Optional.ofNullable(environment.get(lowerCaseName.toUpperCase(Locale.ROOT))))
        .filter(value -> !value.isBlank());
  }

  /** A setting that is meant for other programs, such as a SOCKS proxy, must not stop the job. */
  private static Optional<ProxyUrl> parse(String url, String setting) {
    Optional<ProxyUrl> proxy = ProxyUrl.parse(url);
    if (proxy.isEmpty()) {
      LOG.warn(
          "Ignoring {}, which does not name an HTTP proxy. See {}.", setting, AwsOptions.PROXY);
    }
    return proxy;
  }
}
