package io.kinesisefo;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.kinesisefo.deserializer.KinesisDeserializer;
import io.kinesisefo.deserializer.KinesisRecord;
import io.kinesisefo.deserializer.LogEvent;
import io.kinesisefo.deserializer.TransientFailureException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "io.kinesisefo";

  /** A package may use only those in earlier rows, and the options' constants. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of(".split", ".loop", ".deserializer.wrap"),
          List.of(".deserializer.guard", ".deserializer.unpack"),
          List.of(".deserializer.split"),
          List.of(".deserializer"),
          List.of(".deserializer.python", ".config.aws"),
          List.of(".config.keys"),
          List.of(".config", ".event"),
          List.of(".kinesis"),
          List.of(".metrics", ".loss", ".wire"),
          List.of(".sdk.body"),
          List.of(".sdk.http"),
          List.of(".sdk.credentials"),
          List.of(".sdk"),
          List.of(".enumerator.graph", ".reader.feed", ".reader.limit", ".reader.watermark"),
          List.of(".enumerator.consumer", ".reader.position", ".reader.emit"),
          List.of(".enumerator.discovery"),
          List.of(".enumerator.assigner"),
          List.of(".enumerator", ".reader"),
          List.of(".state"),
          List.of(""),
          List.of(".table.row"),
          List.of(".table"));

  /** The packages that the public deserializers are built of speak in these. */
  private static final List<String> DESERIALIZERS_TERMS =
      List.of(
          KinesisDeserializer.class.getName(),
          KinesisRecord.class.getName(),
          LogEvent.class.getName(),
          TransientFailureException.class.getName());

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(KinesisEfoSource.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void packagesDependOneWay() {
    assertThat(CLASSES.stream().flatMap(type -> type.getDirectDependenciesFromSelf().stream()))
        .filteredOn(use -> use.getTargetClass().getPackageName().startsWith(ROOT))
        .filteredOn(
            use -> !use.getTargetClass().getPackage().equals(use.getOriginClass().getPackage()))
        .filteredOn(
            use -> !use.getTargetClass().getName().startsWith(KinesisEfoOptions.class.getName()))
        .filteredOn(use -> !DESERIALIZERS_TERMS.contains(use.getTargetClass().getName()))
        .isNotEmpty()
        .allMatch(use -> layer(use.getTargetClass()) < layer(use.getOriginClass()));
  }

  @Test
  void onlyTheSdkPackageUsesTheSdk() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".sdk..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("software.amazon..", "io.netty..")
        .check(CLASSES);
  }

  /** The sdk package lends its clients to the command line. */
  @Test
  void noPublicSignatureHasAnSdkType() {
    assertThat(
            CLASSES.stream()
                .filter(type -> !type.getPackageName().startsWith(ROOT + ".sdk"))
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(member -> member.getAllInvolvedRawTypes().stream()))
        .isNotEmpty()
        .noneMatch(type -> type.getName().startsWith("software.amazon"));
  }

  @Test
  void everyPublicTypeSaysHowStableItIs() {
    assertThat(CLASSES)
        .filteredOn(
            type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
        .isNotEmpty()
        .allMatch(
            type ->
                type.isAnnotatedWith(Internal.class) != type.isAnnotatedWith(PublicEvolving.class));
  }

  @Test
  void theConfigurationCannotChange() {
    assertThat(CLASSES.stream().filter(type -> type.getPackageName().equals(ROOT + ".config")))
        .filteredOn(type -> type.isAssignableTo(Serializable.class))
        .flatExtracting(JavaClass::getFields)
        .isNotEmpty()
        .allMatch(field -> field.getModifiers().contains(JavaModifier.FINAL));
  }

  /** The simulation can replace the clock only while nobody goes around it. */
  @Test
  void stateMachinesUseNoClockOrSleepOfTheirOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(
            ROOT + ".reader..",
            ROOT + ".enumerator..",
            ROOT + ".loss",
            ROOT + ".kinesis",
            ROOT + ".metrics")
        .and()
        .doNotHaveSimpleName("ConsumerCleanup") // It waits while closing, off the loop.
        .should()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .dependOnClassesThat()
        .haveFullyQualifiedName("java.util.concurrent.Executors")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .check(CLASSES);
  }

  private static int layer(JavaClass type) {
    String name = type.getPackageName().substring(ROOT.length());
    return IntStream.range(0, LAYERS.size())
        .filter(row -> LAYERS.get(row).contains(name))
        .findFirst()
        .orElseThrow();
  }
}
