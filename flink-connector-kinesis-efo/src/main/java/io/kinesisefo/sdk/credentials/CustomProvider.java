package io.kinesisefo.sdk.credentials;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Properties;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.core.exception.SdkServiceException;

/**
 * A user's own credentials provider. It implements the interface of the user's SDK, which is not
 * the relocated one in the bundle, so there it is called by the names of its methods.
 */
final class CustomProvider {
  private static final String RESOLVE = "resolveCredentials";
  private static final String STATUS = "statusCode";

  private CustomProvider() {}

  static Object instantiate(String key, String name, Properties properties) {
    String subject = "Class " + name + ", which option " + key + " names, ";
    try {
      Class<?> type = Class.forName(name, true, Thread.currentThread().getContextClassLoader());
      if (!hasMethod(type, RESOLVE)) {
        throw new IllegalArgumentException(
            subject + "must implement AwsCredentialsProvider of the AWS SDK for Java 2.");
      }
      return type.getConstructor(Properties.class).newInstance(properties);
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(subject + "was not found. Add it to the job's jar.", e);
    } catch (NoClassDefFoundError e) {
      throw new IllegalArgumentException(
          subject
              + "needs "
              + e.getMessage()
              + ". The bundle's AWS SDK is relocated, so add what the class uses to the job's jar.",
          e);
    } catch (InvocationTargetException e) {
      throw new FlinkRuntimeException(subject + "failed in its constructor.", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          subject + "must be public, with a public constructor that takes java.util.Properties.",
          e);
    }
  }

  static AwsCredentialsProvider adapt(Object provider) {
    return provider instanceof AwsCredentialsProvider
        ? (AwsCredentialsProvider) provider
        : () -> copy(call(provider, RESOLVE));
  }

  private static AwsCredentials copy(Object foreign) {
    String keyId = (String) call(foreign, "accessKeyId");
    String secret = (String) call(foreign, "secretAccessKey");
    return hasMethod(foreign.getClass(), "sessionToken")
        ? AwsSessionCredentials.create(keyId, secret, (String) call(foreign, "sessionToken"))
        : AwsBasicCredentials.create(keyId, secret);
  }

  private static boolean hasMethod(Class<?> type, String name) {
    return Arrays.stream(type.getMethods()).anyMatch(method -> method.getName().equals(name));
  }

  private static Object call(Object target, String name) {
    try {
      Method method = target.getClass().getMethod(name);
      method.setAccessible(true); // The class itself need not be public.
      return method.invoke(target);
    } catch (ReflectiveOperationException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new FlinkRuntimeException(
          target.getClass().getName() + " failed: " + cause, withStatus(cause));
    }
  }

  /** Keeps the HTTP status of the other SDK's exception, which tells whether waiting can help. */
  private static Throwable withStatus(Throwable error) {
    return ExceptionUtils.findThrowable(error, cause -> hasMethod(cause.getClass(), STATUS))
        .map(refusal -> call(refusal, STATUS))
        .filter(Integer.class::isInstance)
        .<Throwable>map(
            status -> SdkServiceException.builder().statusCode((int) status).cause(error).build())
        .orElse(error);
  }
}
