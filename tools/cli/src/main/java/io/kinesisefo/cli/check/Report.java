package io.kinesisefo.cli.check;

import java.io.PrintWriter;

/** Prints each finding as it is made, and counts them. */
final class Report {
  private final PrintWriter out;
  private int passed;
  private int failed;
  private int notTried;

  Report(PrintWriter out) {
    this.out = out;
  }

  void section(String title) {
    out.printf("%s%n", title).flush();
  }

  void pass(String subject, String detail) {
    passed++;
    line("PASS", subject + ": " + detail);
  }

  /** It passes, as only some jobs are harmed. */
  void warn(String subject, String detail) {
    passed++;
    line("WARN", subject + ": " + detail);
  }

  void fail(String subject, String detail, String remedy) {
    failed++;
    line("FAIL", subject + ": " + detail);
    line("", "Remedy: " + remedy);
  }

  void notTried(String subject, String reason) {
    notTried++;
    line("NOT TRIED", subject + ": " + reason);
  }

  /** Prints the totals. A check that tried nothing has not passed. */
  boolean finish() {
    out.printf("%n%s passed, %s failed, %s not tried.%n", passed, failed, notTried).flush();
    return failed == 0 && passed > 0;
  }

  private void line(String outcome, String text) {
    out.printf("  %-9s  %s%n", outcome, text).flush();
  }
}
