package io.kinesisefo.sdk;

import static java.util.stream.Collectors.joining;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2Frame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.util.AttributeKey;
import java.lang.module.ModuleDescriptor.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.util.FlinkRuntimeException;
import software.amazon.awssdk.core.util.VersionInfo;

/** The versions on the class path, which a job's own build may have chosen for the thin jar. */
@Internal
public final class Versions {
  /** The first with AwsClientEndpointProvider. The end-to-end tests run a job on it. */
  private static final String OLDEST_SDK = "2.28.1";

  private static final String OLDEST_NETTY = "4.1.100";
  private static final String UNKNOWN = "of an unknown version";
  private static final String REMEDY =
      "Depend on io.kinesisefo:flink-connector-kinesis-efo-bundle, which has its own, or align all their jars with their BOMs.";

  private Versions() {}

  /** Throws if the SDK or Netty is older than the thin jar supports. */
  public static void check() {
    List<String> needs = new ArrayList<>();
    try {
      if (isOlder(sdk(), OLDEST_SDK)) {
        needs.add("AWS SDK " + OLDEST_SDK + " or later");
      }
      if (!nettyIsRecent()) {
        needs.add("Netty " + OLDEST_NETTY + " or later");
      }
    } catch (NoClassDefFoundError e) {
      throw new FlinkRuntimeException(
          "The connector's AWS SDK or Netty is missing: " + e + ". " + REMEDY, e);
    }
    if (!needs.isEmpty()) {
      throw new FlinkRuntimeException(
          "The connector needs "
              + String.join(" and ", needs)
              + ", but the class path has "
              + describe()
              + ". "
              + REMEDY);
    }
  }

  static FlinkRuntimeException clash(LinkageError error) {
    return new FlinkRuntimeException(
        "Cannot make a Kinesis client with " + describe() + ": " + error + ". " + REMEDY, error);
  }

  static String describe() {
    // Netty's own list of versions would include the copy that Flink has relocated.
    String netty =
        Stream.of(AttributeKey.class, ByteBuf.class, Channel.class, Http2Frame.class)
            .map(sample -> nettyVersion(sample.getPackage()))
            .distinct()
            .collect(joining(" and "));
    return "AWS SDK " + sdk() + " and Netty " + netty;
  }

  /** A version that cannot be read is given the benefit of the doubt. */
  static boolean isOlder(String version, String oldest) {
    return version.matches("\\d+(\\.\\d+){2}(-\\w+)*")
        && Version.parse(version).compareTo(Version.parse(oldest)) < 0;
  }

  /** A job's shaded jar no longer says which Netty it has, so this looks for what 4.1.100 added. */
  private static boolean nettyIsRecent() {
    return Stream.of(Http2FrameCodecBuilder.class.getDeclaredMethods())
        .anyMatch(method -> method.getName().equals("decoderEnforceMaxRstFramesPerWindow"));
  }

  /** In a job's shaded jar, the manifest gives the job's own version. */
  private static String nettyVersion(Package sample) {
    return String.valueOf(sample.getImplementationTitle()).startsWith("Netty")
        ? sample.getImplementationVersion()
        : UNKNOWN;
  }

  /** By reflection, or the compiler would copy in the version that it saw. */
  private static String sdk() {
    try {
      return String.valueOf(VersionInfo.class.getField("SDK_VERSION").get(null));
    } catch (ReflectiveOperationException e) {
      return UNKNOWN;
    }
  }
}
