package io.kinesisefo.cli.positions;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The items of a DynamoDB table, as people save them: the output of {@code aws dynamodb scan}, in
 * one piece or page after page, or the bare items, as a list or one after another. Only one item is
 * in memory at a time.
 */
final class ScanFile {
  private static final String REMEDY =
      "Save the whole table: aws dynamodb scan --table-name TABLE --consistent-read --output json";

  private static final long MOST_BYTES = 1L << 30;
  private static final int MOST_ITEMS = 200_000;
  private static final int MOST_LEVELS = 32;

  /** DynamoDB allows an item 400 KB. */
  private static final int MOST_ITEM_CHARACTERS = 1 << 20;

  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNestingDepth(MOST_LEVELS)
                      .maxStringLength(MOST_ITEM_CHARACTERS)
                      .build())
              .build());

  private final Path file;
  private int items;
  private long itemCharacters;
  private boolean hasMorePages;
  private boolean bare;
  private boolean filtered;

  /** Takes one item. */
  interface ItemReader {
    void read(JsonNode item) throws IOException;
  }

  ScanFile(Path file) {
    this.file = file;
  }

  void forEachItem(ItemReader reader) throws IOException {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new IOException(file + " is not a file that can be read.");
    }
    if (Files.size(file) > MOST_BYTES) {
      throw beyondLimit("is larger than 1 GiB");
    }
    // Jackson tells UTF-8 from the UTF-16 that PowerShell writes.
    try (JsonParser parser = new MeasuringParser(JSON.createParser(Files.newInputStream(file)))) {
      while (parser.nextToken() != null) {
        readValue(parser, reader);
      }
    } catch (StreamConstraintsException e) {
      throw beyondLimit(
          "has an item of over 1 MiB, or is nested more than " + MOST_LEVELS + " deep");
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      throw refusal(
          "is cut short, or is not JSON" + (place == null ? "" : " at line " + place.getLineNr()));
    } catch (CharConversionException e) {
      throw refusal("is not JSON");
    }
    if (hasMorePages) {
      throw refusal("is a scan that was cut short: it ends with the token for a next page");
    }
  }

  /** Whether the file itself shows that it has every item of the table. */
  boolean isWhole() {
    return !bare && !filtered;
  }

  IOException refusal(String fault) {
    return new IOException(file + " " + fault + ". " + REMEDY);
  }

  private IOException beyondLimit(String fault) {
    return new IOException(file + " " + fault + ", which is the limit for a lease table.");
  }

  /** A list, a page or an item. Only its fields tell a page from an item. */
  private void readValue(JsonParser parser, ItemReader reader) throws IOException {
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        readValue(parser, reader);
      }
      return;
    }
    ObjectNode fields = JSON.createObjectNode();
    int itemsBefore = items;
    boolean isPage = false;
    boolean isObject = parser.isExpectedStartObjectToken();
    while (isObject && parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("Items")) {
        isPage = true;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          add(JSON.readTree(parser), reader);
        }
      } else {
        fields.set(name, JSON.readTree(parser));
      }
    }
    if (isPage) {
      endPage(fields, items - itemsBefore);
    } else {
      bare = true;
      add(fields.has("Item") ? fields.get("Item") : fields, reader);
    }
  }

  private void add(JsonNode item, ItemReader reader) throws IOException {
    if (++items > MOST_ITEMS) {
      throw beyondLimit("has more than 200,000 items");
    }
    itemCharacters = 0;
    reader.read(item);
  }

  private void endPage(JsonNode page, int count) throws IOException {
    itemCharacters = 0;
    hasMorePages = page.hasNonNull("LastEvaluatedKey") || page.hasNonNull("NextToken");
    // With --max-items, the CLI counts a whole page on the first of its parts, and 0 on the others.
    if (!hasMorePages && page.path("Count").asInt(count) > count) {
      throw refusal("is a scan that was cut short: it has fewer items than its Count");
    }
    filtered |= page.path("ScannedCount").asInt(0) > page.path("Count").asInt(count);
  }

  /** Jackson limits a whole document or one text, but not a value in between. */
  private final class MeasuringParser extends JsonParserDelegate {
    MeasuringParser(JsonParser parser) {
      super(parser);
    }

    @Override
    public @Nullable JsonToken nextToken() throws IOException {
      JsonToken token = super.nextToken();
      itemCharacters += getTextLength() + 1L;
      if (itemCharacters > MOST_ITEM_CHARACTERS) {
        throw new StreamConstraintsException("The item is too large.");
      }
      return token;
    }
  }
}
