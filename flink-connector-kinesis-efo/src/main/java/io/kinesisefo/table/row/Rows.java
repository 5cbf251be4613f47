package io.kinesisefo.table.row;

import static org.apache.flink.util.Preconditions.checkState;

import io.kinesisefo.config.PayloadOptions;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.wrap.SchemaDeserializer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** The layout of a table's rows: physical columns, the format's metadata, then the record's. */
@Internal
public final class Rows {
  private static final String FORMAT_PREFIX = "value.";

  private final DecodingFormat<DeserializationSchema<RowData>> format;
  private final Map<String, String> options;
  private final PayloadOptions payload;
  private final boolean withBadRows;
  private final ResolvedSchema schema;
  private final List<String> metadataKeys;
  private final DataType producedType;

  public Rows(
      DecodingFormat<DeserializationSchema<RowData>> format,
      Map<String, String> options,
      boolean withBadRows,
      ResolvedSchema schema) {
    this(format, options, withBadRows, schema, List.of(), schema.toPhysicalRowDataType());
  }

  private Rows(
      DecodingFormat<DeserializationSchema<RowData>> format,
      Map<String, String> options,
      boolean withBadRows,
      ResolvedSchema schema,
      List<String> metadataKeys,
      DataType producedType) {
    this.format = format;
    this.options = options;
    payload = new PayloadOptions(options);
    this.withBadRows = withBadRows;
    this.schema = schema;
    this.metadataKeys = metadataKeys;
    this.producedType = producedType;
  }

  public ChangelogMode changelogMode() {
    return format.getChangelogMode();
  }

  public Map<String, DataType> formatMetadata() {
    Map<String, DataType> types = new LinkedHashMap<>();
    format.listReadableMetadata().forEach((key, type) -> types.put(FORMAT_PREFIX + key, type));
    return types;
  }

  /** The planner asks for keys in the order of this map. */
  public Map<String, DataType> readableMetadata() {
    Map<String, DataType> types = formatMetadata();
    for (Metadata column : Metadata.values()) {
      if (column.existsWith(payload.wrapping)) {
        types.put(column.key(), column.type());
      }
    }
    if (withBadRows) {
      types.replaceAll((key, type) -> Metadata.isInEveryRow(key) ? type : type.nullable());
    }
    return types;
  }

  public Rows withMetadata(List<String> keys, DataType type) {
    return new Rows(format, options, withBadRows, schema, List.copyOf(keys), type);
  }

  public KinesisDeserializer<RowData> deserializer(DynamicTableSource.Context context) {
    List<String> formatKeys = new ArrayList<>();
    List<Metadata> columns = new ArrayList<>();
    for (String key : metadataKeys) {
      if (key.startsWith(FORMAT_PREFIX)) {
        checkState(columns.isEmpty(), "The planner reordered the metadata: %s", metadataKeys);
        formatKeys.add(key.substring(FORMAT_PREFIX.length()));
      } else {
        columns.add(Metadata.of(key));
      }
    }
    // Copies of a scan share the format, so each tells it its keys just before using it.
    if (!format.listReadableMetadata().isEmpty()) {
      format.applyReadableMetadata(formatKeys);
    }
    DataType physicalType = schema.toPhysicalRowDataType();
    MetadataReader metadata = new MetadataReader(columns);
    KinesisDeserializer<RowData> rows =
        payload.around(
            new RowDeserializer(
                new SchemaDeserializer<>(
                    format.createRuntimeDecoder(context, physicalType),
                    "avro".equals(options.get("format"))),
                metadata,
                rowtimeField(),
                context.createTypeInformation(producedType)));
    int formatColumns = DataType.getFieldCount(physicalType) + formatKeys.size();
    return withBadRows ? new BadRows(rows, formatColumns, metadata, rowtimeField()) : rows;
  }

  /** The index of the column that has the watermark. It is -1 if none has, or a computed one. */
  public int rowtimeField() {
    return schema.getWatermarkSpecs().stream()
        .map(spec -> DataType.getFieldNames(producedType).indexOf(spec.getRowtimeAttribute()))
        .findAny()
        .orElse(-1);
  }

  public WatermarkStrategy<RowData> watermarks(WatermarkStrategy<RowData> declared) {
    return withBadRows ? BadRows.watermarks(declared) : declared;
  }
}
