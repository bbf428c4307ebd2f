"""Evenly spaced values: as a column, or (in the plural) as a list for each row."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING, Literal, overload

from frazil import _core
from frazil.datatypes import (
    Categorical,
    Enum,
    Float64,
    Int64,
    IntoDataType,
    Struct,
    UInt32,
    parse_dtype,
)
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, duration_text, one_of, parse_expr
from frazil.expr.choices import ClosedInterval, TimeUnit
from frazil.expr.data_type import DataTypeExpr, as_type_expr
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


@overload
def date_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def date_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def date_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = "1d",
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """The dates from `start` to `end`."""
    expr = call(
        "date_range",
        parse_expr(start),
        parse_expr(end),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
    )
    return evaluate_now(expr, [start, end]) if eager else expr


@overload
def date_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def date_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def date_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = "1d",
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """A list of the dates from `start` to `end`."""
    expr = call(
        "date_ranges",
        parse_expr(start),
        parse_expr(end),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
    )
    return evaluate_now(expr, [start, end]) if eager else expr


@overload
def datetime_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    time_unit: TimeUnit | None = ...,
    time_zone: str | None = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def datetime_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    time_unit: TimeUnit | None = ...,
    time_zone: str | None = ...,
    eager: Literal[True],
) -> Series: ...
def datetime_range(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = "1d",
    *,
    closed: ClosedInterval = "both",
    time_unit: TimeUnit | None = None,
    time_zone: str | None = None,
    eager: bool = False,
) -> Expr | Series:
    """The datetimes from `start` to `end`."""
    expr = call(
        "datetime_range",
        parse_expr(start),
        parse_expr(end),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
        time_unit=None if time_unit is None else one_of("time_unit", time_unit, TimeUnit),
        time_zone=time_zone,
    )
    return evaluate_now(expr, [start, end]) if eager else expr


@overload
def datetime_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    time_unit: TimeUnit | None = ...,
    time_zone: str | None = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def datetime_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    time_unit: TimeUnit | None = ...,
    time_zone: str | None = ...,
    eager: Literal[True],
) -> Series: ...
def datetime_ranges(
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta = "1d",
    *,
    closed: ClosedInterval = "both",
    time_unit: TimeUnit | None = None,
    time_zone: str | None = None,
    eager: bool = False,
) -> Expr | Series:
    """A list of the datetimes from `start` to `end`."""
    expr = call(
        "datetime_ranges",
        parse_expr(start),
        parse_expr(end),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
        time_unit=None if time_unit is None else one_of("time_unit", time_unit, TimeUnit),
        time_zone=time_zone,
    )
    return evaluate_now(expr, [start, end]) if eager else expr


@overload
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """`num_samples` values from `start` to `end`."""
    expr = call(
        "linear_space",
        parse_expr(start),
        parse_expr(end),
        parse_expr(num_samples),
        closed=one_of("closed", closed, ClosedInterval),
    )
    return evaluate_now(expr, [start, end, num_samples]) if eager else expr


@overload
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    as_array: bool = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    as_array: bool = ...,
    eager: Literal[True],
) -> Series: ...
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = "both",
    as_array: bool = False,
    eager: bool = False,
) -> Expr | Series:
    """A list of `num_samples` values from `start` to `end`."""
    expr = call(
        "linear_spaces",
        parse_expr(start),
        parse_expr(end),
        parse_expr(num_samples),
        closed=one_of("closed", closed, ClosedInterval),
        as_array=as_array,
    )
    return evaluate_now(expr, [start, end, num_samples]) if eager else expr


@overload
def int_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def int_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def int_range(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """The integers from `start`, up to but without `end`. A lone bound is the end."""
    expr = _integers("int_range", start, end, step, dtype)
    return evaluate_now(expr) if eager else expr


@overload
def arange(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def arange(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def arange(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """The same as `int_range`."""
    expr = int_range(start, end, step, dtype=dtype)
    return evaluate_now(expr) if eager else expr


@overload
def int_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def int_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def int_ranges(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """A list of the integers from `start`, up to but without `end`."""
    expr = _integers("int_ranges", start, end, step, dtype)
    return evaluate_now(expr) if eager else expr


@overload
def time_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def time_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def time_range(
    start: IntoExpr = None,
    end: IntoExpr = None,
    interval: str | dt.timedelta = "1h",
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """The times from `start` to `end`, by default those of the whole day."""
    expr = _times("time_range", start, end, interval, closed)
    return evaluate_now(expr) if eager else expr


@overload
def time_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def time_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    interval: str | dt.timedelta = ...,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def time_ranges(
    start: IntoExpr = None,
    end: IntoExpr = None,
    interval: str | dt.timedelta = "1h",
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """A list of the times from `start` to `end`."""
    expr = _times("time_ranges", start, end, interval, closed)
    return evaluate_now(expr) if eager else expr


@overload
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = ..., eager: Literal[False] = ...
) -> Expr: ...
@overload
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = ..., eager: Literal[True]
) -> Series: ...
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = None, eager: bool = False
) -> Expr | Series:
    """`value`, `n` times."""
    expr = _repeated(value, n, dtype)
    return evaluate_now(expr) if eager else expr


@overload
def ones(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[False] = ...) -> Expr: ...
@overload
def ones(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[True]) -> Series: ...
def ones(n: IntoExpr, dtype: IntoDataType = Float64, *, eager: bool = False) -> Expr | Series:
    """`n` ones."""
    expr = _filled(n, dtype, one=True).alias("ones")
    return evaluate_now(expr) if eager else expr


@overload
def zeros(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[False] = ...) -> Expr: ...
@overload
def zeros(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[True]) -> Series: ...
def zeros(n: IntoExpr, dtype: IntoDataType = Float64, *, eager: bool = False) -> Expr | Series:
    """`n` zeros."""
    expr = _filled(n, dtype, one=False).alias("zeros")
    return evaluate_now(expr) if eager else expr


def row_index(name: str = "index") -> Expr:
    """The number of each row, from zero."""
    return int_range(call("len"), dtype=UInt32).alias(name)


def _integers(
    function: str,
    start: IntoExpr,
    end: IntoExpr,
    step: IntoExpr,
    dtype: IntoDataType | DataTypeExpr,
) -> Expr:
    bounds = map(parse_expr, (0, start, step) if end is None else (start, end, step))
    if isinstance(dtype, DataTypeExpr):
        return call(function, *bounds).cast(
            dtype.wrap_in_list() if function == "int_ranges" else dtype
        )
    return call(function, *bounds, dtype=parse_dtype(dtype))


def _times(
    function: str,
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta,
    closed: ClosedInterval,
) -> Expr:
    bounds = dt.time.min if start is None else start, dt.time.max if end is None else end
    return call(
        function,
        *map(parse_expr, bounds),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
    )


def _repeated(value: IntoExpr, n: IntoExpr, dtype: IntoDataType | None) -> Expr:
    if n is None or isinstance(n, float):
        raise TypeError(f"`n` must be an int or an Expr, not {type(n).__name__!r}")
    if dtype is not None:
        value = value.cast(dtype) if isinstance(value, Expr) else _core.literal(value, dtype)
    return call("repeat", value, parse_expr(n))


def _filled(n: IntoExpr, dtype: IntoDataType, *, one: bool) -> Expr:
    parsed = parse_dtype(dtype)
    if parsed.is_temporal() or parsed.base_type() in (Categorical, Enum, Struct):
        raise TypeError(f"invalid dtype for `{'ones' if one else 'zeros'}`; found {parsed}")
    if parsed.is_nested():
        return _repeated(
            as_type_expr(parsed).default_value(numeric_to_one=one, num_list_values=1), n, None
        )
    return _repeated(int(one), n, parsed)
