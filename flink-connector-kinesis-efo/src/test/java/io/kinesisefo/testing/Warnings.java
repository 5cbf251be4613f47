package io.kinesisefo.testing;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Collects what the connector logs at WARN and above while a test class runs. */
public final class Warnings extends AbstractAppender
    implements BeforeAllCallback, AfterAllCallback {
  private final Queue<LogEvent> events = new ConcurrentLinkedQueue<>();
  private final Level level;
  private Level before;

  public Warnings() {
    this(Level.WARN);
  }

  /** Collects from this level up instead. */
  public Warnings(Level level) {
    super("warnings", null, null, true, Property.EMPTY_ARRAY);
    this.level = level;
  }

  public List<String> mentioning(String text) {
    return with(text).map(event -> event.getMessage().getFormattedMessage()).collect(toList());
  }

  public List<String> loggersOf(String text) {
    return with(text).map(LogEvent::getLoggerName).collect(toList());
  }

  private Stream<LogEvent> with(String text) {
    return events.stream().filter(event -> event.getMessage().getFormattedMessage().contains(text));
  }

  @Override
  public void append(LogEvent event) {
    events.add(event.toImmutable());
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    start();
    before = logger().getLevel();
    logger().addAppender(this, level, null);
    if (before == Level.OFF) {
      configure(level, false);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    logger().removeAppender(getName());
    configure(before, true);
    events.clear();
  }

  private static void configure(Level level, boolean toConsole) {
    logger().setLevel(level);
    logger().setAdditive(toConsole);
    LoggerContext.getContext(false).updateLoggers();
  }

  private static LoggerConfig logger() {
    return LoggerContext.getContext(false).getConfiguration().getLoggerConfig("io.kinesisefo");
  }
}
