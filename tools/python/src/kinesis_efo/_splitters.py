"""Deserializers for records that hold several documents. A broken one is a bad record alone."""

from __future__ import annotations

from kinesis_efo._deserializers import Inner, KinesisDeserializer, to_java
from kinesis_efo._java import connector_class


class JsonSplitter(KinesisDeserializer):
    """Splits a payload into its JSON documents, with or without separators or an array."""

    @staticmethod
    def around(inner: Inner) -> JsonSplitter:
        """Gives `inner` each document."""
        return JsonSplitter(connector_class("deserializer.JsonSplitter").around(to_java(inner)))


class LineSplitter(KinesisDeserializer):
    """Splits a payload into its lines."""

    @staticmethod
    def around(inner: Inner) -> LineSplitter:
        """Gives `inner` each line that is not empty, without its ending."""
        return LineSplitter(connector_class("deserializer.LineSplitter").around(to_java(inner)))


class CsvSplitter(KinesisDeserializer):
    """Splits a payload into its CSV rows. A line break in quotes ends no row."""

    @staticmethod
    def around(inner: Inner) -> CsvSplitter:
        """Gives `inner` each row."""
        return CsvSplitter(connector_class("deserializer.CsvSplitter").around(to_java(inner)))

    def with_field_delimiter(self, character: str) -> CsvSplitter:
        """Makes a copy for fields that are parted by this, in place of a comma."""
        return CsvSplitter(self._j_deserializer.withFieldDelimiter(_one(character)))

    def with_quote_character(self, character: str) -> CsvSplitter:
        """Makes a copy for fields that are quoted with this, in place of a double quote."""
        return CsvSplitter(self._j_deserializer.withQuoteCharacter(_one(character)))

    def without_quote_character(self) -> CsvSplitter:
        """Makes a copy for fields that are never quoted."""
        return CsvSplitter(self._j_deserializer.withoutQuoteCharacter())

    def with_escape_character(self, character: str) -> CsvSplitter:
        """Makes a copy for fields in which this makes the next character plain text."""
        return CsvSplitter(self._j_deserializer.withEscapeCharacter(_one(character)))

    def with_comments(self) -> CsvSplitter:
        """Makes a copy that leaves out the lines that start with `#`."""
        return CsvSplitter(self._j_deserializer.withComments())


def _one(character: str) -> str:
    if len(character) != 1:
        raise ValueError(f"Give one character, not {character!r}.")
    return character
