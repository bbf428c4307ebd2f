"""A frame in the types in which a database gets every value whole."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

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


class Needs(NamedTuple):
    """What any of a column's values need. It decides how all of them are stored."""

    nanoseconds: bool = False
    many_digits: bool = False  # More than a double keeps.
    more_than_int64: bool = False


def depends_on_values(dtype: Any, dialect: str) -> bool:
    """Whether a column of this type may have `Needs` that matter."""
    if dialect == "sqlite":
        return dtype in (dt.Datetime, dt.Time, dt.Decimal, dt.Int128, dt.UInt128)
    return dialect == "duckdb" and dtype == dt.Datetime("ns")


def needs_of(parts: Iterable[DataFrame], dialect: str) -> dict[str, Needs]:
    """By column, for all parts of the rows together."""
    needs: dict[str, Needs] = {}
    for part in parts:
        for column in (c for c in part if depends_on_values(c.dtype, dialect)):
            found = Needs(nanoseconds=len(exact.with_nanoseconds(column)) > 0)
            if column.dtype.is_numeric():
                is_long = len(exact.beyond_15_digits(column)) > 0
                found = Needs(False, is_long, not exact.fits(column, dt.Int64))
            needs[column.name] = Needs(*map(max, found, needs.get(column.name, found)))
    return needs


def prepared(
    frame: DataFrame, dialect: str, declared: Mapping[str, str], needs: Mapping[str, Needs]
) -> DataFrame:
    """`declared` has the types of the table that gets the rows, unless that is made for them."""
    fold = str if dialect == "postgresql" else str.lower
    kinds = {fold(name): kind.lower() for name, kind in declared.items()}
    convert = _for_sqlite if dialect == "sqlite" else _for_typed_column
    return frame.with_columns(
        convert(c, kinds.get(fold(c.name)), needs.get(c.name, Needs())) for c in frame
    )


def _for_typed_column(column: Series, kind: str | None, needs: Needs) -> Series:
    if needs.nanoseconds and kind in (None, "timestamp_ns"):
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


def _for_sqlite(column: Series, kind: str | None, needs: Needs) -> Series:
    if needs.nanoseconds:
        return as_sqlite_text(column)
    column = stored_types.with_common_type(column, "SQLite")
    affinity = None if kind is None else _affinity(kind)
    if column.dtype.is_float():
        exact.refuse_any(column.filter(column.is_nan()), "SQLite", "use `fill_nan(None)` for NULL")
        return column.cast(dt.String) if affinity == "text" else column
    if column.dtype == dt.Decimal and (affinity == "text" or needs.many_digits):
        is_whole = affinity != "text" and not needs.more_than_int64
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
