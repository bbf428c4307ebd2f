"""PostgreSQL's types, which each of its drivers gives in a way of its own."""

from __future__ import annotations

import functools
import itertools
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.exceptions import SchemaError
from frazil.functions import element
from frazil.interop import exact
from frazil.io.database import connections
from frazil.series import Series

_DIALECT = "postgresql"

# By the numbers that PostgreSQL gives a type, and an array of it.
_TYPES: dict[tuple[int, int], Any] = {
    (16, 1000): dt.Boolean, (17, 1001): dt.Binary, (20, 1016): dt.Int64, (21, 1005): dt.Int16,
    (23, 1007): dt.Int32, (25, 1009): dt.String, (700, 1021): dt.Float32, (701, 1022): dt.Float64,
    (1042, 1014): dt.String, (1043, 1015): dt.String, (1082, 1182): dt.Date, (1083, 1183): dt.Time,
    (1114, 1115): dt.Datetime("us"), (1184, 1185): dt.Datetime("us", "UTC"),
    (1186, 1187): dt.Duration("us"), (2950, 2951): dt.String,
}  # fmt: skip
_BY_NUMBER: dict[Any, Any] = {flat: dtype for (flat, _), dtype in _TYPES.items()}
_BY_NUMBER |= {array: dt.List(dtype) for (_, array), dtype in _TYPES.items()}
_AS_PYTHON_HAS_THEM: dict[Any, Any] = {
    dt.Int16: dt.Int64, dt.Int32: dt.Int64, dt.Float32: dt.Float64,
}  # fmt: skip
_JSON, _ZONED_TIME, _NUMERIC, _UUID_ARRAY = (114, 3802), 1266, 1700, 2951

# The types that ADBC gives whole. Of others it gives the bytes, or a bare count.
_READ_BY_ADBC = frozenset({
    "bool", "bytea", "int2", "int4", "int8", "float4", "float8", "numeric", "text", "varchar",
    "bpchar", "name", "json", "jsonb", "date", "time", "timestamp", "timestamptz",
})  # fmt: skip
# ADBC gives 'infinity' as a count that has wrapped around. Real values are within these.
_LIMITS: dict[Any, int] = {
    dt.Date: 2_146_000_000,
    dt.Datetime: 9_222_000_000_000_000_000,
    dt.Time: 86_400 * 10**9 - 1,
}
# The column that is added to a query, for the most dimensions that a row's arrays have.
_DIMENSIONS = "frazil_dimensions"


def stated_type(type_number: Any, inferred: Any, by_uri: bool) -> Any:
    """The type for a column that a driver gave as Python's values; None to keep the inferred."""
    if inferred == dt.Null and by_uri and type_number is not None:
        unstated = dt.Decimal(38, 0) if type_number == _NUMERIC else dt.String
        return _BY_NUMBER.get(type_number, unstated)
    stated = _BY_NUMBER.get(type_number)
    if by_uri:
        return None if inferred == dt.List and inferred.inner == dt.List else stated
    if stated is None or stated == dt.List or inferred not in (dt.Null, dt.Datetime):
        return None
    return _AS_PYTHON_HAS_THEM.get(stated, stated)


def as_text(name: str, values: Sequence[Any], type_number: Any, wanted: Any) -> Series | None:
    """The text of a driver's values, if a column of the values themselves would lose something."""
    if type_number == _ZONED_TIME:
        return texts(name, values, str)
    if type_number == _UUID_ARRAY:
        arrays = texts(name, values, functools.partial(json.dumps, default=str))
        return arrays.str.json_decode(dt.List(dt.String))
    if type_number not in _JSON:
        return None
    kinds = {float if kind is int else kind for kind in set(map(type, values))} - {type(None)}
    if wanted == dt.String and kinds != {str}:
        return texts(name, values, json.dumps)
    if len(kinds) > 1 and wanted is None:
        raise SchemaError(
            f"the JSON values of column {name!r} are of several kinds; read them as text, with "
            "`::text` in the query or String in `schema_overrides`"
        )
    return None


def texts(name: str, values: Sequence[Any], spell: Callable[[Any], str]) -> Series:
    """What `spell` makes of each value, but for None."""
    is_none = Series(list(map(operator.is_, values, itertools.repeat(None))), dtype=dt.Boolean)
    return Series(name, list(map(spell, values)), dt.String).set(is_none, None)


def with_readable_types(
    connection: Any, query: str, options: Mapping[str, Any] | None
) -> tuple[str, dict[str, Any]]:
    """The query in types that ADBC can give, and the casts that its result then needs."""
    parameters = (options or {}).get("parameters", (options or {}).get("params"))
    with connection.cursor() as cursor:
        fields = cursor.adbc_execute_schema(query, parameters)
    query = query.strip().rstrip(";") + "\n"  # It may end in a comment, and ADBC wraps it too.
    own = [f"c{position}" for position in range(len(fields))]
    readable = list(map(_readable, own, fields))
    names = [connections.quoted(field.name, _DIALECT) for field in fields]
    arrays = [c for c, field in zip(own, fields, strict=True) if _type_name(field).startswith("_")]
    if arrays:
        readable.append(f"greatest({', '.join(map('array_ndims({})'.format, arrays))})")
        names.append(_DIMENSIONS)
    if readable == own:
        return query, {}
    listed = ", ".join(map("{} AS {}".format, readable, names))
    spans = {field.name: dt.Duration("us") for field in fields if _type_name(field) == "interval"}
    return f"WITH given({', '.join(own)}) AS ({query}) SELECT {listed} FROM given", spans


def _type_name(field: Any) -> str:
    return str((field.metadata or {}).get(b"POSTGRESQL:type", b"text"), "utf-8")


def _readable(column: str, field: Any) -> str:
    kind = _type_name(field)
    if kind.removeprefix("_") in _READ_BY_ADBC or field.type == "string":
        return column
    if kind == "oid":
        return f"{column}::int8"
    if kind == "interval":
        # The other drivers count 365 days to a year, where `epoch` counts 365.25.
        seconds = f"extract(epoch FROM {column}) - extract(year FROM {column}) * 21600"
        return f"(({seconds}) * 1000000)::int8"
    if kind.startswith("_"):
        return f"{column}::text[]"
    # A cast to text may differ from how a value prints, as an address's does.
    return f"CASE WHEN num_nonnulls({column}) = 1 THEN concat({column}) END"


def from_adbc(frame: DataFrame, overrides: Mapping[str, Any]) -> DataFrame:
    """The rows as the other drivers give them."""
    if _DIMENSIONS in frame and (frame[_DIMENSIONS] > 1).any():
        raise SchemaError("ADBC would flatten an array of several dimensions; use SQLAlchemy")
    columns = (column for column in frame if column.name != _DIMENSIONS)
    return DataFrame([_column_from_adbc(column, overrides.get(column.name)) for column in columns])


def _column_from_adbc(column: Series, wanted: Any) -> Series:
    for leaf in exact.leaves(column) if column.dtype != dt.String else ():
        if limit := _LIMITS.get(leaf.dtype.base_type()):
            counts = leaf.to_physical()
            if ((counts > limit) | (counts < -limit)).any():
                raise SchemaError(
                    f"column {column.name!r} holds 'infinity' or '24:00', which {leaf.dtype} "
                    "cannot; replace it in the query"
                )
    dtype: Any = column.dtype
    inner = dtype.inner if dtype == dt.List else dtype
    if not inner.is_extension() or inner.ext_storage() != dt.String:
        return column
    # A `numeric` comes as text.
    is_numeric = '"numeric"' in (inner.ext_metadata() or "")
    texts = _storage(column)
    if not is_numeric or wanted is not None:
        return texts
    [digits] = exact.leaves(texts)
    scale: Any = digits.str.extract(r"\.(\d+)").str.len_bytes().max() or 0
    decimal = dt.Decimal(38, min(scale, 38))
    unfit = digits.cast(decimal, strict=False).is_null() & digits.is_not_null()
    unfit |= digits.str.contains(r"\.\d{38}0*[1-9]")
    exact.refuse_any(digits.filter(unfit), str(decimal), "choose a type with `schema_overrides`")
    return texts.cast(dt.List(decimal) if dtype == dt.List else decimal)


def _storage(column: Series) -> Series:
    if column.dtype == dt.List:
        return column.list.eval(element().ext.storage())
    storage: Series = column.ext.storage()
    return storage
