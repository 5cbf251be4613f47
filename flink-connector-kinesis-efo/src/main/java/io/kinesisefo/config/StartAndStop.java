package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.START_POSITION;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.STOP_POSITION;
import static io.kinesisefo.KinesisEfoOptions.STOP_TIMESTAMP;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.KinesisEfoOptions.StartPosition;
import io.kinesisefo.KinesisEfoOptions.StopPosition;
import io.kinesisefo.config.keys.OptionValues;
import org.apache.flink.configuration.ConfigOption;

/** Turns the start and stop options into times. A new kind of start or stop begins here. */
final class StartAndStop {
  private StartAndStop() {}

  /** A time, 0 for the trim horizon, or {@link SourceConfig#LATEST}. */
  static long startMillis(OptionValues values) {
    StartPosition start = values.choice(START_POSITION);
    requirePair(values, START_POSITION, start == StartPosition.AT_TIMESTAMP, START_TIMESTAMP);
    switch (start) {
      case AT_TIMESTAMP:
        return values.time(START_TIMESTAMP);
      case LATEST:
        return SourceConfig.LATEST;
      case TRIM_HORIZON:
        return 0;
      default:
        throw new IllegalStateException("There is no start time for " + start);
    }
  }

  /** A time, {@link SourceConfig#LATEST} or {@link SourceConfig#NEVER}. */
  static long stopMillis(OptionValues values, long startMillis) {
    StopPosition stop = values.choice(STOP_POSITION);
    requirePair(values, STOP_POSITION, stop == StopPosition.AT_TIMESTAMP, STOP_TIMESTAMP);
    if (stop == StopPosition.AT_TIMESTAMP) {
      long stopMillis = values.time(STOP_TIMESTAMP);
      checkArgument(
          stopMillis > startMillis,
          "Option source.stop.timestamp is not after the start, so nothing would be read. "
              + "Stop later, or start earlier.");
      return stopMillis;
    }
    checkArgument(
        stop == StopPosition.NEVER || values.has(START_POSITION) || values.has(SHARD_POSITIONS),
        "The source would stop at LATEST, where it also starts by default. "
            + "Set source.init.position, such as to TRIM_HORIZON.");
    return stop == StopPosition.LATEST ? SourceConfig.LATEST : SourceConfig.NEVER;
  }

  /** A timestamp that is ignored would start or stop the job where its user does not expect. */
  private static void requirePair(
      OptionValues values,
      ConfigOption<?> position,
      boolean atTimestamp,
      ConfigOption<?> timestamp) {
    checkArgument(
        atTimestamp == values.has(timestamp),
        "Option %s and the value AT_TIMESTAMP of %s go together. Set both, or neither.",
        timestamp.key(),
        position.key());
  }
}
