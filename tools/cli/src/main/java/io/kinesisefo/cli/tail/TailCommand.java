package io.kinesisefo.cli.tail;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.config.PayloadOptions;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Prints records until the source, the limit, the pipe or the user says stop. */
@Command(
    name = "tail",
    sortOptions = false,
    abbreviateSynopsis = true,
    header = "Print streams through the source, one record a line.",
    description =
        "By default it registers a consumer with a name of its own, so it evicts no job, and"
            + " deregisters it when it ends. AWS takes some seconds to activate one.%n",
    footer = {
      "%nExamples:",
      "  kinesis-efo tail --stream orders --region us-east-1 --shard 3 --start -5m --json",
      "  kinesis-efo tail --stream ARN -o payload.wrapper=GZIP -o payload.split=JSON",
      "  kinesis-efo tail --stream-pattern 'orders-.*' --region us-east-1 --polling --metadata",
      "  kinesis-efo tail --stream ARN --start trim-horizon --stop latest > dump.txt",
    })
public final class TailCommand implements Callable<Integer> {
  @Mixin TailOptions options = new TailOptions();
  @Mixin LineFormat format = new LineFormat();

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "COUNT",
      description = "End after this many records.")
  long limit = Long.MAX_VALUE;

  @Spec
  @SuppressWarnings("NullAway.Init")
  CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    try (TailJob job = new TailJob(source(), options.shardId())) {
      Runtime.getRuntime().addShutdownHook(new Thread(job::close, "tail-shutdown"));
      print(job);
    }
    return 0;
  }

  private KinesisEfoSource<byte[]> source() {
    if (limit < 1) {
      throw new ParameterException(spec.commandLine(), "--limit must be at least 1.");
    }
    try {
      return KinesisEfoSource.<byte[]>builder()
          .setSourceConfig(Configuration.fromMap(options.toSourceOptions(System.getenv())))
          .setDeserializer(new PayloadOptions(options.flags.payloadOptions()).around(format))
          .build();
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), String.valueOf(e.getMessage()), e);
    }
  }

  private void print(TailJob job) throws IOException, InterruptedException {
    // System.out would swallow the error that tells of a closed pipe.
    OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    try {
      byte[] line;
      for (long count = 0; count < limit && (line = job.next()) != null; count++) {
        out.write(line);
        if (!job.hasLineReady()) {
          out.flush();
        }
      }
      out.flush();
    } catch (IOException e) {
      // A reader such as head has had enough. A full disk is a failure.
      if (!"Broken pipe".equals(e.getMessage())) {
        throw new IOException("Cannot write the output: " + e.getMessage(), e);
      }
    }
  }
}
