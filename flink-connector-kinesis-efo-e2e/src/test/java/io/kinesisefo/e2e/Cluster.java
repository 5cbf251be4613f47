package io.kinesisefo.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.FileUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** A session cluster of separate processes on loopback. Its logs stay in target/e2e. */
final class Cluster implements AutoCloseable {
  /**
   * Below the ports that the system hands out, so no other cluster takes one before it is bound.
   */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + new Random().nextInt(10_000));

  final Path folder;

  /** These three apply to the processes that start from now on. */
  final Map<String, String> environment = new HashMap<>();

  final List<String> jvmOptions = new ArrayList<>();

  final List<String> lib = new ArrayList<>();

  /** More lines for config.yaml. */
  final List<String> settings = new ArrayList<>();

  /** The JobManager, then the TaskManagers. */
  final List<Program> servers = new ArrayList<>();

  private final List<Program> clients = new ArrayList<>();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Flink flink;
  private final Path temporary;
  private int restPort;

  Cluster(Flink flink, String name) throws IOException {
    this.flink = flink;
    folder = Build.folder(name + "-" + flink);
    temporary = Files.createDirectory(folder.resolve("tmp"));
    // The processes can resolve no name but this machine's, and find no ~/.aws.
    String hosts = "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName();
    jvmOptions.add("-Djdk.net.hosts.file=" + Files.writeString(folder.resolve("hosts"), hosts));
    environment.put("HOME", folder.toString());
    environment.put("FLINK_CONF_DIR", folder.toString());
    jvmOptions.add("-Djava.io.tmpdir=" + temporary);
    jvmOptions.add(
        "-Dlog4j.configurationFile=" + Build.MODULE.resolve("src/test/conf/log4j2.properties"));
    jvmOptions.addAll(List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    jvmOptions.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
    jvmOptions.add("--add-opens=java.base/java.util=ALL-UNNAMED");
  }

  void start(int taskManagers) throws Exception {
    lib.add(flink.lib() + "/*");
    Path config = folder.resolve("config.yaml");
    Files.copy(Build.MODULE.resolve("src/test/conf/config.yaml"), config);
    restPort = freePort();
    settings.add("rest.port: " + restPort);
    settings.add("jobmanager.rpc.port: " + freePort());
    settings.add("execution.checkpointing.dir: " + temporary.toUri());
    Files.write(config, settings, StandardOpenOption.APPEND);
    List<String> arguments = List.of("--configDir", folder.toString());
    servers.add(
        java("jobmanager", "runtime.entrypoint.StandaloneSessionClusterEntrypoint", arguments));
    await("the JobManager").ignoreExceptions().until(() -> get("/overview").has("taskmanagers"));
    for (int i = 0; i < taskManagers; i++) {
      servers.add(java("taskmanager-" + i, "runtime.taskexecutor.TaskManagerRunner", arguments));
    }
    await("the TaskManagers")
        .until(() -> get("/overview").path("taskmanagers").asInt() == taskManagers);
    assertThat(get("/overview").path("flink-version").asText()).isEqualTo(flink.version);
  }

  /** Starts {@code flink run --detached} with these arguments. */
  Program client(List<String> arguments) throws Exception {
    List<String> run = new ArrayList<>(List.of("run", "--detached"));
    run.addAll(arguments);
    Program client = java("client-" + clients.size(), "client.cli.CliFrontend", run);
    clients.add(client);
    return client;
  }

  /** Returns the job's id. */
  String submit(List<String> arguments) throws Exception {
    String output = client(arguments).finish();
    Matcher id = Pattern.compile("submitted with JobID (\\w+)").matcher(output);
    assertThat(id.find()).as(output).isTrue();
    return id.group(1);
  }

  void cancel(String job) throws Exception {
    send("PATCH", "/jobs/" + job, "");
    awaitState(job, "CANCELED");
  }

  void awaitState(String job, String state) {
    await("the job to be " + state)
        .until(() -> get("/jobs/" + job + "/status").path("status").asText(), state::equals);
  }

  /** Returns the savepoint's location. */
  String stopWithSavepoint(String job) throws Exception {
    String body = "{\"targetDirectory\": \"" + folder.resolve("savepoints").toUri() + "\"}";
    String request = send("POST", "/jobs/" + job + "/stop", body).path("request-id").asText();
    JsonNode result =
        await("the savepoint")
            .until(
                () -> get("/jobs/" + job + "/savepoints/" + request),
                r -> r.has("operation") && !r.get("operation").isNull());
    assertThat(result.at("/operation/location").isTextual()).as("%s", result).isTrue();
    return result.at("/operation/location").asText();
  }

  /** The stack traces of what the job has failed with so far. */
  List<String> failures(String job) throws Exception {
    return get("/jobs/" + job + "/exceptions").findValuesAsText("stacktrace");
  }

  /**
   * No class was missing, as after a closed classloader or on another Flink, and no secret shown.
   */
  void assertCleanLogs() throws IOException {
    for (Program server : servers) {
      assertThat(server.output().lines())
          .as("The logs in %s", folder)
          .filteredOn(
              line ->
                  line.matches(
                      ".*(NoClassDefFoundError:|NoSuchMethodError|uncaught exception|"
                          + Copy.SECRET
                          + ").*"))
          .isEmpty();
    }
  }

  JsonNode get(String path) throws Exception {
    return send("GET", path, "");
  }

  ConditionFactory await(String what) {
    return Awaitility.await(what + " (logs are in " + folder + ")")
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .atMost(Duration.ofMinutes(2));
  }

  @Override
  public void close() throws IOException {
    clients.forEach(Program::close);
    servers.forEach(Program::close);
    FileUtils.deleteDirectory(temporary.toFile());
  }

  private JsonNode send(String method, String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
            .method(method, BodyPublishers.ofString(body))
            .build();
    return new ObjectMapper().readTree(http.send(request, BodyHandlers.ofString()).body());
  }

  private Program java(String name, String mainClass, List<String> arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(Program.jdk("java")));
    command.addAll(jvmOptions);
    command.addAll(
        List.of("-cp", String.join(File.pathSeparator, lib), "org.apache.flink." + mainClass));
    command.addAll(arguments);
    return Program.start(folder.resolve(name + ".log"), environment, command);
  }

  static int freePort() throws IOException {
    while (true) {
      try (ServerSocket trial =
          new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.getLoopbackAddress())) {
        return trial.getLocalPort();
      } catch (BindException taken) {
        continue;
      }
    }
  }
}
