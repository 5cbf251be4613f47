package io.kinesisefo.cli.positions;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.cli.savepoint.StoredOperator;
import io.kinesisefo.split.Arn;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.Stack;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The flags that supply what the legacy consumer and KCL do not store: ARNs and start times. */
public final class MissingFacts {
  @Option(
      names = "--stream-arn",
      paramLabel = "[UID=]ARN",
      arity = "1..*",
      parameterConsumer = ArnsConsumer.class,
      description = {
        "The ARN of each stream, of which the old state has only the name.",
        "UID picks one source, if two read different streams of one name."
      })
  List<Scoped<String>> arns = new ArrayList<>();

  @Option(
      names = "--latest",
      paramLabel = "[NAME=]TIME",
      converter = TimeConverter.class,
      description = {
        "When the old job started at LATEST, for shards that have had no record since.",
        "NAME picks one stream, or one source by its uid."
      })
  List<Scoped<Long>> latest = new ArrayList<>();

  @Option(
      names = "--at-timestamp",
      paramLabel = "[NAME=]TIME",
      converter = TimeConverter.class,
      description = "Likewise, the timestamp that the old job started at.")
  List<Scoped<Long>> atTimestamp = new ArrayList<>();

  /** A flag's value, and the source or stream that it is limited to, which is empty for all. */
  static final class Scoped<T> {
    final String scope;
    final T value;

    Scoped(String text, T value) {
      scope = text.substring(0, Math.max(0, text.lastIndexOf('=')));
      this.value = value;
    }

    static String valueIn(String text) {
      return text.substring(text.lastIndexOf('=') + 1).strip();
    }

    boolean isForSource(String operatorId) {
      return !scope.isEmpty()
          && (scope.equals(operatorId) || StoredOperator.idOf(scope).equals(operatorId));
    }
  }

  /** Takes the ARNs that follow the flag, and leaves a path that follows them. */
  static final class ArnsConsumer implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
      List<Scoped<String>> arns = option.getValue();
      do {
        String text = args.isEmpty() ? "" : args.pop();
        if (!Arn.isStream(Scoped.valueIn(text))) {
          throw new ParameterException(
              command.commandLine(),
              "--stream-arn needs arn:aws:kinesis:REGION:ACCOUNT:stream/NAME, not '" + text + "'.");
        }
        arns.add(new Scoped<>(text, Scoped.valueIn(text)));
      } while (!args.isEmpty() && args.peek().matches("([^-].*=)?arn:.*"));
    }
  }

  /** Takes the two forms that the legacy consumer's own timestamp has. */
  static final class TimeConverter implements ITypeConverter<Scoped<Long>> {
    @Override
    public Scoped<Long> convert(String text) {
      String time = Scoped.valueIn(text);
      Instant instant;
      try {
        instant =
            time.matches("\\d{9,11}(\\.\\d+)?")
                ? Instant.ofEpochMilli(new BigDecimal(time).movePointRight(3).longValue())
                : OffsetDateTime.parse(time.replace(' ', 'T')).toInstant();
      } catch (DateTimeException e) {
        throw new TypeConversionException(
            "'"
                + time
                + "' is no time. Use ISO-8601 such as 2026-01-31T12:00:00Z, or epoch seconds.");
      }
      if (instant.isBefore(Instant.EPOCH)) {
        throw new TypeConversionException("'" + time + "' is before 1970.");
      }
      return new Scoped<>(text, instant.toEpochMilli());
    }
  }

  /** Every ARN that was given. */
  public List<String> arns() {
    return arns.stream().map(arn -> arn.value).distinct().collect(toList());
  }

  /**
   * A stream's positions, as far as the flags complete them. What is still missing is noted there.
   *
   * @param wanted says whether an ARN can be this stream's
   */
  StreamPositions complete(
      String operatorId, String name, Predicate<Arn> wanted, Collection<ForeignShard> shards) {
    List<Scoped<String>> fitting =
        arns.stream().filter(arn -> wanted.test(Arn.of(arn.value))).collect(toList());
    String arn = choose("--stream-arn", fitting, operatorId, name);
    StreamPositions stream = StreamPositions.foreign(arn == null ? name : arn);
    if (arn == null) {
      stream.questions.add("--stream-arn ARN: the ARN of the stream " + name);
    }
    for (ForeignShard shard : shards) {
      stream.put(shard.resolve(sentinel -> timeOf(sentinel, operatorId, name, stream.questions)));
    }
    return stream;
  }

  /** Fails with one list of all the flags that these streams still need. */
  public static void requireAll(Collection<StreamPositions> streams) {
    List<String> questions =
        streams.stream().flatMap(stream -> stream.questions.stream()).distinct().collect(toList());
    if (!questions.isEmpty()) {
      throw new IllegalArgumentException(
          "The old state does not say everything. Add:\n  " + String.join("\n  ", questions));
    }
  }

  private @Nullable Long timeOf(
      Sentinel sentinel, String operatorId, String name, Set<String> questions) {
    boolean isLatest = sentinel == Sentinel.LATEST;
    String flag = isLatest ? "--latest" : "--at-timestamp";
    Long millis = choose(flag, isLatest ? latest : atTimestamp, operatorId, name);
    if (millis == null) {
      questions.add(
          (flag
                  + " "
                  + name
                  + "=TIME: a shard of "
                  + name
                  + " has had no record since the old job ")
              + (isLatest
                  ? "started at LATEST. Give the time of that start"
                  : "started at AT_TIMESTAMP. Give that timestamp"));
    } else if (isLatest && millis > Instant.now().toEpochMilli()) {
      throw new IllegalArgumentException(
          "--latest lies in the future, which would skip records. Give the old job's start.");
    }
    return millis;
  }

  /** The value for the source wins over that for the stream, and that over the one for all. */
  private static <T> @Nullable T choose(
      String flag, List<Scoped<T>> given, String operatorId, String name) {
    List<Predicate<Scoped<T>>> scopes =
        List.of(
            each -> each.isForSource(operatorId),
            each -> each.scope.equals(name),
            each -> each.scope.isEmpty());
    for (Predicate<Scoped<T>> scope : scopes) {
      List<T> values =
          given.stream().filter(scope).map(each -> each.value).distinct().collect(toList());
      if (values.size() > 1) {
        throw new IllegalArgumentException(
            (flag + " has several values for the stream " + name + ". Keep one")
                + (operatorId.isEmpty()
                    ? "."
                    : ", or put a source's uid and = before each. One source is "
                        + operatorId
                        + "."));
      }
      if (!values.isEmpty()) {
        return values.get(0);
      }
    }
    return null;
  }
}
