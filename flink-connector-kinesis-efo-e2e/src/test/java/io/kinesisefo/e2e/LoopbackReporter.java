package io.kinesisefo.e2e;

import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.flink.metrics.prometheus.AbstractPrometheusReporter;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Flink's Prometheus reporter, with its names and labels. Flink's own listens on every address. */
public final class LoopbackReporter extends AbstractPrometheusReporter
    implements MetricReporterFactory {
  /**
   * Makes a folder with which a cluster's class path has this reporter, and no other test class.
   */
  static Path installIn(Path folder) throws IOException {
    String name = LoopbackReporter.class.getName();
    Path file = folder.resolve(name.replace('.', '/') + ".class");
    Files.createDirectories(file.getParent());
    try (InputStream bytes = LoopbackReporter.class.getResourceAsStream("LoopbackReporter.class")) {
      Files.copy(bytes, file);
    }
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(MetricReporterFactory.class.getName()), name);
    return folder;
  }

  /** Each of the cluster's processes takes the first port that is free. */
  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    IOException taken = null;
    for (String port : properties.getProperty("port").split(",")) {
      try {
        Field registry = AbstractPrometheusReporter.class.getDeclaredField("registry");
        registry.setAccessible(true);
        new HTTPServer(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)),
            (CollectorRegistry) registry.get(this),
            true);
        return this;
      } catch (IOException e) {
        taken = e;
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
    throw new IllegalStateException("No port is free", taken);
  }
}
