package io.kinesisefo.kinesis;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.loop.Loop;
import io.kinesisefo.loop.SparingLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Judges the failures of every call and of both feeds, by three rules.
 *
 * <ol>
 *   <li>No irreversible step is taken on one reply. Whoever is about to report a loss or drop a
 *       position asks again, until a {@link Confirmation} is complete.
 *   <li>A permanent failure is not retried for ever. A {@link Backoff} fails the job with the cause
 *       and the remedy.
 *   <li>A transient failure never fails a job that has once worked. It is retried with warnings,
 *       and with a time limit only in a stream's first listing and in a replay.
 * </ol>
 *
 * <p>{@link FailureKind} says which failures are transient. Only the loop's owner uses this class.
 */
@Internal
public final class FailureRules {
  private static final long LONGEST_PAUSE_MILLIS = 8_000;
  private static final long WARN_AFTER_MILLIS = 6_000;
  private static final long DENIED_PAUSE_MILLIS = 1_000;

  /** Denials this far apart, with another outcome between them, are separate incidents. */
  private static final long DENIAL_GAP_MILLIS = 20_000;

  // A reply that should not repeat fails the job once it has come this often and for this long.
  private static final int MOST_REPEATS = 5;
  private static final long LONGEST_REPEATING_MILLIS = 60_000;

  private final SourceConfig config;
  private final Loop loop;
  private final SparingLog log;
  private final Random random;

  public FailureRules(SourceConfig config, Loop loop, SparingLog log, Random random) {
    this.config = config;
    this.loop = loop;
    this.log = log.of(FailureRules.class);
    this.random = random;
  }

  /** For the calls of one state machine. The subject's {@code toString} names what they hold up. */
  public Calls newCalls(Object subject) {
    return new Calls(loop, this, subject);
  }

  /** For the attempts at one call. The subject's {@code toString} names what it holds up. */
  public Backoff newBackoff(Object subject, long firstPauseMillis) {
    return new Backoff(subject, firstPauseMillis);
  }

  long startupTimeoutMillis() {
    return config.startupTimeoutMillis;
  }

  /** Words the failure of a job that has waited for source.startup.timeout in vain. */
  public String startupTimedOut(Object subject, String missing, @Nullable KinesisFailure last) {
    return String.format(
        "Cannot read %s. %s within %s (source.startup.timeout). %s",
        subject,
        missing,
        TimeUtils.formatWithHighestUnit(Duration.ofMillis(config.startupTimeoutMillis)),
        last == null
            ? FailureKind.RETRYABLE.remedy("", "")
            : last.getMessage() + ". " + last.remedy());
  }

  /** Counts replies in a row that all say the same thing. Three confirm it. */
  public static final class Confirmation {
    private static final int REPLIES = 3;

    private int replies;

    /** Counts one more such reply, and returns whether it can now be believed. */
    public boolean confirm() {
      replies = Math.min(REPLIES, replies + 1);
      return replies == REPLIES;
    }

    /** How long to wait before asking again, so that the three replies span two seconds. */
    public long pauseMillis() {
      return replies <= 1 ? 500 : 1_500;
    }

    /** A reply has said otherwise. */
    public void reset() {
      replies = 0;
    }
  }

  /** How often one type of failure has come since the last success, and when it first did. */
  private static final class Repeats {
    private final long since;
    private int count;

    private Repeats(long since) {
      this.since = since;
    }
  }

  /** Follows the failures of one call: how long to pause, when to warn and when to give up. */
  public final class Backoff {
    private final Object subject;
    private final long firstPauseMillis;
    private int failures;
    private long failingSince;
    private boolean warned;
    private final Map<String, Repeats> repeatsByType = new HashMap<>();
    private final Confirmation denied = new Confirmation();
    private boolean justDenied;
    private long deniedSince;
    private long lastDeniedAt;

    private Backoff(Object subject, long firstPauseMillis) {
      this.subject = subject;
      this.firstPauseMillis = firstPauseMillis;
    }

    /** Only records prove that a denial is over, since an empty batch needs no KMS key. */
    public void succeeded(boolean withRecords) {
      if (warned) {
        warned = false;
        long seconds = (loop.now() - failingSince) / 1000;
        log.info(
            "recoveries",
            "Recovered " + subject + " after " + seconds + " s and " + failures + " failed calls.");
      }
      failures = 0;
      repeatsByType.clear();
      justDenied = false;
      if (withRecords) {
        lastDeniedAt = 0;
      }
    }

    /** Returns the pause before the next attempt, or throws if there is to be none. */
    public long pauseAfter(KinesisFailure failure) {
      long now = loop.now();
      if (failures++ == 0) {
        failingSince = now;
      }
      long seconds = (now - failingSince) / 1000;
      if (now - failingSince >= config.retryTimeoutMillis) {
        throw giveUp(failure, "Gave up after " + seconds + " s (source.replay.timeout). ");
      }
      FailureKind.Outlook outlook = failure.kind().outlook();
      if (outlook == FailureKind.Outlook.NEEDS_OPERATOR) {
        countDenial(failure, now);
      } else if (outlook == FailureKind.Outlook.SHOULD_NOT_REPEAT) {
        countRepeat(failure, now);
      }
      justDenied = outlook == FailureKind.Outlook.NEEDS_OPERATOR;
      if (now - failingSince >= WARN_AFTER_MILLIS) {
        warned = true;
        log.warn(
            failure.operation() + " " + failure.type(),
            String.format(
                "Retrying for %s s now, which holds up %s: %s. If it lasts: %s",
                seconds, subject, failure.getMessage(), failure.remedy()));
      }
      long pause = pause(failure);
      return pause + random.nextInt((int) pause / 2 + 1);
    }

    /** A new policy takes some seconds to spread, so the first denials are not final. */
    private void countDenial(KinesisFailure failure, long now) {
      if (!justDenied && now - lastDeniedAt > DENIAL_GAP_MILLIS) {
        deniedSince = now;
        denied.reset();
      }
      lastDeniedAt = now;
      // A task that was blocked for the whole time-out has not asked again yet.
      boolean confirmed = denied.confirm() || config.deniedTimeoutMillis == 0;
      if (confirmed && now - deniedSince >= config.deniedTimeoutMillis) {
        throw giveUp(failure, "");
      }
    }

    /** Each type counts alone, since mending one may take several attempts. */
    private void countRepeat(KinesisFailure failure, long now) {
      Repeats repeats = repeatsByType.computeIfAbsent(failure.type(), type -> new Repeats(now));
      if (++repeats.count >= MOST_REPEATS && now - repeats.since >= LONGEST_REPEATING_MILLIS) {
        throw giveUp(failure, "That has happened " + repeats.count + " times, with no progress. ");
      }
    }

    private long pause(KinesisFailure failure) {
      if (justDenied) {
        return DENIED_PAUSE_MILLIS;
      }
      if (failure.kind() == FailureKind.IN_USE && failures <= 5) {
        return firstPauseMillis; // An earlier subscription blocks ours for five seconds only.
      }
      return Math.min(LONGEST_PAUSE_MILLIS, firstPauseMillis << Math.min(failures - 1, 10));
    }

    private FlinkRuntimeException giveUp(KinesisFailure failure, String reason) {
      return new FlinkRuntimeException(
          "Cannot read " + subject + ". " + failure.getMessage() + ". " + reason + failure.remedy(),
          failure);
    }
  }
}
