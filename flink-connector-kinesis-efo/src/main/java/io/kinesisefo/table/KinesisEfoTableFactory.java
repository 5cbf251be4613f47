package io.kinesisefo.table;

import static org.apache.flink.configuration.ConfigOptions.key;

import io.kinesisefo.KinesisEfoOptions;
import io.kinesisefo.config.PayloadOptions;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.config.keys.OptionSyntax;
import io.kinesisefo.table.row.BadRowRules;
import io.kinesisefo.table.row.Rows;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/** Makes the source of a table with {@code 'connector' = 'kinesis-efo'}. */
@Internal
public final class KinesisEfoTableFactory implements DynamicTableSourceFactory {
  static final String IDENTIFIER = "kinesis-efo";

  private static final ConfigOption<String> UID = key("scan.uid").stringType().noDefaultValue();
  private static final ConfigOption<Boolean> COMPATIBLE_PLAN =
      key("scan.compatible-plan").booleanType().defaultValue(false);

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(FactoryUtil.FORMAT);
  }

  /** The builder's options are not listed, or Flink would parse them by its own, stricter rules. */
  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(
        FactoryUtil.SOURCE_PARALLELISM,
        UID,
        COMPATIBLE_PLAN,
        PayloadOptions.WRAPPER,
        PayloadOptions.SPLIT,
        PayloadOptions.MAX_INFLATED_SIZE);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    try {
      return create(context);
    } catch (RuntimeException | LinkageError e) {
      return new RefusedTableSource(context.getObjectIdentifier().asSummaryString(), e);
    }
  }

  private DynamicTableSource create(Context context) {
    Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
    // This goes before Flink's own check, since it knows the nearest valid key and the legacy ones.
    boolean emit = SourceConfig.parse(options, OptionSyntax.SQL).emitBadRecords;

    FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
    Rows rows =
        new Rows(
            helper.discoverDecodingFormat(DeserializationFormatFactory.class, FactoryUtil.FORMAT),
            options,
            emit,
            context.getCatalogTable().getResolvedSchema());
    helper.validateExcept("stream.", "source.", "aws.", "retry-strategy.", "sink.");

    String table = context.getObjectIdentifier().asSummaryString();
    ReadableConfig own = helper.getOptions();
    BadRowRules.check(context.getCatalogTable(), emit, own.get(COMPATIBLE_PLAN));
    SourceWatermark.check(
        context.getCatalogTable().getResolvedSchema(), options, own.get(COMPATIBLE_PLAN));
    if (emit) {
      // The rows' deserializer does the emitting, so the source itself meets no bad record.
      options.remove(KinesisEfoOptions.ON_BAD_RECORD.key());
    }
    Integer parallelism = own.getOptional(FactoryUtil.SOURCE_PARALLELISM).orElse(null);
    Scan scan =
        new Scan(table, options, uid(context, own, table), parallelism, context.getConfiguration());
    return own.get(COMPATIBLE_PLAN)
        ? new CompatibleTableSource(scan, rows)
        : new PushDownTableSource(scan, rows);
  }

  /**
   * A batch job has no savepoints. Apache's connectors set no uid, and every later operator's id
   * depends on the source's.
   */
  private static @Nullable String uid(Context context, ReadableConfig own, String table) {
    boolean batch =
        context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
    String byDefault = own.get(COMPATIBLE_PLAN) ? null : IDENTIFIER + ":" + table;
    return batch ? null : own.getOptional(UID).orElse(byDefault);
  }
}
