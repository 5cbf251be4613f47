package io.kinesisefo.cli.savepoint;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A file that {@code _metadata} refers to, or a segment of a merged file. */
final class StateFile implements StoredBytes {
  /** In place of a segment's start. */
  static final long WHOLE = -1;

  /** The reference to it. */
  final Span handle;

  final long length;
  private final Path metadata;
  private final String location;
  private final long start;

  StateFile(Path metadata, Span handle, String location, long start, long length) {
    this.metadata = metadata;
    this.handle = handle;
    this.location = location;
    this.start = start;
    this.length = length;
  }

  /** A name for its copy. Flink names each file by a UUID, so no two have the same. */
  String copyName() {
    return start == WHOLE ? fileName() : fileName() + "-" + start + "-" + length;
  }

  @Override
  public ByteBuffer load() throws IOException {
    return Savepoint.map(findWhole(), firstByte(), length);
  }

  void copyTo(OutputStream out) throws IOException {
    try (FileChannel in = FileChannel.open(findWhole())) {
      WritableByteChannel target = Channels.newChannel(out);
      long done = 0;
      while (done < length) {
        done += in.transferTo(firstByte() + done, length - done, target);
      }
    }
  }

  private long firstByte() {
    return start == WHOLE ? 0 : start;
  }

  private Path findWhole() throws IOException {
    Path file = find();
    long rest = Files.size(file) - firstByte();
    if (firstByte() < 0 || length < 0 || rest < length || (start == WHOLE && rest > length)) {
      throw new IOException(
          file + " does not have the size that " + metadata + " gives it. Copy both again.");
    }
    return file;
  }

  /** The checkpoint may have been copied from elsewhere, so its files are first sought nearby. */
  Path find() throws IOException {
    String inJobDirectory = location.replaceFirst("^.*/(taskowned|shared)/", "../$1/");
    try {
      return Stream.of(fileName(), inJobDirectory, location.replaceFirst("^file:/+", "/"))
          .map(metadata::resolveSibling)
          .filter(Files::isRegularFile)
          .findFirst()
          .orElseThrow(
              () -> new IOException(location + " is missing. Copy it next to " + metadata + "."));
    } catch (InvalidPathException e) {
      throw Savepoint.damaged(metadata, e);
    }
  }

  private String fileName() {
    return location.substring(location.lastIndexOf('/') + 1);
  }
}
