package io.kinesisefo.simulation;

import io.kinesisefo.loss.DataLoss;
import java.util.function.Consumer;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;

/** Hands each simulation the warnings of data loss on its own thread. */
final class LogWatch extends AbstractAppender {
  private static final ThreadLocal<Consumer<String>> LISTENER =
      ThreadLocal.withInitial(() -> message -> {});
  private static final LogWatch INSTANCE = new LogWatch();
  private static final String LOGGER = DataLoss.class.getName();

  private LogWatch() {
    super("simulation", null, null, true, Property.EMPTY_ARRAY);
    start();
  }

  /** Until {@link #detach}, that logger writes nowhere else. */
  static void attach() {
    LoggerConfig logger = new LoggerConfig(LOGGER, Level.WARN, false);
    logger.addAppender(INSTANCE, Level.WARN, null);
    LoggerContext.getContext(false).getConfiguration().addLogger(LOGGER, logger);
    LoggerContext.getContext(false).updateLoggers();
  }

  static void detach() {
    LoggerContext.getContext(false).getConfiguration().removeLogger(LOGGER);
    LoggerContext.getContext(false).updateLoggers();
  }

  static void listen(Consumer<String> listener) {
    LISTENER.set(listener);
  }

  @Override
  public void append(LogEvent event) {
    LISTENER.get().accept(event.getMessage().getFormattedMessage());
  }
}
