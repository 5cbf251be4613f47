package io.kinesisefo.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kinesisefo.emulator.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A throwaway certificate for loopback, which the emulator serves and the readers trust. */
final class Certificate {
  private static final String PASSWORD = "benchmark";

  private final Path keys;

  private Certificate(Path keys) {
    this.keys = keys;
  }

  static Certificate create(Path parent) throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory(parent, "tls").toAbsolutePath();
    Path keys = directory.resolve("keys.p12");
    directory.toFile().deleteOnExit();
    keys.toFile().deleteOnExit();
    String options = "-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 -storepass ";
    ProcessBuilder keytool = new ProcessBuilder(ReaderProcess.jdkTool("keytool"));
    keytool.command().addAll(List.of((options + PASSWORD).split(" ")));
    keytool.command().addAll(List.of("-keystore", keys.toString()));
    Process process = keytool.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("keytool could not make a certificate: " + output);
    }
    return new Certificate(keys);
  }

  Settings servedBy(Settings settings) {
    return settings.tls(keys, PASSWORD);
  }

  /** The options of a JVM that trusts this certificate, and no other. */
  List<String> trustOptions() {
    return List.of(
        "-Djavax.net.ssl.trustStore=" + keys, "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
  }
}
