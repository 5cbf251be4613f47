package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_LIFECYCLE;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.config.keys.OptionValues.invalid;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.KinesisEfoOptions.ConsumerLifecycle;
import io.kinesisefo.config.keys.OptionValues;
import io.kinesisefo.split.Arn;
import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** The enhanced fan-out consumer, and who registers it. Immutable. */
@Internal
public final class ConsumerConfig implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * The consumer's name on every stream, with any placeholders until {@link #forJob}. Empty if
   * {@link #arns} takes its place.
   */
  public final String name;

  /** Registered consumers, by stream ARN. */
  public final Map<String, String> arns;

  /** Whether the name has the job's id, so that nobody else can have chosen it. */
  public final boolean isUnique;

  /**
   * What a checkpoint keeps of the consumer, or null for nothing: a name that placeholders made, or
   * a mark that only this job has for a chosen name that it is to deregister.
   */
  public final @Nullable String stored;

  public final boolean register;

  /**
   * Whether to deregister it on close. {@link #forJob} settles the default for a generated name.
   */
  public final boolean deregister;

  public final long deregisterTimeoutMillis;

  private final boolean hasLifecycle;
  private final long builtAt;

  ConsumerConfig(
      OptionValues values,
      StreamSelection streams,
      ConsumerLifecycle lifecycle,
      long deregisterTimeoutMillis,
      long builtAt) {
    this.builtAt = builtAt;
    values.exclude(CONSUMER_NAME, CONSUMER_ARN);
    boolean byArn = values.has(CONSUMER_ARN);
    checkArgument(
        !byArn || lifecycle == ConsumerLifecycle.SELF_MANAGED || !values.has(CONSUMER_LIFECYCLE),
        "A consumer given by source.efo.consumer.arn is never registered or deregistered. "
            + "Remove source.efo.lifecycle, or use source.efo.consumer.name.");
    name = byArn ? "" : parseName(values);
    arns = byArn ? parseArns(values, streams) : Map.of();
    register = !byArn && lifecycle != ConsumerLifecycle.SELF_MANAGED;
    checkArgument(
        register || !name.contains(ConsumerName.JOB_ID),
        "Nobody can register a consumer with {job_id} in its name before the job starts. "
            + "Remove source.efo.lifecycle, or that placeholder.");
    isUnique = false;
    stored = null;
    hasLifecycle = values.has(CONSUMER_LIFECYCLE);
    deregister = lifecycle == ConsumerLifecycle.JOB_MANAGED;
    this.deregisterTimeoutMillis = deregisterTimeoutMillis;
  }

  private ConsumerConfig(ConsumerConfig template, Map<String, String> job) {
    builtAt = template.builtAt;
    name = ConsumerName.resolve(template.name, job, builtAt);
    arns = template.arns;
    isUnique = ConsumerName.isUnique(template.name, job);

    register = template.register;
    hasLifecycle = template.hasLifecycle;
    // By default a consumer is kept only if a later job can get the same name.
    deregister = hasLifecycle ? template.deregister : isUnique;
    deregisterTimeoutMillis = template.deregisterTimeoutMillis;
    if (deregister && !isUnique) {
      stored = ConsumerName.mark(name, job);
    } else {
      stored = register && ConsumerName.hasPlaceholder(template.name) ? name : null;
    }
  }

  /**
   * Fills in the placeholders.
   *
   * @param job the variables of the enumerator's metric group, which are all that Flink tells an
   *     enumerator of its job
   */
  public ConsumerConfig forJob(Map<String, String> job) {
    return new ConsumerConfig(this, job);
  }

  /** Any placeholder can come to stand for the job's id, and such a consumer goes with its job. */
  public boolean mayDeregister() {
    return deregister || (ConsumerName.hasPlaceholder(name) && register);
  }

  /** What a stream's consumer is looked up by. */
  public String nameOrArn(String streamArn) {
    return arns.getOrDefault(streamArn, name);
  }

  /** Its name on this stream, however the options give it. */
  public String nameOn(String streamArn) {
    return Arn.consumerName(nameOrArn(streamArn));
  }

  private static String parseName(OptionValues values) {
    checkArgument(
        values.has(CONSUMER_NAME),
        "Enhanced fan-out needs a consumer. Set source.efo.consumer.name (or "
            + "source.efo.consumer.arn), or set source.reader.type to POLLING.");
    return ConsumerName.validate(values.text(CONSUMER_NAME));
  }

  private static Map<String, String> parseArns(OptionValues values, StreamSelection streams) {
    Map<String, String> byStream = new TreeMap<>();
    for (String arn : values.list(CONSUMER_ARN)) {
      if (!Arn.isConsumer(arn)) {
        throw invalid(CONSUMER_ARN, arn, "Write STREAM_ARN/consumer/NAME:CREATION_TIME.");
      }
      String other = byStream.put(Arn.of(arn).streamArn(), arn);
      if (other != null && !other.equals(arn)) {
        throw invalid(CONSUMER_ARN, arn, "Its stream also has " + other + ". Keep one.");
      }
    }
    streams.requireAll(CONSUMER_ARN, byStream.keySet());
    for (String stream : streams.arns) {
      checkArgument(
          byStream.containsKey(stream),
          "Option source.efo.consumer.arn has no consumer for %s. Give one for each stream.",
          stream);
    }
    return Collections.unmodifiableMap(byStream);
  }
}
