package io.kinesisefo.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A real Prometheus on loopback, with the rules of tools/monitoring. */
final class Prometheus implements AutoCloseable {
  static final Path KIT = Build.ROOT.resolve("tools/monitoring");

  private static final String PACKAGE = "prometheus=2.34.0";

  private final Program server;
  private final int port;

  /** Scrapes these local ports. The rules keep their thresholds, but wait only for seconds. */
  Prometheus(Path folder, int port, int... targets) throws Exception {
    this.port = port;
    String rules =
        Files.readString(KIT.resolve("alerts.yml"))
            .replaceAll("for: \\d+m", "for: 3s")
            .replaceAll("\\[\\d+m]", "[4s]");
    Files.writeString(folder.resolve("alerts.yml"), rules);
    List<String> addresses = new ArrayList<>();
    for (int target : targets) {
      addresses.add("'127.0.0.1:" + target + "'");
    }
    Files.write(
        folder.resolve("prometheus.yml"),
        List.of(
            "global: {scrape_interval: 1s, evaluation_interval: 1s}",
            "rule_files: [alerts.yml]",
            "scrape_configs: [{job_name: flink, static_configs: [{targets: " + addresses + "}]}]"));
    server =
        Program.start(
            folder.resolve("prometheus.log"),
            Map.of(),
            List.of(install(folder).toString(), "--web.listen-address=127.0.0.1:" + port));
  }

  /** The series of an instant query. */
  JsonNode query(String expression) throws IOException {
    return get("query?query=" + URLEncoder.encode(expression, UTF_8)).path("result");
  }

  /** Each alert that fires, as its name and summary. */
  List<String> firing() throws IOException {
    List<String> alerts = new ArrayList<>();
    for (JsonNode alert : get("alerts").path("alerts")) {
      if (alert.path("state").asText().equals("firing")) {
        alerts.add(
            alert.at("/labels/alertname").asText()
                + ": "
                + alert.at("/annotations/summary").asText());
      }
    }
    return alerts;
  }

  JsonNode rules() throws IOException {
    return get("rules").at("/groups/0/rules");
  }

  @Override
  public void close() {
    server.close();
  }

  private JsonNode get(String path) throws IOException {
    URI uri = URI.create("http://127.0.0.1:" + port + "/api/v1/" + path);
    try (InputStream in = uri.toURL().openStream()) {
      JsonNode reply = new ObjectMapper().readTree(in);
      assertThat(reply.path("status").asText()).as("%s", reply).isEqualTo("success");
      return reply.path("data");
    }
  }

  private static Path install(Path folder) throws Exception {
    Path prefix = Build.MODULE.resolve("target").resolve(PACKAGE.replace('=', '-'));
    Path program = prefix.resolve("bin/prometheus");
    if (!Files.exists(program)) {
      List<String> create =
          List.of(
              "micromamba",
              "create",
              "--yes",
              "--quiet",
              "--prefix=" + prefix,
              "--override-channels",
              "--channel=conda-forge",
              PACKAGE);
      try {
        Program.start(folder.resolve("micromamba.log"), Map.of(), create).finish();
      } catch (IOException e) {
        throw new IOException("Install micromamba, or build without -Pmonitoring.", e);
      }
    }
    return program;
  }
}
