package io.kinesisefo.config;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Refuses two sources of one job that would subscribe to a stream as the same consumer, and so
 * evict each other. A job's enumerators all run in one JVM, each on a thread of its own.
 */
@Internal
public final class ConsumerClaims {
  private static final Map<Object, Claim> CLAIMS = new HashMap<>();

  private ConsumerClaims() {}

  /** Whether two sources in one job would have the same consumer on some stream. */
  public static boolean clash(SourceConfig a, SourceConfig b) {
    return clash(a.consumer, a.streams, b.consumer, b.streams);
  }

  private static boolean clash(
      @Nullable ConsumerConfig a,
      StreamSelection aStreams,
      @Nullable ConsumerConfig b,
      StreamSelection bStreams) {
    if (a == null || b == null || a.name.contains(ConsumerName.JOB_ID)) {
      return false;
    }
    // Whether two different patterns will match one stream cannot be told.
    if (aStreams.pattern != null && bStreams.pattern != null) {
      return aStreams.pattern.pattern().equals(bStreams.pattern.pattern())
          && aStreams.region.equals(bStreams.region)
          && a.name.equals(b.name);
    }
    return Stream.concat(aStreams.arns.stream(), bStreams.arns.stream())
        .filter(stream -> aStreams.contains(stream) && bStreams.contains(stream))
        .anyMatch(stream -> a.nameOn(stream).equals(b.nameOn(stream)));
  }

  /**
   * Holds a source's consumer until {@link #release}.
   *
   * @param job the variables of the enumerator's metric group
   */
  public static synchronized void claim(
      Object enumerator, SourceConfig config, Map<String, String> job) {
    if (config.consumer == null || !job.containsKey("<job_id>")) {
      return;
    }
    Claim mine = new Claim(config.consumer.forJob(job), config.streams, job);
    for (Claim other : CLAIMS.values()) {
      if (other.shares("<job_id>", mine)
          && !other.shares("<operator_id>", mine)
          && clash(other.consumer, other.streams, mine.consumer, mine.streams)) {
        throw new IllegalStateException(
            String.format(
                "This job's sources '%s' and '%s' read a stream as the same consumer, so they would "
                    + "evict each other. Give each its own source.efo.consumer.name, put {job_id} "
                    + "in the name, or read the stream once.",
                other.job.get("<operator_name>"), job.get("<operator_name>")));
      }
    }
    CLAIMS.put(enumerator, mine);
  }

  public static synchronized void release(Object enumerator) {
    CLAIMS.remove(enumerator);
  }

  private static final class Claim {
    final ConsumerConfig consumer;
    final StreamSelection streams;
    final Map<String, String> job;

    Claim(ConsumerConfig consumer, StreamSelection streams, Map<String, String> job) {
      this.consumer = consumer;
      this.streams = streams;
      this.job = job;
    }

    boolean shares(String variable, Claim other) {
      return Objects.equals(job.get(variable), other.job.get(variable));
    }
  }
}
