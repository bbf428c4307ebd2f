"""Avro files, through fastavro."""

from __future__ import annotations

import io
import itertools
import os
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice
from frazil.exceptions import ComputeError
from frazil.io import sources, targets

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame

_RECORDS_AT_ONCE = 50_000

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
    from frazil.combine import concat
    from frazil.dataframe import DataFrame

    fastavro = require("fastavro", "avro")
    [content] = sources.contents(source)
    with io.BytesIO(content) if isinstance(content, bytes) else sources.open_path(content) as file:
        try:
            reader = fastavro.reader(file)
            record = _read_type(reader.writer_schema, {})
            if record != dt.Struct:
                raise ComputeError(f"the Avro file holds {record} values, not records")
            frames = [DataFrame(schema=record.to_schema())]
            records = itertools.islice(reader, n_rows)
            while part := list(itertools.islice(records, _RECORDS_AT_ONCE)):
                frames.append(DataFrame(part, schema=record.to_schema(), orient="row"))
        except (ValueError, EOFError, IndexError) as error:
            raise ComputeError(f"cannot read the Avro file: {error}") from error
    frame: DataFrame = concat(frames)
    if columns is None:
        return frame
    wanted = sources.pick(frame.lazy(), columns).collect_schema()
    return frame.drop(name for name in frame.columns if name not in wanted)


def _read_type(avro: Any, named: dict[str, Any]) -> Any:
    if isinstance(avro, str):
        if avro not in _PRIMITIVES | named:
            raise ComputeError(f"the Avro type {avro!r} holds itself, which no column can")
        return (_PRIMITIVES | named)[avro]
    if isinstance(avro, list):
        return _union_type([_read_type(branch, named) for branch in avro if branch != "null"])
    kind, logical = avro["type"], avro.get("logicalType")
    dtype: Any
    if logical == "decimal":
        dtype = dt.Decimal(avro["precision"], avro.get("scale", 0))
    elif logical in _LOGICAL:
        dtype = _LOGICAL[logical][1]
    elif kind == "record":
        fields = avro["fields"]
        dtype = dt.Struct({field["name"]: _read_type(field["type"], named) for field in fields})
    elif kind == "array":
        dtype = dt.List(_read_type(avro["items"], named))
    elif kind == "map":
        dtype = dt.Map(dt.String, _read_type(avro["values"], named))
    elif kind in ("enum", "fixed"):
        dtype = dt.Categorical() if kind == "enum" else dt.Binary
    else:
        # fastavro reads by this same object, and would make Python's own of a UUID.
        avro.pop("logicalType", None)
        dtype = _read_type(kind, named)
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
    from frazil.io.stored_types import with_common_types

    check_choice("compression", compression, (None, "uncompressed", "snappy", "deflate"))
    fastavro = require("fastavro", "avro")
    frame = with_common_types(frame, has_milliseconds=True)
    names = (f"record{number}" for number in itertools.count(1))
    schema = _written_type(dt.Struct(frame.schema), itertools.chain([name or "frame"], names))
    codec = "null" if compression in (None, "uncompressed") else compression
    with targets.publishing(file) as output:
        fastavro.writer(output, schema, frame.iter_rows(named=True), codec=codec)


def _nullable(dtype: Any, names: Iterator[str]) -> Any:
    return "null" if dtype == dt.Null else ["null", _written_type(dtype, names)]


def _written_type(dtype: Any, names: Iterator[str]) -> Any:
    if dtype == dt.Struct:
        name = next(names)
        fields = [{"name": f.name, "type": _nullable(f.dtype, names)} for f in dtype.fields]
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
