package io.kinesisefo.config.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Where an HTTP proxy is, and how to log in to it. {@link #toString} leaves out the login. */
@Internal
public final class ProxyUrl {
  /** More lenient than {@code URI}: other tools take these variables with unescaped passwords. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)(?:(?<scheme>https?)://|(?![a-z0-9]+://))"
              + "(?:(?<user>[^:]+)(?::(?<password>.*))?@)?"
              + "(?<host>[a-z0-9.-]+|\\[[0-9a-f:.]+])(?::(?<port>\\d{1,5}))?/?");

  public final String scheme;
  public final String host;
  public final int port;
  public final @Nullable String user;
  public final @Nullable String password;

  private ProxyUrl(
      String scheme, String host, int port, @Nullable String user, @Nullable String password) {
    this.scheme = scheme;
    this.host = host;
    this.port = port;
    this.user = user;
    this.password = password;
  }

  /** Reads {@code [http[s]://][USER[:PASSWORD]@]HOST[:PORT]}. Empty if the text is not that. */
  public static Optional<ProxyUrl> parse(String text) {
    Matcher url = FORM.matcher(text.strip());
    if (!url.matches()) {
      return Optional.empty();
    }
    String scheme = Objects.toString(url.group("scheme"), "http").toLowerCase(Locale.ROOT);
    String defaultPort = scheme.equals("https") ? "443" : "80";
    int port = Integer.parseInt(Objects.toString(url.group("port"), defaultPort));
    String user = decode(url.group("user"));
    return port == 0 || port > 0xFFFF
        ? Optional.empty()
        : Optional.of(
            new ProxyUrl(scheme, url.group("host"), port, user, decode(url.group("password"))));
  }

  public ProxyUrl withLogin(@Nullable String newUser, @Nullable String newPassword) {
    return new ProxyUrl(scheme, host, port, newUser, newPassword);
  }

  /** Undoes {@code %XX}. A plus, or any other percent sign, stands for itself. */
  private static @Nullable String decode(@Nullable String text) {
    return text == null
        ? null
        : URLDecoder.decode(
            text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
