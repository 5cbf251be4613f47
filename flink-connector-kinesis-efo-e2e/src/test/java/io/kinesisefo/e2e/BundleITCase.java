package io.kinesisefo.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class BundleITCase {
  private static final String SHADED = "io/kinesisefo/shaded/";
  private static final String SERVICES = "META-INF/services/";

  /** Each file's bytes, as one character each. */
  private static final Map<String, String> FILES = new TreeMap<>();

  @BeforeAll
  static void read() throws IOException {
    try (ZipFile zip = new ZipFile(Build.BUNDLE.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (!entry.isDirectory()) {
          FILES.put(
              entry.getName(), new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1));
        }
      }
    }
  }

  @Test
  void everythingIsOursOrRelocated() {
    assertThat(FILES.keySet())
        .contains("io/kinesisefo/KinesisEfoSource.class", "META-INF/LICENSE")
        .filteredOn(name -> !name.startsWith("io/kinesisefo/"))
        .allMatch(name -> name.matches("META-INF/([\\w.-]+|services/.+|maven/.+)"))
        .noneMatch(name -> name.endsWith(".class"));
  }

  @Test
  void noFileNamesAClassByItsOriginalName() {
    // Not the SDK's own package nio.netty, nor its message "Could not load ...".
    Pattern original =
        Pattern.compile(
            "(?=[cios])(?<!shaded[./]|[./]n|load )(software[./]amazon|io[./]netty|com[./]fasterxml|org[./]reactivestreams"
                + "|org[./]apache[./]commons[./](text|lang3))([./][a-z]\\w*)*[./][A-Z]");

    assertThat(FILES.keySet())
        .filteredOn(name -> !name.startsWith("META-INF/maven/"))
        .filteredOn(name -> original.matcher(FILES.get(name)).find())
        .isEmpty();
  }

  @Test
  void everyServiceIsInTheBundle() {
    assertThat(FILES.keySet())
        .filteredOn(name -> name.startsWith(SERVICES) || name.endsWith(".interceptors"))
        .contains(SERVICES + "io.kinesisefo.shaded.software.amazon.awssdk.http.SdkHttpService")
        .flatMap(name -> FILES.get(name).lines().collect(toSet()))
        .map(line -> line.replaceFirst("#.*", "").strip())
        .filteredOn(line -> !line.isEmpty())
        .allMatch(type -> FILES.containsKey(type.replace('.', '/') + ".class"));
  }

  @Test
  void theOnlyHttpClientsAreNettyForKinesisAndTheJdksForSts() {
    assertThat(FILES.keySet())
        .filteredOn(name -> name.matches(".*/\\w+Sdk(Async)?HttpService.class"))
        .map(name -> Path.of(name).getFileName().toString())
        .containsExactlyInAnyOrder(
            "NettySdkAsyncHttpService.class", "UrlConnectionSdkHttpService.class");
  }

  @Test
  void everyClassLoadsOnJava11() {
    assertThat(FILES.keySet())
        .filteredOn(name -> name.endsWith(".class"))
        .filteredOn(name -> ByteBuffer.wrap(FILES.get(name).getBytes(ISO_8859_1)).getShort(6) > 55)
        .isEmpty();
  }

  @Test
  void theNoticeListsExactlyTheArtifactsThatTheClassesComeFrom() throws IOException {
    Set<String> unexplained =
        FILES.keySet().stream().filter(name -> name.startsWith(SHADED)).collect(toSet());
    Set<String> bundled = new HashSet<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      if (jar.startsWith(Build.REPOSITORY)) {
        for (String name : namesIn(jar)) {
          if (unexplained.remove(SHADED + name)) {
            Path artifact = Build.REPOSITORY.relativize(jar).getParent().getParent();
            bundled.add(
                artifact.getParent().toString().replace('/', '.') + ":" + artifact.getFileName());
          }
        }
      }
    }

    assertThat(unexplained).isEmpty();
    assertThat(FILES.get("META-INF/NOTICE"))
        .isEqualTo(Files.readString(Build.ROOT.resolve("NOTICE"), ISO_8859_1));
    assertThat(FILES.get("META-INF/NOTICE").lines())
        .filteredOn(line -> line.startsWith("  - "))
        .map(line -> line.substring(4))
        .containsExactlyInAnyOrderElementsOf(bundled);
  }

  @Test
  void sourcesAndJavadocComeWithIt() throws IOException {
    assertThat(namesIn(Build.artifact("-sources"))).contains("io/kinesisefo/KinesisEfoSource.java");
    assertThat(namesIn(Build.artifact("-javadoc"))).contains("io/kinesisefo/KinesisEfoSource.html");
  }

  @Test
  void theBundleThatProjectsDependOnHasTheSameFiles() throws IOException {
    Path published = Build.jar("tools/bundle", "flink-connector-kinesis-efo-bundle", "");

    Set<String> names = namesIn(published);
    names.removeIf(
        name -> name.endsWith("/") || name.contains("/flink-connector-kinesis-efo-bundle/"));

    assertThat(names).isEqualTo(FILES.keySet());
  }

  @Test
  void theEmulatorsBundleHasNothingUnrelocated() throws IOException {
    assertThat(namesIn(Build.jar("tools/emulator-bundle", "kinesis-efo-emulator-bundle", "")))
        .contains("io/kinesisefo/emulator/KinesisEmulatorExtension.class", "META-INF/NOTICE")
        .filteredOn(name -> !name.endsWith("/") && !name.startsWith("io/kinesisefo/emulator/"))
        .allMatch(name -> name.matches("META-INF/([\\w.-]+|maven/io.kinesisefo/.+)"))
        .noneMatch(name -> name.endsWith(".class"));
  }

  private static Set<String> namesIn(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry::getName).collect(toSet());
    }
  }
}
