package io.kinesisefo.config.keys;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import org.apache.flink.annotation.Internal;

/** Where options were written, which decides how a refusal spells the corrected ones. */
@Internal
public enum OptionSyntax {
  /** A {@code Configuration}, which may hold other keys than the source's. */
  JAVA,
  /** A table's {@code WITH} clause, in which Flink allows no key that nobody reads. */
  SQL;

  /** The options, one a line, ready to paste. */
  String spell(Map<String, String> options) {
    return options.entrySet().stream()
        .map(option -> "  " + spell(option.getKey(), option.getValue()))
        .collect(joining(this == SQL ? ",\n" : "\n"));
  }

  private String spell(String key, String value) {
    if (this == SQL) {
      return "'" + key + "' = '" + value.replace("'", "''") + "'";
    }
    String escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return "config.setString(\"" + key + "\", \"" + escaped + "\");";
  }
}
