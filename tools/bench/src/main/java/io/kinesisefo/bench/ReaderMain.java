package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.cli.flink.LocalFlink;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.jspecify.annotations.Nullable;

/**
 * The process that is measured: a Flink cluster with one slot, and nothing of the emulator. It
 * answers {@link ReaderProcess} line by line, and exits when its input ends.
 */
final class ReaderMain {
  static final String REPLY = "reply ";
  static final int CHECKPOINT_SECONDS = 10;

  private static final int PATIENCE_SECONDS = 60;
  private static final Probe PROBE = Probe.INSTANCE;

  private final Contender contender;

  /** The floor runs without Flink. */
  private final @Nullable LocalFlink flink;

  private final Map<String, String> options = new HashMap<>();
  private WatermarkStrategy<byte[]> watermarks = WatermarkStrategy.noWatermarks();
  private LocalFlink.@Nullable Job job;
  private @Nullable Floor floor;

  private ReaderMain(Contender contender) throws Exception {
    this.contender = contender;
    flink = contender == Contender.FLOOR ? null : startFlink();
  }

  private static LocalFlink startFlink() throws Exception {
    Path checkpoints = Path.of(System.getProperty("java.io.tmpdir"), "checkpoints");
    return new LocalFlink(
        1,
        Map.of(
            "execution.checkpointing.interval",
            CHECKPOINT_SECONDS + "s",
            // One that is being measured must outlast the next.
            "execution.checkpointing.num-retained",
            "3",
            "execution.checkpointing.dir",
            checkpoints.toUri().toString()));
  }

  public static void main(String[] args) {
    try (BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      ReaderMain reader = new ReaderMain(Contender.valueOf(args[0]));
      for (String line; (line = in.readLine()) != null; ) {
        System.out.println(REPLY + reader.answer(line.split("\t", -1)));
      }
    } catch (Throwable e) {
      fail(e);
    }
    System.exit(0);
  }

  /** Ends the process. The benchmark shows what it printed. */
  static void fail(Throwable error) {
    error.printStackTrace();
    System.exit(1);
  }

  private Object answer(String[] request) throws Exception {
    switch (request[0]) {
      case "option":
        String[] option = request[1].split("=", 2);
        options.put(option[0], option[1]);
        return "";
      case "align":
        watermarks =
            WatermarkStrategy.<byte[]>forGenerator(context -> new EachRecord())
                .withWatermarkAlignment("bench", Duration.ofSeconds(20), Duration.ofMillis(200));
        return "";
      case "start":
        start(ReaderType.valueOf(request[1]), request[2], List.of(request[3].split(";")));
        return "";
      case "query":
        query(request[1], request[2], Long.parseLong(request[3]));
        return "";
      case "cancel":
        cancel();
        return "";
      case "await":
        return await(Long.parseLong(request[1]));
      case "delay":
        PROBE.delayEachRecord(Long.parseLong(request[1]));
        return "";
      case "forget":
        PROBE.forgetLatencies();
        return "";
      case "latency":
        return PROBE.latencyMillis(Double.parseDouble(request[1]));
      case "compiled":
        return compileMillis();
      case "memory":
        return memoryBytes();
      case "checkpoint":
        File[] files = new File(URI.create(requireNonNull(job).checkpoint())).listFiles();
        return Arrays.stream(files).mapToLong(File::length).sum();
      default:
        throw new IllegalArgumentException("Unknown request " + request[0]);
    }
  }

  private void start(ReaderType type, String endpoint, List<String> streamArns) throws Exception {
    if (flink == null) {
      floor = new Floor(URI.create(endpoint), streamArns.get(0));
      floor.start(type);
      return;
    }
    StreamExecutionEnvironment env = flink.newEnvironment();
    Source<byte[], ?, ?> source = Sources.of(contender, type, endpoint, streamArns, options);
    env.fromSource(
            source, watermarks, "kinesis", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
        .filter(payload -> PROBE.accept(payload))
        .sinkTo(new DiscardingSink<>());
    job = flink.submit(env);
  }

  private void cancel() throws Exception {
    if (floor != null) {
      floor.stop();
    } else {
      requireNonNull(job).cancel();
    }
    PROBE.forgetRecords();
  }

  private void query(String endpoint, String streamArn, long rows) {
    StreamExecutionEnvironment env = requireNonNull(flink).newEnvironment();
    Query.addTo(
        env,
        contender == Contender.IN_MEMORY
            ? InMemoryTable.options(rows)
            : Sources.tableOptions(endpoint, streamArn));
    job = flink.submit(env);
  }

  private Reading await(long records) throws InterruptedException {
    long before = -1;
    for (int stuck = 0; stuck < PATIENCE_SECONDS; ) {
      boolean finished = job != null && job.hasFinished();
      Reading now = PROBE.await(records, 1000);
      if (now.records >= records) {
        return now;
      }
      if (finished) {
        break;
      }
      stuck = now.records == before ? stuck + 1 : 0;
      before = now.records;
    }
    throw new IllegalStateException("Only " + before + " of " + records + " records arrived.");
  }

  static long compileMillis() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
  }

  private static long memoryBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct"))
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  /** The hardest case for alignment, as a shard is then paused in the middle of an event. */
  private static final class EachRecord implements WatermarkGenerator<byte[]> {
    @Override
    public void onEvent(byte[] payload, long arrivalMillis, WatermarkOutput output) {
      output.emitWatermark(new Watermark(arrivalMillis - 1));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
