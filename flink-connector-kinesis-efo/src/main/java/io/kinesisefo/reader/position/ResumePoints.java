package io.kinesisefo.reader.position;

import io.kinesisefo.kinesis.FailureRules.Confirmation;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.StartingPosition;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where a feed connects. A position offers up to three ways to resume: its continuation
 * number, its last record, and a time. When Kinesis refuses one, the next is tried. Each starts at
 * or before the position, and what was emitted already is skipped by its number.
 */
final class ResumePoints {
  /** A last record's number gets a second try, since starting by time reads a minute again. */
  private static final int TRIES_BEFORE_TIME = 2;

  /** By number: how often Kinesis has refused it since the last batch. */
  private final Map<String, Integer> refusals = new HashMap<>();

  private final Confirmation invalid = new Confirmation();
  private @Nullable String lostNumber;
  private boolean byTime;

  /**
   * Returns the best way that is left.
   *
   * @param jump where a replay wants to go on instead of right after the position
   */
  StartingPosition choose(
      Position position, @Nullable StartingPosition jump, boolean hasContinuations) {
    byTime = false;
    if (lostNumber != null) {
      return StartingPosition.TRIM_HORIZON;
    }
    if (jump != null) {
      return jump;
    }
    String continuation = position.continuation();
    if (hasContinuations && continuation != null && !refusals.containsKey(continuation)) {
      return StartingPosition.after(continuation);
    }
    String last = position.lastSequenceNumber();
    long arrival = position.lastArrivalMillis();
    long millis = Math.max(position.startMillis(), arrival - Cursor.TIME_MARGIN_MILLIS);
    // GetRecords crosses empty time slowly, so a shard that has long been quiet starts by time.
    boolean quiet = position.startMillis() > Math.max(0, arrival);
    boolean refused = refusals.getOrDefault(last, 0) >= TRIES_BEFORE_TIME;
    byTime = last != null && millis > 0 && (quiet || refused);
    return last == null || byTime ? StartingPosition.atTime(millis) : position.start(false);
  }

  /** Whether the last choice was a time in place of a number. A re-created stream would take it. */
  boolean choseTimeForNumber() {
    return byTime;
  }

  /**
   * Notes that Kinesis has refused a number.
   *
   * @param isInvalid whether Kinesis blamed the number itself, and did not say "not found"
   */
  void refused(String number, boolean isInvalid) {
    // A number is tried a third time only if no other way is left.
    boolean lastResort = refusals.merge(number, 1, Integer::sum) > TRIES_BEFORE_TIME;
    if (!isInvalid) {
      invalid.reset();
    } else if (invalid.confirm() && lastResort) {
      lostNumber = number;
    }
  }

  /** The number that was given up on. The feed then starts at the shard's oldest record. */
  @Nullable String lostNumber() {
    return lostNumber;
  }

  /** A batch has come, so the next connection tries the best way again. */
  void reset() {
    refusals.clear();
    invalid.reset();
    lostNumber = null;
    byTime = false;
  }
}
