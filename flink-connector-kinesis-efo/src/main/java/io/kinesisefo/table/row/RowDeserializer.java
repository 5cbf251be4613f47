package io.kinesisefo.table.row;

import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.wrap.Wrapper;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Appends a record's metadata to each of the rows, none or many, that the format makes of it. A row
 * without its event time makes the record bad, since it would fail a later operator.
 */
final class RowDeserializer extends Wrapper<RowData> {
  private static final long serialVersionUID = 1L;

  private final MetadataReader metadata;
  private final int rowtimeField;
  private final TypeInformation<RowData> type;

  /** The rowtime's field is -1 if the rows have none. */
  RowDeserializer(
      KinesisDeserializer<RowData> format,
      MetadataReader metadata,
      int rowtimeField,
      TypeInformation<RowData> type) {
    super(format);
    this.metadata = metadata;
    this.rowtimeField = rowtimeField;
    this.type = type;
  }

  @Override
  public void deserialize(KinesisRecord record, Collector<RowData> out) throws IOException {
    Output rows = new Output(metadata.size() == 0 ? null : metadata.read(record, null), out);
    inner.deserialize(record, rows);
    // A format might swallow an exception of its collector.
    if (rows.lacksTime) {
      throw new IOException("The row has no event time: the column of its WATERMARK is NULL.");
    }
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return type;
  }

  private final class Output implements Collector<RowData> {
    private final @Nullable RowData columns;
    private final Collector<RowData> out;
    boolean lacksTime;

    Output(@Nullable RowData columns, Collector<RowData> out) {
      this.columns = columns;
      this.out = out;
    }

    @Override
    public void collect(@Nullable RowData parsed) {
      if (parsed == null) {
        return;
      }
      RowData row =
          columns == null ? parsed : new JoinedRowData(parsed.getRowKind(), parsed, columns);
      lacksTime |= rowtimeField >= 0 && row.isNullAt(rowtimeField);
      if (!lacksTime) {
        out.collect(row);
      }
    }

    @Override
    public void close() {}
  }
}
