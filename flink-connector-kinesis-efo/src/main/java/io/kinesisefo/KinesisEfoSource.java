package io.kinesisefo;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.wrap.Renewing;
import io.kinesisefo.enumerator.EnumeratorState;
import io.kinesisefo.enumerator.KinesisEfoEnumerator;
import io.kinesisefo.kinesis.Kinesis;
import io.kinesisefo.loop.Clock;
import io.kinesisefo.loop.SystemClock;
import io.kinesisefo.reader.KinesisEfoReader;
import io.kinesisefo.reader.PastReader;
import io.kinesisefo.sdk.ClosingClasses;
import io.kinesisefo.sdk.SdkKinesis;
import io.kinesisefo.split.ShardSplit;
import io.kinesisefo.state.EnumeratorStateSerializer;
import io.kinesisefo.state.SplitSerializer;
import java.util.Random;
import java.util.function.BiFunction;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads Amazon Kinesis Data Streams. A record's Flink timestamp is its arrival time.
 *
 * <pre>{@code
 * KinesisEfoSource<String> source = KinesisEfoSource.<String>builder()
 *     .setStreamArn("arn:aws:kinesis:us-east-1:123456789012:stream/orders")
 *     .setConsumerName("billing")
 *     .setDeserializationSchema(new SimpleStringSchema())
 *     .build();
 * }</pre>
 *
 * @param <T> the type of the records that it emits
 */
@PublicEvolving
public final class KinesisEfoSource<T>
    implements Source<T, ShardSplit, EnumeratorState>,
        ResultTypeQueryable<T>,
        LineageVertexProvider {
  private static final long serialVersionUID = 1L;

  private final SourceConfig config;
  private final KinesisDeserializer<T> deserializer;

  /**
   * Whether this part of a HybridSource is over. The HybridSource sends a subtask a copy of this
   * very object from the JobManager, whenever it makes a reader.
   */
  private volatile boolean isPast;

  KinesisEfoSource(SourceConfig config, KinesisDeserializer<T> deserializer) {
    this.config = config;
    this.deserializer = config.failOnBadRecord ? deserializer : Renewing.around(deserializer);
  }

  /** Starts building a source. */
  public static <T> KinesisEfoSourceBuilder<T> builder() {
    return new KinesisEfoSourceBuilder<>();
  }

  @Override
  public Boundedness getBoundedness() {
    return config.isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return deserializer.getProducedType();
  }

  @Override
  public SourceLineageVertex getLineageVertex() {
    return new StreamLineage(config, getBoundedness());
  }

  @Internal
  @Override
  public SourceReader<T, ShardSplit> createReader(SourceReaderContext context) throws Exception {
    if (isPast) {
      return new PastReader<>();
    }
    KinesisEfoReader.open(deserializer, context);
    return withThreads(
        (kinesis, clock) ->
            new KinesisEfoReader<>(context, config, kinesis, clock, new Random(), deserializer));
  }

  @Internal
  @Override
  public SplitEnumerator<ShardSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<ShardSplit> context) {
    return newEnumerator(context, null);
  }

  @Internal
  @Override
  public SplitEnumerator<ShardSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<ShardSplit> context, EnumeratorState state) {
    return newEnumerator(context, state);
  }

  @Internal
  @Override
  public SimpleVersionedSerializer<ShardSplit> getSplitSerializer() {
    return new SplitSerializer();
  }

  @Internal
  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new EnumeratorStateSerializer();
  }

  private KinesisEfoEnumerator newEnumerator(
      SplitEnumeratorContext<ShardSplit> context, @Nullable EnumeratorState restored) {
    ClosingClasses.load(KinesisEfoSource.class);
    KinesisEfoEnumerator enumerator =
        withThreads(
            (kinesis, clock) ->
                new KinesisEfoEnumerator(context, config, kinesis, clock, new Random(), restored));
    isPast = false;
    enumerator.onHybridClose(() -> isPast = true);
    return enumerator;
  }

  /** What is made closes the client and the clock. If making it fails, this does. */
  private <R> R withThreads(BiFunction<Kinesis, Clock, R> make) {
    Kinesis kinesis = new SdkKinesis(config);
    Clock clock = new SystemClock();
    try {
      return make.apply(kinesis, clock);
    } catch (RuntimeException | Error e) {
      IOUtils.closeAllQuietly(kinesis, clock);
      throw e;
    }
  }
}
