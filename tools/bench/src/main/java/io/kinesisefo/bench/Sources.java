package io.kinesisefo.bench;

import io.kinesisefo.KinesisEfoOptions.ReaderType;
import io.kinesisefo.KinesisEfoSource;
import io.kinesisefo.cli.flink.Endpoints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;

/** Builds the contenders' sources, from the same options and the same deserializer. */
final class Sources {
  static final String CONSUMER = "bench";

  private static final String APACHE_CLASS =
      "org.apache.flink.connector.kinesis.source.KinesisStreamsSource";

  private Sources() {}

  /** Apache's source takes only one ARN. */
  static Source<byte[], ?, ?> of(
      Contender contender,
      ReaderType type,
      String endpoint,
      List<String> arns,
      Map<String, String> extra)
      throws ReflectiveOperationException {
    Configuration config = Configuration.fromMap(options(type, endpoint));
    contender.options.forEach(config::setString);
    extra.forEach(config::setString);
    if (contender.isOurs()) {
      return KinesisEfoSource.<byte[]>builder()
          .setStreamArns(arns)
          .setSourceConfig(config)
          .setDeserializationSchema(new Bytes())
          .build();
    }
    return apache(String.join(";", arns), config);
  }

  /** This source as a SQL table. */
  static Map<String, String> tableOptions(String endpoint, String arn) {
    Map<String, String> options = options(ReaderType.EFO, endpoint);
    options.put("connector", "kinesis-efo");
    options.put("stream.arn", arn);
    return options;
  }

  private static Map<String, String> options(ReaderType type, String endpoint) {
    Map<String, String> options = new HashMap<>(Endpoints.DUMMY_CREDENTIALS);
    options.put("aws.endpoint", endpoint);
    options.put("source.reader.type", type.name());
    options.put("source.init.position", "TRIM_HORIZON");
    if (type == ReaderType.EFO) {
      options.put("source.efo.consumer.name", CONSUMER);
      options.put("source.efo.lifecycle", "SELF_MANAGED");
    }
    return options;
  }

  @SuppressWarnings("unchecked") // It emits what its deserializer does.
  private static Source<byte[], ?, ?> apache(String arn, Configuration config)
      throws ReflectiveOperationException {
    Object builder = Class.forName(APACHE_CLASS).getMethod("builder").invoke(null);
    Class<?> type = builder.getClass();
    type.getMethod("setStreamArn", String.class).invoke(builder, arn);
    type.getMethod("setSourceConfig", Configuration.class).invoke(builder, config);
    type.getMethod("setDeserializationSchema", DeserializationSchema.class)
        .invoke(builder, new Bytes());
    return (Source<byte[], ?, ?>) type.getMethod("build").invoke(builder);
  }

  private static final class Bytes extends AbstractDeserializationSchema<byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public byte[] deserialize(byte[] payload) {
      return payload;
    }
  }
}
