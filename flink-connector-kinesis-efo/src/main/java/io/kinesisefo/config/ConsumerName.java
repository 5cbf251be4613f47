package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_NAME;
import static io.kinesisefo.config.keys.OptionValues.invalid;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.util.Preconditions.checkState;

import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** The rules for {@code source.efo.consumer.name}, and what its placeholders stand for. */
@Internal
public final class ConsumerName {
  public static final String JOB_ID = "{job_id}";
  public static final String JOB_NAME = "{job_name}";

  private static final Pattern PLACEHOLDER = Pattern.compile("\\{job_(id|name)}");
  private static final String MARK = "own-consumer.";
  private static final int LONGEST = 128;
  private static final int SOURCE_DIGITS = 8;
  private static final int NAME_DIGITS = 12;

  /** The length of what {@link #JOB_ID} stands for. Every placeholder must have this much room. */
  private static final int ROOM = 32 + 1 + SOURCE_DIGITS;

  private static final Pattern RESOLVED_ID = Pattern.compile("[0-9a-f]{32}-[0-9a-f]{8}");

  /** What Flink calls a job that has no name. Many jobs get the same, so it identifies none. */
  private static final Pattern FLINKS_DEFAULTS =
      Pattern.compile(
          "(?s)|collect|Data ?Stream Collect|insert-into_.*|\\(*(SELECT|VALUES|WITH)\\s.*"
              + "|Flink (Streaming|Batch|Exec Table) Job|Flink (Java )?Job at .*");

  private ConsumerName() {}

  public static boolean hasPlaceholder(String template) {
    return PLACEHOLDER.matcher(template).find();
  }

  /** Whether {@link #JOB_ID} has gone into this name. */
  public static boolean hasJobId(String name) {
    return RESOLVED_ID.matcher(name).find();
  }

  public static boolean isMark(String stored) {
    return stored.startsWith(MARK);
  }

  /** Puts this text in the place of every placeholder. */
  public static String fill(String template, String text) {
    return PLACEHOLDER.matcher(template).replaceAll(Matcher.quoteReplacement(text));
  }

  /** Refuses a template from which some job would get a name that Kinesis refuses. */
  static String validate(String template) {
    String longest = fill(template, "x".repeat(ROOM));
    if (longest.contains("{") || longest.contains("}")) {
      throw invalid(CONSUMER_NAME, template, "The only placeholders are {job_id} and {job_name}.");
    }
    if (!longest.matches("[\\w.-]{1," + LONGEST + "}")) {
      throw invalid(
          CONSUMER_NAME,
          template,
          "Use up to 128 letters, digits and _ . - "
              + (hasPlaceholder(template)
                  ? "and count " + ROOM + " for each placeholder."
                  : "or give an ARN in " + CONSUMER_ARN.key() + "."));
    }
    return template;
  }

  /**
   * Whether no other job or source gets the name that this one gets.
   *
   * @param job the variables of the enumerator's metric group
   */
  static boolean isUnique(String template, Map<String, String> job) {
    return template.contains(JOB_ID)
        || (template.contains(JOB_NAME)
            && FLINKS_DEFAULTS.matcher(variable(job, "<job_name>")).matches());
  }

  /**
   * Stands in a checkpoint for a chosen name that this job has registered. It is a legal name that
   * no consumer has, as an earlier release would try to deregister it.
   */
  static String mark(String name, Map<String, String> job) {
    return MARK + digest(job.get("<job_id>") + name, 32);
  }

  static String resolve(String template, Map<String, String> job, long builtAt) {
    if (!hasPlaceholder(template)) {
      return template;
    }
    // The job's id alone is not enough. Its sources share it, and in application mode with high
    // availability so do all deployments with one cluster id.
    String source = variable(job, "<operator_id>") + (builtAt == SourceConfig.NEVER ? "" : builtAt);
    String id = variable(job, "<job_id>") + "-" + digest(source, SOURCE_DIGITS);
    if (!template.contains(JOB_NAME) || (!template.contains(JOB_ID) && isUnique(template, job))) {
      return fill(template, id);
    }
    String withId = template.replace(JOB_ID, id);
    String rest = withId.replace(JOB_NAME, "");
    int uses = (withId.length() - rest.length()) / JOB_NAME.length();
    return withId.replace(
        JOB_NAME, legal(variable(job, "<job_name>"), (LONGEST - rest.length()) / uses));
  }

  /** A name that has to be changed gets a digest of the original, so that no two become one. */
  private static String legal(String jobName, int room) {
    String cleaned = jobName.replaceAll("[^\\w.-]+", "_");
    if (cleaned.equals(jobName) && jobName.length() <= room) {
      return jobName;
    }
    int kept = Math.min(cleaned.length(), room - NAME_DIGITS - 1);
    return cleaned.substring(0, kept) + "-" + digest(jobName, NAME_DIGITS);
  }

  private static String digest(String text, int digits) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8))
        .toString()
        .replace("-", "")
        .substring(0, digits);
  }

  private static String variable(Map<String, String> job, String name) {
    String value = job.getOrDefault(name, "");
    checkState(
        job.containsKey(name),
        "Option %s has a placeholder, but the source does not run in a Flink job that tells it %s."
            + " Use a name without one.",
        CONSUMER_NAME.key(),
        name);
    return value;
  }
}
