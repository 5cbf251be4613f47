package io.kinesisefo.config.keys;

import static io.kinesisefo.KinesisEfoOptions.REPLAY_RANGES;
import static io.kinesisefo.KinesisEfoOptions.SHARD_POSITIONS;
import static io.kinesisefo.KinesisEfoOptions.START_POSITION;
import static io.kinesisefo.KinesisEfoOptions.START_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.STOP_POSITION;
import static io.kinesisefo.KinesisEfoOptions.STOP_TIMESTAMP;
import static io.kinesisefo.KinesisEfoOptions.TIMESTAMP_FORMAT;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Tells which of the source's keys an unknown one was meant to be. */
final class KeyGuess {
  /** If one of these were ignored, the job would skip records or read too many. */
  static final List<String> START_AND_STOP =
      List.of(
          START_POSITION.key(),
          START_TIMESTAMP.key(),
          TIMESTAMP_FORMAT.key(),
          SHARD_POSITIONS.key(),
          STOP_POSITION.key(),
          STOP_TIMESTAMP.key(),
          REPLAY_RANGES.key());

  /** Beyond two characters, a guess is more often wrong than right. Flink brings the library. */
  private static final LevenshteinDistance TYPOS = new LevenshteinDistance(2);

  private static final int MOST_WORDS = 5;

  private KeyGuess() {}

  /** For a key under one of the source's own prefixes. */
  static Optional<String> nearest(String key, String value, Set<String> valid) {
    List<String> words = words(key);
    List<String> oneWordOff =
        valid.stream().filter(other -> isOneWordOff(words, words(other))).collect(toList());
    return valid.stream()
        .filter(other -> typos(words, words(other)) >= 0)
        .min(comparingInt(other -> typos(words, words(other))))
        .or(() -> startOrStop(key, value))
        .or(() -> oneWordOff.size() == 1 ? Optional.of(oneWordOff.get(0)) : Optional.empty());
  }

  /** For any key. It may be the job's own, so only a plain likeness counts. */
  static Optional<String> startOrStop(String key, String value) {
    List<String> words = words(key);
    for (int i = Math.max(0, words.size() - MOST_WORDS); i < words.size(); i++) {
      List<String> ending = words.subList(i, words.size());
      for (String real : START_AND_STOP) {
        if (resembles(ending, words(real))) {
          return Optional.of(real);
        }
      }
    }
    return value.strip().matches("(?i)trim.?horizon|at.?timestamp")
        ? Optional.of(START_POSITION.key())
        : Optional.empty();
  }

  /** Without "source", the first word must be right, or emit.timestamp would be a typo. */
  private static boolean resembles(List<String> ending, List<String> real) {
    String text =
        String.join("", ending)
            .replaceFirst("^(initial|start(ing)?)(?=pos)|^initial|(?<=^source)start", "init")
            .replaceFirst("pos(ition)?(?=timestamp)", "")
            .replaceFirst("pos$|positioninstream$", "position");
    List<String> name = real.subList(1, real.size());
    return typos(List.of(text), real) >= 0
        || (text.startsWith(name.get(0)) && typos(List.of(text), name) >= 0);
  }

  private static boolean isOneWordOff(List<String> one, List<String> other) {
    return Math.abs(one.size() - other.size()) == 1
        && (one.containsAll(other) || other.containsAll(one));
  }

  /** Negative if there are too many. */
  private static int typos(List<String> one, List<String> other) {
    return TYPOS.apply(String.join("", one), String.join("", other));
  }

  private static List<String> words(String key) {
    String spaced = key.replaceAll("(?<=[a-z])(?=[A-Z])|[\\W_]+", " ");
    return List.of(spaced.strip().toLowerCase(Locale.ROOT).split(" "));
  }
}
