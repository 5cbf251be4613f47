package io.kinesisefo.table;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.KinesisEfoSourceBuilder;
import io.kinesisefo.table.row.Rows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/**
 * A table's scan: a {@link KinesisEfoSource}, with what the planner has pushed into it. The planner
 * goes by a scan's interfaces, so each set of abilities is a subclass.
 */
abstract class KinesisEfoTableSource implements ScanTableSource, SupportsReadingMetadata {
  final Scan scan;
  Rows rows;

  KinesisEfoTableSource(Scan scan, Rows rows) {
    this.scan = scan;
    this.rows = rows;
  }

  /** The strategy that the source applies to each shard. */
  abstract WatermarkStrategy<RowData> watermarks();

  /** A fresh copy of the options that the source is built with. */
  Map<String, String> sourceOptions() {
    return new HashMap<>(scan.options);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return rows.changelogMode();
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedType) {
    rows = rows.withMetadata(keys, producedType);
  }

  /**
   * Only a {@link DataStreamScanProvider} can set a uid and a watermark strategy for each shard.
   */
  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    KinesisEfoSourceBuilder<RowData> builder =
        KinesisEfoSource.<RowData>builder().setDeserializer(rows.deserializer(context));
    if (!getChangelogMode().containsOnly(RowKind.INSERT)) {
      builder.requireKeyOrder();
    }
    Boundedness boundedness =
        builder.setSourceConfig(Configuration.fromMap(sourceOptions())).build().getBoundedness();
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext provider, StreamExecutionEnvironment env) {
        JobScans job = JobScans.of(scan, env);
        Map<String, String> options = sourceOptions();
        job.settleConsumer(scan.table, options);
        builder.setSourceConfig(Configuration.fromMap(options));
        DataStream<RowData> stream = env.fromSource(builder.build(), watermarks(), scan.table);
        // In a compiled plan, the planner gives the source a uid of its own.
        if (scan.uid != null && provider.generateUid("source").isEmpty()) {
          job.settleUid(scan.uid, scan.options, stream.getTransformation());
        }
        return stream;
      }

      @Override
      public boolean isBounded() {
        return boundedness == Boundedness.BOUNDED;
      }

      @Override
      public Optional<Integer> getParallelism() {
        return Optional.ofNullable(scan.parallelism);
      }
    };
  }

  @Override
  public String asSummaryString() {
    return KinesisEfoTableFactory.IDENTIFIER;
  }
}
