package io.kinesisefo.config.aws;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code aws.*} options, which are those of Apache's connector. Its SQL leaves {@code
 * provider.} out of the credentials' keys, and both spellings work here. No message repeats a
 * value, as a secret can be pasted under any key.
 */
@Internal
public final class AwsOptions {
  /** How the source introduces itself to AWS, unless the options say otherwise. */
  public static final String OWN_NAME = "flink-connector-kinesis-efo";

  public static final String REGION = "aws.region";
  public static final String ENDPOINT = "aws.endpoint";
  public static final String USER_AGENT = "aws.kinesis.client.user-agent-prefix";
  public static final String PROXY = "aws.http-client.proxy";
  public static final String PROVIDER = "aws.credentials.provider";

  // These follow PROVIDER, or a SOURCE_PROVIDER at any depth.
  public static final String KEY_ID = ".basic.accesskeyid";
  public static final String SECRET_KEY = ".basic.secretkey";
  public static final String PROFILE_NAME = ".profile.name";
  public static final String PROFILE_PATH = ".profile.path";
  public static final String ROLE_ARN = ".role.arn";
  public static final String SESSION_NAME = ".role.sessionName";
  public static final String EXTERNAL_ID = ".role.externalId";
  public static final String STS_ENDPOINT = ".role.stsEndpoint";
  public static final String SOURCE_PROVIDER = ".role.provider";
  public static final String TOKEN_FILE = ".webIdentityToken.file";
  public static final String CUSTOM_CLASS = ".custom.class";

  private static final Logger LOG = LoggerFactory.getLogger(AwsOptions.class);
  private static final String SHORT_PREFIX = "aws.credentials";
  private static final String TRUST_ALL = "aws.trust.all.certificates";
  private static final String PROTOCOL = "aws.http.protocol.version";
  private static final String MAX_CONCURRENCY = "aws.http-client.max-concurrency";
  private static final String READ_TIMEOUT = "aws.http-client.read-timeout";

  /** Flink masks a value only by its key, so a password in {@link #PROXY} can be printed by it. */
  public static final String PROXY_PASSWORD = PROXY + "-password";

  private static final List<String> CLIENT_KEYS =
      List.of(
          REGION,
          ENDPOINT,
          USER_AGENT,
          PROVIDER,
          TRUST_ALL,
          PROTOCOL,
          PROXY,
          PROXY_PASSWORD,
          MAX_CONCURRENCY,
          READ_TIMEOUT);

  /** The kinds of credentials provider, with the keys that each reads. */
  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  public enum Provider {
    AUTO,
    BASIC(KEY_ID, SECRET_KEY),
    ENV_VAR,
    SYS_PROP,
    PROFILE(PROFILE_NAME, PROFILE_PATH),
    ASSUME_ROLE(ROLE_ARN, SESSION_NAME, EXTERNAL_ID, STS_ENDPOINT, SOURCE_PROVIDER),
    WEB_IDENTITY_TOKEN(ROLE_ARN, SESSION_NAME, STS_ENDPOINT, TOKEN_FILE),
    CUSTOM(CUSTOM_CLASS);

    private final List<String> suffixes;

    Provider(String... suffixes) {
      this.suffixes = List.of(suffixes);
    }
  }

  /** Both by the key's long spelling. */
  private final Map<String, String> values = new TreeMap<>();

  private final Map<String, String> spellings = new TreeMap<>();

  public AwsOptions(Map<String, String> options) {
    options.forEach(
        (written, value) -> {
          checkArgument(!value.isEmpty(), "Option %s is empty. Set it, or remove it.", written);
          String key = longSpelling(written);
          String other = values.put(key, value);
          checkArgument(
              other == null
                  || other.equals(value)
                  || (key.endsWith(SOURCE_PROVIDER) && other.equalsIgnoreCase(value)),
              "Options %s and %s are the same option, with different values. Remove one.",
              spellings.put(key, written),
              written);
        });
  }

  /** Throws {@link IllegalArgumentException} for a bad value. It makes no call. */
  public static void validate(Map<String, String> awsOptions) {
    AwsOptions options = new AwsOptions(awsOptions);
    options.check(REGION, "(?i)[a-z0-9-]+", "a region, such as us-east-1");
    options.check(TRUST_ALL, "(?i)true|false", "true or false");
    options.check(PROTOCOL, "(?i)HTTP2|HTTP1_1", "HTTP2 or HTTP1_1");
    options.check(MAX_CONCURRENCY, "0*[1-9]\\d*", "a whole number above 0");
    options.check(READ_TIMEOUT, "\\d+", "a whole number of milliseconds");
    options.check(USER_AGENT, "\\p{Print}+", "printable ASCII on one line");
    options.uri(ENDPOINT);
    options.proxy();

    Set<String> unused = new TreeSet<>(options.values.keySet());
    CLIENT_KEYS.forEach(unused::remove);
    options.checkProvider(PROVIDER, unused);
    if (!unused.isEmpty()) {
      LOG.warn(
          "The credentials provider is {}, so these options have no effect: {}. See {}.",
          options.provider(PROVIDER),
          unused.stream().map(options::spelling).toArray(),
          PROVIDER);
    }
    options.note(MAX_CONCURRENCY, "has no effect: every shard needs a request of its own");
    options.note(READ_TIMEOUT, "has no effect: source.efo.stall.timeout takes its place");
    if (options.prefersHttp1()) {
      options.note(PROTOCOL, "applies only to polling and replay: subscriptions need HTTP/2");
    }
  }

  /** The valid keys, nested as deep as this one. They contain it if and only if it is valid. */
  public static Set<String> keysLike(String key) {
    Set<String> keys = new TreeSet<>(CLIENT_KEYS);
    String prefix = PROVIDER;
    // One level for each "role" in the key, so that a typo after it still finds its level.
    int levels = key.toLowerCase(Locale.ROOT).split("role", -1).length;
    for (int level = 0; level < levels; level++) {
      for (Provider provider : Provider.values()) {
        for (String suffix : provider.suffixes) {
          keys.add(prefix + suffix);
          keys.add(SHORT_PREFIX + prefix.substring(PROVIDER.length()) + suffix);
        }
      }
      // A custom provider names its own settings.
      if (longSpelling(key).startsWith(prefix + ".custom.")) {
        keys.add(key);
      }
      prefix += SOURCE_PROVIDER;
    }
    return keys;
  }

  public @Nullable String get(String key) {
    return values.get(key);
  }

  public String require(String prefix, String suffix) {
    String value = values.get(prefix + suffix);
    if (value == null) {
      throw new IllegalArgumentException(
          "The credentials provider "
              + provider(prefix)
              + " needs "
              + prefix
              + suffix
              + ". Set it.");
    }
    return value;
  }

  public boolean trustsAllCertificates() {
    return Boolean.parseBoolean(values.get(TRUST_ALL));
  }

  public boolean prefersHttp1() {
    return "HTTP1_1".equalsIgnoreCase(values.get(PROTOCOL));
  }

  /** True if the options rule out any proxy, whatever the JVM and the environment name. */
  public boolean connectsDirectly() {
    return "NONE".equalsIgnoreCase(values.get(PROXY));
  }

  /** The proxy that the options name, if any. */
  public @Nullable ProxyUrl proxy() {
    String text = values.get(PROXY);
    String password = values.get(PROXY_PASSWORD);
    if (text == null || connectsDirectly()) {
      checkArgument(
          password == null, "Option %s needs a URL with a user in %s.", PROXY_PASSWORD, PROXY);
      return null;
    }
    String expected = "NONE, or a URL such as http://host:3128 or http://user:password@host:3128";
    check(PROXY, "(?i)https?://.+", expected);
    ProxyUrl url = ProxyUrl.parse(text).orElseThrow(() -> invalid(PROXY, expected));
    checkArgument(
        password == null || url.password == null,
        "Options %s and %s both have a password. Remove one.",
        PROXY,
        PROXY_PASSWORD);
    ProxyUrl proxy = password == null ? url : url.withLogin(url.user, password);
    checkArgument(
        (proxy.user == null) == (proxy.password == null || proxy.password.isEmpty()),
        "A proxy's user and password go together. Put the user into %s, as in"
            + " http://user@host:3128, and the password into %s.",
        PROXY,
        PROXY_PASSWORD);
    return proxy;
  }

  public Provider provider(String prefix) {
    String name = values.get(prefix);
    if (name == null) {
      boolean basic =
          values.containsKey(prefix + KEY_ID) || values.containsKey(prefix + SECRET_KEY);
      return basic ? Provider.BASIC : Provider.AUTO;
    }
    return Arrays.stream(Provider.values())
        .filter(provider -> provider.name().equalsIgnoreCase(name.replaceAll("[-\\h]", "_")))
        .findFirst()
        .orElseThrow(() -> invalid(prefix, "one of " + Arrays.toString(Provider.values())));
  }

  public @Nullable URI uri(String key) {
    String text = values.get(key);
    if (text == null) {
      return null;
    }
    String expected = "a URL with its scheme and no password, such as https://host:443";
    check(key, "(?i)https?://[^/@]+(/.*)?", expected);
    URI uri;
    try {
      uri = new URI(text);
    } catch (URISyntaxException e) {
      throw invalid(key, expected); // Without the cause, which repeats the value.
    }
    if (uri.getHost() == null || uri.getPort() > 0xFFFF) {
      throw invalid(key, expected);
    }
    return uri;
  }

  /** Every option, under its long spelling and as it was written. */
  public Properties toProperties() {
    Properties properties = new Properties();
    properties.putAll(values);
    spellings.forEach((key, written) -> properties.put(written, values.get(key)));
    return properties;
  }

  /** Also takes the keys that the provider reads out of {@code unused}. */
  private void checkProvider(String prefix, Set<String> unused) {
    Provider provider = provider(prefix);
    provider.suffixes.forEach(suffix -> unused.remove(prefix + suffix));
    if (provider.suffixes.contains(ROLE_ARN)) {
      check(prefix + ROLE_ARN, "arn:[^:]+:iam::\\d+:role/\\S+", "arn:aws:iam::ACCOUNT:role/NAME");
      check(prefix + SESSION_NAME, "[\\w+=,.@-]{2,64}", "2 to 64 letters, digits and _+=,.@-");
      uri(prefix + STS_ENDPOINT);
    }
    if (provider == Provider.BASIC) {
      require(prefix, KEY_ID);
      require(prefix, SECRET_KEY);
    } else if (provider == Provider.ASSUME_ROLE) {
      require(prefix, ROLE_ARN);
      checkProvider(prefix + SOURCE_PROVIDER, unused);
    } else if (provider == Provider.CUSTOM) {
      require(prefix, CUSTOM_CLASS);
      unused.clear(); // It is handed them all.
    }
  }

  private void check(String key, String regex, String expected) {
    String value = values.get(key);
    if (value != null && !value.matches(regex)) {
      throw invalid(key, expected);
    }
  }

  private void note(String key, String remark) {
    if (values.containsKey(key)) {
      LOG.info("Option {} {}.", key, remark);
    }
  }

  private IllegalArgumentException invalid(String key, String expected) {
    return new IllegalArgumentException(
        "Option " + spelling(key) + " has an invalid value. Use " + expected + ".");
  }

  private String spelling(String key) {
    return spellings.getOrDefault(key, key);
  }

  private static String longSpelling(String key) {
    return key.startsWith(SHORT_PREFIX + ".") && !(key + ".").startsWith(PROVIDER + ".")
        ? PROVIDER + key.substring(SHORT_PREFIX.length())
        : key;
  }
}
