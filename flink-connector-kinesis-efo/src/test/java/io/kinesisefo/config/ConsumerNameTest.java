package io.kinesisefo.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumerNameTest {
  private static final String ID = "0123456789abcdef0123456789abcdef";

  @Test
  void aNameThatOnlyLooksLikeFlinksOwnIsAChosenOne() {
    ConsumerConfig consumer = parse("{job_name}", "").forJob(job("Flink Orders Job", "a"));

    assertThat(consumer.name).startsWith("Flink_Orders_Job-");
    assertThat(consumer.deregister).isFalse();
  }

  /** In application mode with high availability, the job's id comes from the cluster's. */
  @Test
  void twoDeploymentsWithOneJobIdGetDifferentNames() {
    Map<String, String> options =
        Map.of(
            "stream.arn", "arn:aws:kinesis:us-east-1:123456789012:stream/orders",
            "source.efo.consumer.name", "{job_id}");

    assertThat(
            Stream.of(1000L, 2000L)
                .map(builtAt -> SourceConfig.build(options, builtAt, false).consumer)
                .map(consumer -> consumer.forJob(job("billing", "a")).name))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.startsWith(ID) && ConsumerName.hasJobId(name));
  }

  @Test
  void aNamedJobKeepsAConsumerOfThatName() {
    ConsumerConfig consumer = parse("flink-{job_name}", "").forJob(job("billing.v2", "a"));

    assertThat(consumer.name).isEqualTo("flink-billing.v2");
    assertThat(consumer.deregister).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "collect",
        "DataStream Collect",
        "Data Stream Collect",
        "insert-into_default_catalog.default_database.sink",
        "SELECT `orders`.`id`\nFROM `orders`",
        "Flink Streaming Job",
        "Flink Exec Table Job"
      })
  void theIdStandsInForANameThatFlinkMadeUp(String name) {
    ConsumerConfig consumer = parse("flink-{job_name}", "").forJob(job(name, "a"));

    assertThat(consumer.name).matches("flink-" + ID + "-\\p{XDigit}{8}");
    assertThat(consumer.deregister).isTrue();
  }

  @Test
  void eachSourceOfAJobHasItsOwn() {
    ConsumerConfig template = parse("{job_id}", "");

    assertThat(template.forJob(job("billing", "a")).name)
        .isEqualTo(template.forJob(job("renamed", "a")).name)
        .isNotEqualTo(template.forJob(job("billing", "b")).name);
  }

  @ParameterizedTest
  @CsvSource({
    "{job_id}, '', true",
    "{job_name}-{job_id}, '', true",
    "{job_id}, PERSISTENT, false",
    "{job_name}, JOB_MANAGED, true"
  })
  void theLifecycleFollowsTheNameUnlessItIsSet(String name, String lifecycle, boolean deregister) {
    assertThat(parse(name, lifecycle).forJob(job("billing", "a")).deregister).isEqualTo(deregister);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{job_name}", "a-{job_name}-{job_id}", "{job_name}.{job_name}.{job_id}"})
  void oddJobNamesGiveLegalNamesThatDiffer(String template) {
    String longName = "x".repeat(500);
    List<String> names =
        List.of(
            "a b", "a_b", "a/b", "a  b", "注文", "請求", "$1\\", "{job_id}", longName, longName + "y");

    assertThat(names.stream().map(name -> parse(template, "").forJob(job(name, "a")).name))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-zA-Z0-9_.-]{1,128}"));
  }

  /** Users' policies and running consumers depend on these very names. */
  @Test
  void namesStayAsTheyAreAcrossReleases() {
    assertThat(parse("{job_name}-{job_id}", "").forJob(job("a b", "a")).name)
        .isEqualTo("a_b-0cc9cd4dd26c-" + ID + "-0cc175b9");
  }

  @ParameterizedTest
  @CsvSource({
    "a-{user}, '', only placeholders are {job_id} and {job_name}",
    "a-{JOB_ID}, '', only placeholders",
    "a-{job_id, '', only placeholders",
    "${job_id}, '', 'letters, digits'",
    "{job_id}{job_id}{job_id}{job_name}, '', count 41 for each placeholder",
    "a-{job_id}, SELF_MANAGED, Nobody can register"
  })
  void refusesWhatSomeJobCouldNotUse(String name, String lifecycle, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parse(name, lifecycle))
        .withMessageContaining(message);
  }

  @Test
  void onlyPlaceholdersNeedAJob() {
    assertThat(parse("billing", "").forJob(Map.of()).name).isEqualTo("billing");
    assertThatIllegalStateException()
        .isThrownBy(() -> parse("{job_id}", "").forJob(Map.of()))
        .withMessageContaining("Use a name without one");
  }

  private static Map<String, String> job(String name, String operator) {
    return Map.of("<job_id>", ID, "<job_name>", name, "<operator_id>", operator);
  }

  private static ConsumerConfig parse(String name, String lifecycle) {
    Map<String, String> options = new HashMap<>();
    options.put("stream.arn", "arn:aws:kinesis:us-east-1:123456789012:stream/orders");
    options.put("source.efo.consumer.name", name);
    options.put("source.efo.lifecycle", lifecycle);
    options.values().removeIf(String::isEmpty);
    return SourceConfig.parse(options).consumer;
  }
}
