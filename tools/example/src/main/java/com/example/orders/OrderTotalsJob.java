package com.example.orders;

import com.amazonaws.services.kinesisanalytics.runtime.KinesisAnalyticsRuntime;
import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.deserializer.BadRecord;
import io.kinesisefo.deserializer.DeadLetters;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.types.Either;
import org.apache.flink.util.OutputTag;

/** Sums each customer's orders by the minute. A record that it cannot count is kept. */
public final class OrderTotalsJob {
  private static final OutputTag<Order> LATE = new OutputTag<>("late", Types.POJO(Order.class));

  private OrderTotalsJob() {}

  public static void main(String[] args) throws Exception {
    // Outside Amazon's managed Flink there are no property groups, and the map is empty.
    Configuration options = Options.of(args, KinesisAnalyticsRuntime.getApplicationProperties());
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    // The sinks commit with checkpoints. A cluster's own interval takes precedence.
    if (!env.getCheckpointConfig().isCheckpointingEnabled()) {
      env.enableCheckpointing(10_000);
    }
    define(env, options);
    env.execute("order-totals");
  }

  static void define(StreamExecutionEnvironment env, Configuration options) {
    // An order counts if it reaches Kinesis within this time of being placed.
    Configuration withDefaults = Configuration.fromMap(Map.of("source.watermark.delay", "30s"));
    withDefaults.addAll(options);
    KinesisEfoSource<Either<BadRecord, Order>> source =
        KinesisEfoSource.<Either<BadRecord, Order>>builder()
            .setSourceConfig(withDefaults)
            .setDeserializer(DeadLetters.around(new OrderDeserializer()))
            .build();

    // The source makes the watermarks, so the strategy only says which time an order has.
    WatermarkStrategy<Order> eventTime =
        WatermarkStrategy.<Order>noWatermarks()
            .withTimestampAssigner((order, arrivalMillis) -> order.placedMillis);

    SingleOutputStreamOperator<Order> orders =
        DeadLetters.split(
            env.fromSource(source, DeadLetters.watermarks(eventTime), "orders").uid("orders"));

    SingleOutputStreamOperator<Total> totals =
        orders
            .keyBy(order -> order.customer)
            .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
            .sideOutputLateData(LATE)
            .aggregate(new Total.Sum(), new Total.Label())
            .name("sum")
            .uid("sum");

    Path output = new Path(options.get(Options.OUTPUT));
    write(totals, output, "totals");
    write(totals.getSideOutput(LATE), output, "late");
    write(orders.getSideOutput(DeadLetters.TAG), output, "dead-letters");
  }

  private static <T> void write(DataStream<T> values, Path output, String name) {
    values.sinkTo(JsonLines.in(new Path(output, name))).name(name).uid(name);
  }
}
