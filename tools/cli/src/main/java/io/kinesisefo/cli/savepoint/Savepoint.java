package io.kinesisefo.cli.savepoint;

import static java.util.Comparator.comparingLong;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A local savepoint or retained checkpoint, as far as its {@code _metadata} file describes it. */
public final class Savepoint {
  static final String METADATA = "_metadata";

  /** For {@code _metadata}, and for each file of operator state that is read. */
  private static final long MOST_BYTES = 1L << 30;

  private static final String CHECKPOINT = "chk-";

  public final Path file;
  public final List<StoredOperator> operators = new ArrayList<>();

  final List<StateFile> files = new ArrayList<>();

  /** Every operator state, raw or managed, of every operator. */
  final List<SubtaskLists> allLists = new ArrayList<>();

  /** The version of Flink's format. */
  int version;

  private final ByteBuffer bytes;
  private final boolean chosen;

  private Savepoint(Path file, boolean chosen) throws IOException {
    this.chosen = chosen;
    this.file = file;
    bytes = map(file, 0, Files.size(file));
  }

  /**
   * Takes a savepoint's or a checkpoint's directory, its {@code _metadata} file, or a job's
   * directory of checkpoints, of which it reads the newest.
   */
  public static Savepoint read(String location) throws IOException {
    Path path = localPath(location, "Copy its directory here first.");
    Path file = Files.isDirectory(path) ? metadataIn(path) : path;
    if (!Files.isRegularFile(file)) {
      throw new IOException(
          (file + " does not exist. Name a savepoint's directory, a checkpoint's chk-N, ")
              + "or the directory of one job's checkpoints.");
    }
    Savepoint savepoint =
        new Savepoint(file.toAbsolutePath(), file.getNameCount() > path.getNameCount() + 1);
    MetadataReader.fill(savepoint);
    return savepoint;
  }

  /** A line for the user, if this is the newest of several checkpoints. */
  public Optional<String> choice() {
    return chosen ? Optional.of("The newest checkpoint is " + file.getParent()) : Optional.empty();
  }

  /** A checkpoint is complete once it has the file. */
  private static Path metadataIn(Path directory) throws IOException {
    Path own = directory.resolve(METADATA);
    if (Files.exists(own)) {
      return own;
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries
          .map(entry -> String.valueOf(entry.getFileName()))
          .filter(name -> name.matches(CHECKPOINT + "\\d{1,18}"))
          .filter(name -> Files.isRegularFile(directory.resolve(name).resolve(METADATA)))
          .max(comparingLong(name -> Long.parseLong(name.substring(CHECKPOINT.length()))))
          .map(name -> directory.resolve(name).resolve(METADATA))
          .orElse(own);
    }
  }

  ByteBuffer bytes(int start, int end) {
    return bytes.duplicate().position(start).limit(end).slice();
  }

  int size() {
    return bytes.limit();
  }

  /** A mapped file takes no heap, so other operators' state costs nothing, however large it is. */
  static ByteBuffer map(Path file, long start, long length) throws IOException {
    if (length > MOST_BYTES) {
      throw new IOException(file + " is larger than 1 GiB, which is the limit for such a file.");
    }
    try (FileChannel in = FileChannel.open(file)) {
      return in.map(MapMode.READ_ONLY, start, length);
    }
  }

  static Path localPath(String location, String remedy) throws IOException {
    if (location.matches("(?!file:)[a-z][a-z0-9+-]+://.*")) {
      throw new IOException(location + " is not on this machine. " + remedy);
    }
    return Path.of(location.replaceFirst("^file:/+", "/"));
  }

  static IOException damaged(Path file, Exception cause) {
    return new IOException(file + " is cut short or damaged. Copy it again.", cause);
  }
}
