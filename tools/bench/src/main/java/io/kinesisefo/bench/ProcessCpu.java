package io.kinesisefo.bench;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * The user and system time of all this process's threads, the garbage collector's included, but not
 * the JIT compiler's. That one works for minutes after a start, and then costs a job next to
 * nothing.
 */
final class ProcessCpu {
  static final List<String> JVM_OPTIONS =
      List.of(
          "--add-exports=java.management/sun.management=ALL-UNNAMED",
          // A compiler thread that ended would take its time out of the list.
          "-XX:-UseDynamicNumberOfCompilerThreads");

  private ProcessCpu() {}

  static long nanos() {
    long all = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    return all
        - internalThreads().entrySet().stream()
            .filter(thread -> thread.getKey().toString().contains("CompilerThread"))
            .mapToLong(thread -> (Long) thread.getValue())
            .sum();
  }

  /** The CPU time of HotSpot's own threads, by name. No standard bean shows them. */
  private static Map<?, ?> internalThreads() {
    try {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName threads = new ObjectName("sun.management:type=HotspotThreading");
      if (!server.isRegistered(threads)) {
        server.createMBean("sun.management.HotspotInternal", null);
      }
      return (Map<?, ?>) server.getAttribute(threads, "InternalThreadCpuTimes");
    } catch (JMException e) {
      throw new IllegalStateException("The benchmark needs a HotSpot JVM, such as OpenJDK's.", e);
    }
  }
}
