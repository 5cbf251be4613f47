package io.kinesisefo.config;

import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.config.keys.OptionValues.invalid;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toUnmodifiableSet;

import io.kinesisefo.config.keys.OptionValues;
import io.kinesisefo.split.Arn;
import io.kinesisefo.split.Position;
import io.kinesisefo.split.SequenceNumbers;
import io.kinesisefo.split.StartingPosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.configuration.ConfigOption;

/** Parses the two options that name places in shards. Results are by stream ARN and shard id. */
final class PositionLists {
  private static final String POSITION_FORM =
      "streamArn,shardId,sequenceNumber[,subSequenceNumber]";

  private PositionLists() {}

  /** It has every stream of the entries, but not their finished shards. */
  static Map<String, Map<String, Position>> shardPositions(List<String> entries) {
    Map<String, Map<String, Position>> streams = new TreeMap<>();
    Set<String> seen = new HashSet<>();
    for (String entry : entries) {
      String[] fields = fields(SHARD_POSITIONS, entry, 3, POSITION_FORM);
      Map<String, Position> shards = streams.computeIfAbsent(fields[0], arn -> new TreeMap<>());
      if (!isFinished(fields)) {
        shards.put(fields[1], position(entry, fields));
      }
      if (!seen.add(fields[0] + "," + fields[1])) {
        throw invalid(SHARD_POSITIONS, entry, "Its shard is listed twice. Keep one entry.");
      }
    }
    streams.replaceAll((arn, shards) -> Collections.unmodifiableMap(shards));
    return Collections.unmodifiableMap(streams);
  }

  static Map<String, Set<String>> finishedShards(List<String> entries) {
    return Map.copyOf(
        entries.stream()
            .map(entry -> fields(SHARD_POSITIONS, entry, 3, POSITION_FORM))
            .filter(PositionLists::isFinished)
            .collect(
                groupingBy(
                    fields -> fields[0], mapping(fields -> fields[1], toUnmodifiableSet()))));
  }

  private static boolean isFinished(String[] fields) {
    return fields.length == 3 && fields[2].equalsIgnoreCase("FINISHED");
  }

  private static Position position(String entry, String[] fields) {
    StartingPosition start = start(SHARD_POSITIONS, entry, fields[2]);
    String number = start.number();
    if (fields.length == 4 && (number == null || !fields[3].matches("\\d{1,9}"))) {
      throw invalid(
          SHARD_POSITIONS, entry, "A sub-sequence number counts from 0, in a record's number.");
    }
    long subSequence = fields.length == 4 ? Long.parseLong(fields[3]) : Position.WHOLE;
    return number == null ? Position.before(start) : Position.after(number, subSequence);
  }

  static Map<String, Map<String, List<ReplayRange>>> replayRanges(List<String> entries) {
    String form = "streamArn,shardId,fromSequenceNumber,toSequenceNumber";
    Map<String, Map<String, List<ReplayRange>>> streams = new TreeMap<>();
    for (String entry : entries) {
      String[] fields = fields(REPLAY_RANGES, entry, 4, form);
      StartingPosition from = start(REPLAY_RANGES, entry, fields[2]);
      ReplayRange range =
          new ReplayRange(from, number(REPLAY_RANGES, entry, fields[3]), String.join(",", fields));
      if (from.number() != null && startsAfter(from, range.to)) {
        throw invalid(
            REPLAY_RANGES, entry, "It ends before it begins. Put the lower number first.");
      }
      streams
          .computeIfAbsent(fields[0], arn -> new TreeMap<>())
          .computeIfAbsent(fields[1], id -> new ArrayList<>())
          .add(range);
    }
    streams.values().forEach(shards -> shards.values().forEach(PositionLists::sortApart));
    return streams;
  }

  private static void sortApart(List<ReplayRange> ranges) {
    ranges.sort((a, b) -> SequenceNumbers.compare(a.to, b.to));
    for (int i = 1; i < ranges.size(); i++) {
      ReplayRange before = ranges.get(i - 1);
      if (!startsAfter(ranges.get(i).from, before.to)) {
        throw invalid(
            REPLAY_RANGES, ranges.get(i).toString(), "It overlaps " + before + ". Join the two.");
      }
    }
  }

  private static boolean startsAfter(StartingPosition start, String number) {
    String first = start.number();
    int least = start.type() == StartingPosition.Type.AFTER_SEQUENCE_NUMBER ? 0 : 1;
    return first != null && SequenceNumbers.compare(first, number) >= least;
  }

  private static String[] fields(ConfigOption<?> option, String entry, int least, String form) {
    String[] fields =
        Arrays.stream(entry.split(",", -1)).map(OptionValues::trim).toArray(String[]::new);
    if (fields.length < least || fields.length > 4 || !Arn.isStream(fields[0])) {
      throw invalid(option, entry, "Write each entry as " + form + ", with ; between entries.");
    }
    if (!fields[1].matches("(?i)shardId-\\d{12}")) {
      throw invalid(option, entry, "A shard's id looks like shardId-000000000003.");
    }
    fields[1] = "shardId" + fields[1].substring("shardId".length());
    return fields;
  }

  /** A number, or one of the forms in which a savepoint's position may have to be written. */
  private static StartingPosition start(ConfigOption<?> option, String entry, String field) {
    String text = field.toUpperCase(Locale.ROOT);
    String argument = text.substring(text.indexOf(':') + 1);
    if (text.equals("TRIM_HORIZON")) {
      return StartingPosition.TRIM_HORIZON;
    }
    if (text.matches("AT_TIMESTAMP:\\d{1,15}")) {
      return StartingPosition.atTime(Long.parseLong(argument));
    }
    return text.startsWith("AFTER:")
        ? StartingPosition.after(number(option, entry, argument))
        : StartingPosition.at(number(option, entry, field));
  }

  private static String number(ConfigOption<?> option, String entry, String text) {
    if (!SequenceNumbers.isValid(text)) {
      throw invalid(
          option,
          entry,
          "'" + text + "' is no sequence number. Give all its digits, with no leading zero.");
    }
    return text;
  }
}
