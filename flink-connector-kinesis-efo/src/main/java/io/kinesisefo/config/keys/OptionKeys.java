package io.kinesisefo.config.keys;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.config.aws.AwsOptions;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the keys that are meant for the source but unknown to it, since neither a typo nor a legacy
 * setting may pass unseen, and works out what should stand in their place.
 */
@Internal
public final class OptionKeys {
  private static final Logger LOG = LoggerFactory.getLogger(OptionKeys.class);

  private static final String OWN_PREFIXES = "(source|stream|aws|retry-strategy)(\\..*)?";

  /** Keys of Apache's connector, and of the reader under it, that have nothing to set here. */
  private static final Set<String> UNUSED =
      Set.of(
          "source.efo.subscription.timeout",
          "source.efo.describe.retry-strategy.delay.min",
          "source.efo.describe.retry-strategy.delay.max",
          "source.efo.describe.retry-strategy.attempts.max",
          "retry-strategy.delay.min",
          "retry-strategy.delay.max",
          "retry-strategy.attempts.max",
          "source.shard-assigner",
          "source.reader.close.timeout",
          "source.reader.element.queue.capacity");

  /** The constants of {@link KinesisEfoOptions}. */
  static final List<ConfigOption<?>> OPTIONS = declaredOptions();

  private final OptionSyntax syntax;
  private final List<String> refusals = new ArrayList<>();

  private final Set<String> unused = new TreeSet<>();

  private final Map<String, String> legacy = new TreeMap<>();

  /** The options as they would be with every refused key mended. */
  private final Map<String, String> corrected = new TreeMap<>();

  /** Those of them that are new, with no secret. */
  private final Map<String, String> additions = new TreeMap<>();

  public OptionKeys(Map<String, String> options, OptionSyntax syntax) {
    this.syntax = syntax;
    corrected.putAll(options);
    new TreeMap<>(options).forEach((key, value) -> check(key, value, options.keySet()));
    LegacyOptions.translate(legacy, corrected)
        .forEach(
            (key, value) -> {
              additions.put(key, value);
              corrected.put(key, LegacyOptions.withoutPlaceholders(value));
            });
  }

  /** The keys of {@link KinesisEfoOptions}. */
  static Set<String> own() {
    return OPTIONS.stream().map(ConfigOption::key).collect(toCollection(TreeSet::new));
  }

  /** The options whose values are to be checked, so that one refusal can name every problem. */
  public Map<String, String> corrected() {
    return corrected;
  }

  /** Logs what is harmless, unless a key or a value is wrong: then it throws one list of it all. */
  public void conclude(List<String> valueProblems) {
    List<String> problems = new ArrayList<>(refusals);
    problems.addAll(valueProblems);
    if (problems.isEmpty()) {

      if (!unused.isEmpty()) {
        LOG.info("These options have no effect on this source, and can be removed: {}", unused);
      }
      return;
    }

    String list =
        problems.size() == 1
            ? problems.get(0)
            : "The options have "
                + problems.size()
                + " problems:\n- "
                + String.join("\n- ", problems);
    String mend = "\nRemove the unknown and legacy keys, and add:\n" + syntax.spell(additions);
    throw new IllegalArgumentException(additions.isEmpty() ? list : list + mend);
  }

  private void check(String key, String value, Set<String> allKeys) {
    String plain = key.strip().toLowerCase(Locale.ROOT);
    LegacyKey old = LegacyKey.of(key);
    if (UNUSED.contains(key)) {
      unused.add(key);
    } else if (old == null && plain.matches(OWN_PREFIXES)) {
      Set<String> valid = own();
      valid.addAll(AwsOptions.keysLike(key));
      if (!valid.contains(key)) {
        // A secret can be pasted under any of the aws.* keys.
        refuse(key, KeyGuess.nearest(key, value, valid), plain.startsWith("aws"));
      }
    } else if (old == null) {
      Optional<String> meant = KeyGuess.startOrStop(key, value);
      if (meant.isPresent() && !allKeys.contains(meant.get())) {
        refuse(key, meant, false);
      }
    } else if (syntax == OptionSyntax.SQL
        || plain.matches(OWN_PREFIXES)
        || !isSuperseded(old, allKeys)) {
      refusals.add("Option '" + key + "' belongs to the legacy Kinesis consumer. " + old.advice);
      legacy.put(key, value);
      corrected.remove(key);
    }
  }

  /** A job may read such a key by itself, and hand its value on under the real one. */
  private static boolean isSuperseded(LegacyKey old, Set<String> allKeys) {
    return old.replacement != null
        && KeyGuess.START_AND_STOP.contains(old.replacement)
        && allKeys.contains(old.replacement);
  }

  private void refuse(String key, Optional<String> meant, boolean mayBeSecret) {
    String value = requireNonNull(corrected.remove(key));
    refusals.add(
        ("Unknown option '" + key + "'. ")
            + meant
                .map(other -> "The nearest valid key is " + other + ".")
                .orElse("Remove it, or look up its key in the option reference."));
    if (meant.isPresent() && corrected.putIfAbsent(meant.get(), value) == null) {
      additions.put(meant.get(), mayBeSecret ? LegacyKey.WITHHELD : value);
    }
  }

  private static List<ConfigOption<?>> declaredOptions() {
    List<ConfigOption<?>> options = new ArrayList<>();
    for (Field field : KinesisEfoOptions.class.getFields()) {
      try {
        options.add((ConfigOption<?>) field.get(null));
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
    return List.copyOf(options);
  }
}
