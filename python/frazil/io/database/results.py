"""A query's result as frames.

Which driver serves a URI depends on what is installed, so `by_uri` asks for the same types from
all of them: those that the database states, and text for a type that frazil lacks.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

from frazil import _core
from frazil import datatypes as dt
from frazil.combine import concat
from frazil.dataframe import DataFrame
from frazil.datatypes.parse import has_open_decimal
from frazil.exceptions import DuplicateError, SchemaError
from frazil.interop import exact
from frazil.io.database import connections, postgres
from frazil.io.plugins import stream_frames
from frazil.series import Series

_ROWS_AT_ONCE = 50_000


def read(
    connection: Any,
    query: Any,
    options: Mapping[str, Any] | None,
    batch_size: int | None,
    overrides: Mapping[str, Any] | None,
    by_uri: bool = False,
) -> Iterator[DataFrame]:
    """The rows, in one frame at least. The types of each are inferred by themselves."""
    overrides = {name: dt.parse_dtype(dtype) for name, dtype in (overrides or {}).items()}
    is_postgres = connections.dialect_of(connection) == "postgresql"
    if by_uri and is_postgres and connections.is_adbc(connection):
        query, casts = postgres.with_readable_types(connection, query, options)
        overrides = {**casts, **overrides}
    with connections.execute(connection, query, options) as result:
        if not connections.is_adbc(result) and not hasattr(result, "to_arrow_reader"):
            yield from _from_rows(result, batch_size, overrides, is_postgres, by_uri)
            return
        stream = result.fetch_arrow() if connections.is_adbc(result) else result.to_arrow_reader()
        # DuckDB runs no other query while a result is open, as an error's traceback would keep it.
        with nullcontext() if connections.is_adbc(result) else closing(stream):
            for frame in stream_frames(stream):
                if is_postgres:
                    frame = postgres.from_adbc(frame, overrides)
                frame = frame.with_columns(
                    _overridden(frame[name], overrides[name]) for name in overrides if name in frame
                )
                yield from frame.iter_slices(batch_size) if batch_size and frame.height else [frame]


def unite(parts: Iterable[DataFrame]) -> DataFrame:
    """The frames as one, in types that hold the values of all."""
    frames = list(parts)
    for pieces in zip(*frames, strict=False):
        common = _core.supertype([piece.dtype for piece in pieces])
        for piece in pieces if common is not None else ():
            check_fits(piece, common)
    united: DataFrame = concat(frames, how="vertical_relaxed")
    return united


def check_fits(column: Series, dtype: Any) -> None:
    """Raise if the type that other rows suggest would round a number."""
    if column.dtype != dtype and column.dtype.is_numeric() and dtype.is_numeric():
        exact.refuse_any(
            exact.changed_by(column, dtype),
            f"{dtype}, the type of other rows,",
            "choose a type with `schema_overrides`",
        )


def check_digits_stay(column: Series, dtype: Any) -> None:
    """Raise if the type that was asked for would cut digits off a number.

    Floats are no exact numbers, so they may be rounded to a Decimal's scale, and others to floats.
    """
    own: Any = column.dtype
    if own in (dt.List, dt.Array) and isinstance(dtype, (dt.List, dt.Array)):
        check_digits_stay(column.explode(), dtype.inner)
    elif own == dt.Struct and isinstance(dtype, dt.Struct):
        parts = column.struct.unnest()
        for field in (field for field in dtype.fields if field.name in parts):
            check_digits_stay(parts[field.name].alias(column.name), field.dtype)
    elif own == dt.String and isinstance(dtype, dt.Decimal):  # As a long number may come.
        check_digits_stay(Series(column, dtype=dt.Decimal, strict=False), dtype)
    elif (own.is_float() and dtype.is_integer()) or (
        own == dt.Decimal and (dtype.is_integer() or isinstance(dtype, dt.Decimal))
    ):
        cure = "round it in the query, or choose another type"
        exact.refuse_any(exact.changed_by(column, dtype), str(dtype), cure)


def _overridden(column: Series, dtype: Any) -> Series:
    check_digits_stay(column, dtype)
    return Series(column, dtype=dtype) if has_open_decimal(dtype) else column.cast(dtype)


def _from_rows(
    result: Any,
    batch_size: int | None,
    overrides: Mapping[str, Any],
    is_postgres: bool,
    by_uri: bool,
) -> Iterator[DataFrame]:
    is_alchemy = connections.is_alchemy(result)
    cursor = result.cursor if is_alchemy and hasattr(result, "cursor") else result
    description = getattr(cursor, "description", None) or ()
    if is_alchemy and getattr(result, "returns_rows", True):
        names = list(result.keys())
    else:
        names = [column[0] for column in description]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise DuplicateError(f"column {repeated!r} appears more than once in the query's result")
    type_numbers = {column[0]: column[1] for column in description} if is_postgres else {}
    size = batch_size or _ROWS_AT_ONCE
    parts = iter(lambda: list(result.fetchmany(size)) if names else [], [])
    for rows in itertools.chain([next(parts, [])], parts):
        tuples = map(dict.values, rows) if rows and isinstance(rows[0], dict) else rows
        columns = zip(*tuples, strict=True) if rows else [()] * len(names)
        yield DataFrame(
            [
                _column(name, values, overrides.get(name), type_numbers.get(name), by_uri)
                for name, values in zip(names, columns, strict=True)
            ]
        )


def _column(
    name: str, values: Sequence[Any], wanted: Any, type_number: Any, by_uri: bool
) -> Series:
    text = None if wanted == dt.Object else postgres.as_text(name, values, type_number, wanted)
    if text is not None:
        return text if wanted is None else _overridden(text, wanted)
    try:
        # Its values may be of several types: SQLite's often are.
        column = Series._wrap(_core.series_of_cells(name, values, None))
    except SchemaError as error:
        if wanted is None:
            raise SchemaError(f"{error}; choose a type with `schema_overrides`") from None
        if wanted.is_integer():
            floats = Series(name, values, dt.Float64, strict=False)
            check_digits_stay(floats.filter(floats != floats.floor()), wanted)
        return Series._wrap(_core.series_of_cells(name, values, wanted))
    if column.dtype == dt.Object and wanted != dt.Object:  # UUIDs, addresses and the like.
        column = postgres.texts(name, values, str)
    if wanted is not None:
        return _overridden(column, wanted)
    stated = postgres.stated_type(type_number, column.dtype, by_uri)
    return column if stated is None else column.cast(stated)
