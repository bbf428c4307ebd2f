"""Avro files, through fastavro."""

from __future__ import annotations

import io
import itertools
import os
import re
from collections.abc import Iterator
from typing import IO, Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice
from frazil.combine import concat
from frazil.dataframe import DataFrame
from frazil.exceptions import ComputeError
from frazil.interop import exact
from frazil.io import sources, stored_types, targets
from frazil.series import Series
from frazil.storage.files import open_path, publishing

_RECORDS_AT_ONCE = 50_000
_LEGAL_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
# The attribute in which a field keeps its column's name, where Avro does not allow that one.
_OWN_NAME = "frazil.name"

_PRIMITIVES: dict[str, Any] = {
    "null": dt.Null, "boolean": dt.Boolean, "int": dt.Int32, "long": dt.Int64,
    "float": dt.Float32, "double": dt.Float64, "bytes": dt.Binary, "string": dt.String,
}  # fmt: skip

# Each logical type, with the type that it annotates. Of two for one type, the first is written.
_LOGICAL: dict[str, tuple[str, Any]] = {
    "date": ("int", dt.Date),
    "time-micros": ("long", dt.Time),
    "time-millis": ("int", dt.Time),
    "timestamp-micros": ("long", dt.Datetime("us", "UTC")),
    "timestamp-millis": ("long", dt.Datetime("ms", "UTC")),
    "timestamp-nanos": ("long", dt.Datetime("ns", "UTC")),
    "local-timestamp-micros": ("long", dt.Datetime("us")),
    "local-timestamp-millis": ("long", dt.Datetime("ms")),
    "local-timestamp-nanos": ("long", dt.Datetime("ns")),
}


def read_avro(
    source: str | os.PathLike[str] | IO[bytes] | bytes,
    *,
    columns: sources.Columns = None,
    n_rows: int | None = None,
) -> DataFrame:
    """The records of an Avro file. `columns` keep the file's order."""

    fastavro = require("fastavro", "avro")
    [content] = sources.contents(source)
    with io.BytesIO(content) if isinstance(content, bytes) else open_path(content) as file:
        try:
            reader = fastavro.reader(file)
            record = _read_type(reader.writer_schema, {}, for_values=False)
            if record != dt.Struct:
                raise ComputeError(f"the Avro file holds {record} values, not records")
            given = _read_type(reader.writer_schema, {}, for_values=True).to_schema()
            frames = [DataFrame(schema=record.to_schema())]
            records = itertools.islice(reader, n_rows)
            while part := list(itertools.islice(records, _RECORDS_AT_ONCE)):
                values = DataFrame(part, schema=given, orient="row")
                frames.append(DataFrame(list(map(_restored, values, record.fields))))
        except (ValueError, EOFError, IndexError) as error:
            raise ComputeError(f"cannot read the Avro file: {error}") from error
    frame: DataFrame = concat(frames)
    if columns is None:
        return frame
    wanted = sources.pick(frame.lazy(), columns).collect_schema()
    return frame.drop(name for name in frame.columns if name not in wanted)


def _restored(column: Series, field: dt.Field) -> Series:
    """The column in its stated type, and under its own names."""
    stated = _with_names_of(field.dtype, column.dtype)
    values = exact.cast_exactly(column, stated, "the Avro file")._series
    return column._wrap(values.relabel(field.dtype).alias(field.name))


def _with_names_of(dtype: Any, other: Any) -> Any:
    if dtype == dt.Struct:
        pairs = zip(dtype.fields, other.fields, strict=True)
        return dt.Struct({b.name: _with_names_of(a.dtype, b.dtype) for a, b in pairs})
    if dtype == dt.Map:
        return dt.Map(dtype.key, _with_names_of(dtype.value, other.value))
    return dt.List(_with_names_of(dtype.inner, other.inner)) if dtype == dt.List else dtype


def _read_type(avro: Any, named: dict[str, Any], for_values: bool) -> Any:
    """The type of a column; or `for_values`, that of what fastavro gives, which it also sets."""
    if isinstance(avro, str):
        if avro not in _PRIMITIVES | named:
            raise ComputeError(f"the Avro type {avro!r} holds itself, which no column can")
        return (_PRIMITIVES | named)[avro]

    def part(inner: Any) -> Any:
        return _read_type(inner, named, for_values)

    if isinstance(avro, list):
        branches = [part(branch) for branch in avro if branch != "null"]
        # A float among the branches must not round the integers unseen.
        return dt.Unknown if for_values and len(branches) > 1 else _union_type(branches)
    kind, logical = avro["type"], avro.get("logicalType")
    dtype: Any
    if logical == "decimal":
        dtype = dt.Decimal(avro["precision"], avro.get("scale", 0))
    elif logical in _LOGICAL:
        dtype = _LOGICAL[logical][1]
        if for_values and dtype != dt.Time:  # Counts reach further than Python's dates.
            del avro["logicalType"]
    elif kind == "record":
        key = "name" if for_values else _OWN_NAME
        dtype = dt.Struct({f.get(key, f["name"]): part(f["type"]) for f in avro["fields"]})
    elif kind == "array":
        dtype = dt.List(part(avro["items"]))
    elif kind == "map":
        dtype = dt.Map(dt.String, part(avro["values"]))
    elif kind in ("enum", "fixed"):
        dtype = dt.Categorical() if kind == "enum" else dt.Binary
    else:
        # fastavro reads by this same object, and would make Python's own of a UUID.
        avro.pop("logicalType", None)
        dtype = part(kind)
    named[avro.get("name", "")] = dtype
    return dtype


def _union_type(branches: list[Any]) -> Any:
    if len(branches) <= 1:
        return branches[0] if branches else dt.Null
    if all(branch.is_integer() or branch.is_float() for branch in branches):
        return dt.Int64 if all(branch.is_integer() for branch in branches) else dt.Float64
    raise ComputeError(f"no column can hold Avro's union of {branches}")


def write(frame: DataFrame, file: targets.File, compression: str | None, name: str) -> None:
    """Write the frame as records called `name`."""
    check_choice("compression", compression, (None, "uncompressed", "snappy", "deflate"))
    if name and not re.fullmatch(rf"{_LEGAL_NAME}(\.{_LEGAL_NAME})*", name):
        raise ValueError(f"Avro's names have only letters, digits and underscores, unlike {name!r}")
    fastavro = require("fastavro", "avro")
    records = frame.with_columns(map(_with_written_type, frame)).to_struct()
    names = (f"record{number}" for number in itertools.count(1))
    schema = _written_type(records.dtype, itertools.chain([name or "frame"], names))
    values = records._wrap(records._series.relabel(_type_of_values(records.dtype)))
    codec = "null" if compression in (None, "uncompressed") else compression
    with publishing(file) as output:
        fastavro.writer(output, schema, iter(values), codec=codec)


def _with_written_type(column: Series) -> Series:
    """Datetimes stay in nanoseconds only if they need them, since not every reader has those."""
    precise = [leaf for leaf in exact.leaves(column) if len(exact.with_nanoseconds(leaf)) > 0]
    for leaf in precise:
        if leaf.dtype == dt.Time:
            exact.refuse_nanoseconds(leaf, "a time in Avro")

    def written(flat: Any) -> Any:
        if flat == dt.Datetime and (flat.time_unit == "ms" or precise):
            return dt.Datetime(flat.time_unit, flat.time_zone and "UTC")
        return stored_types.common_type(flat)

    return column.cast(exact.with_leaf_types(column.dtype, written))


def _legal_names(fields: list[dt.Field]) -> list[str]:
    taken = {field.name for field in fields}
    names = []
    for field in fields:
        name = field.name
        if not re.fullmatch(_LEGAL_NAME, name):
            name = re.sub(r"\W|^(?=\d|$)", "_", name, flags=re.ASCII)
            while name in taken:
                name += "_"
            taken.add(name)
        names.append(name)
    return names


def _type_of_values(dtype: Any) -> Any:
    """What fastavro is given: legal names, and counts, which hold more than Python's dates."""
    if dtype == dt.Struct:
        types = (_type_of_values(field.dtype) for field in dtype.fields)
        return dt.Struct(dict(zip(_legal_names(dtype.fields), types, strict=True)))
    if dtype == dt.Map:
        return dt.Map(dtype.key, _type_of_values(dtype.value))
    if dtype == dt.List:
        return dt.List(_type_of_values(dtype.inner))
    return dt.Int32 if dtype == dt.Date else dt.Int64 if dtype == dt.Datetime else dtype


def _nullable(dtype: Any, names: Iterator[str]) -> Any:
    return "null" if dtype == dt.Null else ["null", _written_type(dtype, names)]


def _written_type(dtype: Any, names: Iterator[str]) -> Any:
    if dtype == dt.Struct:
        name = next(names)
        fields = [
            {"name": legal, "type": _nullable(field.dtype, names)}
            | ({} if legal == field.name else {_OWN_NAME: field.name})
            for field, legal in zip(dtype.fields, _legal_names(dtype.fields), strict=True)
        ]
        return {"type": "record", "name": name, "fields": fields}
    if dtype == dt.List:
        return {"type": "array", "items": _nullable(dtype.inner, names)}
    if dtype == dt.Map and dtype.key == dt.String:
        return {"type": "map", "values": _nullable(dtype.value, names)}
    if dtype == dt.Decimal:
        digits = {"precision": dtype.precision, "scale": dtype.scale}
        return {"type": "bytes", "logicalType": "decimal", **digits}
    for logical, (stored, known) in _LOGICAL.items():
        if dtype == known:
            return {"type": stored, "logicalType": logical}
    for primitive, known in _PRIMITIVES.items():
        if known == (dt.Int32 if dtype in (dt.Int8, dt.Int16) else dtype):
            return primitive
    raise ComputeError(f"Avro has no type for {dtype}; cast the column first")
