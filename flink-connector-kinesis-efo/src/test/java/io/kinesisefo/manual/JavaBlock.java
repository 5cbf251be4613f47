package io.kinesisefo.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.kinesisefo.KinesisEfoSourceBuilder;
import io.kinesisefo.emulator.KinesisEmulator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Java block of the manual, compiled. Its fields are what a fragment may take for granted. */
abstract class JavaBlock {
  private static final AtomicInteger NAMES = new AtomicInteger();
  private static final String IMPORTS =
      Stream.of(
              "java.nio.charset",
              "java.time",
              "java.util",
              "io.kinesisefo",
              "io.kinesisefo.deserializer",
              "io.kinesisefo.emulator",
              "org.apache.flink.api.common.eventtime",
              "org.apache.flink.api.common.serialization",
              "org.apache.flink.api.common.typeinfo",
              "org.apache.flink.configuration",
              "org.apache.flink.streaming.api.datastream",
              "org.apache.flink.util",
              "org.junit.jupiter.api.extension")
          .map(name -> "import " + name + ".*;")
          .collect(joining());

  StreamExecutionEnvironment env;
  KinesisEmulator emulator;
  KinesisEfoSourceBuilder<String> builder;
  Configuration config;
  String arn;
  String id;

  abstract Object run() throws Exception;

  static List<String> in(Path page) throws IOException {
    return Pattern.compile("(?ms)^ *```java\\n(.*?)^ *```$")
        .matcher(Files.readString(page))
        .results()
        .map(block -> block.group(1))
        .collect(toList());
  }

  /** {@link #run} will run the code, and then return the value of the expression. */
  static JavaBlock compile(String code, String expression, Path folder) throws Exception {
    String name = "Block" + NAMES.incrementAndGet();
    Path classes = Files.createDirectory(folder.resolve(name));
    Path file =
        Files.writeString(
            folder.resolve(name + ".java"),
            ("package io.kinesisefo.manual;" + IMPORTS)
                + code.lines().filter(line -> line.startsWith("import ")).collect(joining())
                + ("class " + name + " extends JavaBlock { Object run() throws Exception {\n")
                + code.replaceAll("(?m)^import .*$", "")
                + ("return " + expression + "; }}"));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int result =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                errors,
                errors,
                "--release",
                "11",
                "-proc:none",
                "-d",
                "" + classes,
                "" + file);
    assertThat(result).as(errors.toString(UTF_8)).isZero();

    // In the tests' own class loader, a MiniCluster finds the block's functions too.
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path each : files.filter(Files::isRegularFile).collect(toList())) {
        MethodHandles.lookup().defineClass(Files.readAllBytes(each));
      }
    }
    return (JavaBlock)
        Class.forName("io.kinesisefo.manual." + name).getDeclaredConstructor().newInstance();
  }
}
