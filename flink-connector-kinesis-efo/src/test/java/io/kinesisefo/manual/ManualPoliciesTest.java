package io.kinesisefo.manual;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Sources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every IAM policy in the manual lets its job read, and grants no action that the job leaves out.
 */
class ManualPoliciesTest {
  private static final Pattern JOB_AND_POLICY =
      Pattern.compile("```properties\n([^`]+)```\\s+```json\n([^`]+\"Statement\"[^`]+)```");

  @ParameterizedTest(name = "{0}")
  @Execution(ExecutionMode.CONCURRENT)
  @MethodSource("policies")
  void letsItsJobReadAndCheckAnOldPosition(String options, String policy) throws Exception {
    try (KinesisEmulator emulator =
        KinesisEmulator.start(
            Settings.aws().shortWaits().emptyTimePerPoll(Duration.ZERO).policy(policy))) {
      EmulatedStream stream = emulator.createStream("orders", 1);

      // These come first, so that the manual's options replace the usual ones.
      String first = "stream.arn=\nsource.on-data-loss=WARN\nsource.access-denied.timeout=0s\n";
      String[] all = (first + options).lines().toArray(String[]::new);

      LocalSource.Snapshot snapshot;
      try (LocalSource job = new LocalSource(Sources.of(emulator, stream, all))) {
        stream.put("key", "before".getBytes(StandardCharsets.UTF_8));
        snapshot = job.runUntilEmitted(1).snapshot();
      }
      emulator.shiftClock(stream.retention().plus(Duration.ofHours(1)));
      stream.put("key", "after".getBytes(StandardCharsets.UTF_8));
      try (LocalSource job = new LocalSource(Sources.of(emulator, stream, all), snapshot)) {
        assertThat(job.runUntilEmitted(1).emitted()).containsExactly("after");
      }

      Set<String> actions =
          Pattern.compile("\"kinesis:(\\w+)\"")
              .matcher(policy)
              .results()
              .map(action -> action.group(1))
              .collect(toSet());
      assertThat(actions)
          .contains("GetRecords")
          .allSatisfy(
              action ->
                  assertThat(emulator.calls(action))
                      .as(action)
                      .isNotEmpty()
                      .noneMatch(call -> "AccessDeniedException".equals(call.error())));
    }
  }

  static List<Arguments> policies() throws IOException {
    List<Path> pages;
    try (Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      pages =
          Stream.concat(Stream.of(Path.of("../README.md")), docs)
              .filter(page -> page.toString().endsWith(".md"))
              .collect(toList());
    }
    List<Arguments> policies = new ArrayList<>();
    for (Path page : pages) {
      Matcher found = JOB_AND_POLICY.matcher(Files.readString(page));
      while (found.find()) {
        String options = found.group(1);
        policies.add(arguments(named(options.replace('\n', ' '), options), found.group(2)));
      }
      assertThat(found.replaceAll("").contains("\"Statement\""))
          .as("%s has a policy that does not follow a properties block of its job's options", page)
          .isFalse();
    }
    return policies;
  }
}
