package io.kinesisefo.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Encodes compressed payloads for tests. */
public final class Payloads {
  private Payloads() {}

  public static byte[] gzip(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public static byte[] zlib(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new DeflaterOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** A payload of the Glue Schema Registry's serializer. */
  public static byte[] glue(UUID schemaId, boolean compressed, String text) {
    byte[] body = compressed ? zlib(text) : text.getBytes(UTF_8);
    return ByteBuffer.allocate(18 + body.length)
        .put((byte) 3)
        .put((byte) (compressed ? 5 : 0))
        .putLong(schemaId.getMostSignificantBits())
        .putLong(schemaId.getLeastSignificantBits())
        .put(body)
        .array();
  }

  /** A CloudWatch Logs payload. Event i has the id {@code e<i>} and the time 1000 + i. */
  public static byte[] logs(String messageType, String... messages) {
    String[] events = new String[messages.length];
    for (int i = 0; i < messages.length; i++) {
      events[i] =
          String.format(
              "{\"id\":\"e%d\",\"timestamp\":%d,\"message\":\"%s\"}",
              i, 1000 + i, messages[i].replace("\"", "\\\"").replace("\n", "\\n"));
    }
    return gzip(
        String.format(
            "{\"messageType\":\"%s\",\"owner\":\"123456789012\",\"logGroup\":\"app\","
                + "\"logStream\":\"web-1\",\"subscriptionFilters\":[\"all\"],\"logEvents\":[%s]}",
            messageType, String.join(",", events)));
  }
}
