package io.kinesisefo.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import io.kinesisefo.cli.text.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** Shows a {@link StreamStatus} as tables. */
final class StatusTables {
  private StatusTables() {}

  static String of(JsonNode stream) {
    return String.join(
        "\n",
        text(stream, "arn"),
        (text(stream, "status") + ", " + text(stream, "mode"))
            + (", retention " + text(stream, "retentionHours") + " h\n"),
        shards(stream.path("shards")),
        stream.has("consumers")
            ? consumers(stream.path("consumers"))
            : "The consumers are not known: " + text(stream, "consumersError") + "\n");
  }

  private static String shards(JsonNode shards) {
    boolean sampled = shards.path(0).has("records");
    Table table =
        sampled
            ? new Table("SHARD", "STATUS", "PARENTS", "RECORDS/S", "KIB/S", "HOTTEST KEYS")
            : new Table("SHARD", "STATUS", "PARENTS");
    for (JsonNode shard : shards) {
      List<String> cells = new ArrayList<>(List.of(text(shard, "id"), text(shard, "status")));
      cells.add(list(shard.path("parents"), JsonNode::asText));
      if (sampled) {
        cells.add(String.format(Locale.ROOT, "%.1f", shard.path("recordsPerSecond").asDouble()));
        cells.add(
            String.format(Locale.ROOT, "%.1f", shard.path("bytesPerSecond").asDouble() / 1024));
        cells.add(list(shard.path("hottestKeys"), key -> share(key, shard)));
      }
      table.add(cells.toArray(String[]::new));
    }
    return table.toString();
  }

  /** The key is quoted as JSON, since a producer may put anything into it. */
  private static String share(JsonNode key, JsonNode shard) {
    double share = key.path("records").asDouble() / shard.path("records").asDouble();
    return key.path("key") + " " + Math.round(100 * share) + "%";
  }

  private static String consumers(JsonNode consumers) {
    if (consumers.isEmpty()) {
      return "It has no consumer.\n";
    }
    Table table = new Table("CONSUMER", "STATUS", "AGE", "JOB");
    StringBuilder commands = new StringBuilder("\nTo remove a consumer that no job uses:\n");
    for (JsonNode consumer : consumers) {
      table.add(
          text(consumer, "name"),
          text(consumer, "status"),
          Table.age(Duration.ofMillis(consumer.path("ageMillis").asLong())),
          text(consumer, "job"));
      commands.append("  ").append(text(consumer, "remove")).append('\n');
    }
    return table.toString() + commands;
  }

  private static String list(JsonNode array, Function<JsonNode, String> text) {
    List<String> texts = new ArrayList<>();
    array.forEach(element -> texts.add(text.apply(element)));
    return texts.isEmpty() ? "-" : String.join(", ", texts);
  }

  private static String text(JsonNode node, String field) {
    return node.path(field).asText("-");
  }
}
