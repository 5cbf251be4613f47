package io.kinesisefo.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.Model.OptionSpec;

class MainTest {
  @Test
  void listsTheCommandsWhenGivenNone() {
    CliRun run = new CliRun();

    assertThat(run.exitCode).isEqualTo(2);
    assertThat(run.errors).contains("demo", "check", "tail", "emulator");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"demo", "check", "status", "tail", "positions", "seek", "migrate", "emulator"})
  void helpAndManualNameEveryOption(String command) throws Exception {
    CliRun run = new CliRun(command, "--help");
    String manual = Files.readString(Path.of("../../docs/cli.md"));

    assertThat(run.exitCode).isZero();
    for (OptionSpec option :
        Main.commandLine().getSubcommands().get(command).getCommandSpec().options()) {
      assertThat(run.out).contains(option.longestName());
      assertThat(manual).contains(option.longestName());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tails | Did you mean",
        "tail | No stream is given",
        "tail --stream-arn orders | arn:aws:kinesis:REGION",
        "tail -o source.init.positon=LATEST | source.init.position",
        "tail -o region=eu-west-1 | Unknown option 'region'",
        "tail --limit 0 | at least 1",
        "tail --stream orders --start -5 | -30s, -5m",
        "status --stream orders --sample 10 | such as 10s",
        "seek in out | Give --skip, --after or --start",
        "check --stream-arn arn:aws:kinesis:us-east-1:123456789012:stream/s | needs a consumer",
        "demo --seconds 0 | from 1 to 60",
        "demo --aws | needs --region",
        "demo --region us-east-1 | need --aws",
        "emulator --port 0 --stream orders | NAME:SHARDS",
        "emulator --port 70000 | from 0 to 65535",
      })
  void refusesBadArgumentsWithoutAStackTrace(String args, String message) {
    CliRun run = new CliRun(args.split(" "));

    assertThat(run.exitCode).isEqualTo(2);
    assertThat(run.errors).contains(message).doesNotContain("\tat ");
  }
}
