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

  <properties>
    <connector.jars>${project.basedir}/../../flink-connector-kinesis-efo/target/flink-connector-kinesis-efo-${project.version}</connector.jars>
  </properties>

  <!-- The connector's module makes the bundle. This one gives it a pom without dependencies. -->
  <dependencies>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>flink-connector-kinesis-efo</artifactId>
      <version>${project.version}</version>
      <!-- It is only built first, and a project that depends on this does not get it. -->
      <type>pom</type>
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
              <extraJars>
                <extraJar>${connector.jars}-bundle.jar</extraJar>
              </extraJars>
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
                  <file>${connector.jars}-sources.jar</file>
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
