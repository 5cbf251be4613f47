package io.kinesisefo.deserializer.unpack;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Takes a string out of JSON as UTF-8. Jackson would go by way of chars and a String, which takes
 * several times the string's size in heap.
 */
final class JsonStrings {
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  /** A backslash, a u and four hexadecimal digits. */
  private static final int UNICODE_ESCAPE_BYTES = 6;

  private JsonStrings() {}

  /**
   * Returns the string that opens with the quote at this offset. A parser must have checked it and
   * be past it, since it is unescaped in place.
   */
  static byte[] utf8(byte[] json, int quote) {
    int from = quote + 1;
    int to = from;
    while (json[from] != '"') {
      if (json[from] != '\\') {
        json[to++] = json[from++];
      } else if (json[from + 1] != 'u') {
        json[to++] = (byte) ESCAPED.charAt(ESCAPES.indexOf(json[from + 1]));
        from += 2;
      } else {
        String character = escapedCharacter(json, from);
        from += character.length() * UNICODE_ESCAPE_BYTES;
        for (byte each : character.getBytes(UTF_8)) {
          json[to++] = each;
        }
      }
    }
    return Arrays.copyOfRange(json, quote + 1, to);
  }

  /** One char, or two if this escape and the next are a surrogate pair. */
  private static String escapedCharacter(byte[] json, int at) {
    char first = escapedChar(json, at);
    int next = at + UNICODE_ESCAPE_BYTES;
    if (json[next] == '\\' && json[next + 1] == 'u') {
      char second = escapedChar(json, next);
      if (Character.isSurrogatePair(first, second)) {
        return new String(new char[] {first, second});
      }
    }
    return String.valueOf(first);
  }

  private static char escapedChar(byte[] json, int at) {
    return (char) Integer.parseInt(new String(json, at + 2, 4, US_ASCII), 16);
  }
}
