"""A frame in the types in which a database gets every value whole."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.interop import exact
from frazil.io import stored_types
from frazil.series import Series

# What PostgreSQL and DuckDB call the types that round a value to fit.
_ROUNDING_TYPES: dict[str, Any] = {
    "tinyint": dt.Int8, "smallint": dt.Int16, "integer": dt.Int32, "bigint": dt.Int64,
    "hugeint": dt.Int128, "utinyint": dt.UInt8, "usmallint": dt.UInt16, "uinteger": dt.UInt32,
    "ubigint": dt.UInt64, "real": dt.Float32, "float": dt.Float32, "double": dt.Float64,
    "double precision": dt.Float64, "date": dt.Date,
}  # fmt: skip


def prepared(frame: DataFrame, dialect: str, declared: Mapping[str, str]) -> DataFrame:
    """`declared` has the types of the table that gets the rows, unless that is made for them."""
    fold = str if dialect == "postgresql" else str.lower
    kinds = {fold(name): kind.lower() for name, kind in declared.items()}
    convert = _for_sqlite if dialect == "sqlite" else _for_typed_column
    return frame.with_columns(convert(c, kinds.get(fold(c.name)), dialect) for c in frame)


def _for_typed_column(column: Series, kind: str | None, dialect: str) -> Series:
    has_room = dialect == "duckdb" and kind in (None, "timestamp_ns")
    if has_room and column.dtype == dt.Datetime("ns") and len(exact.with_nanoseconds(column)) > 0:
        return column
    column = stored_types.with_common_type(column, "the database")
    stored = _ROUNDING_TYPES.get(kind or "")
    if digits := re.fullmatch(r"(?:numeric|decimal)\((\d+),(\d+)\)", kind or ""):
        precision, scale = map(int, digits.groups())
        stored = dt.Decimal(precision, scale) if scale <= precision <= 38 else None
    # A float is no exact number, so the table's digits are all that it is meant to keep.
    if stored is None or (column.dtype.is_float() and not stored.is_integer()):
        return column
    fitted = stored_types.with_stored_type(column, stored, "the table")
    return stored_types.with_common_type(fitted, "the database")


def _affinity(kind: str) -> str:
    """What SQLite converts a column's values to, by the rules in its "Datatypes In SQLite"."""
    if "int" in kind:
        return "numeric"
    if re.search("char|clob|text", kind):
        return "text"
    if "blob" in kind or not kind:
        return "none"
    return "real" if re.search("real|floa|doub", kind) else "numeric"


def _for_sqlite(column: Series, kind: str | None, _: str) -> Series:
    if column.dtype in (dt.Datetime, dt.Time) and len(exact.with_nanoseconds(column)) > 0:
        return as_sqlite_text(column)
    column = stored_types.with_common_type(column, "SQLite")
    affinity = None if kind is None else _affinity(kind)
    if column.dtype.is_float():
        exact.refuse_any(column.filter(column.is_nan()), "SQLite", "use `fill_nan(None)` for NULL")
        return column.cast(dt.String) if affinity == "text" else column
    if column.dtype == dt.Decimal and (
        affinity == "text" or len(exact.beyond_15_digits(column)) > 0
    ):
        is_whole = affinity != "text" and exact.fits(column, dt.Int64)
        column = column.cast(dt.Int64 if is_whole else dt.String)
    if affinity == "real" and column.dtype.is_integer():
        return exact.cast_exactly(column, dt.Float64, "the table")
    if affinity in ("real", "numeric") and column.dtype == dt.String:
        _refuse_changed_numbers(column, f"a {kind} column of SQLite", affinity == "numeric")
    return column


def _refuse_changed_numbers(texts: Series, target: str, has_integers: bool) -> None:
    """SQLite stores text that looks like a number as one."""
    numbers = texts.filter(texts.cast(dt.Float64, strict=False).is_not_null())
    cure = "declare the column as TEXT"
    exact.refuse_any(numbers.filter(numbers.str.contains(r"^[-+]?0\d")), target, cure)
    if has_integers:
        numbers = numbers.filter(numbers.cast(dt.Int64, strict=False).is_null())
    exact.refuse_any(exact.beyond_15_digits(numbers), target, cure)


def as_sqlite_text(column: Series) -> Series:
    """A date, time or Decimal as the text that SQLite keeps it as."""
    if column.dtype == dt.Time:
        text: Series = column.dt.to_string("%H:%M:%S%.f")
        return text
    if getattr(column.dtype, "time_zone", None):
        column = column.dt.convert_time_zone("UTC")
    return column.cast(dt.String)
