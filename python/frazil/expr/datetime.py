"""The `dt` namespace."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable
from typing import TYPE_CHECKING

from frazil._keywords import check_type
from frazil.expr.base import (
    ExprBase,
    IntoExpr,
    Namespace,
    as_list,
    duration_text,
    is_series,
    one_of,
    parse_expr,
    parse_list,
)
from frazil.expr.choices import WEEKDAYS, EpochUnit, NonExistent, Roll, TimeUnit

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprDateTimeNameSpace(Namespace):
    """Methods for dates, times and durations. A zoned Datetime is read on its zone's clocks."""

    _prefix = "dt"

    def millennium(self) -> Expr:
        """The millennium, of which the third began in 2001."""
        return self._call("millennium")

    def century(self) -> Expr:
        """The century, of which the 21st began in 2001."""
        return self._call("century")

    def year(self) -> Expr:
        """The year.

        It is the calendar's, as Int32. `iso_year` gives the one that goes with `week`.

        Examples:
            >>> from datetime import date
            >>> orders = pl.DataFrame({"placed": [date(2023, 12, 31), date(2024, 1, 2)]})
            >>> orders.select(pl.col("placed").dt.year())["placed"].to_list()
            [2023, 2024]
        """
        return self._call("year")

    def iso_year(self) -> Expr:
        """The year that the ISO 8601 week belongs to."""
        return self._call("iso_year")

    def is_leap_year(self) -> Expr:
        """Whether the year has a 29 February."""
        return self._call("is_leap_year")

    def quarter(self) -> Expr:
        """The quarter of the year, from 1 to 4."""
        return self._call("quarter")

    def month(self) -> Expr:
        """The month, from 1 to 12.

        The result is Int8, so cast it before arithmetic that goes past 127.

        Examples:
            >>> from datetime import date
            >>> orders = pl.DataFrame({"placed": [date(2023, 12, 31), date(2024, 1, 2)]})
            >>> orders.select(pl.col("placed").dt.month())["placed"].to_list()
            [12, 1]
        """
        return self._call("month")

    def days_in_month(self) -> Expr:
        """The number of days in the month."""
        return self._call("days_in_month")

    def week(self) -> Expr:
        """The ISO 8601 week, from 1 to 53."""
        return self._call("week")

    def weekday(self) -> Expr:
        """The day of the week, from 1 for Monday to 7 for Sunday."""
        return self._call("weekday")

    def day(self) -> Expr:
        """The day of the month, from 1."""
        return self._call("day")

    def ordinal_day(self) -> Expr:
        """The day of the year, from 1."""
        return self._call("ordinal_day")

    def hour(self) -> Expr:
        """The hour, from 0 to 23."""
        return self._call("hour")

    def minute(self) -> Expr:
        """The minute, from 0 to 59."""
        return self._call("minute")

    def second(self, *, fractional: bool = False) -> Expr:
        """The second, from 0 to 59; as a float with its fraction if `fractional`."""
        return self._call("second", fractional=bool(fractional))

    def millisecond(self) -> Expr:
        """The milliseconds since the last whole second."""
        return self._call("millisecond")

    def microsecond(self) -> Expr:
        """The microseconds since the last whole second."""
        return self._call("microsecond")

    def nanosecond(self) -> Expr:
        """The nanoseconds since the last whole second."""
        return self._call("nanosecond")

    def date(self) -> Expr:
        """The date."""
        return self._call("date")

    def time(self) -> Expr:
        """The time of day."""
        return self._call("time")

    def total_days(self, *, fractional: bool = False) -> Expr:
        """A duration in whole days; as a float if `fractional`."""
        return self._call("total_days", fractional=fractional)

    def total_hours(self, *, fractional: bool = False) -> Expr:
        """A duration in whole hours; as a float if `fractional`."""
        return self._call("total_hours", fractional=fractional)

    def total_minutes(self, *, fractional: bool = False) -> Expr:
        """A duration in whole minutes; as a float if `fractional`."""
        return self._call("total_minutes", fractional=fractional)

    def total_seconds(self, *, fractional: bool = False) -> Expr:
        """A duration in whole seconds; as a float if `fractional`."""
        return self._call("total_seconds", fractional=fractional)

    def total_milliseconds(self, *, fractional: bool = False) -> Expr:
        """A duration in whole milliseconds; as a float if `fractional`."""
        return self._call("total_milliseconds", fractional=fractional)

    def total_microseconds(self, *, fractional: bool = False) -> Expr:
        """A duration in whole microseconds; as a float if `fractional`."""
        return self._call("total_microseconds", fractional=fractional)

    def total_nanoseconds(self, *, fractional: bool = False) -> Expr:
        """A duration in whole nanoseconds; as a float if `fractional`."""
        return self._call("total_nanoseconds", fractional=fractional)

    def epoch(self, time_unit: EpochUnit = "us") -> Expr:
        """The time since 1970 in UTC, as an integer."""
        return self._call("epoch", time_unit=one_of("time_unit", time_unit, EpochUnit))

    def timestamp(self, time_unit: TimeUnit = "us") -> Expr:
        """The time since 1970 in UTC, as an integer."""
        return self._call("epoch", time_unit=one_of("time_unit", time_unit, TimeUnit))

    def cast_time_unit(self, time_unit: TimeUnit) -> Expr:
        """The same time, counted in another unit."""
        return self._call("cast_time_unit", time_unit=one_of("time_unit", time_unit, TimeUnit))

    def to_string(self, format: str | None = None) -> Expr:
        """Text in a strftime format, or else in that of ISO 8601."""
        return self._call("to_string", format="iso" if format is None else format)

    def strftime(self, format: str) -> Expr:
        """Text in a strftime format."""
        return self._call("to_string", format="iso" if format is None else format)

    def offset_by(self, by: str | dt.timedelta | Expr) -> Expr:
        """Move by a length of time such as "1mo2d". Days and longer follow the calendar."""
        return self._call("offset_by", duration_text(by))

    def truncate(self, every: str | dt.timedelta | Expr) -> Expr:
        """The start of the window of this length that the value is in."""
        return self._call("truncate", duration_text(every))

    def round(self, every: str | dt.timedelta | Expr) -> Expr:
        """The nearer end of the window of this length that the value is in."""
        return self._call("round", duration_text(every))

    def month_start(self) -> Expr:
        """The same time on the first day of the month."""
        return self._call("month_start")

    def month_end(self) -> Expr:
        """The same time on the last day of the month."""
        return self._call("month_end")

    def combine(self, time: IntoExpr, time_unit: TimeUnit = "us") -> Expr:
        """The date, at this time of day."""
        if not isinstance(time, (dt.time, str, ExprBase)) and not is_series(time):
            raise TypeError(f"expected 'time' to be a time or an expression, not {time!r}")
        return self._call(
            "combine", parse_expr(time), time_unit=one_of("time_unit", time_unit, TimeUnit)
        )

    def replace(
        self,
        *,
        year: IntoExpr = None,
        month: IntoExpr = None,
        day: IntoExpr = None,
        hour: IntoExpr = None,
        minute: IntoExpr = None,
        second: IntoExpr = None,
        microsecond: IntoExpr = None,
        ambiguous: IntoExpr = "raise",
    ) -> Expr:
        """The value with some of its parts changed."""
        return self._call(
            "replace",
            parse_expr(year),
            parse_expr(month),
            parse_expr(day),
            parse_expr(hour),
            parse_expr(minute),
            parse_expr(second),
            parse_expr(microsecond),
            ambiguous,
        )

    def convert_time_zone(self, time_zone: str) -> Expr:
        """The same instant in another zone."""
        check_type("time_zone", time_zone, str)
        return self._call("convert_time_zone", time_zone=time_zone or "UTC")

    def replace_time_zone(
        self,
        time_zone: str | None,
        *,
        ambiguous: IntoExpr = "raise",
        non_existent: NonExistent = "raise",
    ) -> Expr:
        """The same reading on the clocks of another zone, or of none."""
        if time_zone is not None:
            check_type("time_zone", time_zone, str)
        return self._call(
            "replace_time_zone",
            ambiguous,
            time_zone=time_zone or "",
            non_existent=one_of("non_existent", non_existent, NonExistent),
        )

    def base_utc_offset(self) -> Expr:
        """The zone's offset from UTC, without daylight saving time."""
        return self._call("base_utc_offset")

    def dst_offset(self) -> Expr:
        """The part of the zone's offset that is daylight saving time."""
        return self._call("dst_offset")

    def is_business_day(
        self, *, week_mask: Iterable[bool] = WEEKDAYS, holidays: Iterable[dt.date] | IntoExpr = ()
    ) -> Expr:
        """Whether the day is in `week_mask`, which starts on Monday, and no holiday."""
        return self._call("is_business_day", parse_list(holidays), week_mask=as_list(week_mask))

    def add_business_days(
        self,
        n: IntoExpr,
        *,
        week_mask: Iterable[bool] = WEEKDAYS,
        holidays: Iterable[dt.date] | IntoExpr = (),
        roll: Roll = "raise",
    ) -> Expr:
        """Move by `n` business days. `roll` says where a day that is not one starts from."""
        return self._call(
            "add_business_days",
            parse_list(holidays),
            parse_expr(n),
            week_mask=as_list(week_mask),
            roll=one_of("roll", roll, Roll),
        )
