package io.kinesisefo.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.CliRun;
import io.kinesisefo.cli.flink.Endpoints;
import io.kinesisefo.cli.flink.SourceRunner;
import io.kinesisefo.config.SourceConfig;
import io.kinesisefo.emulator.Call;
import io.kinesisefo.emulator.EmulatedStream;
import io.kinesisefo.emulator.FakeSts;
import io.kinesisefo.emulator.KinesisEmulator;
import io.kinesisefo.emulator.Settings;
import io.kinesisefo.emulator.StoredRecord;
import io.kinesisefo.sdk.SdkClients;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckITCase {
  private static final String NAME = "source.efo.consumer.name";
  private static final String LIFECYCLE = "source.efo.lifecycle";

  private final KinesisEmulator emulator = KinesisEmulator.start(Settings.aws().shortWaits());
  private final EmulatedStream orders = emulator.createStream("orders", 2);

  /** The options of the job under check. Each test changes what it needs. */
  private final Map<String, String> options = new HashMap<>(Endpoints.DUMMY_CREDENTIALS);

  CheckITCase() {
    options.put("aws.endpoint", emulator.endpoint().toString());
    options.put("stream.arn", orders.arn());
    options.put(NAME, "billing");
  }

  @AfterEach
  void stop() {
    emulator.close();
  }

  @Test
  void leavesARunningJobAndTheAccountAsTheyWere() throws Exception {
    options.put(LIFECYCLE, "JOB_MANAGED");
    try (Job job = new Job()) {
      await().until(() -> emulator.openSubscriptions() == 2);
      List<Call> subscriptions = emulator.calls("SubscribeToShard");

      CliRun check = check();
      put("after");

      assertThat(check.exitCode).as(check.out).isZero();
      assertThat(lines(check, "PASS"))
          .anyMatch(line -> line.contains("consumer billing: ACTIVE"))
          .anyMatch(line -> line.contains("consumer quota: 1 taken of 20"))
          .anyMatch(line -> line.contains("retention: 24 hours"));
      await().untilAsserted(() -> assertThat(job.read).containsExactly("after"));
      assertThat(emulator.calls("SubscribeToShard"))
          .filteredOn(call -> !subscriptions.contains(call))
          .singleElement()
          .satisfies(call -> assertThat(call.shardId()).isNotIn(orders.openShardIds()));
      assertThat(emulator.calls("RegisterStreamConsumer")).hasSize(1);
      assertThat(emulator.calls("DeregisterStreamConsumer")).isEmpty();
      assertThat(orders.consumerNames()).containsExactly("billing");
    }
  }

  @Test
  void saysThatAStreamWhichPlacesRecordsItselfHasNoKeyOrder() {
    assertThat(lines(check(), "PASS")).anyMatch(line -> line.contains("key order"));
    orders.autoDistribution(true);

    CliRun check = check();

    assertThat(lines(check, "WARN")).singleElement().asString().contains("key order: none", "AUTO");
    assertThat(check.exitCode).as(check.out).isZero();
  }

  @Test
  void failsForAStartBeforeTheHorizonOfAStreamThatIsOlder() {
    String start = "--start=2020-01-01T00:00:00Z";
    assertThat(check(start).exitCode).isZero();

    emulator.shiftClock(Duration.ofDays(-2));
    options.put("stream.arn", emulator.createStream("older", 1).arn());
    emulator.shiftClock(Duration.ofDays(2));

    assertFails(check(start), "retention");
  }

  @Test
  void triesANameWithTheJobsIdAgainstThePolicy() {
    String forFixedName = check("--policy").out;
    options.put(NAME, "flink-{job_id}");
    String policy = check("--policy").out;
    assertThat(policy).contains("/consumer/flink-*", "kinesis:DeregisterStreamConsumer");

    emulator.settings().policy(policy);
    CliRun allowed = check();
    assertThat(allowed.exitCode).as(allowed.out).isZero();

    emulator.settings().policy(forFixedName);
    assertThat(lines(check(), "FAIL"))
        .anyMatch(line -> line.contains("kinesis:SubscribeToShard") && line.contains("JOB_ID"));
    assertThat(orders.consumerNames()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "managed pattern", "two streams", "arn", "polling", "replay"})
  void aJobRunsOnThePolicyAndEachMissingActionIsNamed(String kind) throws Exception {
    StoredRecord record = put("one");
    configure(kind, record);
    String policy = check("--policy").out;
    emulator.settings().policy(policy);

    CliRun allowed = check();
    assertThat(allowed.exitCode).as(allowed.out).isZero();
    assertThat(emulator.calls("RegisterStreamConsumer")).isEmpty();

    List<String> actions = new ArrayList<>();
    Pattern.compile("\"(kinesis:\\w+)\"")
        .matcher(policy)
        .results()
        .forEach(m -> actions.add(m.group(1)));
    assertThat(actions).hasSizeGreaterThanOrEqualTo(4);
    for (String action : actions) {
      emulator.settings().policy(policy.replace('"' + action + '"', "\"kinesis:Nothing\""));
      CliRun denied = check();
      if (action.matches("kinesis:(Register|Deregister).*")) {
        assertThat(lines(denied, "NOT TRIED")).anyMatch(line -> line.contains(action + " on "));
      } else {
        assertThat(lines(denied, "FAIL")).isNotEmpty().allMatch(line -> line.contains(action));
        assertThat(denied.out).contains("Remedy: Grant " + action + " on ");
        assertThat(denied.exitCode).isOne();
      }
    }

    emulator.settings().policy(policy);
    try (Job job = new Job()) {
      await().untilAsserted(() -> assertThat(job.read).containsExactly("one"));
    }
    for (String action : actions) {
      assertThat(emulator.calls(action.substring("kinesis:".length()))).as(action).isNotEmpty();
    }
    if (options.containsKey(LIFECYCLE)) {
      await().untilAsserted(() -> assertThat(orders.consumerNames()).isEmpty());
    }
  }

  @Test
  void findsAPolicyThatLacksTheConsumersBareName() {
    String policy = check("--policy").out;
    emulator.settings().policy(policy.replace("consumer/billing\"", "consumer/billing:*\""));

    assertThat(check().out)
        .contains("Grant kinesis:DescribeStreamConsumer on " + orders.arn() + "/consumer/billing ");
  }

  @Test
  void theRemedyForAConsumerThatIsStillToComeFitsAnyCreationTime() {
    emulator.settings().policy(check("--policy").out.replace("SubscribeToShard", "Nothing"));

    assertThat(check().out)
        .contains("Grant kinesis:SubscribeToShard on " + orders.arn() + "/consumer/billing:* ");
  }

  @Test
  void theLifecycleIsTheJobsDefault() {
    options.remove(NAME);

    assertThat(check("--consumer=billing").out).contains("so the job will register it");
    options.put(LIFECYCLE, "SELF_MANAGED");
    assertFails(check("--consumer=billing"), "consumer billing: not registered");
  }

  @Test
  void aFullQuotaFailsOnlyAJobThatMustRegister() {
    registerConsumers(orders, 19);
    assertThat(check().exitCode).isZero();

    orders.registerConsumer("last");
    assertFails(check(), "consumer quota: 20 taken of 20");
    assertThat(check("-o", NAME + "=last").exitCode).isZero();
  }

  @Test
  void anOnDemandStreamMayHaveRoomBeyondTwenty() {
    try (SdkClients clients = new SdkClients(SourceConfig.parse(options))) {
      clients
          .kinesis("us-east-1")
          .createStream(r -> r.streamName("big").streamModeDetails(m -> m.streamMode("ON_DEMAND")))
          .join();
    }
    registerConsumers(emulator.stream("big"), 20);
    options.put("stream.arn", emulator.stream("big").arn());

    assertThat(lines(check(), "NOT TRIED")).anyMatch(line -> line.contains("50 with On-demand"));
  }

  @Test
  void namesWhatTheOptionsSpeakOfAndIsNotThere() {
    StoredRecord record = put("one");
    String other = orders.openShardIds().get(record.shardId().endsWith("0") ? 1 : 0);
    String number = record.sequenceNumber();

    assertFails(check("-o", "stream.arn=" + orders.arn() + "x"), "stream: it does not exist");
    assertFails(
        check("--after", String.join(",", orders.arn(), "shardId-000000000007", number)),
        "shardId-000000000007 in source.init.shard-positions: it has expired");
    assertFails(
        check("--replay", String.join(",", orders.arn(), other, number, number)),
        other + " in source.replay.ranges");
    assertFails(check("--start=trim-horizon", "--stop=2020-01-01T00:00:00Z"), "retention");
    options.remove("stream.arn");
    assertFails(check("--stream-pattern=order", "--region=us-east-1"), "no stream in us-east-1");
  }

  @Test
  void measuresTheRoundTripAndFollowsPages() {
    emulator.settings().roundTrip(Duration.ofMillis(40)).listShardsPageSize(1);

    CliRun check = check();

    Matcher host = Pattern.compile(emulator.port() + ": round trip (\\d+) ms").matcher(check.out);
    assertThat(host.find()).as(check.out).isTrue();
    assertThat(Integer.parseInt(host.group(1))).isGreaterThanOrEqualTo(40);
    assertThat(check.out).contains("shards listed: 2");
  }

  @Test
  void aHostThatIsDownIsOneFailure() {
    emulator.close();

    CliRun check = check();

    assertFails(check, "127.0.0.1:" + emulator.port());
    assertThat(lines(check, "PASS")).singleElement().asString().contains("credentials");
  }

  @Test
  void aPassingFaultIsRetriedAndThrottlingIsNoVerdict() {
    emulator.faults().refuse("ListShards", "InternalFailureException").times(1);
    emulator.faults().refuse("GetRecords", "ProvisionedThroughputExceededException");

    CliRun check = check();

    assertThat(check.exitCode).as(check.out).isZero();
    assertThat(lines(check, "NOT TRIED"))
        .anyMatch(line -> line.matches(".*GetRecords.*throttled.*"));
  }

  @Test
  void aSubscriptionThatIsRefusedAsMalformedProvesNothing() {
    emulator.faults().refuse("SubscribeToShard", "ValidationException");

    assertThat(lines(check(), "NOT TRIED")).anyMatch(line -> line.contains("SubscribeToShard"));
  }

  @Test
  void asksOnlyTheStsThatTheOptionsName() {
    assertThat(lines(check(), "NOT TRIED")).anyMatch(line -> line.contains("identity"));

    try (FakeSts sts = new FakeSts()) {
      options.keySet().removeAll(Endpoints.DUMMY_CREDENTIALS.keySet());
      options.put("aws.credentials.provider", "ASSUME_ROLE");
      options.put("aws.credentials.role.arn", "arn:aws:iam::123456789012:role/reader");
      options.put("aws.credentials.role.provider.basic.accesskeyid", "caller");
      options.put("aws.credentials.role.provider.basic.secretkey", "hush-hush");
      options.put("aws.credentials.role.stsEndpoint", sts.endpoint().toString());
      assertThat(check().out).contains("identity: arn:aws:sts::123456789012:assumed-role/reader/");

      sts.refuse(403, "AccessDenied");
      CliRun refused = check();
      assertFails(refused, "STS says AccessDenied");
      assertThat(refused.out).contains("sts:AssumeRole").doesNotContain("hush-hush");
    }
  }

  @Test
  void aRoleWithoutItsOwnStsIsNotAssumed() {
    options.keySet().removeAll(Endpoints.DUMMY_CREDENTIALS.keySet());
    options.put("aws.credentials.provider", "ASSUME_ROLE");
    options.put("aws.credentials.role.arn", "arn:aws:iam::123456789012:role/reader");
    // Should the check go on regardless, the missing file stops it before any call.
    options.put("aws.credentials.role.provider", "PROFILE");
    options.put("aws.credentials.role.provider.profile.path", "target/no-such-file");

    CliRun check = check();

    assertThat(check.out).contains("ASSUME_ROLE needs STS", "0 passed, 0 failed, 2 not tried");
    assertThat(check.exitCode).isOne();
  }

  private void configure(String kind, StoredRecord record) {
    options.put("source.init.position", "TRIM_HORIZON");
    if (kind.equals("managed pattern")) {
      options.remove("stream.arn");
      options.putAll(
          Map.of("stream.pattern", "ord.*", "aws.region", "us-east-1", LIFECYCLE, "JOB_MANAGED"));
    } else if (kind.equals("two streams")) {
      EmulatedStream abroad = emulator.createStream("eu-west-1", "111122223333", "refunds", 1);
      options.put("stream.arn", orders.arn() + ";" + abroad.arn());
    } else if (kind.equals("arn")) {
      options.remove(NAME);
      options.put("source.efo.consumer.arn", orders.registerConsumer("billing"));
    } else if (kind.equals("polling")) {
      options.put("source.reader.type", "POLLING");
    } else if (kind.equals("replay")) {
      String number = record.sequenceNumber();
      options.put(
          "source.replay.ranges", String.join(",", orders.arn(), record.shardId(), number, number));
    }
  }

  private CliRun check(String... flags) {
    List<String> args = new ArrayList<>(List.of("check"));
    options.forEach((key, value) -> args.add("--option=" + key + "=" + value));
    args.addAll(List.of(flags));
    return new CliRun(args.toArray(String[]::new));
  }

  private StoredRecord put(String text) {
    return orders.put("key", text.getBytes(UTF_8));
  }

  private static void registerConsumers(EmulatedStream stream, int count) {
    for (int i = 0; i < count; i++) {
      stream.registerConsumer("other-" + i);
    }
  }

  private static void assertFails(CliRun check, String finding) {
    assertThat(lines(check, "FAIL"))
        .as(check.out + check.errors)
        .singleElement()
        .asString()
        .contains(finding);
    assertThat(check.out).contains("Remedy: ");
    assertThat(check.exitCode).isOne();
  }

  private static List<String> lines(CliRun check, String outcome) {
    return check.out.lines().filter(line -> line.startsWith("  " + outcome)).collect(toList());
  }

  /** The source, running with the options under check. Closing it throws what it failed with. */
  private final class Job implements AutoCloseable {
    final List<String> read = new CopyOnWriteArrayList<>();
    private final SourceRunner<String, ?> runner =
        new SourceRunner<>(
            KinesisEfoSource.<String>builder()
                .setSourceConfig(Configuration.fromMap(options))
                .setDeserializationSchema(new SimpleStringSchema())
                .build(),
            read::add);
    private final FutureTask<Boolean> run =
        new FutureTask<>(
            () -> {
              runner.run();
              return true;
            });

    Job() {
      new Thread(run, "job").start();
    }

    @Override
    public void close() throws Exception {
      runner.stop();
      run.get();
    }
  }
}
