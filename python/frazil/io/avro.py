"""Avro files. fastavro reads and writes their headers and blocks, and the engine the records."""

from __future__ import annotations

import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

from frazil import _core
from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice, check_count
from frazil.combine import concat
from frazil.dataframe import DataFrame
from frazil.exceptions import ComputeError
from frazil.interop import exact
from frazil.io import sources, stored_types, targets
from frazil.series import Series
from frazil.storage.files import open_path, publishing

# Enough for all threads, and little beside the frame.
_BYTES_AT_ONCE = 32 << 20
# As in the engine's AvroEncoding.
_KINDS = (
    "null", "boolean", "int", "long", "float", "double", "bytes", "fixed", "enum", "record",
    "array", "map", "union",
)  # fmt: skip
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


class _Encoding(NamedTuple):
    kind: int
    parts: Sequence[_Encoding] = ()
    size: int = 0
    symbols: Sequence[str] = ()


def read_avro(
    source: str | os.PathLike[str] | IO[bytes] | bytes,
    *,
    columns: sources.Columns = None,
    n_rows: int | None = None,
) -> DataFrame:
    """The records of an Avro file. `columns` keep the file's order."""

    fastavro = require("fastavro", "avro")
    n_rows = None if n_rows is None else check_count("n_rows", n_rows)
    [content] = sources.contents(source)
    with io.BytesIO(content) if isinstance(content, bytes) else open_path(content) as file:
        try:
            reader = fastavro.block_reader(file)
            record, encoding = _read_type(reader.writer_schema, {})
            if record != dt.Struct or _KINDS[encoding.kind] != "record":
                raise ComputeError(f"the Avro file holds {record} values, not records")
            frames = [DataFrame(schema=record.to_schema())]
            frames += (_decoded(part, record, encoding) for part in _in_parts(reader, n_rows))
        except (ValueError, EOFError, IndexError) as error:
            raise ComputeError(f"cannot read the Avro file: {error}") from error
    frame: DataFrame = concat(frames).slice(0, n_rows)
    if columns is None:
        return frame
    wanted = sources.pick(frame.lazy(), columns).collect_schema()
    return frame.drop(name for name in frame.columns if name not in wanted)


def _in_parts(blocks: Iterable[Any], n_rows: int | None) -> Iterator[list[tuple[int, bytes]]]:
    """Each block's number of records and its bytes, until there are `n_rows`."""
    part, size, rows = [], 0, 0
    for block in blocks:
        if block.num_records < 0:
            raise ValueError(f"a block has {block.num_records} records")
        part.append((block.num_records, block.bytes_.getvalue()))
        size += len(part[-1][1])
        rows += block.num_records
        if n_rows is not None and rows >= n_rows:
            break
        if size >= _BYTES_AT_ONCE:
            yield part
            part, size = [], 0
    yield part


def _decoded(blocks: list[tuple[int, bytes]], record: Any, encoding: _Encoding) -> DataFrame:
    plain = exact.with_leaf_types(record, lambda t: dt.String if t == dt.Categorical else t)
    try:
        frame = DataFrame._wrap(_core.decode_avro(encoding, plain, blocks))
    except ComputeError as error:
        raise ValueError(error) from None
    if plain == record:
        return frame
    return DataFrame([column.cast(f.dtype) for column, f in zip(frame, record.fields, strict=True)])


def _read_type(avro: Any, named: dict[str, tuple[Any, _Encoding]]) -> tuple[Any, _Encoding]:
    """The type of a column, and how its values are encoded."""
    if isinstance(avro, str):
        if avro in _PRIMITIVES:
            return _PRIMITIVES[avro], _Encoding(_KINDS.index(avro.replace("string", "bytes")))
        if avro not in named:
            raise ComputeError(f"the Avro type {avro!r} holds itself, which no column can")
        return named[avro]

    def holding(kind: str, inner: Iterable[Any]) -> tuple[list[Any], _Encoding]:
        parts = [_read_type(one, named) for one in inner]
        return [own for own, _ in parts], _Encoding(_KINDS.index(kind), [own for _, own in parts])

    if isinstance(avro, list):
        branches, encoding = holding("union", avro)
        return _union_type([branch for branch in branches if branch != dt.Null]), encoding
    kind, logical = avro["type"], avro.get("logicalType")
    dtype: Any
    if kind == "record":
        types, encoding = holding(kind, (field["type"] for field in avro["fields"]))
        names = [field.get(_OWN_NAME, field["name"]) for field in avro["fields"]]
        if len(set(names)) < len(names):
            raise ValueError(f"two fields have the same name, among {names}")
        dtype = dt.Struct(dict(zip(names, types, strict=True)))
    elif kind in ("array", "map"):
        [inner], encoding = holding(kind, [avro["items" if kind == "array" else "values"]])
        dtype = dt.List(inner) if kind == "array" else dt.Map(dt.String, inner)
    elif kind == "enum":
        dtype, encoding = dt.Categorical(), _Encoding(_KINDS.index(kind), symbols=avro["symbols"])
    elif kind == "fixed":
        dtype, encoding = dt.Binary, _Encoding(_KINDS.index(kind), size=avro["size"])
    else:
        dtype, encoding = _read_type(kind, named)
    # The specification has readers ignore a logical type that does not suit.
    if logical == "decimal" and dtype == dt.Binary:
        dtype = dt.Decimal(avro["precision"], avro.get("scale", 0))
    elif logical in _LOGICAL and kind == _LOGICAL[logical][0]:
        dtype = _LOGICAL[logical][1]
    named[avro.get("name", "")] = dtype, encoding
    return dtype, encoding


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
    frame = frame.with_columns(map(_with_written_type, frame))
    numbered = (f"record{number}" for number in itertools.count(1))
    names = (each for each in numbered if each != (name or "").rpartition(".")[2])
    schema = _written_type(dt.Struct(frame.schema), itertools.chain([name or "frame"], names))
    codec = "null" if compression in (None, "uncompressed") else compression
    step = max(1, frame.height * _BYTES_AT_ONCE // (int(frame.estimated_size()) + 1))
    with publishing(file) as output:
        writer = fastavro.write.Writer(output, schema, codec=codec)
        for part in frame.iter_slices(step):
            for count, content in _core.encode_avro(part._frame):
                writer.write_block(SimpleNamespace(num_records=count, bytes_=io.BytesIO(content)))
        writer.flush()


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
