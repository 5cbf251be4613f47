package io.kinesisefo.cli.seek;

import io.kinesisefo.split.SequenceNumbers;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One value of {@code --skip}. */
final class Skip {
  private static final Pattern FORM =
      Pattern.compile("([^,]+),(shardId-\\d{12}),(\\d+)(?:,(\\d{1,9}))?");

  final String streamArn;
  final String shardId;

  /** As a position stores it. */
  final String record;

  /** {@code arns} turns a stream's name into its ARN. */
  Skip(String text, UnaryOperator<String> arns) {
    Matcher parts = FORM.matcher(text.replaceAll("\\h*,\\h*", ",").strip());
    if (!parts.matches() || !SequenceNumbers.isValid(parts.group(3))) {
      throw new IllegalArgumentException(
          "--skip needs STREAM,SHARD,NUMBER[,SUB], as the job's failure prints it, not '"
              + text
              + "'.");
    }
    streamArn = arns.apply(parts.group(1));
    shardId = parts.group(2);
    record = parts.group(3) + (parts.group(4) == null ? "" : "," + Long.parseLong(parts.group(4)));
  }
}
