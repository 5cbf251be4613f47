package io.kinesisefo.deserializer.split;

import org.apache.flink.annotation.Internal;

/**
 * The JSON documents of a payload, and the elements of its top-level arrays. It matches brackets
 * and leaves the rest of the grammar to the format, which a parser's pass would do a second time.
 *
 * <p>A piece whose brackets do not match runs to the next place where a document plainly starts: a
 * line that is indented no deeper, or an object right behind another. Objects inside a broken
 * document must not pass for documents, so in doubt the piece runs on.
 */
@Internal
public final class JsonPieces extends Pieces {
  private static final int BROKEN = -1;

  private boolean inArray;

  /** Whether commas part the documents, so that one behind an object says nothing of its depth. */
  private boolean commas;

  /**
   * How far a match that failed has looked. Before that, a match stops where the next document
   * seems to start, so that the time stays linear however many are broken.
   */
  private int doubtedUpTo;

  public JsonPieces(byte[] text) {
    super(text);
  }

  @Override
  boolean next() {
    start = pastSeparators(end);
    while (start < text.length && (inArray ? text[start] == ']' : opensBatch(start))) {
      inArray = !inArray;
      commas = inArray;
      start = pastSeparators(start + 1);
    }
    if (start == text.length) {
      return false;
    }
    if (text[start] == '{' || (inArray && text[start] == '[')) {
      end = match(start);
      if (end == BROKEN) {
        end = trimmed(endOfBroken());
      }
    } else {
      end = trimmed(inArray ? endOfScalar() : endOfText());
    }
    return true;
  }

  /** A line such as {@code [INFO] started} is no array. */
  private boolean opensBatch(int at) {
    if (text[at] != '[') {
      return false;
    }
    int first = byteAt(pastBlanks(at + 1));
    if (first == '{' || first == ']') {
      return true;
    }
    int after = match(at);
    if (after == BROKEN) {
      return false;
    }
    while (byteAt(after) == ' ' || byteAt(after) == ',') {
      after++;
    }
    return after == text.length || isBlank(text[after]);
  }

  /** Returns the offset behind the bracket that closes the one at this offset. */
  private int match(int from) {
    return match(from, from < doubtedUpTo ? nextStart(from, indent(from), false) : text.length);
  }

  private int match(int from, int limit) {
    byte[] bytes = text;
    int depth = 0;
    int at = from;
    while (at < limit) {
      byte b = bytes[at++];
      if (b == '"') {
        at = pastString(at, limit);
        // After a quote that is missing or too many, what seem to be strings lie between strings.
        if (at < limit && !mayFollowString(bytes[at])) {
          break;
        }
      } else if (b == '{' || b == '[') {
        if (depth++ > 0 && endsLine(bytes[at - 2]) && !awaitsValue(at - 2)) {
          break;
        }
      } else if ((b == '}' || b == ']') && --depth == 0) {
        return at;
      }
    }
    doubtedUpTo = Math.max(doubtedUpTo, at);
    return BROKEN;
  }

  private int pastString(int from, int limit) {
    byte[] bytes = text;
    for (int at = from; at < limit; at++) {
      if (bytes[at] == '"') {
        return at + 1;
      } else if (bytes[at] == '\\') {
        at++;
      }
    }
    return limit;
  }

  private int endOfBroken() {
    int indent = indent(start);
    boolean amongElements = false;
    int at = nextStart(start, indent, false);
    while (at < text.length) {
      int following = nextStart(at, indent, false);
      int after = match(at, following);
      int behind = after == BROKEN ? BROKEN : byteAt(pastBlanks(after));
      boolean nested = behind == '}' || (!commas && (behind == ',' || behind == ']'));
      if (!nested && !(amongElements && awaitsValue(at - 1))) {
        // An array on a line of its own is the next batch.
        inArray &= text[at] != '[';
        break;
      }
      amongElements = true;
      at = following;
    }
    return at;
  }

  /** What is no JSON goes by lines, and takes along those that are indented under it. */
  private int endOfText() {
    // A format would take this for an empty document, and drop the rest of the line.
    boolean isNull =
        text[start] == 'n'
            && byteAt(start + 1) == 'u'
            && byteAt(start + 2) == 'l'
            && byteAt(start + 3) == 'l'
            && !Character.isLetterOrDigit(byteAt(start + 4));
    return isNull ? start + 4 : nextStart(start, indent(start), true);
  }

  private int endOfScalar() {
    int at = start;
    do {
      at = text[at] == '"' ? pastString(at + 1, text.length) : at + 1;
    } while (at < text.length && text[at] != ',' && text[at] != ']' && !endsLine(text[at]));
    return at;
  }

  /** The next place where a document seems to start, or with {@code anyLine}, any text. */
  private int nextStart(int from, int maxIndent, boolean anyLine) {
    for (int at = from + 1; at < text.length; at++) {
      if (text[at] == '{' && opensName(at + 1) && followsObject(at)) {
        return at;
      }
      if (endsLine(text[at - 1])) {
        int line = pastMark(at);
        int first = line;
        while (byteAt(first) == ' ' || byteAt(first) == '\t') {
          first++;
        }
        boolean opens = byteAt(first) == '{' || byteAt(first) == '[';
        if (first < text.length
            && first - line <= maxIndent
            && (opens || (anyLine && !isBlank(text[first])))) {
          return first;
        }
      }
    }
    return text.length;
  }

  /** A quote may also close a string that ends in braces. */
  private boolean opensName(int at) {
    return at + 1 < text.length && text[at] == '"' && !mayFollowString(text[at + 1]);
  }

  private boolean followsObject(int at) {
    int before = at - 1;
    while (text[before] == ' ') {
      before--;
    }
    return text[before] == '}';
  }

  /** It is 0 for a piece that is not the first on its line. */
  private int indent(int of) {
    int at = of;
    while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t')) {
      at--;
    }
    return at == 0 || endsLine(text[at - 1]) ? of - at : 0;
  }

  /** Whether the last token up to this offset is one that a value follows. */
  private boolean awaitsValue(int upTo) {
    byte last = text[trimmed(upTo + 1) - 1];
    return last == ':' || last == ',' || last == '[';
  }

  private int pastSeparators(int from) {
    int at = pastMark(from);
    while (at < text.length && (isBlank(text[at]) || text[at] == ',')) {
      commas |= text[at] == ',';
      at = pastMark(at + 1);
    }
    return at;
  }

  private int pastBlanks(int from) {
    int at = from;
    while (at < text.length && isBlank(text[at])) {
      at++;
    }
    return at;
  }

  private int trimmed(int to) {
    int at = to;
    while (isBlank(text[at - 1])) {
      at--;
    }
    return at;
  }

  private int byteAt(int at) {
    return at < text.length ? text[at] & 0xFF : BROKEN;
  }

  private static boolean mayFollowString(byte b) {
    return b == ':' || b == ',' || b == '}' || b == ']' || isBlank(b);
  }

  private static boolean isBlank(byte b) {
    return b == ' ' || b == '\t' || endsLine(b);
  }

  private static boolean endsLine(byte b) {
    return b == 0 || isLineBreak(b);
  }
}
