package io.kinesisefo.cli.text;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Rows of text in columns. Each row ends with a newline. */
public final class Table {
  private final List<String[]> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  public void add(String... cells) {
    rows.add(cells);
    for (int i = 0; i < cells.length; i++) {
      widths[i] = Math.max(widths[i], cells[i].length());
    }
  }

  /** A cell with the two largest units. */
  public static String age(Duration age) {
    if (age.toDays() > 0) {
      return age.toDays() + "d " + age.toHoursPart() + "h";
    }
    if (age.toHours() > 0) {
      return age.toHours() + "h " + age.toMinutesPart() + "m";
    }
    return age.toMinutes() > 0
        ? age.toMinutes() + "m " + age.toSecondsPart() + "s"
        : age.toSeconds() + "s";
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (String[] cells : rows) {
      int last = cells.length - 1;
      for (int i = 0; i < last; i++) {
        text.append(cells[i]).append(" ".repeat(widths[i] - cells[i].length() + 2));
      }
      text.append(cells[last]).append('\n');
    }
    return text.toString();
  }
}
