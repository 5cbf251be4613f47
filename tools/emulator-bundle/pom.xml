<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.kinesisefo</groupId>
    <artifactId>kinesis-efo-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>kinesis-efo-emulator-bundle</artifactId>
  <name>Kinesis EFO: emulator bundle</name>
  <description>The emulator with its libraries relocated, and no dependencies.</description>

  <dependencies>
    <dependency>
      <groupId>io.kinesisefo</groupId>
      <artifactId>kinesis-efo-emulator</artifactId>
      <version>${project.version}</version>
      <!-- It is copied into this jar, and a project that depends on this does not get it. -->
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${project.basedir}/../..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
          <include>NOTICE</include>
        </includes>
      </resource>
    </resources>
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
                  <artifact>io.kinesisefo:kinesis-efo-emulator</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <includes>
                    <include>**/*.class</include>
                  </includes>
                </filter>
                <filter>
                  <!-- The versioned classes only speed up number parsing, and are not relocated. -->
                  <artifact>com.fasterxml.*:*</artifact>
                  <includes>
                    <include>com/**/*.class</include>
                    <include>META-INF/*-LICENSE</include>
                  </includes>
                </filter>
              </filters>
              <!-- Not where the connector's bundle has its own, as a test has both. -->
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.kinesisefo.emulator.shaded.io.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.fasterxml</pattern>
                  <shadedPattern>io.kinesisefo.emulator.shaded.com.fasterxml</shadedPattern>
                </relocation>
              </relocations>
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
                  <file>../emulator/target/kinesis-efo-emulator-${project.version}-sources.jar</file>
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
