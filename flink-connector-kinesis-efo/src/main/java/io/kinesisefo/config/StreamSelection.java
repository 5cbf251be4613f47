package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.AWS_REGION;
import static io.kinesisefo.KinesisEfoOptions.CONSUMER_ARN;
import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.STREAM_ARN;
import static io.kinesisefo.KinesisEfoOptions.STREAM_PATTERN;
import static io.kinesisefo.config.keys.OptionValues.invalid;
import static org.apache.flink.util.Preconditions.checkArgument;

import io.kinesisefo.config.keys.OptionValues;
import io.kinesisefo.split.Arn;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

/** The streams that the source reads: a list of ARNs, or a pattern in a region. Immutable. */
@Internal
public final class StreamSelection implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Empty if there is a {@link #pattern}. */
  public final List<String> arns;

  public final @Nullable Pattern pattern;

  /** The region that {@link #pattern} searches, or else that of the first stream. */
  public final String region;

  StreamSelection(OptionValues values, @Nullable Replay replay) {
    values.exclude(STREAM_PATTERN, STREAM_ARN, CONSUMER_ARN, REPLAY_RANGES);
    if (values.has(STREAM_PATTERN)) {
      arns = List.of();
      pattern = compile(values.text(STREAM_PATTERN));
      region = values.text(AWS_REGION).toLowerCase(Locale.ROOT);
      checkArgument(
          region.matches("[a-z0-9-]+"),
          "Option stream.pattern needs a region to search. Set aws.region, such as us-east-1.");
      return;
    }
    List<String> listed = listedArns(values);
    if (replay != null && !listed.isEmpty()) {
      requireAll(REPLAY_RANGES, replay.streamArns(), listed::contains);
    }
    arns = replay == null ? listed : List.copyOf(replay.streamArns());
    checkArgument(!arns.isEmpty(), "No stream is given. Set stream.arn or stream.pattern.");
    pattern = null;
    region = Arn.of(arns.get(0)).region();
  }

  /** Whether the options name or match this stream. */
  public boolean contains(String streamArn) {
    if (pattern == null) {
      return arns.contains(streamArn);
    }
    Arn arn = Arn.of(streamArn);
    return arn.region().equals(region) && pattern.matcher(arn.streamName()).matches();
  }

  /** Refuses another option that speaks of a stream which is not read. */
  void requireAll(ConfigOption<?> option, Set<String> streamArns) {
    requireAll(option, streamArns, this::contains);
  }

  private static void requireAll(
      ConfigOption<?> option, Set<String> streamArns, Predicate<String> isRead) {
    for (String stream : streamArns) {
      checkArgument(
          isRead.test(stream),
          "Option %s names %s, which the source does not read. Add the stream, or remove the entry.",
          option.key(),
          stream);
    }
  }

  private static List<String> listedArns(OptionValues values) {
    Set<String> arns = new LinkedHashSet<>(values.list(STREAM_ARN));
    for (String arn : arns) {
      if (!Arn.isStream(arn)) {
        throw invalid(
            STREAM_ARN,
            arn,
            "Write arn:aws:kinesis:REGION:ACCOUNT:stream/NAME, with ; between several.");
      }
    }
    return List.copyOf(arns);
  }

  private static Pattern compile(String regex) {
    if (regex.matches("\\^?arn:.*")) {
      throw invalid(STREAM_PATTERN, regex, "It matches names, not ARNs. Put ARNs in stream.arn.");
    }
    try {
      return Pattern.compile(regex);
    } catch (PatternSyntaxException e) {
      throw invalid(
          STREAM_PATTERN,
          regex,
          e.getDescription() + ". Use a regular expression, such as orders-.*");
    }
  }
}
