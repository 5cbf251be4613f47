package io.kinesisefo.table;

import static io.kinesisefo.KinesisEfoOptions.WATERMARK_DELAY;
import static org.apache.flink.table.factories.FactoryUtil.WATERMARK_ALIGNMENT_GROUP;
import static org.apache.flink.table.factories.FactoryUtil.WATERMARK_ALIGNMENT_MAX_DRIFT;
import static org.apache.flink.table.factories.FactoryUtil.WATERMARK_ALIGNMENT_UPDATE_INTERVAL;
import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** {@code WATERMARK FOR t AS SOURCE_WATERMARK()}, whose watermarks the source's readers emit. */
final class SourceWatermark {
  static final String DEFAULT_DELAY = "5s";

  /** Flink allows a rowtime no more digits than these. */
  private static final int PRECISION = 3;

  private SourceWatermark() {}

  static void check(ResolvedSchema schema, Map<String, String> options, boolean compatiblePlan) {
    WatermarkSpec spec =
        schema.getWatermarkSpecs().stream()
            .filter(SourceWatermark::isDeclared)
            .findAny()
            .orElse(null);
    if (spec == null) {
      checkArgument(
          !options.containsKey(WATERMARK_DELAY.key()),
          "Option source.watermark.delay needs WATERMARK FOR ... AS SOURCE_WATERMARK(). "
              + "Declare that, or remove the option.");
      return;
    }
    LogicalType type =
        schema.getColumn(spec.getRowtimeAttribute()).orElseThrow().getDataType().getLogicalType();
    checkArgument(
        type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
        "SOURCE_WATERMARK() needs a TIMESTAMP_LTZ column, and %s is %s. A time without a zone "
            + "could make every row late. Declare the column as TIMESTAMP_LTZ(3).",
        spec.getRowtimeAttribute(),
        type);
    checkArgument(
        !compatiblePlan,
        "With SOURCE_WATERMARK(), a job's plan differs from the one that scan.compatible-plan is "
            + "to keep. Remove the option, or keep the table's earlier WATERMARK.");
  }

  /** SQL and the Table API spell the call differently, in different kinds of expression. */
  private static boolean isDeclared(WatermarkSpec spec) {
    return spec.getWatermarkExpression().asSummaryString().matches("(?i)\\W*source_?watermark\\W*");
  }

  /**
   * Gives rows their timestamps, and aligns as the options say, since the planner drops them. It
   * never goes idle: a quiet shard's watermark moves by itself.
   *
   * @param rowtimeField -1 for a computed column, whose rows keep their arrival time
   */
  static WatermarkStrategy<RowData> strategy(Map<String, String> options, int rowtimeField) {
    WatermarkStrategy<RowData> strategy = WatermarkStrategy.noWatermarks();
    if (rowtimeField >= 0) {
      strategy =
          strategy.withTimestampAssigner(
              (row, arrival) -> row.getTimestamp(rowtimeField, PRECISION).getMillisecond());
    }
    Configuration table = Configuration.fromMap(options);
    return table.contains(WATERMARK_ALIGNMENT_GROUP)
        ? strategy.withWatermarkAlignment(
            table.get(WATERMARK_ALIGNMENT_GROUP),
            table.get(WATERMARK_ALIGNMENT_MAX_DRIFT),
            table.get(WATERMARK_ALIGNMENT_UPDATE_INTERVAL))
        : strategy;
  }
}
