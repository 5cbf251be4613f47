"""Fails when the Java API has something that the Python package lacks."""

import re
from collections.abc import Collection
from datetime import datetime, timedelta, timezone
from typing import Any, Union, get_args

import pytest
from py4j.java_gateway import JavaObject
from pyflink.common import SimpleStringSchema
from pyflink.datastream import StreamExecutionEnvironment
from pyflink.java_gateway import get_gateway
from pyflink.util.java_utils import get_field_value, load_java_class
from support import read

import kinesis_efo
from kinesis_efo import DeadLetters, KinesisEfoOptions, KinesisEfoSource, Option, SequenceRange
from kinesis_efo._options import Size

pytestmark = pytest.mark.usefixtures("env")

PYTHON_TYPES: dict[str, list[object]] = {
    "String": [str, Collection[str], Collection[SequenceRange], Union[datetime, str]],
    "Duration": [timedelta],
    "Boolean": [bool],
    "Integer": [int],
    "MemorySize": [Size],
}


def snake_case(name: str) -> str:
    return re.sub(r"(?=[A-Z])", "_", name).lower()


def own_methods(j_class: JavaObject) -> list[JavaObject]:
    own = [m for m in j_class.getMethods() if m.getDeclaringClass().equals(j_class)]
    return [m for m in own if m.getName() != "requireKeyOrder"]  # Internal, for SQL alone.


def simple_name(j_option: JavaObject) -> str:
    return str(get_field_value(j_option, "clazz").getSimpleName())


def test_every_option_has_its_key_and_type() -> None:
    j_fields = load_java_class("io.kinesisefo.KinesisEfoOptions").getFields()
    java = {field.getName(): field.get(None) for field in j_fields}
    python = {name: o for name, o in vars(KinesisEfoOptions).items() if isinstance(o, Option)}

    assert {n: o.key for n, o in python.items()} == {n: o.key() for n, o in java.items()}
    for name, option in python.items():
        (declared,) = get_args(vars(option)["__orig_class__"])
        j_type = simple_name(java[name])
        assert declared in (PYTHON_TYPES.get(j_type) or [getattr(kinesis_efo, j_type)]), name


def test_every_enum_has_its_values() -> None:
    j_enums = load_java_class("io.kinesisefo.KinesisEfoOptions").getClasses()
    java = {e.getSimpleName(): [c.name() for c in e.getEnumConstants()] for e in j_enums}

    assert "ReaderType" in java
    assert {name: [c.name for c in getattr(kinesis_efo, name)] for name in java} == java


def test_the_builder_has_every_method() -> None:
    j_methods = own_methods(load_java_class("io.kinesisefo.KinesisEfoSourceBuilder"))
    python = {name for name in dir(KinesisEfoSource.builder()) if not name.startswith("_")}

    assert python == {snake_case(method.getName()) for method in j_methods} | {"set_option"}


def argument(j_type: str) -> tuple[Any, Any]:
    """A value of a Java parameter's type, for Python and for Java."""
    jvm = get_gateway().jvm
    if j_type == "java.lang.String":
        return "text", "text"
    if j_type == "java.util.Collection<java.lang.String>":
        return ("a", "b"), ["a", "b"]
    if j_type == "java.util.Collection<io.kinesisefo.SequenceRange>":
        parts = ("arn", "shard", "1", "2")
        return [SequenceRange(*parts)] * 2, [jvm.io.kinesisefo.SequenceRange.of(*parts)] * 2
    if j_type == "java.time.Duration":
        return timedelta(seconds=5), jvm.java.time.Duration.ofSeconds(5)
    if j_type == "java.time.Instant":
        time = datetime(2026, 1, 31, 13, 0, 0, 250001, timezone(timedelta(hours=1)))
        return time, jvm.java.time.Instant.parse("2026-01-31T12:00:00.250001Z")
    constant = load_java_class(j_type).getEnumConstants()[1]
    return getattr(kinesis_efo, j_type.split("$")[1])[constant.name()], constant


def test_each_setter_sets_what_it_sets_in_java() -> None:
    others = {"build", "setSourceConfig", "setDeserializer", "setDeserializationSchema"}
    j_methods = own_methods(load_java_class("io.kinesisefo.KinesisEfoSourceBuilder"))
    setters = [method for method in j_methods if method.getName() not in others]

    assert setters
    for setter in setters:
        parameters = setter.toGenericString().split("(")[1].rstrip(")")
        arguments = [argument(j_type) for j_type in parameters.split(",")]
        python = KinesisEfoSource.builder()
        java = get_gateway().jvm.io.kinesisefo.KinesisEfoSource.builder()

        assert getattr(python, snake_case(setter.getName()))(*(a[0] for a in arguments)) is python
        getattr(java, setter.getName())(*(a[1] for a in arguments))
        assert python._from_setters == dict(get_field_value(java, "fromSetters")), setter.getName()


def test_a_bad_record_has_every_field(env: StreamExecutionEnvironment) -> None:
    j_fields = load_java_class("io.kinesisefo.deserializer.BadRecord").getFields()
    builder = KinesisEfoSource.builder().set_stream_pattern("us-east-1", "orders")
    builder.set_consumer_name("billing").set_deserializer(DeadLetters.around(SimpleStringSchema()))

    _, bad = DeadLetters.split(read(env, builder))

    assert set(bad._j_data_stream.getType().getFieldNames()) == {
        snake_case(f.getName()) for f in j_fields
    }
