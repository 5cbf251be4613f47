package io.kinesisefo.table.row;

import static io.kinesisefo.KinesisEfoOptions.ON_BAD_RECORD;
import static java.util.stream.Collectors.toList;
import static org.apache.flink.util.Preconditions.checkArgument;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogTable;

/** Refuses a table whose bad rows could not be made, or could not be told from good ones. */
@Internal
public final class BadRowRules {
  private static final Set<String> MARKS = Set.of(Metadata.ERROR.key(), Metadata.RAW_PAYLOAD.key());

  private BadRowRules() {}

  public static void check(ResolvedCatalogTable table, boolean emit, boolean compatiblePlan) {
    Map<String, String> options = table.getOptions();
    List<Column> columns = table.getResolvedSchema().getColumns();
    boolean marked = columns.stream().anyMatch(BadRowRules::isMark);
    if (!emit) {
      // A hint may turn EMIT off for one query, so only a missing option is taken for a mistake.
      checkArgument(
          !marked || options.containsKey(ON_BAD_RECORD.key()),
          "The metadata columns 'error' and 'raw-payload' are filled only for bad records. "
              + "Set source.on-bad-record to EMIT, or remove them.");
      return;
    }
    require(
        marked,
        "a query could not tell bad rows from good ones. "
            + "Add the column `error` STRING METADATA VIRTUAL.");
    List<String> notNull =
        columns.stream()
            .filter(column -> !column.getDataType().getLogicalType().isNullable())
            .filter(BadRowRules::mayBeNull)
            .map(Column::getName)
            .collect(toList());
    require(
        notNull.isEmpty(),
        ("the columns " + notNull + " can be NULL. ")
            + "Remove their NOT NULL, and any PRIMARY KEY over them.");
    options.forEach(
        (key, value) ->
            require(
                !(key.endsWith(".ignore-parse-errors") && Boolean.parseBoolean(value.strip())),
                key + " would hide the bad records. Remove it."));
    require(
        !compatiblePlan,
        "a job's plan differs from the one that scan.compatible-plan is to keep. "
            + "Remove one of the two.");
  }

  private static boolean isMark(Column column) {
    return metadataKey(column).filter(MARKS::contains).isPresent();
  }

  private static boolean mayBeNull(Column column) {
    return column.isPhysical()
        || metadataKey(column).filter(key -> !Metadata.isInEveryRow(key)).isPresent();
  }

  private static Optional<String> metadataKey(Column column) {
    if (!(column instanceof Column.MetadataColumn)) {
      return Optional.empty();
    }
    return ((Column.MetadataColumn) column)
        .getMetadataKey()
        .or(() -> Optional.of(column.getName()));
  }

  private static void require(boolean holds, String otherwise) {
    checkArgument(holds, "With source.on-bad-record set to EMIT, " + otherwise);
  }
}
