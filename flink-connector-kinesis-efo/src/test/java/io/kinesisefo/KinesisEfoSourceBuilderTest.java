package io.kinesisefo;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kinesisefo.KinesisEfoOptions.ConsumerLifecycle;
import io.kinesisefo.KinesisEfoOptions.Handoff;
import io.kinesisefo.KinesisEfoOptions.OnBadRecord;
import io.kinesisefo.KinesisEfoOptions.OnDataLoss;
import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.emulator.KinesisEmulator;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.junit.jupiter.api.Test;

class KinesisEfoSourceBuilderTest {
  private static final String A = "arn:aws:kinesis:us-east-1:123456789012:stream/a";
  private static final String B = "arn:aws:kinesis:eu-west-1:210987654321:stream/b";

  /** Stands for the enums of Apache's options, which are not ours. */
  private enum Foreign {
    EFO,
    SELF_MANAGED,
    AT_TIMESTAMP
  }

  private final KinesisEfoSourceBuilder<String> builder =
      KinesisEfoSource.<String>builder().setDeserializationSchema(new SimpleStringSchema());

  @Test
  void takesTypedOptionsAsApachesUsersSetThem() {
    Configuration config = new Configuration();
    Map.of(
            "source.reader.type", Foreign.EFO,
            "source.efo.lifecycle", Foreign.SELF_MANAGED,
            "source.init.position", Foreign.AT_TIMESTAMP)
        .forEach(
            (key, value) -> config.set(key(key).enumType(Foreign.class).noDefaultValue(), value));
    config.set(KinesisEfoOptions.CONSUMER_NAME, "007");
    config.set(KinesisEfoOptions.START_TIMESTAMP, "2026-01-31T13:00:00.250+01:00");
    config.set(KinesisEfoOptions.TIMESTAMP_FORMAT, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
    config.set(KinesisEfoOptions.DISCOVERY_INTERVAL, Duration.ofMillis(90_500));
    config.set(KinesisEfoOptions.EMPTY_POLL_INTERVAL, Duration.ZERO);
    config.set(KinesisEfoOptions.BUFFER_SIZE, new MemorySize(1_234_567));
    config.set(KinesisEfoOptions.POLL_RECORDS, 50);
    config.set(KinesisEfoOptions.DEAGGREGATE, false);
    config.set(
        key("retry-strategy.delay.min").durationType().noDefaultValue(), Duration.ofSeconds(1));
    config.set(key("stream.arn").stringType().asList().noDefaultValue(), List.of(A, B));

    assertThat(builder.setSourceConfig(config).build())
        .extracting("config")
        .hasFieldOrPropertyWithValue("streams.arns", List.of(A, B))
        .hasFieldOrPropertyWithValue("consumer.name", "007")
        .hasFieldOrPropertyWithValue("consumer.register", false)
        .hasFieldOrPropertyWithValue("startMillis", 1769860800250L)
        .hasFieldOrPropertyWithValue("discoveryIntervalMillis", 90_500L)
        .hasFieldOrPropertyWithValue("emptyPollIntervalMillis", 0L)
        .hasFieldOrPropertyWithValue("bufferBytes", 1_234_567L)
        .hasFieldOrPropertyWithValue("pollRecords", 50)
        .hasFieldOrPropertyWithValue("deaggregate", false);
  }

  @Test
  void aSetterWinsOverTheConfigurationWhicheverComesFirst() {
    KinesisEfoSource<String> source =
        builder
            .setStreamArn(A)
            .setConsumerName("billing")
            .setConsumerLifecycle(ConsumerLifecycle.JOB_MANAGED)
            .setStartTimestamp(Instant.ofEpochMilli(1769860800250L))
            .setStopTimestamp(Instant.ofEpochSecond(1769860801L))
            .setHandoff(Handoff.ON_CHECKPOINT)
            .setOnDataLoss(OnDataLoss.WARN)
            .setOnBadRecord(OnBadRecord.SKIP)
            .setSourceConfig(
                Configuration.fromMap(Map.of("stream.arn", B, "source.on-bad-record", "FAIL")))
            .build();

    assertThat(source.getBoundedness()).isEqualTo(Boundedness.BOUNDED);
    assertThat(source)
        .extracting("config")
        .hasFieldOrPropertyWithValue("streams.arns", List.of(A))
        .hasFieldOrPropertyWithValue("consumer.deregister", true)
        .hasFieldOrPropertyWithValue("startMillis", 1769860800250L)
        .hasFieldOrPropertyWithValue("stopMillis", 1769860801000L)
        .hasFieldOrPropertyWithValue("handoff", KinesisEfoOptions.Handoff.ON_CHECKPOINT)
        .hasFieldOrPropertyWithValue("failOnDataLoss", false)
        .hasFieldOrPropertyWithValue("failOnBadRecord", false);
  }

  @Test
  void refusesAReversedTypedRangeAndAMissingDeserializer() {
    builder.setReplayRanges(List.of(SequenceRange.of(A, "shardId-000000000001", "20", "3")));
    assertThatIllegalArgumentException()
        .isThrownBy(builder::build)
        .withMessageContaining("ends before it begins");
    assertThatIllegalArgumentException()
        .isThrownBy(KinesisEfoSource.builder().setStreamArn(A).setConsumerName("c")::build)
        .withMessageContaining("setDeserializationSchema");
  }

  @Test
  void buildingTheSourceAndItsJobCallsNothing() {
    try (KinesisEmulator kinesis = KinesisEmulator.start()) {
      builder
          .setStreamArn(kinesis.createStream("orders", 1).arn())
          .setConsumerName("billing")
          .setSourceConfig(
              Configuration.fromMap(Map.of("aws.endpoint", kinesis.endpoint().toString())));
      StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
      env.fromSource(builder.build(), WatermarkStrategy.noWatermarks(), "orders").print();

      assertThat(env.getStreamGraph().getJobGraph().getNumberOfVertices()).isPositive();

      assertThat(kinesis.openConnections()).isZero();
      assertThat(List.of("ListShards", "DescribeStreamSummary", "DescribeStreamConsumer"))
          .flatMap(kinesis::calls)
          .isEmpty();
    }
  }

  @Test
  void takesAConsumerArnForEachStream() {
    builder.setStreamArns(List.of(A, B)).setConsumerArns(List.of(A + "/consumer/job:1"));
    assertThatIllegalArgumentException().isThrownBy(builder::build).withMessageContaining(B);

    builder.setConsumerArns(List.of(A + "/consumer/job:1", B + "/consumer/job:2"));
    assertThat(lineage(builder)).hasSize(2);
  }

  @Test
  void lineageNamesEachStreamOrThePattern() {
    builder.setReaderType(ReaderType.POLLING);
    assertThat(lineage(builder.setStreamArns(List.of(A, B))))
        .containsExactly(
            "arn:aws:kinesis:us-east-1:123456789012 stream/a",
            "arn:aws:kinesis:eu-west-1:210987654321 stream/b");
    assertThat(
            lineage(
                KinesisEfoSource.<String>builder()
                    .setDeserializationSchema(new SimpleStringSchema())
                    .setConsumerName("billing")
                    .setStreamPattern("us-east-1", "a.*")))
        .containsExactly("arn:aws:kinesis:us-east-1 stream/a.*");
  }

  private static String[] lineage(KinesisEfoSourceBuilder<String> builder) {
    SourceLineageVertex vertex = builder.build().getLineageVertex();
    assertThat(vertex.boundedness()).isEqualTo(Boundedness.CONTINUOUS_UNBOUNDED);
    return vertex.datasets().stream()
        .map(d -> d.namespace() + " " + d.name())
        .toArray(String[]::new);
  }
}
