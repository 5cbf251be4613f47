package io.kinesisefo.loop;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.annotation.Internal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log of a reader or an enumerator, which no number of shards can flood. Each line has a topic
 * from a small, fixed set. What a topic has too much of is counted, and logged at DEBUG. Owner
 * thread only.
 */
@Internal
public final class SparingLog {
  private static final long INTERVAL_MILLIS = 30_000;
  private static final int LINES_PER_INTERVAL = 100;

  /**
   * An exception's message may quote a whole payload, which would not fit in one of Flink's RPCs.
   */
  private static final int LONGEST_MESSAGE = 8_000;

  private final Logger logger;

  // All the logs of one reader or enumerator share these.
  private final Map<String, SparingLog> byName;
  private final Map<String, Limit> recurring;
  private final Map<String, Limit> series;
  private final Loop loop;
  private final String prefix;
  private final Consumer<Line> copies;

  /**
   * Each line begins with the job and the source, since a cluster's log mixes those of many.
   *
   * @param variables those of the owner's metric group
   * @param copies gets each line that is logged above DEBUG
   */
  public SparingLog(Loop loop, Map<String, String> variables, Consumer<Line> copies) {
    logger = LoggerFactory.getLogger(SparingLog.class);
    byName = new HashMap<>();
    recurring = new HashMap<>();
    series = new HashMap<>();
    this.loop = loop;
    this.copies = copies;
    String job = variables.get("<job_id>");
    String subtask = variables.get("<subtask_index>");
    prefix =
        job == null
            ? ""
            : ("[job " + job + ", " + variables.get("<operator_name>"))
                + (subtask == null ? "] " : ", subtask " + subtask + "] ");
  }

  private SparingLog(SparingLog shared, String name) {
    logger = LoggerFactory.getLogger(name);
    byName = shared.byName;
    recurring = shared.recurring;
    series = shared.series;
    loop = shared.loop;
    prefix = shared.prefix;
    copies = shared.copies;
  }

  /** A log under this class's name, with the same limits. */
  public SparingLog of(Class<?> owner) {
    return named(owner.getName());
  }

  private SparingLog named(String name) {
    return byName.computeIfAbsent(name, unused -> new SparingLog(this, name));
  }

  /** Logs at most one line of the topic in an interval. The next says how many were left out. */
  public void warn(String topic, String message) {
    recur(line(Kind.RECURRING, topic, message, 0));
  }

  /**
   * Logs the topic's first lines in an interval, and a count of the others after it.
   *
   * @param topic what the lines tell of, as a plural that can follow that count
   */
  public void info(String topic, String message) {
    add(line(Kind.INFO, topic, message, 0));
  }

  /** The same for warnings of which each tells something new. */
  public void warnOfEach(String topic, String message) {
    add(line(Kind.WARNING, topic, message, 0));
  }

  /** Logs a line that a subtask has logged. All subtasks share its topic's limit. */
  public void relay(int subtask, Line line) {
    String message = "Subtask " + subtask + ": " + line.message;
    SparingLog log = named(line.logger);
    if (line.kind == Kind.RECURRING) {
      log.recur(log.line(line.kind, "relayed " + line.topic, message, line.alike));
    } else {
      log.add(log.line(line.kind, line.topic, message, 0));
    }
  }

  private Line line(Kind kind, String topic, String message, long alike) {
    return new Line(logger.getName(), kind, topic, message, alike);
  }

  private void recur(Line line) {
    Limit limit = recurring.computeIfAbsent(line.topic, unused -> new Limit());
    if (loop.now() < limit.intervalEnd) {
      limit.leftOut += 1 + line.alike;
      logger.debug("{}{}", prefix, line.message);
    } else {
      write(line(line.kind, line.topic, line.message, line.alike + limit.leftOut));
      limit.restart(0);
    }
  }

  private void add(Line line) {
    Limit limit = series.computeIfAbsent(line.topic, unused -> new Limit());
    if (loop.now() >= limit.intervalEnd && limit.leftOut == 0) {
      limit.restart(LINES_PER_INTERVAL);
    }
    if (limit.room > 0) {
      limit.room--;
      write(line);
      return;
    }
    logger.debug("{}{}", prefix, line.message);
    limit.last = line.message;
    if (limit.leftOut++ == 0) {
      loop.schedule(limit.intervalEnd - loop.now(), () -> summarize(line, limit));
    }
  }

  /** The next interval has no room, so a flood that goes on costs one line in each. */
  private void summarize(Line first, Limit limit) {
    String count = limit.leftOut + " more " + first.topic + " are logged at DEBUG. The last: ";
    // A topic of its own keeps the JobManager from taking a subtask's count for one more line.
    write(line(first.kind, "counts of " + first.topic, count + limit.last, 0));
    limit.restart(0);
  }

  private void write(Line line) {
    String count = line.alike == 0 ? "" : " (" + line.alike + " more alike)";
    if (line.kind == Kind.INFO) {
      logger.info("{}{}", prefix, line.message);
    } else {
      logger.warn("{}{}{}", prefix, line.message, count);
    }
    copies.accept(line);
  }

  private enum Kind {
    INFO,
    WARNING,
    /** A warning that says the same again and again. */
    RECURRING
  }

  /** A line on its way to another log. */
  public static final class Line implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String logger;
    private final Kind kind;
    private final String topic;
    private final String message;

    /** How many lines like it were left out. */
    private final long alike;

    private Line(String logger, Kind kind, String topic, String message, long alike) {
      this.logger = logger;
      this.kind = kind;
      this.topic = topic;
      // Only warnings quote an exception.
      boolean tooLong = kind != Kind.INFO && message.length() > LONGEST_MESSAGE;
      this.message = tooLong ? message.substring(0, LONGEST_MESSAGE) + "..." : message;
      this.alike = alike;
    }
  }

  /** One topic's current interval. */
  private final class Limit {
    long intervalEnd;
    int room;
    long leftOut;
    String last = "";

    void restart(int lines) {
      intervalEnd = loop.now() + INTERVAL_MILLIS;
      room = lines;
      leftOut = 0;
    }
  }
}
