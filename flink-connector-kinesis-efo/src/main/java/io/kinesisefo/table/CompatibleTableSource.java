package io.kinesisefo.table;

import io.kinesisefo.table.row.Metadata;
import io.kinesisefo.table.row.Rows;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/**
 * The scan of {@code scan.compatible-plan}. Flink generates the ids of a query's operators from the
 * shape of its plan, so this offers the planner exactly what Apache's two connectors do: no
 * watermark push-down, and metadata that can be projected.
 */
final class CompatibleTableSource extends KinesisEfoTableSource {
  CompatibleTableSource(Scan scan, Rows rows) {
    super(scan, rows);
  }

  /** Another order or type than Apache's could put a projection or a cast into the plan. */
  @Override
  public Map<String, DataType> listReadableMetadata() {
    Map<String, DataType> types = new LinkedHashMap<>(rows.formatMetadata());
    types.put(Metadata.SHARD_ID.key(), DataTypes.VARCHAR(128).notNull());
    types.put(Metadata.SEQUENCE_NUMBER.key(), DataTypes.VARCHAR(128).notNull());
    rows.readableMetadata().forEach(types::putIfAbsent);
    return types;
  }

  @Override
  WatermarkStrategy<RowData> watermarks() {
    return WatermarkStrategy.noWatermarks();
  }

  @Override
  public DynamicTableSource copy() {
    return new CompatibleTableSource(scan, rows);
  }
}
