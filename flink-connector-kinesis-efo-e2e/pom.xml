<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kinesisefo</groupId>
    <artifactId>kinesis-efo-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>flink-connector-kinesis-efo-e2e</artifactId>
  <name>Kinesis EFO: end-to-end tests</name>

  <properties>
    <!-- The JDK of the clusters and their clients. -->
    <e2e.java.home>${java.home}</e2e.java.home>
    <!-- The newest 1.20 runtime. The 1.20 cluster's SQL and connector jars are flink.version's. -->
    <e2e.flink1.runtime.version>1.20.5</e2e.flink1.runtime.version>
    <e2e.monitoring>false</e2e.monitoring>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>flink-connector-kinesis-efo</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>kinesis-efo-emulator</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>kinesis-efo-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.slf4j</groupId>
          <artifactId>slf4j-simple</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-files</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-base</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-metrics-prometheus</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- For the manual's recipe for writing to Kinesis. -->
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-kinesis</artifactId>
      <version>4.3.0-1.19</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- These two are only built first. The tests read their jars. -->
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>flink-connector-kinesis-efo-bundle</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>kinesis-efo-emulator-bundle</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>1.7.36</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Two classes run at a time here too, but in one JVM, as they share Flink's jars. -->
          <forkCount>1</forkCount>
          <systemPropertyVariables>
            <junit.jupiter.execution.parallel.mode.classes.default>concurrent</junit.jupiter.execution.parallel.mode.classes.default>
            <junit.jupiter.execution.parallel.config.fixed.parallelism>2</junit.jupiter.execution.parallel.config.fixed.parallelism>
            <junit.jupiter.execution.parallel.config.fixed.max-pool-size>2</junit.jupiter.execution.parallel.config.fixed.max-pool-size>
            <junit.jupiter.execution.timeout.default>10m</junit.jupiter.execution.timeout.default>
            <e2e.version>${project.version}</e2e.version>
            <e2e.java.home>${e2e.java.home}</e2e.java.home>
            <e2e.flink1.runtime.version>${e2e.flink1.runtime.version}</e2e.flink1.runtime.version>
            <e2e.flink1.version>${flink.version}</e2e.flink1.version>
            <e2e.flink2.version>${flink2.version}</e2e.flink2.version>
            <e2e.log4j.version>${log4j.version}</e2e.log4j.version>
            <e2e.monitoring>${e2e.monitoring}</e2e.monitoring>
            <e2e.maven.home>${maven.home}</e2e.maven.home>
            <e2e.maven.repository>${settings.localRepository}</e2e.maven.repository>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Also tests tools/monitoring against Prometheus, for which it needs micromamba. -->
    <profile>
      <id>monitoring</id>
      <properties>
        <e2e.monitoring>true</e2e.monitoring>
      </properties>
    </profile>
  </profiles>
</project>
