"""Bounds that surely hold, from the statistics in a Delta log, which are often rounded or cut."""

from __future__ import annotations

from typing import Any

from frazil import datatypes as dt
from frazil.dataframe import DataFrame
from frazil.series import Series

# Some writers pass decimals through a double, which keeps this many digits.
_EXACT_DIGITS = 15
# Spark ends a maximum that it has cut with one of these, although not all sort after any letter.
_TIE_BREAKERS = "\x7f\ufffd\U0010ffff"
_PAST_ANY_TEXT = "\U0010ffff" * 4
_TICKS_IN_MILLISECOND = {"ms": 1, "us": 1_000, "ns": 1_000_000}


def of(
    adds: DataFrame, stored_name: str, dtype: Any, is_widened: bool
) -> tuple[Series, Series, Series] | None:
    """A column's lower bounds, upper bounds and counts of nulls, from the table's add actions."""
    if dtype.is_nested():
        return None

    def statistic(kind: str, wanted: Any) -> Series:
        known = adds.get_column(kind, default=None)
        if known is None or known.dtype != dt.Struct or stored_name not in known.struct.fields:
            return Series([None] * adds.height, dtype=wanted)
        return known.struct.unnest().get_column(stored_name).cast(wanted, strict=False)

    lower, upper = statistic("min", dtype), statistic("max", dtype)
    if is_widened and not dtype.is_integer():
        # Older files have the bounds of the former type, such as a float's few digits.
        lower = upper = lower.clear(adds.height)
    elif dtype.is_float():
        lower, upper = lower.fill_nan(None), upper.fill_nan(None)
    elif dtype == dt.String:
        upper = upper.str.strip_chars_end(_TIE_BREAKERS) + _PAST_ANY_TEXT
    elif dtype == dt.Datetime:
        margin = _TICKS_IN_MILLISECOND[dtype.time_unit] - 1
        lower, upper = _moved(lower, -margin), _moved(upper, margin)
    elif dtype == dt.Decimal:
        lower, upper = _exact_decimals(lower), _exact_decimals(upper)
    return lower, upper, statistic("null_count", dt.UInt64)


def _moved(times: Series, ticks: int) -> Series:
    moved = times.to_physical().cast(dt.Int128) + ticks
    return moved.cast(dt.Int64, strict=False).cast(times.dtype)


def _exact_decimals(bounds: Series) -> Series:
    unknown = bounds.clear(len(bounds))
    if bounds.dtype.scale > _EXACT_DIGITS:  # type: ignore[attr-defined]
        return unknown
    is_short = bounds.to_physical().abs() < 10**_EXACT_DIGITS
    return bounds.zip_with(is_short.fill_null(False), unknown)
