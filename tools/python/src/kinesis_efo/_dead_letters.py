"""Keeps the records that a deserializer cannot read."""

from __future__ import annotations

from pyflink.datastream import DataStream

from kinesis_efo._deserializers import Inner, KinesisDeserializer, to_java
from kinesis_efo._java import connector_class


class DeadLetters:
    """Sends bad records to a stream of their own, exactly once like the values."""

    @staticmethod
    def around(inner: Inner) -> KinesisDeserializer:
        """Emits `inner`'s values and bad records together. It goes outside all other wrappers."""
        j_class = connector_class("deserializer.DeadLetters")
        return KinesisDeserializer(j_class.around(to_java(inner)))

    @staticmethod
    def split(stream: DataStream) -> tuple[DataStream, DataStream]:
        """Parts what the source emits into its values and its bad records.

        A bad record is a `Row` with the fields of Java's `BadRecord`, in snake case.
        """
        j_stream = stream._j_data_stream
        if j_stream.getType().getClass().getSimpleName() != "EitherTypeInfo":
            raise ValueError(
                "The stream has no dead letters. Wrap the deserializer in DeadLetters.around, and "
                "split the very stream that from_source returns, with no type_info."
            )
        j_values = connector_class("deserializer.DeadLetters").split(j_stream)
        j_bad = connector_class("deserializer.python.PythonBridge").badRows(j_values)
        return DataStream(j_values), DataStream(j_bad)
