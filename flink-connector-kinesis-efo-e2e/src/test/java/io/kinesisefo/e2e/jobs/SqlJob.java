package io.kinesisefo.e2e.jobs;

import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Runs each of its arguments as a statement, or as {@code SET key=value}. */
public final class SqlJob {
  private SqlJob() {}

  public static void main(String[] statements) {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inStreamingMode());
    for (String statement : statements) {
      if (statement.startsWith("SET ")) {
        String[] option = statement.substring("SET ".length()).split("=", 2);
        tables.getConfig().set(option[0], option[1]);
      } else {
        tables.executeSql(statement);
      }
    }
  }
}
