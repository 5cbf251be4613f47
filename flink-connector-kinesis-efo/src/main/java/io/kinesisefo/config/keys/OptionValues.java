package io.kinesisefo.config.keys;

import static java.util.function.UnaryOperator.identity;
import static java.util.stream.Collectors.toList;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.KinesisEfoOptions;
import java.math.BigDecimal;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/**
 * Reads options' values as people type them. It notes what is wrong with a single value and goes on
 * with the default, so that one refusal can name them all.
 */
@Internal
public final class OptionValues {
  /** Spaces, the invisible ones that come with pasted text too, and a list's separator. */
  private static final String PADDING = "[\\s\\h\\u200b\\ufeff;]+";

  private static final String NUMBER = "\\d+(\\.\\d+)?([eE]\\+?\\d{1,2})?";

  /** In the year 5138. A larger number of seconds is surely a number of milliseconds. */
  private static final BigDecimal MAX_SECONDS = BigDecimal.valueOf(100_000_000_000L);

  private final Map<String, String> options;
  private final List<String> problems = new ArrayList<>();
  private final Set<String> replacedByDefault = new HashSet<>();

  public OptionValues(Map<String, String> options) {
    this.options = options;
  }

  public static String trim(String text) {
    return text.replaceAll("^" + PADDING + "|" + PADDING + "$", "");
  }

  public static IllegalArgumentException invalid(
      ConfigOption<?> option, String value, String remedy) {
    return new IllegalArgumentException(
        "Option " + option.key() + " has the invalid value '" + value + "'. " + remedy);
  }

  public List<String> problems() {
    return problems;
  }

  /** Notes a problem, unless it only follows from a value that has been replaced by its default. */
  public void note(IllegalArgumentException problem) {
    String message = String.valueOf(problem.getMessage());
    if (replacedByDefault.stream().noneMatch(message::contains)) {
      problems.add(message);
    }
  }

  /** What the parser returns, or the fallback if it finds a problem. */
  public <T> T orElse(Supplier<T> parser, T fallback) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      note(e);
      return fallback;
    }
  }

  public boolean has(ConfigOption<?> option) {
    return options.containsKey(option.key());
  }

  /** Refuses the option if one of the others is set too. */
  public void exclude(ConfigOption<?> option, ConfigOption<?>... others) {
    for (ConfigOption<?> other : others) {
      checkArgument(
          !has(option) || !has(other),
          "Options %s and %s exclude each other. Remove one.",
          option.key(),
          other.key());
    }
  }

  /** The options whose keys begin so, with their values trimmed. */
  public Map<String, String> withPrefix(String prefix) {
    Map<String, String> found = new TreeMap<>(options);
    found.keySet().removeIf(key -> !key.startsWith(prefix));
    found.replaceAll((key, value) -> trim(value));
    return Collections.unmodifiableMap(found);
  }

  /** Empty if the option is not set. */
  public String text(ConfigOption<?> option) {
    String text = trim(options.getOrDefault(option.key(), ""));
    if (text.isEmpty() && has(option)) {
      throw invalid(option, text, "Give it a value, or remove it.");
    }
    return text;
  }

  public List<String> list(ConfigOption<String> option) {
    String text = text(option);
    return (text.startsWith("[") ? yamlList(text) : List.of(text.split(";", -1)))
        .stream().map(OptionValues::trim).filter(entry -> !entry.isEmpty()).collect(toList());
  }

  /** How Flink writes out an option that was set as a list. */
  private static List<String> yamlList(String text) {
    return Configuration.fromMap(Map.of("list", text))
        .get(ConfigOptions.key("list").stringType().asList().defaultValues());
  }

  public <E extends Enum<E>> E choice(ConfigOption<E> option) {
    E[] choices = option.defaultValue().getDeclaringClass().getEnumConstants();
    String remedy = "Use one of " + Arrays.toString(choices) + ".";
    return read(option, text -> text.replaceAll("[- ]", "_"), any -> true, remedy);
  }

  public boolean flag(ConfigOption<Boolean> option) {
    return read(option, identity(), any -> true, "Use true or false.");
  }

  public int count(ConfigOption<Integer> option, int max) {
    String remedy = "Use a whole number from 1 to " + max + ".";
    return read(option, OptionValues::whole, count -> count >= 1 && count <= max, remedy);
  }

  /** A limit in records. It is infinite if the option is not set. */
  public double recordLimit(ConfigOption<Integer> option) {
    String remedy = "Use a whole number above 0, or remove it for no limit.";
    Integer limit = read(option, OptionValues::whole, count -> count >= 1, remedy);
    return limit == null ? Double.POSITIVE_INFINITY : limit;
  }

  public long bytes(ConfigOption<MemorySize> option) {
    return size(option, ".").getBytes();
  }

  /** A limit in bytes. It is infinite if the option is not set. */
  public double byteLimit(ConfigOption<MemorySize> option) {
    MemorySize limit = size(option, ", or remove it for no limit.");
    return limit == null ? Double.POSITIVE_INFINITY : limit.getBytes();
  }

  /** An option that has neither a valid value nor a default gives {@code min}. */
  public long millis(ConfigOption<Duration> option, long min) {
    Duration duration =
        read(
            option,
            // Flink 1.20 does not read ISO-8601.
            text -> text.matches("(?i)P.*") ? Duration.parse(text).toMillis() + " ms" : text,
            value -> value.toMillis() >= min && value.compareTo(Duration.ofDays(365)) <= 0,
            "Use a whole number with a unit, such as 30s, from " + min + " ms to 365 d.");
    return duration == null ? min : duration.toMillis();
  }

  /** Epoch milliseconds, from the user's own format, ISO-8601 or epoch seconds. */
  public long time(ConfigOption<String> option) {
    String text = text(option).replaceAll("\\h+", " ");
    Instant formatted = inOwnFormat(text);
    long millis;
    if (formatted != null) {
      millis = formatted.toEpochMilli();
    } else if (text.matches("20\\d\\d(\\d\\d){0,2}")) {
      throw invalid(
          option,
          text,
          "It looks like a date, but a number counts seconds since 1970. Use ISO-8601.");
    } else if (text.matches(NUMBER)) {
      BigDecimal seconds = new BigDecimal(text);
      if (seconds.compareTo(MAX_SECONDS) > 0) {
        throw invalid(option, text, "A number counts seconds since 1970, not milliseconds.");
      }
      millis = seconds.movePointRight(3).longValue();
    } else {
      millis = iso(option, text);
    }
    if (millis < 0) {
      throw invalid(option, text, "Use a time after 1970.");
    }
    return millis;
  }

  private @Nullable Instant inOwnFormat(String text) {
    ConfigOption<String> option = KinesisEfoOptions.TIMESTAMP_FORMAT;
    if (!has(option)) {
      return null;
    }
    String pattern = text(option);
    SimpleDateFormat format;
    try {
      format = new SimpleDateFormat(pattern, Locale.US);
    } catch (IllegalArgumentException e) {
      throw invalid(option, pattern, "Use a java.text.SimpleDateFormat pattern.");
    }
    format.setLenient(false);
    ParsePosition position = new ParsePosition(0);
    Date date = format.parse(text, position);
    return position.getIndex() == text.length() ? date.toInstant() : null;
  }

  private long iso(ConfigOption<String> option, String text) {
    String iso =
        text.toUpperCase(Locale.ROOT)
            .replaceFirst("(?<=^\\d{4}-\\d\\d-\\d\\d) (?=\\d)", "T")
            .replaceFirst(" ?(UTC|GMT|Z)$", "Z")
            .replaceFirst("(?<=:\\d\\d),(?=\\d)", ".")
            .replaceFirst("(?<=\\d) (?=[+-])", "")
            .replaceFirst("(T[\\d:.]+[+-]\\d\\d)(\\d\\d)$", "$1:$2");
    if (iso.matches("\\d{4}-\\d\\d-\\d\\d(T[\\d:.]+)?")) {
      String example = iso + (iso.contains("T") ? "Z" : "T00:00:00Z");
      throw invalid(option, text, "It has no time zone. Add an offset, or Z for UTC: " + example);
    }
    try {
      return ZonedDateTime.parse(iso.contains("[") ? text : iso).toInstant().toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      throw invalid(
          option,
          text,
          "Use ISO-8601 such as 2026-01-31T12:00:00Z, epoch seconds, or the pattern in "
              + KinesisEfoOptions.TIMESTAMP_FORMAT.key()
              + ".");
    }
  }

  /** 5.000 is refused: it is five in some countries, and five thousand in others. */
  private static String whole(String text) {
    return text.matches(NUMBER) && !text.matches("\\d+\\.\\d{3}")
        ? new BigDecimal(text).toBigIntegerExact().toString()
        : text;
  }

  private MemorySize size(ConfigOption<MemorySize> option, String endOfRemedy) {
    return read(
        option,
        text -> text.replaceFirst("(?i)(?<=[kmgt])ib$", "b"),
        size -> size.getBytes() >= 1024,
        "Use a whole number with a unit, such as 64mb, of at least 1kb" + endOfRemedy);
  }

  /** Flink parses the value, once {@code respell} has put it in a form that Flink knows. */
  private <T> T read(
      ConfigOption<T> option, UnaryOperator<String> respell, Predicate<T> range, String remedy) {
    if (!has(option)) {
      return option.defaultValue();
    }
    String text = trim(options.getOrDefault(option.key(), ""));
    try {
      String known = respell.apply(text.replaceAll("\\h", " "));
      T value = Configuration.fromMap(Map.of(option.key(), known)).get(option);
      checkArgument(range.test(value));
      return value;
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      note(invalid(option, text, remedy));
      replacedByDefault.add(option.key());
      return option.defaultValue();
    }
  }
}
