package io.kinesisefo.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.KinesisEfoSourceBuilder;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.FakeSts;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.testing.ClusterTest;
import io.kinesisefo.testing.LocalSource;
import io.kinesisefo.testing.Payloads;
import io.kinesisefo.testing.Sources;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each Java fragment of the manual. The end-to-end tests run its whole programs. */
class JavaBlocksITCase extends ClusterTest {
  private static final Path DOCS = Path.of("../docs");
  private static final String SHARD = "shardId-000000000003";

  @TempDir private Path folder;
  private KinesisEmulator emulator;
  private EmulatedStream orders;
  private Configuration config;

  @BeforeEach
  void createStream() {
    emulator = kinesis.get();
    orders = emulator.createStream("orders", 4);
    config = Configuration.fromMap(Sources.options(emulator, orders));
  }

  @Test
  void noBlockIsLeftOut() throws Exception {
    Map<String, Integer> blocks = new TreeMap<>();
    try (Stream<Path> pages = Files.list(DOCS)) {
      for (Path page : pages.collect(toList())) {
        blocks.put(page.getFileName().toString(), JavaBlock.in(page).size());
      }
    }
    blocks.values().removeIf(count -> count == 0);

    assertThat(blocks.toString())
        .as("a new block needs a test here")
        .isEqualTo(
            "{credentials.md=1, emulator.md=2, event-time.md=1, reading.md=2, records.md=4, upgrading.md=1, writing.md=1}");
  }

  @Test
  void assumesARoleWithAProfile() throws Exception {
    put("a");
    String profile = "[billing]\naws_access_key_id=test\naws_secret_access_key=test\n";
    Configuration role = run(block("credentials", 0), "config");
    try (FakeSts sts = new FakeSts()) {
      role.setString("aws.credentials.role.stsEndpoint", sts.endpoint().toString());
      role.setString(
          "aws.credentials.role.provider.profile.path",
          Files.writeString(folder.resolve("credentials"), profile).toString());
      config.addAll(role);
      config.removeKey("aws.credentials.basic.accesskeyid");
      config.removeKey("aws.credentials.basic.secretkey");

      assertThat(read(builder().build(), 1)).containsExactly("a");
      assertThat(sts.requests()).isNotEmpty();
    }
  }

  @Test
  void startsAnEmulator() throws Exception {
    KinesisEmulatorExtension extension =
        run("class Test {" + block("emulator", 0) + "}", "new Test().kinesis");

    extension.beforeEach(null);
    try {
      assertThat(extension.get().createStream("own", 2).openShardIds()).hasSize(2);
    } finally {
      extension.afterEach(null);
    }
  }

  @Test
  void breaksASubscriptionTwice() throws Exception {
    put("a");
    run(block("emulator", 1), "null");

    assertThat(read(builder().build(), 1)).containsExactly("a");
    assertThat(emulator.calls("SubscribeToShard"))
        .filteredOn(call -> SHARD.equals(call.shardId()))
        .hasSize(3);
  }

  @Test
  void countsInWindows() throws Exception {
    orders.putAllToShard(SHARD, "ann", List.of("ann".getBytes(UTF_8), "ann".getBytes(UTF_8)));
    stopAtLatest();
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream before = System.out;
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      run(block("event-time", 0), "null");
    } finally {
      System.setOut(before);
    }

    assertThat(printed.toString(UTF_8)).contains("(ann,2)");
  }

  @Test
  void readsThePatternsStreams() throws Exception {
    put("other");
    emulator.createStream("orders-eu", 1).put("key", "eu".getBytes(UTF_8));
    emulator.createStream("orders-us", 1).put("key", "us".getBytes(UTF_8));
    config.removeKey("stream.arn");

    assertThat(read(run(block("reading", 0), "source"), 2)).containsExactlyInAnyOrder("eu", "us");
  }

  @Test
  void replaysARange() throws Exception {
    List<String> numbers = Stream.of("a", "b", "c", "d").map(this::put).collect(toList());
    String code =
        block("reading", 1)
            .replaceFirst("from = \"\\d+", "from = \"" + numbers.get(1))
            .replaceFirst("to = \"\\d+", "to = \"" + numbers.get(2));

    try (LocalSource source = new LocalSource(run(code, "source"))) {
      assertThat(source.runToEnd()).containsExactly("b", "c");
    }
  }

  @Test
  void deserializesWithMetadata() throws Exception {
    put("a");
    KinesisDeserializer<String> located = run(block("records", 0), "new Located()");

    assertThat(read(builder().setDeserializer(located).build(), 1)).containsExactly(SHARD + " a");
  }

  @Test
  void splitsABatch() throws Exception {
    put("{}{\"a\":1}");

    assertThat(read(run(block("records", 1), "builder.build()"), 2))
        .containsExactly("{}", "{\"a\":1}");
  }

  @Test
  void combinesWrappers() throws Exception {
    byte[] logs = Payloads.logs("DATA_MESSAGE", "started");
    orders.putToShard(SHARD, "key", logs);
    List<KinesisDeserializer<String>> both =
        run(block("records", 2), "List.of(documents, logLines)");

    assertThat(read(builder().setDeserializer(both.get(0)).build(), 1).get(0))
        .contains("logEvents");
    config.setString("source.efo.consumer.name", "second");
    assertThat(read(builder().setDeserializer(both.get(1)).build(), 1)).containsExactly("started");
  }

  @Test
  void partsValuesFromDeadLetters() throws Exception {
    put("{}{\"a\":1}");
    stopAtLatest();

    List<String> values = run(block("records", 3), "orders.executeAndCollect(3)");

    assertThat(values).containsExactly("{}", "{\"a\":1}");
  }

  @Test
  void replacesTheLegacyConsumer() throws Exception {
    put("a");

    assertThat(read(run(block("upgrading", 0), "orders"), 1)).containsExactly("a");
  }

  private String put(String payload) {
    return orders.putToShard(SHARD, "key", payload.getBytes(UTF_8)).sequenceNumber();
  }

  private void stopAtLatest() {
    emulator.shiftClock(Duration.ofSeconds(5));
    config.setString("source.stop.position", "LATEST");
  }

  private KinesisEfoSourceBuilder<String> builder() {
    return KinesisEfoSource.<String>builder()
        .setSourceConfig(config)
        .setDeserializationSchema(new SimpleStringSchema());
  }

  /** Its sources read from the emulator, from the oldest record. */
  private static String block(String page, int index) throws Exception {
    return JavaBlock.in(DOCS.resolve(page + ".md"))
        .get(index)
        .replace("builder()", "builder().setSourceConfig(config)");
  }

  @SuppressWarnings("unchecked")
  private <T> T run(String code, String expression) throws Exception {
    JavaBlock block = JavaBlock.compile(code, expression, folder);
    block.env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    block.emulator = emulator;
    block.builder = builder();
    block.config = config;
    block.arn = orders.arn();
    block.id = SHARD;
    return (T) block.run();
  }

  private static List<String> read(KinesisEfoSource<String> source, int count) throws Exception {
    try (LocalSource running = new LocalSource(source)) {
      return running.runUntilEmitted(count).emitted();
    }
  }
}
