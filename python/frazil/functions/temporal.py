"""Dates, times and durations from their parts."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import overload

from frazil.datatypes import Datetime, Duration
from frazil.expr import Expr, IntoExpr, parse_expr
from frazil.expr.base import as_list, call, one_of, parse_list
from frazil.expr.choices import WEEKDAYS, Ambiguous, DateUnit, EpochUnit, TimeUnit
from frazil.functions.eager import evaluate_now
from frazil.series import Series


def _parts(*parts: IntoExpr) -> list[object]:
    return [0 if part is None else parse_expr(part) for part in parts]


def date(year: Expr | str | int, month: Expr | str | int, day: Expr | str | int) -> Expr:
    """The Date with these parts."""
    return call("date", *map(parse_expr, (year, month, day)))


def time(
    hour: Expr | str | int | None = None,
    minute: Expr | str | int | None = None,
    second: Expr | str | int | None = None,
    microsecond: Expr | str | int | None = None,
) -> Expr:
    """The Time with these parts."""
    return call("time", *_parts(hour, minute, second, microsecond))


def datetime(
    year: int | IntoExpr,
    month: int | IntoExpr,
    day: int | IntoExpr,
    hour: int | IntoExpr | None = None,
    minute: int | IntoExpr | None = None,
    second: int | IntoExpr | None = None,
    microsecond: int | IntoExpr | None = None,
    *,
    time_unit: TimeUnit = "us",
    time_zone: str | None = None,
    ambiguous: Ambiguous | Expr = "raise",
) -> Expr:
    """The Datetime with these parts. `ambiguous` settles a time that the zone's clocks repeat."""
    return call(
        "datetime",
        *map(parse_expr, (year, month, day)),
        *_parts(hour, minute, second, microsecond),
        ambiguous,
        dtype=Datetime(time_unit, time_zone),
    )


def duration(
    *,
    weeks: Expr | str | float | None = None,
    days: Expr | str | float | None = None,
    hours: Expr | str | float | None = None,
    minutes: Expr | str | float | None = None,
    seconds: Expr | str | float | None = None,
    milliseconds: Expr | str | float | None = None,
    microseconds: Expr | str | float | None = None,
    nanoseconds: Expr | str | float | None = None,
    time_unit: TimeUnit | None = None,
) -> Expr:
    """The Duration that these parts add up to. A day is 24 hours."""
    parts = _parts(weeks, days, hours, minutes, seconds, milliseconds, microseconds, nanoseconds)
    unit = time_unit or ("us" if nanoseconds is None else "ns")
    return call("duration", *parts, dtype=Duration(unit))


@overload
def from_epoch(column: str | Expr, time_unit: EpochUnit = ...) -> Expr: ...
@overload
def from_epoch(column: Series | Sequence[float], time_unit: EpochUnit = ...) -> Series: ...
def from_epoch(
    column: str | Expr | Series | Sequence[float], time_unit: EpochUnit = "s"
) -> Expr | Series:
    """Datetimes from counts of `time_unit` since 1970, or dates from counts of days."""

    one_of("time_unit", time_unit, EpochUnit)
    if isinstance(column, (str, Expr)):
        return call("from_epoch", parse_expr(column), time_unit=time_unit)
    counts = Series(column)
    return evaluate_now(call("from_epoch", counts, time_unit=time_unit))


def date_diff(start: IntoExpr, end: IntoExpr, unit: DateUnit) -> Expr:
    """How many starts of a `unit` lie after `start` and up to `end`."""
    return call(
        "date_diff", parse_expr(start), parse_expr(end), unit=one_of("unit", unit, DateUnit)
    )


def business_day_count(
    start: IntoExpr,
    end: IntoExpr,
    *,
    week_mask: Iterable[bool] = WEEKDAYS,
    holidays: Iterable[dt.date] | IntoExpr = (),
) -> Expr:
    """The number of business days from `start` up to, but without, `end`."""
    return call(
        "business_day_count",
        parse_expr(start),
        parse_list(holidays),
        parse_expr(end),
        week_mask=as_list(week_mask),
    )
