package io.kinesisefo.table.row;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.guard.DeadLetterDeserializer;
import io.kinesisefo.deserializer.guard.DeadLetterWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/**
 * Makes a row of each bad record, for {@code source.on-bad-record = EMIT}. All that the format
 * would have filled is null in it, except the rowtime: Flink fails on a null one at a sink, so that
 * is the arrival time.
 */
final class BadRows extends DeadLetterDeserializer<RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final int formatColumns;
  private final MetadataReader metadata;
  private final int rowtimeField;

  BadRows(
      KinesisDeserializer<RowData> inner,
      int formatColumns,
      MetadataReader metadata,
      int rowtimeField) {
    super(inner);
    this.formatColumns = formatColumns;
    this.metadata = metadata;
    this.rowtimeField = rowtimeField;
  }

  /** Keeps these rows from the table's watermark expression. */
  static WatermarkStrategy<RowData> watermarks(WatermarkStrategy<RowData> strategy) {
    return new DeadLetterWatermarks<RowData, RowData>(strategy) {
      private static final long serialVersionUID = 1L;

      @Override
      protected @Nullable RowData valueOf(RowData row) {
        return row instanceof BadRow ? null : row;
      }
    };
  }

  @Override
  protected RowData good(RowData row) {
    return row;
  }

  @Override
  protected RowData bad(KinesisRecord record, String error, int valuesEmitted) {
    GenericRowData unparsed = new GenericRowData(formatColumns);
    GenericRowData known = metadata.read(record, error);
    RowData row = new BadRow(unparsed, known);
    if (rowtimeField >= 0 && row.isNullAt(rowtimeField)) {
      TimestampData arrival = TimestampData.fromEpochMillis(record.arrivalMillis());
      if (rowtimeField < formatColumns) {
        unparsed.setField(rowtimeField, arrival);
      } else {
        known.setField(rowtimeField - formatColumns, arrival);
      }
    }
    return row;
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return inner.getProducedType();
  }

  private static final class BadRow extends JoinedRowData {
    BadRow(RowData unparsed, RowData known) {
      super(unparsed, known);
    }
  }
}
