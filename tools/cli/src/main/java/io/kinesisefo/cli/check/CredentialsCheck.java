package io.kinesisefo.cli.check;

import static org.apache.flink.util.ExceptionUtils.stripExecutionException;

import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.config.aws.AwsOptions;
import io.kinesisefo.sdk.SdkClients;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Finds the job's credentials, and asks STS whose they are. */
final class CredentialsCheck {
  private static final String STS_ENDPOINT = AwsOptions.PROVIDER + AwsOptions.STS_ENDPOINT;
  private static final String STS_IS_OFF =
      "with an endpoint, only the STS in aws.credentials.role.stsEndpoint is called";
  private static final int TIMEOUT_SECONDS = 15;

  private final SourceConfig config;
  private final AwsOptions options;
  private final AwsOptions.Provider provider;
  private final Report report;

  CredentialsCheck(SourceConfig config, Report report) {
    this.config = config;
    this.options = new AwsOptions(config.aws);
    this.provider = options.provider(AwsOptions.PROVIDER);
    this.report = report;
  }

  /** The job's clients, unless its credentials provider cannot be made or may not be used. */
  Optional<SdkClients> openClients() {
    boolean needsSts =
        provider == AwsOptions.Provider.ASSUME_ROLE
            || provider == AwsOptions.Provider.WEB_IDENTITY_TOKEN;
    if (needsSts && !mayCallSts()) {
      report.notTried("credentials", provider + " needs STS, and " + STS_IS_OFF);
      return Optional.empty();
    }
    try {
      return Optional.of(new SdkClients(config));
    } catch (RuntimeException e) {
      fail(e);
      return Optional.empty();
    }
  }

  /** Whether there are credentials to go on with. */
  boolean run(SdkClients clients) throws InterruptedException {
    try {
      await(clients.credentials()::resolveCredentials);
    } catch (ExecutionException e) {
      fail(stripExecutionException(e));
      return false;
    }
    report.pass("credentials", "found by the provider " + provider);
    identify(clients);
    return true;
  }

  /** The job never asks this, so it is no failure if STS cannot say. Kinesis judges the keys. */
  private void identify(SdkClients clients) throws InterruptedException {
    if (!mayCallSts()) {
      report.notTried("identity", STS_IS_OFF);
      return;
    }
    String host = clients.endpoints().sts().getAuthority();
    try {
      String arn = await(() -> clients.sts().getCallerIdentity().arn());
      report.pass("identity", arn + ", says " + host);
    } catch (ExecutionException e) {
      report.notTried(
          "identity", host + " did not tell it: " + stripExecutionException(e).getMessage());
    }
  }

  /** Keys that are meant for another server are not sent to AWS. */
  private boolean mayCallSts() {
    return options.get(AwsOptions.ENDPOINT) == null || options.get(STS_ENDPOINT) != null;
  }

  private void fail(Throwable cause) {
    String remedy = SdkClients.failure("", "", null, cause).remedy();
    report.fail("credentials", provider + " gives none: " + cause.getMessage(), remedy);
  }

  private static <T> T await(Supplier<T> call) throws ExecutionException, InterruptedException {
    try {
      return CompletableFuture.supplyAsync(call).get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new ExecutionException(new TimeoutException("no answer in " + TIMEOUT_SECONDS + " s"));
    }
  }
}
