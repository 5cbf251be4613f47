package io.kinesisefo.sdk;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.utils.internal.SystemSettingUtilsTestBackdoor;

/** System properties for one test. The SDK takes one in place of most of its variables. */
public final class JvmProperties implements AutoCloseable {
  private final Map<String, @Nullable String> before = new HashMap<>();

  public JvmProperties set(String key, Object value) {
    String old = System.setProperty(key, value.toString());
    if (!before.containsKey(key)) {
      before.put(key, old);
    }
    return this;
  }

  /** Hides the key that the build puts into the environment, so that the default chain goes on. */
  public JvmProperties withoutKeys() {
    SystemSettingUtilsTestBackdoor.addEnvironmentVariableOverride("AWS_ACCESS_KEY_ID", "");
    return set("aws.disableEc2Metadata", true);
  }

  @Override
  public void close() {
    SystemSettingUtilsTestBackdoor.clearEnvironmentVariableOverrides();
    before.forEach(
        (key, old) -> {
          if (old == null) {
            System.clearProperty(key);
          } else {
            System.setProperty(key, old);
          }
        });
  }
}
