"""Values as the cells of a worksheet, which has only doubles, days since 1900, and text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from frazil import datatypes as dt
from frazil.exceptions import InvalidOperationError
from frazil.interop import exact
from frazil.series import Series

_MAX_CHARACTERS = 32_767
# Excel shows 15 digits, and makes zeros of the others when a cell is edited.
_TOO_LONG = 10**15
# Past 2^16 days, a double no longer tells microseconds apart.
_MAX_DAYS_WITH_MICROSECONDS = 2**16
_AS_TEXT = "cast the column to String"


def cell_values(column: Series, counts_from_1904: bool) -> Series:
    """What XlsxWriter is given for a column. If any number is too long, all are text."""
    if column.dtype.is_extension() and not column.dtype.is_object():
        column = column.ext.storage()
    exact.refuse_nanoseconds(column, "Excel")
    if column.dtype in (dt.Date, dt.Datetime):
        return _checked_dates(column, date(1904 if counts_from_1904 else 1900, 1, 1))
    if column.dtype == dt.Duration:
        _refuse_microseconds(column, column.dt.total_days().abs())
    if column.dtype.is_integer() or column.dtype == dt.Decimal:
        is_long = (column.cast(dt.Float64).abs() >= _TOO_LONG).any()
        if is_long or (column.dtype == dt.Decimal and len(exact.beyond_15_digits(column)) > 0):
            return column.cast(dt.String)
    if column.dtype.is_nested() or column.dtype == dt.Binary:
        texts = Series(column.name, list(map(str, column.to_list())), dt.String)
        column = texts.set(column.is_null(), None)
    if column.dtype in (dt.String, dt.Categorical, dt.Enum):
        column = column.cast(dt.String)
        if (column.str.len_chars() > _MAX_CHARACTERS).any():
            raise InvalidOperationError(
                f"column {column.name!r} has text beyond a cell's {_MAX_CHARACTERS} characters"
            )
    return column


def _checked_dates(column: Series, first_day: date) -> Series:
    is_datetime = column.dtype == dt.Datetime
    column = column.dt.replace_time_zone(None) if is_datetime else column
    days = column.cast(dt.Date).to_physical() + (date(1970, 1, 1) - first_day).days
    # A datetime on the first day would be taken for a bare time.
    is_outside = (days < int(is_datetime)) | (column.dt.year() > 9999)
    target = f"Excel, whose dates run from {first_day.year} to 9999,"
    exact.refuse_any(column.filter(is_outside), target, _AS_TEXT)
    if is_datetime:
        _refuse_microseconds(column, days + 2)
    return column


def _refuse_microseconds(times: Series, days: Series) -> None:
    far = times.filter(days >= _MAX_DAYS_WITH_MICROSECONDS)
    milliseconds = dt.Duration("ms") if times.dtype == dt.Duration else dt.Datetime("ms")
    exact.refuse_any(exact.changed_by(far, milliseconds), "Excel", "round it to milliseconds")


class _WholeDouble(float):
    """XlsxWriter formats a number to 16 digits, and a double may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


class _TextHandlers:
    """XlsxWriter looks a handler up by a value's exact class, and objects may derive from str."""

    def __contains__(self, kind: type) -> bool:
        return issubclass(kind, str)

    def __getitem__(self, kind: type) -> Any:
        return lambda sheet, *cell: sheet.write_string(*cell)


@contextmanager
def writing_plain_values(sheet: Any) -> Iterator[None]:
    """Whatever the workbook's options, text is no formula or link, and NaN is an error cell."""
    before = sheet.write_handlers, sheet.nan_inf_to_errors
    sheet.write_handlers, sheet.nan_inf_to_errors = _TextHandlers(), True
    # The sheet becomes XML only when its workbook is closed, so this stays.
    write_number = type(sheet)._xml_number_element
    sheet._xml_number_element = lambda number, *attributes: write_number(
        sheet, _WholeDouble(number), *attributes
    )
    try:
        yield
    finally:
        sheet.write_handlers, sheet.nan_inf_to_errors = before
