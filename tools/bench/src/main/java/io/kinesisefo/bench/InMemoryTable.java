package io.kinesisefo.bench;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.RuntimeContextInitializationContextAdapters;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/**
 * The least that a source of the query's rows can do. It gives the same orders to the same format,
 * from an array, and joins each row to one constant row of metadata.
 */
public final class InMemoryTable implements DynamicTableSourceFactory {
  private static final String IDENTIFIER = "bench-in-memory";
  private static final ConfigOption<Long> ROWS = key("rows").longType().noDefaultValue();

  private static final Map<String, Object> METADATA =
      Map.of(
          "timestamp", TimestampData.fromEpochMillis(1_700_000_000_000L),
          "shard-id", StringData.fromString("shardId-000000000000"),
          "sequence-number", StringData.fromString("4".repeat(56)),
          "partition-key", StringData.fromString(Traffic.KEY));

  static Map<String, String> options(long rows) {
    return Map.of("connector", IDENTIFIER, ROWS.key(), Long.toString(rows));
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(ROWS, FactoryUtil.FORMAT);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    return new Source(
        helper.discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT),
        context.getPhysicalRowDataType(),
        helper.getOptions().get(ROWS));
  }

  private static final class Source implements ScanTableSource, SupportsReadingMetadata {
    private final DecodingFormat<DeserializationSchema<RowData>> format;
    private final DataType physicalType;
    private final long rows;
    private List<String> keys = List.of();
    private DataType producedType;

    Source(
        DecodingFormat<DeserializationSchema<RowData>> format, DataType physicalType, long rows) {
      this.format = format;
      this.physicalType = physicalType;
      this.rows = rows;
      producedType = physicalType;
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
      return Map.of(
          "timestamp", DataTypes.TIMESTAMP_LTZ(3),
          "shard-id", DataTypes.STRING(),
          "sequence-number", DataTypes.STRING(),
          "partition-key", DataTypes.STRING());
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
      this.keys = List.copyOf(keys);
      this.producedType = producedType;
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      Parser parser = new Parser(format.createRuntimeDecoder(context, physicalType), keys);
      TypeInformation<RowData> type = context.createTypeInformation(producedType);
      return new DataStreamScanProvider() {
        @Override
        public DataStream<RowData> produceDataStream(
            ProviderContext provider, StreamExecutionEnvironment env) {
          return env.fromSequence(0, rows - 1).map(parser, type);
        }

        @Override
        public boolean isBounded() {
          return true;
        }
      };
    }

    @Override
    public DynamicTableSource copy() {
      Source copy = new Source(format, physicalType, rows);
      copy.applyReadableMetadata(keys, producedType);
      return copy;
    }

    @Override
    public String asSummaryString() {
      return IDENTIFIER;
    }
  }

  private static final class Parser extends RichMapFunction<Long, RowData> {
    private static final long serialVersionUID = 1L;

    private final byte[][] orders = Query.orders();
    private final DeserializationSchema<RowData> format;
    private final List<String> keys;
    private transient RowData metadata = new GenericRowData(0);

    Parser(DeserializationSchema<RowData> format, List<String> keys) {
      this.format = format;
      this.keys = keys;
    }

    @Override
    public void open(OpenContext context) throws Exception {
      format.open(
          RuntimeContextInitializationContextAdapters.deserializationAdapter(getRuntimeContext()));
      metadata = GenericRowData.of(keys.stream().map(METADATA::get).toArray());
    }

    @Override
    public RowData map(Long index) throws IOException {
      return new JoinedRowData(format.deserialize(orders[(int) (index % orders.length)]), metadata);
    }
  }
}
