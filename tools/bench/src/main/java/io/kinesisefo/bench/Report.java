package io.kinesisefo.bench;

import static io.kinesisefo.bench.Contender.FLOOR;
import static io.kinesisefo.bench.Contender.IN_MEMORY;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The results as Markdown tables, padded so that they also read well in a terminal. */
final class Report {
  private Report() {}

  static String of(Results results) {
    return Stream.of(
            figures(results, all -> all.contains(FLOOR)),
            figures(results, all -> all.contains(IN_MEMORY)),
            figures(results, all -> !all.contains(FLOOR) && !all.contains(IN_MEMORY)))
        .filter(table -> !table.isEmpty())
        .collect(joining("\n"));
  }

  /** Three significant digits. */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return "";
    }
    NumberFormat format = NumberFormat.getInstance(Locale.ROOT);
    format.setMaximumFractionDigits(6);
    return format.format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  /** The scenarios that ran beside the floor, beside the in-memory source, or beside neither. */
  private static String figures(Results results, Predicate<List<Contender>> kind) {
    List<String> head = new ArrayList<>(List.of("Scenario", "Measure"));
    Arrays.stream(Contender.values()).forEach(contender -> head.add(contender.label));

    List<List<String>> rows = new ArrayList<>();
    for (Scenario scenario : Scenario.values()) {
      String title =
          scenario.title + (scenario.option.isEmpty() ? "" : ", option `" + scenario.option + "`");
      for (Measure measure : Measure.values()) {
        if (kind.test(scenario.contenders) && results.has(scenario, measure)) {
          rows.add(row(title, scenario, measure, results));
          title = "";
        }
      }
    }
    return table(head, rows);
  }

  private static List<String> row(
      String title, Scenario scenario, Measure measure, Results results) {
    List<String> row = new ArrayList<>(List.of(title, measure.label + ", " + measure.unit));
    for (Contender contender : Contender.values()) {
      row.add(spread(results.of(scenario, measure, contender)));
    }
    return row;
  }

  /** The median, and the lowest and highest. */
  private static String spread(List<Double> values) {
    String median = number(Results.median(values));
    if (values.size() < 2) {
      return median;
    }
    return String.format(
        "%s (%s–%s)", median, number(Collections.min(values)), number(Collections.max(values)));
  }

  /** Leaves out the columns that have nothing to show, and so all of a table without rows. */
  private static String table(List<String> head, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return "";
    }
    String[] lines = new String[rows.size() + 2];
    Arrays.fill(lines, "|");
    for (int i = 0; i < head.size(); i++) {
      List<String> cells = new ArrayList<>();
      for (List<String> row : rows) {
        cells.add(row.get(i));
      }
      if (!cells.stream().allMatch(String::isEmpty)) {
        cells.add(0, head.get(i));
        int width = cells.stream().mapToInt(String::length).max().orElseThrow();
        cells.add(1, "-".repeat(width));
        for (int j = 0; j < lines.length; j++) {
          lines[j] += " " + cells.get(j) + " ".repeat(width - cells.get(j).length()) + " |";
        }
      }
    }
    return String.join("\n", lines) + "\n";
  }
}
