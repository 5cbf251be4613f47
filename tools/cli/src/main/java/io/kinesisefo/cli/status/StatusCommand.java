package io.kinesisefo.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.cli.options.Lookups;
import io.kinesisefo.cli.options.StreamFlags;
import io.kinesisefo.config.SourceConfig;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code kinesis-efo status}. */
@Command(
    name = "status",
    sortOptions = false,
    abbreviateSynopsis = true,
    header = "Show a stream's shards and consumers.",
    description = "It registers nothing and evicts no job.%n",
    footer = {
      "%nExamples:",
      "  kinesis-efo status --stream orders --region us-east-1",
      "  kinesis-efo status --stream ARN --sample 10s --json",
    })
public final class StatusCommand implements Callable<Integer> {
  @Mixin StreamFlags flags = new StreamFlags();

  @Option(
      names = "--sample",
      paramLabel = "DURATION",
      description = "Poll for this long, such as 10s, and show each shard's rate and hottest keys.")
  @Nullable String sample;

  @Option(names = "--json", description = "Print JSON instead of tables.")
  boolean json;

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    Sampler sampler;
    Map<String, String> options;
    SourceConfig config;
    try {
      sampler = sample == null ? null : new Sampler(span(sample));
      options = flags.toSourceOptions(Map.of(), System.getenv());
      // Whatever else a job's options say, this reads from now on and subscribes as nobody.
      options.keySet().removeIf(key -> key.matches("source\\.(efo|init|stop|replay)\\..*"));
      options.put(KinesisEfoOptions.READER_TYPE.key(), "POLLING");
      config = SourceConfig.parse(options);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
    ObjectNode status = JsonNodeFactory.instance.objectNode();
    ArrayNode streams = status.putArray("streams");
    boolean sampledAll;
    try (Lookups kinesis = new Lookups(config)) {
      Set<String> arns = kinesis.streamArns();
      if (arns.isEmpty()) {
        throw new IllegalStateException(
            "No stream in " + config.streams.region + " matches the pattern.");
      }
      sampledAll = sampler == null || sampler.run(options, kinesis.now(arns.iterator().next()));
      String endpoint = options.get(KinesisEfoOptions.AWS_ENDPOINT.key());
      arns.forEach(arn -> streams.add(StreamStatus.of(arn, kinesis, sampler, endpoint)));
    }
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(status.toPrettyString());
    } else {
      streams.forEach(stream -> out.println(StatusTables.of(stream)));
    }
    out.flush();
    if (!sampledAll) {
      throw new IllegalStateException(
          "Some shards could not be read in time, so their rates are too low. The warnings say why.");
    }
    return status.findValue("consumersError") == null ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static Duration span(String text) {
    Duration span =
        text.matches("\\d{1,4} ?(s|sec|m|min)") ? TimeUtils.parseDuration(text) : Duration.ZERO;
    if (span.isZero()) {
      throw new IllegalArgumentException("--sample needs a time such as 10s or 1m.");
    }
    return span;
  }
}
