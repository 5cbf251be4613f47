"""What the source makes of a record. All of it runs in the JVM, before any Python function."""

from __future__ import annotations

from typing import TypeVar, Union

from py4j.java_gateway import JavaObject
from pyflink.common import DeserializationSchema, SimpleStringSchema
from pyflink.java_gateway import get_gateway

from kinesis_efo._java import connector_class, refusals_as_value_errors
from kinesis_efo._options import Size

_InflatingT = TypeVar("_InflatingT", bound="_Inflating")


class KinesisDeserializer:
    """Turns a record into values. The constructor wraps a Java `KinesisDeserializer`."""

    def __init__(self, j_deserializer: JavaObject) -> None:
        self._j_deserializer = j_deserializer

    @staticmethod
    def strings(charset: str = "UTF-8") -> KinesisDeserializer:
        """Emits each payload as a `str`."""
        return KinesisDeserializer.of(SimpleStringSchema(charset))

    @staticmethod
    def bytes() -> KinesisDeserializer:
        """Emits each payload as `bytes`."""
        return KinesisDeserializer(connector_class("deserializer.python.PythonBridge").bytes())

    @staticmethod
    def of(schema: DeserializationSchema) -> KinesisDeserializer:
        """Gives each payload to one of PyFlink's schemas, such as that for JSON."""
        j_schema = getattr(schema, "_j_deserialization_schema", None)
        if j_schema is None:
            raise TypeError(
                f"{type(schema).__name__} is not one of PyFlink's deserialization schemas. A "
                "source cannot run Python code: read KinesisDeserializer.bytes(), and parse them "
                "in a map."
            )
        return KinesisDeserializer(connector_class("deserializer.KinesisDeserializer").of(j_schema))

    @staticmethod
    def rows(inner: Inner) -> KinesisDeserializer:
        """Emits each of `inner`'s values in a `Row`, with its record's metadata.

        The fields are `data`, `stream_arn`, `shard_id`, `sequence_number`, `sub_sequence_number`,
        `partition_key` and `arrival_millis`.
        """
        with refusals_as_value_errors():
            j_rows = connector_class("deserializer.python.PythonBridge").rows(to_java(inner))
        return KinesisDeserializer(j_rows)


Inner = Union[KinesisDeserializer, DeserializationSchema]


def to_java(inner: Inner) -> JavaObject:
    """Gives the Java `KinesisDeserializer` for a deserializer or a schema."""
    if isinstance(inner, KinesisDeserializer):
        return inner._j_deserializer
    return KinesisDeserializer.of(inner)._j_deserializer


class _Inflating(KinesisDeserializer):
    def with_max_inflated_size(self: _InflatingT, cap: Size) -> _InflatingT:
        """Makes a copy with another cap on one record's inflated size, of at most 1 GiB."""
        with refusals_as_value_errors():
            j_cap = get_gateway().jvm.org.apache.flink.configuration.MemorySize.parse(str(cap))
            return type(self)(self._j_deserializer.withMaxInflatedSize(j_cap))


class GzipDeserializer(_Inflating):
    """Inflates each record's gzip payload for another deserializer."""

    @staticmethod
    def around(inner: Inner) -> GzipDeserializer:
        """Gives `inner` each inflated payload."""
        j_class = connector_class("deserializer.GzipDeserializer")
        return GzipDeserializer(j_class.around(to_java(inner)))


class ZlibDeserializer(_Inflating):
    """Inflates each record's zlib payload for another deserializer."""

    @staticmethod
    def around(inner: Inner) -> ZlibDeserializer:
        """Gives `inner` each inflated payload."""
        j_class = connector_class("deserializer.ZlibDeserializer")
        return ZlibDeserializer(j_class.around(to_java(inner)))


class GlueDeserializer(_Inflating):
    """Takes the Glue Schema Registry's header off each payload. It asks no registry."""

    @staticmethod
    def around(inner: Inner) -> GlueDeserializer:
        """Gives `inner` each payload without its header, inflated if the header says so."""
        j_class = connector_class("deserializer.GlueDeserializer")
        with refusals_as_value_errors():
            return GlueDeserializer(j_class.around(to_java(inner)))

    @staticmethod
    def rows(inner: Inner) -> GlueDeserializer:
        """The same in rows like `KinesisDeserializer.rows`, which also have `glue_schema_id`."""
        j_rows = connector_class("deserializer.python.PythonBridge").glueRows(to_java(inner))
        return GlueDeserializer.around(KinesisDeserializer(j_rows))


class CloudWatchLogsDeserializer(_Inflating):
    """Unpacks the records of a CloudWatch Logs subscription into their log events."""

    @staticmethod
    def around(inner: Inner) -> CloudWatchLogsDeserializer:
        """Gives `inner` each log message."""
        j_class = connector_class("deserializer.CloudWatchLogsDeserializer")
        return CloudWatchLogsDeserializer(j_class.around(to_java(inner)))

    @staticmethod
    def rows(inner: Inner) -> CloudWatchLogsDeserializer:
        """Gives `inner` each log message, and emits rows like `KinesisDeserializer.rows`.

        They also have `log_owner`, `log_group`, `log_stream`, `log_id` and `log_timestamp_millis`.
        """
        j_rows = connector_class("deserializer.python.PythonBridge").logRows(to_java(inner))
        return CloudWatchLogsDeserializer.around(KinesisDeserializer(j_rows))
