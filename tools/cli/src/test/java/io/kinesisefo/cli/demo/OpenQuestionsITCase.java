package io.kinesisefo.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.cli.flink.Endpoints;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The answers that differ from those of the emulator's defaults, which DemoOnServiceITCase has. */
@Tag("long")
class OpenQuestionsITCase {
  private final KinesisEmulator emulator =
      KinesisEmulator.start(Settings.aws().shortWaits().subscriptionBytesPerSecond(0));
  private final Service service = serviceOf(emulator);
  private final DemoStream stream =
      new DemoStream(service, Duration.ofSeconds(30), new PrintWriter(new StringWriter()));

  @AfterEach
  void stop() {
    service.close();
    emulator.close();
  }

  @Test
  void seesSmallEventsAndALagOfZero() throws Exception {
    emulator.settings().maxEventBytes(300_000).zeroLagBeforeTip(true);
    OpenQuestions questions = questions();

    assertThat(questions.eventSizes()).startsWith("Up to 300,000 bytes").endsWith("in 20 events");
    assertThat(questions.zeroLag()).startsWith("Yes: 19 of 19 events");
  }

  @Test
  void seesThatIteratorsTakeContinuations() throws Exception {
    emulator.settings().iteratorsTakeContinuations(true);

    assertThat(questions().continuationIterator()).startsWith("Yes");
  }

  @Test
  void seesContinuationsThatDoNotSort() throws Exception {
    emulator.settings().zeroContinuations(true);

    assertThat(questions().continuationOrder()).startsWith("No:").contains(", 0, ");
  }

  @Test
  void seesSubscriptionsEndDuringAStall() throws Exception {
    emulator.settings().subscriptionLifetime(Duration.ofMillis(500));

    assertThat(questions().stalling())
        .isEqualTo(
            "The stalled subscription ended without an error."
                + " Another of the same client ended without an error");
  }

  @Test
  void seesThatCancellingDoesNotHelp() throws Exception {
    emulator.settings().takeoverWindow(Duration.ofMinutes(1)).earlyCallFailsBoth(true);

    assertThat(questions().cancelling()).startsWith("No:");
  }

  @Test
  void seesThatCancellingHelps() throws Exception {
    emulator.settings().takeoverWindow(Duration.ofMinutes(1)).cancelFreesTakeoverWindow(true);

    assertThat(questions().cancelling()).startsWith("Yes:");
  }

  @Test
  void aProbeThatFailsLeavesItsQuestionOpen() throws Exception {
    emulator.faults().refuse("PutRecord", "AccessDeniedException");
    StringWriter report = new StringWriter();

    questions().report(new PrintWriter(report));

    assertThat(report.toString().lines().filter(line -> line.startsWith("    ")))
        .hasSize(7)
        .allMatch(line -> line.contains("Not settled") && line.contains("AccessDeniedException"));
  }

  static Service serviceOf(KinesisEmulator emulator) {
    Map<String, String> options = new HashMap<>(Endpoints.DUMMY_CREDENTIALS);
    options.put("aws.region", "us-east-1");
    options.put("aws.endpoint", emulator.endpoint().toString());
    return new Service(options);
  }

  private OpenQuestions questions() throws InterruptedException {
    stream.create(1);
    return new OpenQuestions(service, stream, Duration.ofSeconds(1));
  }
}
