<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kinesisefo</groupId>
    <artifactId>kinesis-efo-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kinesis-efo-python</artifactId>
  <packaging>pom</packaging>
  <name>Kinesis EFO: tests of the Python package</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <!-- The tests load these jars from the modules' target directories. -->
  <dependencies>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>flink-connector-kinesis-efo</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>kinesis-efo-emulator-bundle</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <executions>
          <execution>
            <phase>integration-test</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${project.basedir}/check</executable>
              <skip>${skipTests}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
