package io.kinesisefo.bench;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** An SVG with a group of bars for each main figure. Each group has its own linear scale. */
final class Chart {
  private static final Set<Measure> MAIN =
      Set.of(
          Measure.CLEAR,
          Measure.CPU_PER_RECORD,
          Measure.CPU,
          Measure.P99,
          Measure.MEDIAN,
          Measure.MEMORY,
          Measure.START);
  private static final int WIDTH = 760;
  private static final int BAR_LEFT = 120;
  private static final int BAR_WIDTH = 500;
  private static final int BAR_STEP = 19;

  private final StringBuilder body = new StringBuilder();
  private int top = 16;

  private Chart() {}

  static String of(Results results) {
    Chart chart = new Chart();
    for (Scenario scenario : Scenario.values()) {
      for (Measure measure : Measure.values()) {
        if (MAIN.contains(measure) && results.has(scenario, measure)) {
          chart.draw(scenario, measure, results);
        }
      }
    }
    return String.format(
        Locale.ROOT,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' role='img'"
            + " font-family='sans-serif' font-size='13' fill='#1f2328'>\n"
            + "<title>Medians of the benchmark. Shorter is better.</title>\n"
            + "<rect width='100%%' height='100%%' fill='#fff'/>\n%s</svg>\n",
        WIDTH,
        chart.top,
        chart.body);
  }

  private void draw(Scenario scenario, Measure measure, Results results) {
    Map<Contender, Double> bars = new EnumMap<>(Contender.class);
    for (Contender contender : scenario.contenders) {
      bars.put(contender, results.median(scenario, measure, contender));
    }
    bars.values().removeIf(value -> value.isNaN());

    text(16, top + 12, "font-weight='bold'", scenario.title + ": " + measure.label);
    double longest = Collections.max(bars.values());
    bars.forEach(
        (contender, value) -> {
          top += BAR_STEP;
          bar(top, contender, value, longest, measure);
        });
    top += BAR_STEP + 12;
  }

  private void bar(int y, Contender contender, double value, double longest, Measure measure) {
    int width = Math.max(1, (int) Math.round(BAR_WIDTH * value / longest));
    String colour = contender.isOurs() ? "#0969da" : "#9aa4af";
    text(16, y + 13, "", contender.label);
    body.append(
        String.format(
            Locale.ROOT,
            "<rect x='%d' y='%d' width='%d' height='16' fill='%s'/>\n",
            BAR_LEFT,
            y,
            width,
            colour));
    text(BAR_LEFT + width + 8, y + 13, "", Report.number(value) + " " + measure.unit);
  }

  private void text(int x, int y, String attributes, String text) {
    body.append(
        String.format(Locale.ROOT, "<text x='%d' y='%d' %s>%s</text>\n", x, y, attributes, text));
  }
}
