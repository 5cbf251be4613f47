package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/** The SQL job: every column of a table of JSON orders goes past the probe, into a black hole. */
public final class Query {
  private static final String COLUMNS =
      "id BIGINT NOT NULL, customer STRING, product STRING, quantity INT, price DOUBLE,"
          + " currency STRING, city STRING, paid BOOLEAN,"
          + " arrived TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',"
          + " shard STRING METADATA FROM 'shard-id',"
          + " sequence_number STRING METADATA FROM 'sequence-number',"
          + " partition_key STRING METADATA FROM 'partition-key'";

  private Query() {}

  /** The orders that a run repeats, of about 150 bytes each. An order's id is its index. */
  static byte[][] orders() {
    byte[][] orders = new byte[Traffic.DISTINCT][];
    Arrays.setAll(
        orders,
        id ->
            String.format(
                    Locale.ROOT,
                    "{\"id\":%d,\"customer\":\"customer-%010d\",\"product\":\"product-%06d\","
                        + "\"quantity\":%d,\"price\":%.2f,\"currency\":\"EUR\","
                        + "\"city\":\"Amsterdam\",\"paid\":%b}",
                    id,
                    id * 7919,
                    id * 31,
                    id % 9,
                    id * 0.37,
                    id % 2 == 0)
                .getBytes(UTF_8));
    return orders;
  }

  static void addTo(StreamExecutionEnvironment env, Map<String, String> sourceOptions) {
    String options =
        sourceOptions.entrySet().stream()
            .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
            .collect(joining(", "));
    StreamTableEnvironment sql = StreamTableEnvironment.create(env);
    sql.createTemporarySystemFunction("probe", ProbeFunction.class);
    sql.executeSql(
        "CREATE TABLE orders (" + COLUMNS + ") WITH ('format' = 'json', " + options + ")");
    sql.executeSql(
        "CREATE TABLE nowhere ("
            + COLUMNS.replaceAll(" METADATA FROM '[^']+'", "")
            + ") WITH ('connector' = 'blackhole')");
    sql.createStatementSet()
        .addInsertSql("INSERT INTO nowhere SELECT * FROM orders WHERE probe(id)")
        .attachAsDataStream();
  }

  /** Shows a row to the probe. It is public because Flink's generated code calls it. */
  public static final class ProbeFunction extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public boolean eval(long id) throws InterruptedException {
      return Probe.INSTANCE.accept(id, 0);
    }
  }
}
