"""Reads Amazon Kinesis Data Streams in PyFlink. The job needs the connector's bundle jar."""

from kinesis_efo._dead_letters import DeadLetters
from kinesis_efo._deserializers import (
    CloudWatchLogsDeserializer,
    GlueDeserializer,
    GzipDeserializer,
    KinesisDeserializer,
    ZlibDeserializer,
)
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
)
from kinesis_efo._source import KinesisEfoSource, KinesisEfoSourceBuilder
from kinesis_efo._splitters import CsvSplitter, JsonSplitter, LineSplitter

__all__ = [
    "Balancing",
    "CloudWatchLogsDeserializer",
    "ConsumerLifecycle",
    "CsvSplitter",
    "DeadLetters",
    "GlueDeserializer",
    "GzipDeserializer",
    "Handoff",
    "JsonSplitter",
    "KinesisDeserializer",
    "KinesisEfoOptions",
    "KinesisEfoSource",
    "KinesisEfoSourceBuilder",
    "LineSplitter",
    "OnBadRecord",
    "OnDataLoss",
    "Option",
    "ReaderType",
    "SequenceRange",
    "StartPosition",
    "StopPosition",
    "ZlibDeserializer",
]
