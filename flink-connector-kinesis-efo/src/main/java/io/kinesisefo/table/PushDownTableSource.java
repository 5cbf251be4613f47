package io.kinesisefo.table;

import static io.kinesisefo.KinesisEfoOptions.WATERMARK_DELAY;

import io.kinesisefo.table.row.Rows;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** The default scan, which computes the table's watermark for each shard. */
final class PushDownTableSource extends KinesisEfoTableSource
    implements SupportsWatermarkPushDown, SupportsSourceWatermark {
  private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();
  private boolean sourceWatermark;

  PushDownTableSource(Scan scan, Rows rows) {
    super(scan, rows);
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    return rows.readableMetadata();
  }

  /**
   * All scans of a table in one job stay alike, so that the planner makes them one source. Two
   * would each fetch the stream.
   */
  @Override
  public boolean supportsMetadataProjection() {
    return false;
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    watermarks = strategy;
  }

  @Override
  public void applySourceWatermark() {
    sourceWatermark = true;
  }

  /** A batch job asks for no watermarks, and need not pay for them. */
  @Override
  Map<String, String> sourceOptions() {
    Map<String, String> options = super.sourceOptions();
    if (sourceWatermark) {
      options.putIfAbsent(WATERMARK_DELAY.key(), SourceWatermark.DEFAULT_DELAY);
    } else {
      options.remove(WATERMARK_DELAY.key());
    }
    return options;
  }

  @Override
  WatermarkStrategy<RowData> watermarks() {
    return rows.watermarks(
        sourceWatermark ? SourceWatermark.strategy(scan.options, rows.rowtimeField()) : watermarks);
  }

  @Override
  public DynamicTableSource copy() {
    PushDownTableSource copy = new PushDownTableSource(scan, rows);
    copy.watermarks = watermarks;
    copy.sourceWatermark = sourceWatermark;
    return copy;
  }
}
