package io.kinesisefo.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.testing.Warnings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SparingLogTest {
  @RegisterExtension static final Warnings WARNINGS = new Warnings();

  private long now = 1;
  private final Loop loop =
      new Loop(
          new Clock() {
            @Override
            public long millis() {
              return now;
            }

            @Override
            public void schedule(long delayMillis, Runnable task) {}

            @Override
            public void close() {}
          });
  private final SparingLog jobManager = new SparingLog(loop, Map.of(), line -> {});

  @Test
  void theJobManagerGivesOneCountForAllSubtasks() {
    SparingLog first = subtask(0);
    SparingLog second = subtask(1);

    for (int interval = 0; interval < 2; interval++) {
      for (int i = 0; i < 8; i++) {
        first.warn("fault", "It lasts.");
        second.warn("fault", "It lasts.");
      }
      now += 30_000;
    }

    assertThat(WARNINGS.mentioning(": It lasts."))
        .containsExactly("Subtask 0: It lasts.", "Subtask 0: It lasts. (8 more alike)");
  }

  @Test
  void aLineAndItsCopyGoUnderTheNameOfTheClassThatWroteIt() {
    subtask(0).of(Loop.class).warn("name", "From the loop.");

    assertThat(WARNINGS.loggersOf("From the loop."))
        .containsExactly(Loop.class.getName(), Loop.class.getName());
  }

  @Test
  void aWarningThatQuotesAPayloadIsCut() {
    subtask(0).warnOfEach("payloads", "Payload " + "x".repeat(1 << 20));

    assertThat(WARNINGS.mentioning("Payload")).hasSize(2).allMatch(line -> line.length() < 8_100);
  }

  private SparingLog subtask(int index) {
    return new SparingLog(loop, Map.of(), line -> jobManager.relay(index, line));
  }
}
