"""Jobs on PyFlink's local cluster. Most pass their values through a Python worker."""

import gzip
import json
import uuid
import zlib
from collections.abc import Iterator
from typing import Any

import pytest
from py4j.protocol import Py4JJavaError
from pyflink.common import Row, SimpleStringSchema, Types
from pyflink.datastream import DataStream, ProcessFunction, StreamExecutionEnvironment
from pyflink.datastream.formats.json import JsonRowDeserializationSchema
from support import ROOT, Stream, collect, read

from kinesis_efo import (
    CloudWatchLogsDeserializer,
    CsvSplitter,
    DeadLetters,
    GlueDeserializer,
    GzipDeserializer,
    JsonSplitter,
    KinesisDeserializer,
    KinesisEfoSource,
    OnBadRecord,
    SequenceRange,
    ZlibDeserializer,
)
from kinesis_efo import KinesisEfoOptions as Options


def seen_in_python(values: DataStream) -> list[Any]:
    """Each value as a Python function gets it, with its Flink timestamp."""

    class WithTimestamp(ProcessFunction):
        def process_element(self, value: object, ctx: ProcessFunction.Context) -> Iterator[object]:
            yield (value.as_dict() if isinstance(value, Row) else value), ctx.timestamp()

    return collect(values.process(WithTimestamp()))


def test_strings_come_once_and_in_order_across_a_split(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    written = [f"é🔑-{n}" for n in range(200)]
    for n, text in enumerate(written):
        if n == 100:
            stream.java.split(stream.java.openShardIds()[0])
        stream.put(text.encode(), key=f"key-{n % 10}")
    env.enable_checkpointing(100)

    values = collect(read(env, stream.source().set_deserialization_schema(SimpleStringSchema())))

    assert sorted(values) == sorted(written)
    for key in range(10):
        assert [text for text in values if text.endswith(str(key))] == written[key::10]
    assert list(stream.java.consumerNames()) == ["python"]


def test_a_replay_gives_python_the_very_bytes(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    payloads = [b"before", bytes(range(256)), b"", b"after"]
    _, first, last, _ = (stream.put(payload) for payload in payloads)
    wanted = SequenceRange(
        stream.arn, first.shardId(), first.sequenceNumber(), last.sequenceNumber()
    )
    builder = (
        KinesisEfoSource.builder()
        .set_replay_ranges([wanted])
        .set_option(Options.AWS_ENDPOINT, stream.endpoint)
        .set_deserializer(KinesisDeserializer.bytes())
    )

    values = [value for value, _ in seen_in_python(read(env, builder))]

    assert values == payloads[1:3]
    assert {type(value) for value in values} == {bytes}


def test_rows_carry_the_metadata_of_each_user_record(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    aggregate = ROOT / "flink-connector-kinesis-efo/src/test/resources/kpl/mixed.bin"
    packed = stream.put(aggregate.read_bytes())
    keyless = stream.java.putToShard(packed.shardId(), None, b"plain")
    rows = KinesisDeserializer.rows(KinesisDeserializer.bytes())

    assert seen_in_python(read(env, stream.source().set_deserializer(rows))) == [
        (
            {
                "data": data,
                "stream_arn": stream.arn,
                "shard_id": record.shardId(),
                "sequence_number": record.sequenceNumber(),
                "sub_sequence_number": index,
                "partition_key": key,
                "arrival_millis": record.arrival().toEpochMilli(),
            },
            record.arrival().toEpochMilli(),
        )
        for record, index, key, data in [
            (packed, 0, "a", b"first"),
            (packed, 1, "ключ-🔑", b""),
            (packed, 2, "a", b"\xf3" * 300),
            (keyless, 0, None, b"plain"),
        ]
    ]


def test_a_bad_record_fails_the_job_unless_it_is_skipped(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    stream.put(gzip.compress(b'{"amount": 1}'))
    bad = stream.put(gzip.compress(b"no JSON"))
    stream.put(gzip.compress(b'{"amount": 2}' + b" " * 1024))
    stream.put(gzip.compress(b'{"amount": 3}'))
    amounts = Types.ROW_NAMED(["amount"], [Types.INT()])
    schema = JsonRowDeserializationSchema.builder().type_info(amounts).build()
    inflated = GzipDeserializer.around(schema).with_max_inflated_size("1kb")
    builder = stream.source().set_deserializer(KinesisDeserializer.rows(inflated))

    with pytest.raises(Py4JJavaError, match=bad.sequenceNumber()):
        collect(read(env, builder))
    rows = collect(read(env, builder.set_on_bad_record(OnBadRecord.SKIP)))

    assert [row.data.amount for row in rows] == [1, 3]


def test_log_rows_carry_the_metadata_of_each_event(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    batch = {
        "messageType": "DATA_MESSAGE",
        "owner": "123456789012",
        "logGroup": "group",
        "logStream": "host",
        "logEvents": [{"id": f"id-{n}", "timestamp": n, "message": f"line {n}"} for n in (1, 2)],
    }
    record = stream.put(gzip.compress(json.dumps(batch).encode()))
    logs = CloudWatchLogsDeserializer.rows(KinesisDeserializer.strings())

    rows = collect(read(env, stream.source().set_deserializer(logs)))

    assert [(row.data, row.log_id, row.log_timestamp_millis) for row in rows] == [
        ("line 1", "id-1", 1),
        ("line 2", "id-2", 2),
    ]
    assert {(r.log_owner, r.log_group, r.log_stream, r.sequence_number) for r in rows} == {
        ("123456789012", "group", "host", record.sequenceNumber())
    }


def test_dead_letters_reach_python_beside_the_values(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    stream.put(gzip.compress(b"first"))
    record = stream.put(b"\xffno gzip", key="culprit")
    stream.put(gzip.compress(b"last"))
    inflated = GzipDeserializer.around(SimpleStringSchema())
    builder = stream.source().set_deserializer(DeadLetters.around(inflated))

    values, bad = DeadLetters.split(read(env, builder).uid("source"))
    seen = collect(values.map(str.upper).union(bad.map(lambda row: row.as_dict())))

    assert [value for value in seen if isinstance(value, str)] == ["FIRST", "LAST"]
    (letter,) = (value for value in seen if isinstance(value, dict))
    assert "The payload is not gzip" in letter.pop("error")
    assert letter == {
        "data": b"\xffno gzip",
        "stream_arn": stream.arn,
        "shard_id": record.shardId(),
        "sequence_number": record.sequenceNumber(),
        "sub_sequence_number": 0,
        "partition_key": "culprit",
        "arrival_millis": record.arrival().toEpochMilli(),
        "log_event_id": None,
        "values_emitted": 0,
    }


def test_each_document_is_a_row_or_a_dead_letter(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    schema_id = uuid.UUID(int=7)
    stream.put(b"\x03\x05" + schema_id.bytes + zlib.compress(b'{"n":1}\r\n{"n":\r\n{"n":3}'))
    schema = JsonRowDeserializationSchema.builder().type_info(Types.ROW_NAMED(["n"], [Types.INT()]))
    letters = DeadLetters.around(GlueDeserializer.rows(JsonSplitter.around(schema.build())))

    rows, bad = DeadLetters.split(read(env, stream.source().set_deserializer(letters)))

    texts = rows.map(lambda row: f"{row.data.n} {row.glue_schema_id}", Types.STRING())
    both = texts.union(bad.map(lambda row: bytes(row.data).decode(), Types.STRING()))
    assert sorted(collect(both)) == [f"1 {schema_id}", f"3 {schema_id}", '{"n":']


def test_csv_is_split_by_its_own_characters(
    env: StreamExecutionEnvironment, stream: Stream
) -> None:
    stream.put(zlib.compress(b"1;'a\nb'\n# note\n2;c^\nd"))
    rows = CsvSplitter.around(KinesisDeserializer.strings()).with_comments()
    rows = rows.with_field_delimiter(";").with_quote_character("'").with_escape_character("^")

    values = collect(read(env, stream.source().set_deserializer(ZlibDeserializer.around(rows))))

    assert values == ["1;'a\nb'", "2;c^\nd"]
