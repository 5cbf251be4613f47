package io.kinesisefo.cli.demo;

import io.kinesisefo.KinesisEfoOptions.Balancing;
import io.kinesisefo.KinesisEfoOptions.StartPosition;
import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.flink.LocalFlink;
import io.kinesisefo.cli.flink.Shared;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import java.time.Duration;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** Two source subtasks, which can be made to crash, feed a {@link Ledger} and a windowed count. */
final class DemoJob {
  static final int SUBTASKS = 2;

  private DemoJob() {}

  static LocalFlink startCluster() throws Exception {
    return new LocalFlink(
        SUBTASKS,
        Map.of(
            "execution.checkpointing.interval", "200ms",
            "execution.buffer-timeout.interval", "1ms",
            // The planned crash is the only failure that the job may survive.
            "restart-strategy.type", "fixed-delay",
            "restart-strategy.fixed-delay.attempts", "1",
            "restart-strategy.fixed-delay.delay", "300ms"));
  }

  static LocalFlink.Job submit(
      LocalFlink flink,
      Map<String, String> options,
      String streamArn,
      Pace pace,
      Shared<Progress> progress) {
    KinesisEfoSource<Tuple2<String, Long>> source =
        KinesisEfoSource.<Tuple2<String, Long>>builder()
            .setSourceConfig(Configuration.fromMap(options))
            .setStreamArn(streamArn)
            .setConsumerName("demo")
            .setStartPosition(StartPosition.TRIM_HORIZON)
            .setWatermarkDelay(pace.watermarkDelay)
            .setBalancing(Balancing.LOAD)
            .setDeserializer(new Entries(progress))
            .build();
    StreamExecutionEnvironment env = flink.newEnvironment();
    DataStream<Long> entries =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "kinesis")
            .map(new Observer(progress))
            .map(entry -> passOrCrash(entry, progress.get()));
    keep(entries, new Records(progress));
    keep(
        entries
            .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(Windows.LENGTH_MILLIS)))
            .apply(DemoJob::count, Types.LONG),
        totals -> progress.get().totals = totals);
    return flink.submit(env);
  }

  private static void keep(DataStream<Long> values, Ledger.Reader reader) {
    values
        .map(new Ledger(reader))
        .setParallelism(1)
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }

  private static void count(TimeWindow window, Iterable<Long> entries, Collector<Long> out) {
    long records = StreamSupport.stream(entries.spliterator(), false).count();
    out.collect(Windows.total(window.getStart(), records));
  }

  private static long passOrCrash(long entry, Progress progress) {
    if (progress.crashWanted.compareAndSet(true, false)) {
      throw new IllegalStateException("The demo's planned crash");
    }
    return entry;
  }

  /** Publishes the ledger of records. */
  private static final class Records implements Ledger.Reader {
    private static final long serialVersionUID = 1L;

    private final Shared<Progress> progress;

    Records(Shared<Progress> progress) {
      this.progress = progress;
    }

    @Override
    public void started() {
      progress.get().starts.incrementAndGet();
    }

    @Override
    public void holds(int values) {
      progress.get().read = values;
    }

    @Override
    public void committed(long[] values) {
      progress.get().committed = values;
      progress.get().checkpoints.incrementAndGet();
    }
  }

  /** Turns a record into its shard's id and its {@link Entry}. */
  private static final class Entries implements KinesisDeserializer<Tuple2<String, Long>> {
    private static final long serialVersionUID = 1L;

    private final Shared<Progress> progress;

    Entries(Shared<Progress> progress) {
      this.progress = progress;
    }

    @Override
    public void deserialize(KinesisRecord record, Collector<Tuple2<String, Long>> out) {
      long entry = Producer.read(record.data());
      progress.get().arrivalMillis.put(Entry.number(entry), record.arrivalMillis());
      out.collect(Tuple2.of(record.shardId(), entry));
    }
  }

  /** Feeds {@link Emissions}. It is chained to the source, so its subtask is the source's. */
  private static final class Observer extends RichMapFunction<Tuple2<String, Long>, Long> {
    private static final long serialVersionUID = 1L;

    private final Shared<Progress> progress;

    Observer(Shared<Progress> progress) {
      this.progress = progress;
    }

    @Override
    public Long map(Tuple2<String, Long> shardAndEntry) {
      int subtask = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      progress.get().emissions.add(shardAndEntry.f0, subtask);
      return shardAndEntry.f1;
    }
  }
}
