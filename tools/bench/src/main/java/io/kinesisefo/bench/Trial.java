package io.kinesisefo.bench;

import static java.util.stream.Collectors.toList;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One run: a fresh emulator in this process, with TLS and the limits of AWS, and its reader. */
final class Trial implements AutoCloseable {
  Traffic traffic = new Traffic();
  final ReaderProcess reader;
  final KinesisEmulator emulator;

  final Contender contender;

  private final double scale;

  Trial(Contender contender, ReaderProcess reader, Certificate certificate, double scale) {
    this.contender = contender;
    this.reader = reader;
    this.scale = scale;
    emulator = KinesisEmulator.start(certificate.servedBy(Settings.aws()));
  }

  /** Creates a stream whose consumer is registered. */
  EmulatedStream stream(String name, int shards) {
    EmulatedStream stream = emulator.createStream(name, shards);
    stream.registerConsumer(Sources.CONSUMER);
    return stream;
  }

  void start(ReaderType type, List<EmulatedStream> streams) throws IOException {
    reader.start(
        type, emulator.endpoint(), streams.stream().map(EmulatedStream::arn).collect(toList()));
  }

  /** Ends the job. Both sides count the next one's records from zero. */
  void cancel() throws IOException {
    reader.cancel();
    traffic = new Traffic();
  }

  /**
   * Waits until all that was written has been read, and checks that it is the same records. The
   * floor has none to check.
   */
  void catchUp() throws IOException {
    if (contender != Contender.FLOOR) {
      traffic.verify(reader.await(traffic.count()));
    }
  }

  /** Waits until this share of what was written has been read. */
  Reading awaitPercent(int percent) throws IOException {
    return reader.await(traffic.count() * percent / 100);
  }

  /** Takes a checkpoint, so that the job's first one, which loads classes, is not measured. */
  void warmCheckpoints() throws IOException {
    if (contender != Contender.FLOOR) {
      reader.checkpointKib();
    }
  }

  void awaitSubscriptions(int count) throws InterruptedException {
    for (int waits = 0; emulator.openSubscriptions() < count; waits++) {
      if (waits == 600) {
        throw new IllegalStateException("The source did not subscribe to every shard.");
      }
      Thread.sleep(100);
    }
  }

  /**
   * Brings the reader closer to a job that has run for long. A full collection promotes what its
   * start has left, which each young one would copy again, and makes room for the emulator. The JIT
   * compilers of both processes then get up to five seconds to finish what they have.
   */
  void settle() throws IOException, InterruptedException {
    reader.memoryMib();
    System.gc();
    long before = -1;
    for (int i = 0; i < 16; i++) {
      long now = reader.compileMillis() + ReaderMain.compileMillis();
      if (before >= 0 && now - before < 15) {
        return;
      }
      before = now;
      sleep(0.3);
    }
  }

  /** A duration or a number of records, times the scale. */
  double scaled(double amount) {
    return amount * scale;
  }

  void sleep(double seconds) throws InterruptedException {
    TimeUnit.MICROSECONDS.sleep((long) (scaled(seconds) * 1e6));
  }

  @Override
  public void close() {
    emulator.close();
  }
}
