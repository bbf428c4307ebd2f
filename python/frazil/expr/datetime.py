"""The `dt` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.expr.base import Namespace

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
        """The year."""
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
        """The month, from 1 to 12."""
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
        return self._call("second", fractional=fractional)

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

