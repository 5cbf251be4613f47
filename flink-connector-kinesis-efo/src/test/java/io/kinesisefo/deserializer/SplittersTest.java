package io.kinesisefo.deserializer;

import static io.kinesisefo.deserializer.WrappersTest.record;
import static io.kinesisefo.testing.Payloads.gzip;
import static io.kinesisefo.testing.Payloads.logs;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.types.Either;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplittersTest {
  private static final JsonFactory JACKSON = new JsonFactory();
  private static final String[] TEXTS = {
    "a", " ", "}{", "]", ",", "\\\"", "\\\\", "ключ", "\\n", ":"
  };

  /** Like Flink's format, it reads one object and ignores what follows. */
  private static final KinesisDeserializer<String> OBJECTS =
      (record, out) -> {
        try (JsonParser json = JACKSON.createParser(record.data())) {
          json.nextToken();
          if (!json.isExpectedStartObjectToken()) {
            throw new IOException("No object");
          }
          json.skipChildren();
        }
        out.collect(new String(record.data(), UTF_8));
      };

  private static final KinesisDeserializer<String> TEXT =
      KinesisDeserializer.of(new SimpleStringSchema());

  /** In these, ' is a double quote, / a line feed, ~ a NUL, and a bad piece follows a !. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "~, {'a':1},~~/ | {'a':1}",
        "~{'a':1} | {'a':1}",
        "[][{'a':1}]/[ {'a':2} , {'a':3} ] | {'a':1}^{'a':2}^{'a':3}",
        "[1,'a,]',null,[2],{'a':3}] | !1^!'a,]'^!null^![2]^{'a':3}",
        "{'a':1}/{'a':oops}/{'a':3} | {'a':1}^!{'a':oops}^{'a':3}",
        "{'a':1}/{'a':/{'a':3}/{'a':4} | {'a':1}^!{'a':^{'a':3}^{'a':4}",
        "{'a':'x/{'a':2}/{'a':'y/{'a':4} | !{'a':'x^{'a':2}^!{'a':'y^{'a':4}",
        "{'a':[/{'a':/{'a':3} | !{'a':[^!{'a':^{'a':3}",
        "oops/more/{'a':1} rest/{'a':2} | !oops^!more^{'a':1}^!rest^{'a':2}",
        "{'a':1}}/null{'a':2} | {'a':1}^!}^!null^{'a':2}",
        "{'a':1}{'a':'x'y'}{'a':3} | {'a':1}^!{'a':'x'y'}^{'a':3}",
        "{'a':1}{'a':2{'a':3}{'a':4} | {'a':1}^!{'a':2{'a':3}^{'a':4}",
        "{'a':1},/{'a':'x,/{'a':3},/{'a':4} | {'a':1}^!{'a':'x,^{'a':3}^{'a':4}",
        "[/  {'a':1},/  {'a':'x,/  {'a':3}/] | {'a':1}^!{'a':'x,^{'a':3}",
        "[{'a':1},{'a/[{'a':2}] | {'a':1}^!{'a^{'a':2}",
        "{/  'a': [/    {'b':1}/{/  'a': 2/} | !{/  'a': [/    {'b':1}^{/  'a': 2/}",
        // What lies inside a broken document, or in a line of text, is no document.
        "{'a':'x'y','b':[/{'c':1},/{'c':2}/]}/{'a':2} | !{'a':'x'y','b':[/{'c':1},/{'c':2}/]}^{'a':2}",
        "{'b':[/{'c':1},/{'c':2} | !{'b':[/{'c':1},/{'c':2}",
        "{'b':[{'c':1}{'c':2}{'c':3}]} | !{'b':[{'c':1}{'c':2}{'c':3}]}",
        "[INFO] {'a':1}/12:00 {'a':2} | ![INFO] {'a':1}^!12:00 {'a':2}"
      })
  void findsTheBoundsOfJson(String payload, String pieces) throws IOException {
    assertThat(read(JsonSplitter.around(OBJECTS), spelled(payload)))
        .containsExactly(spelled(pieces).split("\\^", -1));
  }

  @Test
  void aDocumentKeepsTheRawLineBreakThatFlinkAllowsInAString() throws IOException {
    String document = spelled("{'a':'x/{/y'}");
    assertThat(read(JsonSplitter.around(TEXT), document + document))
        .containsExactly(document, document);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void readsWhatWindowsSaves(String charset) throws IOException {
    for (String mark : List.of("", "\uFEFF")) {
      byte[] json = (mark + "{\"é\":1}\r\n{\"Ċ\":2}\r\n").getBytes(charset);
      byte[] csv = (mark + "é,1\r\n\r\nĊ,2\r\n").getBytes(charset);
      assertThat(read(JsonSplitter.around(TEXT), json)).containsExactly("{\"é\":1}", "{\"Ċ\":2}");
      assertThat(read(CsvSplitter.around(TEXT), csv)).containsExactly("é,1", "Ċ,2");
      assertThat(read(LineSplitter.around(TEXT), csv)).containsExactly("é,1", "Ċ,2");
    }
  }

  @Test
  void everyDocumentOfARandomBatchComesOut() throws IOException {
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      String blank = pick(random, "", " ", "\n", "\r\n  ");
      List<String> documents = several(random, r -> object(r, 3, blank));
      String batch =
          random.nextInt(4) == 0
              ? "[" + blank + String.join("," + blank, documents) + blank + "]"
              : String.join(pick(random, "", " ", "\n", "\r\n", ",", ",\n", "\0"), documents);
      assertThat(read(JsonSplitter.around(OBJECTS), batch)).as(batch).isEqualTo(documents);
    }
  }

  @Test
  void linesThatAreCutShortHarmNoOthers() throws IOException {
    Random random = new Random(2);
    for (int round = 0; round < 3000; round++) {
      List<String> lines = several(random, r -> object(r, 3, ""));
      List<String> whole = new ArrayList<>();
      for (int i = 0; i < lines.size(); i++) {
        String line = lines.get(i);
        if (random.nextInt(3) == 0) {
          lines.set(i, line.substring(0, 1 + random.nextInt(line.length() - 1)));
        } else {
          whole.add(line);
        }
      }
      String batch = String.join(pick(random, "\n", "\r\n"), lines);
      assertThat(read(JsonSplitter.around(OBJECTS), batch))
          .as(batch)
          .filteredOn(piece -> !piece.startsWith("!"))
          .isEqualTo(whole);
    }
  }

  @Test
  void onlySeparatorsVanishFromNoise() throws IOException {
    Random random = new Random(3);
    UnaryOperator<String> bare = text -> text.replaceAll("[\\s,\\[\\]\\x00]", "");
    for (int round = 0; round < 20_000; round++) {
      String noise =
          "  "
              + random
                  .ints(round % 30, 0, 14)
                  .mapToObj(i -> "" + "{}[]\"\\,: \n\r\0a#".charAt(i))
                  .collect(joining());
      for (KinesisDeserializer<String> splitter :
          List.of(
              JsonSplitter.around(TEXT),
              CsvSplitter.around(TEXT).withEscapeCharacter('\\'),
              LineSplitter.around(TEXT))) {
        assertThat(bare.apply(String.join("", read(splitter, noise))))
            .as(noise)
            .isEqualTo(bare.apply(noise));
      }
    }
  }

  @Test
  void everyRowOfRandomCsvComesOut() throws IOException {
    Random random = new Random(4);
    for (int round = 0; round < 3000; round++) {
      String delimiter = pick(random, ",", ";", "\t", "§");
      String quote = pick(random, "\"", "'");
      Function<Random, String> field =
          r ->
              r.nextBoolean()
                  ? pick(r, "a", "5" + quote, "x\\\ny", "\\" + quote)
                  : quote
                      + String.join(
                          "",
                          several(
                              r,
                              q ->
                                  pick(
                                      q,
                                      "\n",
                                      "\r\n",
                                      "#",
                                      delimiter,
                                      quote + quote,
                                      "\\" + quote)))
                      + quote;
      List<String> rows = several(random, r -> String.join(delimiter, several(r, field)));
      String batch = String.join(pick(random, "\n", "\r\n", "\r", "\n\n", "\n # it's \"\n"), rows);
      CsvSplitter<String> splitter =
          CsvSplitter.around(TEXT)
              .withFieldDelimiter(delimiter.charAt(0))
              .withQuoteCharacter(quote.charAt(0))
              .withEscapeCharacter('\\')
              .withComments();
      assertThat(read(splitter, batch)).as(batch).isEqualTo(rows);
    }
  }

  @Test
  void aBrokenQuoteTakesTheRestOnlyIfItSpansLines() throws IOException {
    CsvSplitter<String> csv = CsvSplitter.around(TEXT);
    assertThat(read(csv, "\"a\"b\n2")).containsExactly("\"a\"b", "2");
    assertThat(read(csv, "1\n\"a\n3\n\"b\nc\"")).containsExactly("1", "\"a\n3\n\"b\nc\"");
    assertThat(read(csv.withoutQuoteCharacter(), "\"a\n2")).containsExactly("\"a", "2");
  }

  @Test
  void aLetterHasItsOwnBytesUnlessItIsTheWholeRecord() throws IOException {
    KinesisDeserializer<Either<BadRecord, String>> letters =
        DeadLetters.around(GzipDeserializer.around(JsonSplitter.around(OBJECTS)));
    List<Either<BadRecord, String>> elements = new ArrayList<>();
    letters.deserialize(record(gzip("{}\nbad\n")), new ListCollector<>(elements));
    letters.deserialize(record(gzip("bad\n")), new ListCollector<>(elements));

    assertThat(elements.get(1).left().data).asString(UTF_8).isEqualTo("bad");
    assertThat(elements.get(1).left().valuesEmitted).isZero();
    assertThat(elements.get(2).left().data).isEqualTo(gzip("bad\n"));
  }

  @Test
  void aDocumentInALogEventKeepsTheEventsMetadata() throws IOException {
    KinesisDeserializer<String> ids =
        (part, out) -> out.collect(LogEvent.of(part).id() + " " + part.sequenceNumber());
    assertThat(
            read(
                CloudWatchLogsDeserializer.around(JsonSplitter.around(ids)),
                logs("DATA_MESSAGE", "{}{}", "{}\n")))
        .containsExactly("e0 7", "e0 7", "e1 7");
  }

  private static String object(Random random, int depth, String blank) {
    return several(random, r -> blank + "\"k\":" + blank + value(r, depth - 1, blank)).stream()
        .collect(joining(",", "{", blank + "}"));
  }

  private static String value(Random random, int depth, String blank) {
    switch (random.nextInt(depth > 0 ? 4 : 2)) {
      case 0:
        return pick(random, "1", "-2.5e3", "null", "true", "{}", "[]");
      case 1:
        return "\"" + String.join("", several(random, r -> pick(r, TEXTS))) + "\"";
      case 2:
        return "["
            + blank
            + String.join("," + blank, several(random, r -> value(r, depth - 1, blank)))
            + "]";
      default:
        return object(random, depth, blank);
    }
  }

  private static List<String> several(Random random, Function<Random, String> one) {
    return Stream.generate(() -> one.apply(random))
        .limit(1 + random.nextInt(5))
        .collect(toCollection(ArrayList::new));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String spelled(String text) {
    return text.replace('\'', '"').replace('/', '\n').replace('~', '\0');
  }

  private static List<String> read(KinesisDeserializer<String> splitter, String payload)
      throws IOException {
    return read(splitter, payload.getBytes(UTF_8));
  }

  private static List<String> read(KinesisDeserializer<String> splitter, byte[] payload)
      throws IOException {
    List<Either<BadRecord, String>> elements = new ArrayList<>();
    DeadLetters.around(splitter).deserialize(record(payload), new ListCollector<>(elements));
    return elements.stream()
        .map(each -> each.isRight() ? each.right() : "!" + new String(each.left().data, UTF_8))
        .collect(toList());
  }
}
