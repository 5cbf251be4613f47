package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A fresh JVM that runs {@link ReaderMain}. Each method is one request to it. */
final class ReaderProcess implements AutoCloseable {
  /**
   * Touched in advance: in a virtual machine, a page's first use can cost more than its records.
   */
  private static final List<String> HEAP =
      List.of("-XX:+UseG1GC", "-Xms1g", "-Xmx3g", "-Xmn256m", "-XX:+AlwaysPreTouch");

  private final Path log;
  private final Process process;
  private final PrintStream requests;
  private final BufferedReader replies;

  ReaderProcess(Contender contender, String classPath, List<String> jvmOptions, Path directory)
      throws IOException {
    ProcessBuilder java = new ProcessBuilder(jdkTool("java"));
    java.command().addAll(HEAP);
    java.command().addAll(ProcessCpu.JVM_OPTIONS);
    java.command().addAll(jvmOptions);
    java.command()
        .addAll(
            List.of(
                "-Djava.io.tmpdir=" + directory,
                "-cp",
                classPath,
                ReaderMain.class.getName(),
                contender.name()));
    log = directory.resolve("reader.log");
    process = java.redirectError(log.toFile()).start();
    requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    replies = new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8));
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Gives the sources that start from now on an option, as key=value. */
  void setOption(String option) throws IOException {
    ask("option", option);
  }

  /** Gives the jobs that start from now on watermark alignment. */
  void align() throws IOException {
    ask("align");
  }

  /** Starts to read these streams from their beginning. */
  void start(ReaderType type, URI endpoint, List<String> streamArns) throws IOException {
    ask("start", type.name(), endpoint.toString(), String.join(";", streamArns));
  }

  /** Starts the SQL query on a stream. The in-memory source makes this many rows instead. */
  void query(URI endpoint, String streamArn, long rows) throws IOException {
    ask("query", endpoint.toString(), streamArn, Long.toString(rows));
  }

  void cancel() throws IOException {
    ask("cancel");
  }

  /** Waits until at least this many records have arrived. */
  Reading await(long records) throws IOException {
    return Reading.parse(ask("await", Long.toString(records)));
  }

  void delayEachRecord(Duration delay) throws IOException {
    ask("delay", Long.toString(delay.toMillis()));
  }

  void forgetLatencies() throws IOException {
    ask("forget");
  }

  double latencyMillis(double quantile) throws IOException {
    return Double.parseDouble(ask("latency", Double.toString(quantile)));
  }

  long compileMillis() throws IOException {
    return Long.parseLong(ask("compiled"));
  }

  /** The whole process's live heap and direct buffers. */
  double memoryMib() throws IOException {
    return Double.parseDouble(ask("memory")) / (1 << 20);
  }

  /** Takes a checkpoint, and returns its size. */
  double checkpointKib() throws IOException {
    return Double.parseDouble(ask("checkpoint")) / (1 << 10);
  }

  private String ask(String... words) throws IOException {
    requests.println(String.join("\t", words));
    // The JVM itself may print too, as it does when it starts a recording.
    for (String line; (line = replies.readLine()) != null; ) {
      if (line.startsWith(ReaderMain.REPLY)) {
        return line.substring(ReaderMain.REPLY.length());
      }
    }
    throw new IOException("The reading process failed:\n" + Files.readString(log).strip());
  }

  @Override
  public void close() throws InterruptedException {
    requests.close();
    if (!process.waitFor(20, TimeUnit.SECONDS)) {
      process.destroyForcibly().waitFor();
    }
  }
}
