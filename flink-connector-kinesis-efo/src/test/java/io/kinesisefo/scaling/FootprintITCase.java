package io.kinesisefo.scaling;

import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.KinesisEmulatorExtension;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.testing.Job;
import io.kinesisefo.testing.Sources;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What a job holds while it is blocked, and what it leaves. It runs in a JVM of its own. */
class FootprintITCase {
  @RegisterExtension
  final KinesisEmulatorExtension kinesis =
      new KinesisEmulatorExtension(Settings.aws().shortWaits());

  @Test
  void holds200BlockedShardsIn200MibAndLeavesNothingWhenCancelled(
      KinesisEmulator emulator, @TempDir Path directory) throws Exception {
    EmulatedStream stream = emulator.createStream("orders", 200);
    byte[] data = new byte[10 << 10];
    Arrays.fill(data, (byte) 'x');
    for (String shard : stream.openShardIds()) {
      for (int i = 0; i < 1000; i++) {
        stream.putToShard(shard, "key", data);
      }
    }
    Path output = directory.resolve("output");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-Xmx400m", "-cp", System.getProperty("java.class.path")));
    command.add(BlockedJob.class.getName());
    Sources.options(emulator, stream).forEach((key, value) -> command.add(key + "=" + value));

    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      List<String> shards = stream.openShardIds();
      Awaitility.await()
          .atMost(Job.PATIENCE)
          .until(
              () ->
                  !process.isAlive()
                      || shards.stream().allMatch(id -> stream.lastContinuation(id) != null));
      process.getOutputStream().write('\n');
      process.getOutputStream().flush();
      Awaitility.await()
          .atMost(Job.PATIENCE)
          .until(() -> Files.readString(output).contains(BlockedJob.DONE) || !process.isAlive());
      String report = Files.readString(output);
      Properties figures = new Properties();
      figures.load(new StringReader(report));

      assertThat(report).contains(BlockedJob.DONE);

      long mebibytes =
          Long.parseLong(figures.getProperty("heapMib"))
              + Long.parseLong(figures.getProperty("directMib"));
      assertThat(mebibytes).as("a full budget, and what shards add").isBetween(53L, 200L);
      assertThat(Integer.parseInt(figures.getProperty("threads"))).isBetween(1, 8);
      assertThat(figures).containsEntry("threadsLeft", "[]").containsEntry("buffersLeft", "0");
      assertThat(Long.parseLong(figures.getProperty("heapMibLeft"))).isLessThan(32);
      Awaitility.await().until(() -> emulator.openConnections() == 0);
      assertThat(process.isAlive()).as("closed by the source, not by the exit").isTrue();
    } finally {
      process.destroyForcibly().waitFor();
      System.out.println(Files.readString(output));
    }
  }
}
