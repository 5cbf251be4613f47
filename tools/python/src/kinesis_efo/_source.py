"""The source and its builder."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import TypeVar

from py4j.java_gateway import JavaObject
from pyflink.common import Configuration, DeserializationSchema
from pyflink.datastream.connectors.base import Source
from pyflink.java_gateway import get_gateway

from kinesis_efo._deserializers import KinesisDeserializer, to_java
from kinesis_efo._java import connector_class, refusals_as_value_errors
from kinesis_efo._options import (
    Balancing,
    ConsumerLifecycle,
    Handoff,
    KinesisEfoOptions,
    OnBadRecord,
    OnDataLoss,
    Option,
    ReaderType,
    SequenceRange,
    StartPosition,
    StopPosition,
    as_text,
)

T = TypeVar("T")


class KinesisEfoSource(Source):
    """Reads Kinesis, for `env.from_source`. A record's Flink timestamp is its arrival time."""

    @staticmethod
    def builder() -> KinesisEfoSourceBuilder:
        """Starts building a source."""
        return KinesisEfoSourceBuilder()


class KinesisEfoSourceBuilder:
    """Builds a source. It needs streams, a deserializer and, unless it polls, a consumer.

    Each setter stands for an option, and wins over the same key in `set_source_config`.
    """

    def __init__(self) -> None:
        self._from_setters: dict[str, str] = {}
        self._source_config: dict[str, str] = {}
        self._j_deserializer: JavaObject | None = None

    def set_stream_arn(self, stream_arn: str) -> KinesisEfoSourceBuilder:
        """Reads this stream."""
        return self.set_option(KinesisEfoOptions.STREAM_ARN, stream_arn)

    def set_stream_arns(self, stream_arns: Collection[str]) -> KinesisEfoSourceBuilder:
        """Reads these streams, whose regions and accounts may differ."""
        return self.set_option(KinesisEfoOptions.STREAM_ARN, stream_arns)

    def set_stream_pattern(self, region: str, regex: str) -> KinesisEfoSourceBuilder:
        """Reads every stream in the region whose whole name matches this Java pattern."""
        self.set_option(KinesisEfoOptions.AWS_REGION, region)
        return self.set_option(KinesisEfoOptions.STREAM_PATTERN, regex)

    def set_consumer_name(self, name: str) -> KinesisEfoSourceBuilder:
        """Subscribes under this name, which no other job may use on the same stream."""
        return self.set_option(KinesisEfoOptions.CONSUMER_NAME, name)

    def set_consumer_arns(self, consumer_arns: Collection[str]) -> KinesisEfoSourceBuilder:
        """Subscribes as these registered consumers, one for each stream."""
        return self.set_option(KinesisEfoOptions.CONSUMER_ARN, consumer_arns)

    def set_consumer_lifecycle(self, lifecycle: ConsumerLifecycle) -> KinesisEfoSourceBuilder:
        """Says who registers and deregisters the consumer."""
        return self.set_option(KinesisEfoOptions.CONSUMER_LIFECYCLE, lifecycle)

    def set_reader_type(self, reader_type: ReaderType) -> KinesisEfoSourceBuilder:
        """Chooses between enhanced fan-out, the default, and polling."""
        return self.set_option(KinesisEfoOptions.READER_TYPE, reader_type)

    def set_start_position(self, position: StartPosition) -> KinesisEfoSourceBuilder:
        """Says where to start without restored state. The default is `LATEST`."""
        return self.set_option(KinesisEfoOptions.START_POSITION, position)

    def set_start_timestamp(self, time: datetime) -> KinesisEfoSourceBuilder:
        """Starts at the first record that arrived at or after this time, which needs a zone."""
        self.set_option(KinesisEfoOptions.START_TIMESTAMP, time)
        return self.set_start_position(StartPosition.AT_TIMESTAMP)

    def set_stop_position(self, position: StopPosition) -> KinesisEfoSourceBuilder:
        """Says where to stop. The default is `NEVER`."""
        return self.set_option(KinesisEfoOptions.STOP_POSITION, position)

    def set_stop_timestamp(self, time: datetime) -> KinesisEfoSourceBuilder:
        """Stops each shard before its first record that arrived at or after this time."""
        self.set_option(KinesisEfoOptions.STOP_TIMESTAMP, time)
        return self.set_stop_position(StopPosition.AT_TIMESTAMP)

    def set_replay_ranges(self, ranges: Collection[SequenceRange]) -> KinesisEfoSourceBuilder:
        """Reads exactly these records, by polling, and then finishes."""
        return self.set_option(KinesisEfoOptions.REPLAY_RANGES, ranges)

    def set_watermark_delay(self, delay: timedelta) -> KinesisEfoSourceBuilder:
        """Makes the source emit watermarks, this far behind what it has read."""
        return self.set_option(KinesisEfoOptions.WATERMARK_DELAY, delay)

    def set_handoff(self, handoff: Handoff) -> KinesisEfoSourceBuilder:
        """Says when a child shard may start. The default is `ORDERED`."""
        return self.set_option(KinesisEfoOptions.HANDOFF, handoff)

    def set_balancing(self, balancing: Balancing) -> KinesisEfoSourceBuilder:
        """Says whether shards move to even out the subtasks' load. The default is `NONE`."""
        return self.set_option(KinesisEfoOptions.BALANCING, balancing)

    def set_on_data_loss(self, action: OnDataLoss) -> KinesisEfoSourceBuilder:
        """Says what happens when unread records are or may be gone. The default is to fail."""
        return self.set_option(KinesisEfoOptions.ON_DATA_LOSS, action)

    def set_on_bad_record(self, action: OnBadRecord) -> KinesisEfoSourceBuilder:
        """Says what happens when the deserializer throws. The default is to fail."""
        return self.set_option(KinesisEfoOptions.ON_BAD_RECORD, action)

    def set_option(self, option: Option[T], value: T) -> KinesisEfoSourceBuilder:
        """Sets one of the `KinesisEfoOptions`, with a value of its type."""
        self._from_setters[option.key] = as_text(option.key, value)
        return self

    def set_source_config(
        self, config: Mapping[str, object] | Configuration
    ) -> KinesisEfoSourceBuilder:
        """Takes any options by key, in place of an earlier call's. Foreign keys are ignored."""
        options = config.to_dict() if isinstance(config, Configuration) else config
        self._source_config = {key: as_text(key, value) for key, value in options.items()}
        return self

    def set_deserialization_schema(self, schema: DeserializationSchema) -> KinesisEfoSourceBuilder:
        """Turns each record's payload into values."""
        self._j_deserializer = to_java(schema)
        return self

    def set_deserializer(self, deserializer: KinesisDeserializer) -> KinesisEfoSourceBuilder:
        """Turns each record, with its metadata, into values."""
        self._j_deserializer = to_java(deserializer)
        return self

    def build(self) -> KinesisEfoSource:
        """Validates the options, without any network call.

        Raises:
            ValueError: It names what is wrong and how to mend it.
        """
        if self._j_deserializer is None:
            raise ValueError(
                "The source has no deserializer. Call set_deserializer, for example with "
                "KinesisDeserializer.strings()."
            )
        j_config = get_gateway().jvm.org.apache.flink.configuration.Configuration.fromMap(
            {**self._source_config, **self._from_setters}
        )
        j_builder = connector_class("KinesisEfoSource").builder()
        with refusals_as_value_errors():
            return KinesisEfoSource(
                j_builder.setSourceConfig(j_config).setDeserializer(self._j_deserializer).build()
            )
