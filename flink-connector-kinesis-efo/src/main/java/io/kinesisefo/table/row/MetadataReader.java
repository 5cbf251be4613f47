package io.kinesisefo.table.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.deserializer.KinesisRecord;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Fills a record's metadata columns. Each subtask has its own copy, on the task thread. */
final class MetadataReader implements Serializable {
  private static final long serialVersionUID = 1L;

  private final List<Metadata> columns;

  // Each column's last text. Shard ids, ARNs and log names repeat, so rows share one encoding.
  private final @Nullable String[] texts;
  private final @Nullable StringData[] encoded;

  MetadataReader(List<Metadata> columns) {
    this.columns = List.copyOf(columns);
    texts = new String[columns.size()];
    encoded = new StringData[columns.size()];
  }

  int size() {
    return columns.size();
  }

  /** The error is null for a good record. */
  GenericRowData read(KinesisRecord record, @Nullable String error) {
    GenericRowData row = new GenericRowData(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Object value = columns.get(i).read(record, error);
      row.setField(i, value instanceof String ? encode(i, (String) value) : value);
    }
    return row;
  }

  private @Nullable StringData encode(int column, String text) {
    if (!text.equals(texts[column])) {
      texts[column] = text;
      // Flink needs the bytes to copy or to send a row, and its own encoder is slower.
      encoded[column] = StringData.fromBytes(text.getBytes(UTF_8));
    }
    return encoded[column];
  }
}
