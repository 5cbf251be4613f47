package io.kinesisefo.bench;

import java.util.Locale;
import java.util.Map;

/**
 * A source under test, or a limit to hold it against, with the options that differ from its
 * defaults.
 */
enum Contender {
  OURS("This source", Map.of()),
  /** With the scenario's option. */
  OURS_TUNED("With the option", Map.of()),
  APACHE("Apache", Map.of()),
  APACHE_TUNED("Apache, tuned", Map.of("source.reader.empty-records-fetch-interval", "1ms")),
  FLOOR("Floor", Map.of()),
  IN_MEMORY("In memory", Map.of());

  final String label;

  @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
  final Map<String, String> options;

  Contender(String label, Map<String, String> options) {
    this.label = label;
    this.options = options;
  }

  boolean isOurs() {
    return this == OURS || this == OURS_TUNED;
  }

  boolean isApache() {
    return this == APACHE || this == APACHE_TUNED;
  }

  /** The name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
