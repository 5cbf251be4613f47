package io.kinesisefo.table;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;

import io.kinesisefo.config.ConsumerClaims;
import io.kinesisefo.config.ConsumerName;
import io.kinesisefo.config.SourceConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.WeakHashMap;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The sources that one statement, or one statement set, has made so far. It keeps their uids and
 * their consumers apart. Only the thread that plans the statement uses it.
 */
final class JobScans {
  /**
   * The planner sets this while it translates a statement. No public interface tells one statement
   * from the next. Without it, Flink refuses a second uid and the enumerator a shared consumer.
   */
  private static final ConfigOption<Long> STATEMENT =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  private static final Map<StreamExecutionEnvironment, JobScans> LATEST = new WeakHashMap<>();

  private final @Nullable Long statement;
  private final List<Map.Entry<String, SourceConfig>> subscribers = new ArrayList<>();
  private final Map<String, List<Map.Entry<Map<String, String>, Transformation<?>>>> byUid =
      new HashMap<>();

  private JobScans(@Nullable Long statement) {
    this.statement = statement;
  }

  static synchronized JobScans of(Scan scan, StreamExecutionEnvironment env) {
    Long statement = scan.environment.getOptional(STATEMENT).orElse(null);
    JobScans scans = LATEST.get(env);
    if (scans == null || statement == null || !statement.equals(scans.statement)) {
      scans = new JobScans(statement);
      LATEST.put(env, scans);
    }
    return scans;
  }

  /** Gives a source a consumer of its own if an earlier one has taken the one in its options. */
  void settleConsumer(String table, Map<String, String> options) {
    SourceConfig config = SourceConfig.parse(options);
    for (Map.Entry<String, SourceConfig> other : subscribers) {
      if (config.consumer != null && ConsumerClaims.clash(other.getValue(), config)) {
        if (!config.consumer.register) {
          throw new ValidationException(
              String.format(
                  "Two scans, of %s and of %s, read a stream as the same consumer, so they would "
                      + "evict each other. Give one of them another consumer, or set its "
                      + "source.reader.type to POLLING.",
                  other.getKey(), table));
        }
        options.put(CONSUMER_NAME.key(), config.consumer.name + "-" + ConsumerName.JOB_ID);
        return;
      }
    }
    subscribers.add(Map.entry(table, config));
  }

  /**
   * A scan that is alone with its uid keeps it. Those that share one each add a digest of the
   * options that set them apart, so their order in the query cannot give one the other's state.
   */
  void settleUid(String uid, Map<String, String> options, Transformation<?> source) {
    List<Map.Entry<Map<String, String>, Transformation<?>>> alike =
        byUid.computeIfAbsent(uid, key -> new ArrayList<>());
    alike.add(Map.entry(options, source));
    List<Map<String, String>> all = alike.stream().map(Map.Entry::getKey).collect(toList());
    Map<String, Integer> twins = new HashMap<>();
    for (Map.Entry<Map<String, String>, Transformation<?>> each : alike) {
      Map<String, String> own = new TreeMap<>(each.getKey());
      own.entrySet()
          .removeIf(option -> all.stream().allMatch(other -> other.entrySet().contains(option)));
      String text = own.toString() + twins.merge(own.toString(), 1, Integer::sum);
      String digest = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, 8);
      each.getValue().setUid(alike.size() == 1 ? uid : uid + "#" + digest);
    }
  }
}
