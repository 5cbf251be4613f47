package io.kinesisefo.split;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.Internal;

/** The parts of a stream's or a consumer's ARN. */
@Internal
public final class Arn {
  private static final Pattern FORM =
      Pattern.compile(
          "(arn:aws[a-z-]*:kinesis:([a-z0-9-]+):([0-9]{12}):stream/([\\w.-]{1,128}))"
              + "(?:/consumer/([\\w.-]{1,128}):[0-9]+)?");

  private final Matcher parts;

  private Arn(Matcher parts) {
    this.parts = parts;
  }

  /** Parses an ARN that is known to be valid. */
  public static Arn of(String arn) {
    Matcher parts = FORM.matcher(arn);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not a Kinesis ARN: " + arn);
    }
    return new Arn(parts);
  }

  public static boolean isStream(String text) {
    Matcher parts = FORM.matcher(text);
    return parts.matches() && parts.group(5) == null;
  }

  public static boolean isConsumer(String text) {
    Matcher parts = FORM.matcher(text);
    return parts.matches() && parts.group(5) != null;
  }

  /** The name in a consumer's ARN. Any other text is taken for a name already. */
  public static String consumerName(String nameOrArn) {
    return isConsumer(nameOrArn) ? of(nameOrArn).parts.group(5) : nameOrArn;
  }

  public String streamArn() {
    return parts.group(1);
  }

  public String region() {
    return parts.group(2);
  }

  public String account() {
    return parts.group(3);
  }

  public String streamName() {
    return parts.group(4);
  }
}
