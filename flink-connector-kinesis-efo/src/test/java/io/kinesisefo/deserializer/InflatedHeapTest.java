package io.kinesisefo.deserializer;

import static io.kinesisefo.deserializer.WrappersTest.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.junit.jupiter.api.Test;

/** The manual promises that a record takes at most twice its inflated size, however it is split. */
class InflatedHeapTest {
  private static final int MIB = 1 << 20;
  private static final String HEAD = "{\"messageType\":\"DATA_MESSAGE\",\"logEvents\":[";
  private static final String EVENT = "{\"timestamp\":1,\"message\":\"";

  /** The heap is twice the default cap of 32 MiB, and 16 MiB for the JVM and the collector. */
  @Test
  void aRecordAtTheCapFitsInTwiceTheCap() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx80m",
                "-Xmn4m",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                InflatedHeapTest.class.getName())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(new String(child.getInputStream().readAllBytes(), UTF_8).lines())
          .containsSubsequence(
              "plain " + 31 * MIB,
              "escaped " + 31 * MIB / 8 * 7,
              "many " + (MIB + 1),
              "tiny " + 5 * MIB,
              "elements " + 3 * MIB,
              "rows " + 5 * MIB,
              "deep 1",
              "unclosed 1",
              "cut " + MIB,
              "quotes " + 2 * MIB,
              "text " + 5 * MIB,
              "joined " + MIB);
    } finally {
      child.destroy();
    }
  }

  /** Prints how many bytes of messages each batch gave. */
  public static void main(String[] args) throws IOException {
    System.out.println("plain " + read(HEAD + EVENT, "x".repeat(1024), 31 * 1024, "\"}]}"));
    System.out.println("escaped " + read(HEAD + EVENT, "клю\\n".repeat(128), 31 * 1024, "\"}]}"));
    System.out.println(
        "many " + read(HEAD, (EVENT + "x\"},").repeat(1024), 1024, EVENT + "x\"}]}"));
    // Each is about 10 MiB. A search that began anew for each broken piece would take hours.
    split("tiny", JsonSplitter::around, "{}".repeat(5 * MIB));
    split("elements", JsonSplitter::around, "[" + "{},".repeat(3 * MIB) + "]");
    split("rows", CsvSplitter::around, "1\n".repeat(5 * MIB));
    split("deep", JsonSplitter::around, "{\"\":[".repeat(MIB) + "]}".repeat(MIB));
    split("unclosed", JsonSplitter::around, "[".repeat(10 * MIB));
    split("cut", JsonSplitter::around, "{\"key\":[\n".repeat(MIB));
    split("quotes", JsonSplitter::around, "{\\\":\n".repeat(2 * MIB));
    split("text", JsonSplitter::around, "[\n".repeat(5 * MIB));
    split("joined", JsonSplitter::around, "{\"key\":{}".repeat(MIB));
  }

  /** Prints how many pieces a payload gave. */
  private static void split(
      String name, UnaryOperator<KinesisDeserializer<String>> splitter, String payload)
      throws IOException {
    AtomicLong pieces = new AtomicLong();
    splitter
        .apply((piece, out) -> pieces.incrementAndGet())
        .deserialize(record(payload.getBytes(UTF_8)), new ListCollector<>(new ArrayList<>()));
    System.out.println(name + " " + pieces);
  }

  private static long read(String head, String repeated, int times, String tail)
      throws IOException {
    ByteArrayOutputStream payload = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(payload)) {
      out.write(head.getBytes(UTF_8));
      for (int i = 0; i < times; i++) {
        out.write(repeated.getBytes(UTF_8));
      }
      out.write(tail.getBytes(UTF_8));
    }
    AtomicLong bytes = new AtomicLong();
    KinesisDeserializer<String> counting = (event, out) -> bytes.addAndGet(event.data().length);
    CloudWatchLogsDeserializer.around(counting)
        .deserialize(record(payload.toByteArray()), new ListCollector<>(new ArrayList<>()));
    return bytes.get();
  }
}
