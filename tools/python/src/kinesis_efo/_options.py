"""The source's options. Their defaults and their checks are the Java connector's."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from enum import Enum, auto
from typing import Generic, TypeVar, Union

T = TypeVar("T")

Size = Union[int, str]
"""A number of bytes, or a text such as `64mb`."""


class ReaderType(Enum):
    """Whether Kinesis pushes records or the source polls for them."""

    EFO = auto()
    POLLING = auto()


class ConsumerLifecycle(Enum):
    """Who registers and deregisters the consumer."""

    PERSISTENT = auto()
    JOB_MANAGED = auto()
    SELF_MANAGED = auto()


class StartPosition(Enum):
    """Where a stream starts that is not in the restored state."""

    LATEST = auto()
    TRIM_HORIZON = auto()
    AT_TIMESTAMP = auto()


class StopPosition(Enum):
    """Where reading stops."""

    NEVER = auto()
    LATEST = auto()
    AT_TIMESTAMP = auto()


class OnDataLoss(Enum):
    """What happens when unread records are or may be gone."""

    FAIL = auto()
    WARN = auto()


class OnBadRecord(Enum):
    """What happens when the deserializer throws."""

    FAIL = auto()
    SKIP = auto()
    EMIT = auto()
    """For tables only. A DataStream job uses `DeadLetters`."""


class Balancing(Enum):
    """Whether shards move between subtasks while the job runs."""

    NONE = auto()
    LOAD = auto()


class Handoff(Enum):
    """When a child shard may start."""

    ORDERED = auto()
    IMMEDIATE = auto()
    ON_CHECKPOINT = auto()


@dataclass(frozen=True)
class SequenceRange:
    """Consecutive records of one shard, for a replay. Both ends are included."""

    stream_arn: str
    shard_id: str
    from_sequence_number: str
    to_sequence_number: str

    def __str__(self) -> str:
        return (
            f"{self.stream_arn},{self.shard_id},"
            f"{self.from_sequence_number},{self.to_sequence_number}"
        )


@dataclass(eq=False)
class Option(Generic[T]):
    """An option's key, with the type of its values."""

    key: str


class KinesisEfoOptions:
    """The options under their names in Java, for `KinesisEfoSourceBuilder.set_option`."""

    STREAM_ARN = Option[Collection[str]]("stream.arn")
    STREAM_PATTERN = Option[str]("stream.pattern")
    READER_TYPE = Option[ReaderType]("source.reader.type")
    CONSUMER_NAME = Option[str]("source.efo.consumer.name")
    CONSUMER_ARN = Option[Collection[str]]("source.efo.consumer.arn")
    CONSUMER_LIFECYCLE = Option[ConsumerLifecycle]("source.efo.lifecycle")
    DEREGISTER_TIMEOUT = Option[timedelta]("source.efo.deregister.timeout")
    STARTUP_TIMEOUT = Option[timedelta]("source.startup.timeout")
    STALL_TIMEOUT = Option[timedelta]("source.efo.stall.timeout")
    POLL_WHEN_BEHIND = Option[timedelta]("source.efo.poll-when-behind")
    START_POSITION = Option[StartPosition]("source.init.position")
    START_TIMESTAMP = Option[Union[datetime, str]]("source.init.timestamp")
    TIMESTAMP_FORMAT = Option[str]("source.init.timestamp.format")
    SHARD_POSITIONS = Option[Collection[str]]("source.init.shard-positions")
    STOP_POSITION = Option[StopPosition]("source.stop.position")
    STOP_TIMESTAMP = Option[Union[datetime, str]]("source.stop.timestamp")
    REPLAY_RANGES = Option[Collection[SequenceRange]]("source.replay.ranges")
    REPLAY_TIMEOUT = Option[timedelta]("source.replay.timeout")
    DEAGGREGATE = Option[bool]("source.kpl.deaggregate")
    ON_DATA_LOSS = Option[OnDataLoss]("source.on-data-loss")
    ON_BAD_RECORD = Option[OnBadRecord]("source.on-bad-record")
    HANDOFF = Option[Handoff]("source.shard.handoff")
    WATERMARK_DELAY = Option[timedelta]("source.watermark.delay")
    DISCOVERY_INTERVAL = Option[timedelta]("source.shard.discovery.interval")
    BALANCING = Option[Balancing]("source.shard.balancing")
    RATE_LIMIT_RECORDS = Option[int]("source.rate-limit.records-per-second")
    RATE_LIMIT_BYTES = Option[Size]("source.rate-limit.bytes-per-second")
    BUFFER_SIZE = Option[Size]("source.reader.buffer-size")
    POLL_RECORDS = Option[int]("source.shard.get-records.max-record-count")
    EMPTY_POLL_INTERVAL = Option[timedelta]("source.reader.empty-records-fetch-interval")
    NONEMPTY_POLL_INTERVAL = Option[timedelta]("source.reader.nonempty-records-fetch-interval")
    DENIED_TIMEOUT = Option[timedelta]("source.access-denied.timeout")
    CLOUDWATCH_METRICS = Option[bool]("source.metrics.cloudwatch")
    AWS_REGION = Option[str]("aws.region")
    AWS_ENDPOINT = Option[str]("aws.endpoint")


def as_text(key: str, value: object) -> str:
    """Writes a value as the connector reads it. No error repeats it, as it may be a secret."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (str, int, float, SequenceRange)):
        return str(value)
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)} ms"
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError(
                f"The datetime for option {key} has no time zone. Give it one, such as "
                "tzinfo=timezone.utc."
            )
        return value.astimezone(timezone.utc).isoformat().replace("+00:00", "Z")
    if isinstance(value, Collection) and not isinstance(value, (bytes, bytearray, Mapping)):
        return ";".join(as_text(key, entry) for entry in value)
    raise TypeError(
        f"Option {key} cannot take a value of type {type(value).__name__}. "
        "Give it a string, or leave the option out."
    )
