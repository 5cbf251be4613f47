<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kinesisefo</groupId>
    <artifactId>kinesis-efo-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>flink-connector-kinesis-efo-bundle</artifactId>
  <name>Kinesis EFO: connector bundle</name>
  <description>The connector with its libraries relocated, and no dependencies.</description>

  <!-- A classifier shares its pom with the thin jar, and so would bring the SDK and Netty along.
       This module gives the same classes a pom of their own. -->
  <dependencies>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>flink-connector-kinesis-efo</artifactId>
      <version>${project.version}</version>
      <classifier>bundle</classifier>
      <!-- It is copied into this jar, and a project that depends on this does not get it. -->
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise the last build's jar would be shaded again, and its classes would win. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>io.kinesisefo:flink-connector-kinesis-efo</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>attach-artifact</goal>
            </goals>
            <configuration>
              <artifacts>
                <artifact>
                  <file>../../flink-connector-kinesis-efo/target/flink-connector-kinesis-efo-${project.version}-sources.jar</file>
                  <classifier>sources</classifier>
                </artifact>
              </artifacts>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
