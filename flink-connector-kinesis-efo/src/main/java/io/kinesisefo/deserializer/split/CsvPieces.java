package io.kinesisefo.deserializer.split;

import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/**
 * The rows of CSV, by the rules of Flink's {@code csv} format. Its parser tells no byte offsets,
 * and cannot go on after a broken row.
 */
@Internal
public final class CsvPieces extends Pieces {
  private final byte[] delimiter;
  private final byte[] quote;
  private final byte[] escape;
  private final boolean comments;

  /** Each character is in UTF-8, and empty if there is none. */
  public CsvPieces(byte[] text, byte[] delimiter, byte[] quote, byte[] escape, boolean comments) {
    super(text);
    this.delimiter = delimiter;
    this.quote = quote;
    this.escape = escape;
    this.comments = comments;
  }

  @Override
  boolean next() {
    start = nextLine(end);
    while (comments && isComment(start)) {
      start = nextLine(endOfLine(start));
    }
    end = endOfField(start);
    while (has(delimiter, end)) {
      end = endOfField(end + delimiter.length);
    }
    return start < end;
  }

  private boolean isComment(int line) {
    int at = pastSpaces(line);
    return at < text.length && text[at] == '#';
  }

  private int endOfField(int from) {
    int at = has(quote, from) ? pastQuoted(from + quote.length) : from;
    while (!endsField(at)) {
      at += has(escape, at) ? escape.length + 1 : 1;
    }
    return Math.min(at, text.length);
  }

  private int pastQuoted(int from) {
    int at = from;
    boolean spansLines = false;
    while (at < text.length) {
      if (!has(quote, at)) {
        spansLines |= isLineBreak(text[at]);
        at += has(escape, at) ? escape.length + 1 : 1;
      } else if (has(quote, at + quote.length)) {
        at += 2 * quote.length;
      } else {
        at += quote.length;
        // This quote may open a later row's field. Then no line can be told from a field's text.
        return spansLines && !endsField(pastSpaces(at)) ? text.length : at;
      }
    }
    return text.length;
  }

  private int pastSpaces(int from) {
    int at = from;
    while (!endsField(at) && (text[at] == ' ' || text[at] == '\t')) {
      at++;
    }
    return at;
  }

  private boolean endsField(int at) {
    return at >= text.length || isLineBreak(text[at]) || has(delimiter, at);
  }

  private boolean has(byte[] character, int at) {
    int to = at + character.length;
    return to > at
        && to <= text.length
        && text[at] == character[0]
        && Arrays.equals(text, at, to, character, 0, character.length);
  }
}
