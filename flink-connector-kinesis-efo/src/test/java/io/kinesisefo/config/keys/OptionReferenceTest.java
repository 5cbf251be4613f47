package io.kinesisefo.config.keys;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoOptions;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

class OptionReferenceTest {
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `([a-z.-]+)` \\| (?:`([^`]+)` )?\\| (.*) \\|$");

  @Test
  void listsEveryOptionWithItsDefaultAndItsChoices() throws Exception {
    Map<String, String> defaults = new TreeMap<>();
    Map<String, String> meanings = new TreeMap<>();
    Matcher row = ROW.matcher(Files.readString(Path.of("../docs/options.md")));
    while (row.find()) {
      assertThat(meanings.put(row.group(1), row.group(3))).as("a second row").isNull();
      defaults.put(row.group(1), row.group(2));
    }
    assertThat(meanings.keySet()).isEqualTo(OptionKeys.own());

    for (Field field : KinesisEfoOptions.class.getFields()) {
      ConfigOption<?> option = (ConfigOption<?>) field.get(null);
      String text = defaults.get(option.key());
      Object documented =
          text == null ? null : Configuration.fromMap(Map.of(option.key(), text)).get(option);
      assertThat(documented).as(option.key()).isEqualTo(option.defaultValue());
      if (documented instanceof Enum) {
        for (Object choice : documented.getClass().getEnumConstants()) {
          assertThat(meanings.get(option.key())).contains("`" + choice + "`");
        }
      }
    }
  }
}
