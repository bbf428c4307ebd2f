"""Evenly spaced dates and times: as a column, or (in the plural) as a list for each row."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING, Literal, overload

from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, duration_text, one_of, parse_expr
from frazil.expr.choices import ClosedInterval, TimeUnit
from frazil.functions.eager import evaluate_now, ranges_now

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
    expr = _stepped("date_range", start, end, interval, closed)
    return evaluate_now(expr) if eager else expr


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
    expr = _stepped("date_ranges", start, end, interval, closed)
    return ranges_now(expr) if eager else expr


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
    unit = None if time_unit is None else one_of("time_unit", time_unit, TimeUnit)
    expr = _stepped(
        "datetime_range", start, end, interval, closed, time_unit=unit, time_zone=time_zone
    )
    return evaluate_now(expr) if eager else expr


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
    unit = None if time_unit is None else one_of("time_unit", time_unit, TimeUnit)
    expr = _stepped(
        "datetime_ranges", start, end, interval, closed, time_unit=unit, time_zone=time_zone
    )
    return ranges_now(expr) if eager else expr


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
    expr = _stepped("time_range", *_within_day(start, end), interval, closed)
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
    expr = _stepped("time_ranges", *_within_day(start, end), interval, closed)
    return ranges_now(expr) if eager else expr


def _within_day(start: IntoExpr, end: IntoExpr) -> tuple[IntoExpr, IntoExpr]:
    return dt.time.min if start is None else start, dt.time.max if end is None else end


def _stepped(
    function: str,
    start: IntoExpr,
    end: IntoExpr,
    interval: str | dt.timedelta,
    closed: ClosedInterval,
    **options: object,
) -> Expr:
    return call(
        function,
        parse_expr(start),
        parse_expr(end),
        interval=duration_text(interval),
        closed=one_of("closed", closed, ClosedInterval),
        **options,
    )
