package io.kinesisefo.deserializer.unpack;

import static org.apache.flink.util.Preconditions.checkArgument;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.MemorySize;

/** Inflates up to a cap: a record can grow a thousandfold, which no heap should have to hold. */
@Internal
public final class Inflation implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int maxBytes;

  public Inflation(MemorySize cap) {
    checkArgument(
        cap.getBytes() > 0 && cap.getBytes() <= 1 << 30,
        "The cap on a record's inflated size is %s. Use a size from 1 byte to 1gb.",
        cap);
    maxBytes = (int) cap.getBytes();
  }

  public byte[] gzip(byte[] payload) throws IOException {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(payload))) {
      return readAll(in);
    } catch (ZipException | EOFException e) {
      throw damaged("gzip", e);
    }
  }

  /** Inflates the payload from this offset to its end. */
  public byte[] zlib(byte[] payload, int offset) throws IOException {
    int length = payload.length - offset;
    Inflater inflater = new Inflater();
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(payload, offset, length), inflater)) {
      byte[] inflated = readAll(in);
      if (!inflater.finished() || inflater.getBytesRead() < length) {
        throw new ZipException("It needs a dictionary, or more bytes follow its end.");
      }
      return inflated;
    } catch (ZipException | EOFException e) {
      throw damaged("zlib", e);
    } finally {
      inflater.end();
    }
  }

  private byte[] readAll(InputStream in) throws IOException {
    byte[] inflated = in.readNBytes(maxBytes);
    if (in.read() >= 0) {
      throw new IOException(
          "The payload inflates to more than "
              + new MemorySize(maxBytes)
              + ". Raise the cap with withMaxInflatedSize, or payload.max-inflated-size in SQL.");
    }
    return inflated;
  }

  private static IOException damaged(String kind, IOException cause) {
    return new IOException(
        ("The payload is not " + kind + ", or is damaged. ")
            + ("Check that every producer of the stream compresses with " + kind + "."),
        cause);
  }
}
