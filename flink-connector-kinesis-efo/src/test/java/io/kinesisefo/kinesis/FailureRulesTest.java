package io.kinesisefo.kinesis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import io.kinesisefo.simulation.Timeline;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailureRulesTest {
  private static final String ARN = "arn:aws:kinesis:us-east-1:123456789012:stream/orders";

  private final Timeline time = new Timeline(0);
  private final Loop loop = new Loop(time.clock());
  private final FailureRules.Backoff backoff =
      new FailureRules(
              SourceConfig.parse(Map.of("stream.arn", ARN, "source.reader.type", "POLLING")),
              loop,
              new SparingLog(loop, Map.of(), line -> {}),
              time.random)
          .newBackoff(ARN, 250);

  @Test
  void retriesPassingTroubleForEverWithPausesOfUpToTwelveSeconds() {
    long longest = 0;
    for (int attempt = 0; attempt < 1000; attempt++) {
      longest = Math.max(longest, failWith("InternalFailureException"));
    }

    assertThat(longest).isBetween(11_000L, 12_000L);
  }

  @ParameterizedTest
  @CsvSource({
    "AccessDeniedException, 15, Grant kinesis:ListShards",
    "ResourceNotFoundException, 60, with no progress"
  })
  void givesUpOnLastingTroubleOnceItsTimeIsOver(String type, long seconds, String message) {
    long end = time.now + seconds * 1000;
    while (time.now < end) {
      failWith(type);
    }

    assertThatThrownBy(() -> failWith(type)).hasMessageContaining(message);
  }

  private long failWith(String type) {
    long pause =
        backoff.pauseAfter(
            KinesisFailure.named("ListShards", ARN, type, "", FailureKind.RETRYABLE));
    time.run(pause);
    return pause;
  }
}
