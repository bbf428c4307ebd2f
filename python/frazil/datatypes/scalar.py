"""The types whose values have no parts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

from frazil._keywords import check_choice
from frazil.datatypes.base import BoundedType, DataType

if TYPE_CHECKING:
    from datetime import tzinfo

TimeUnit: TypeAlias = Literal["ns", "us", "ms"]
_MAX_PRECISION = 38


class NumericType(BoundedType):
    """The base of the integer, float and Decimal types."""


class IntegerType(NumericType):
    """The base of the integer types."""

    _python_type = "builtins.int"


class SignedIntegerType(IntegerType):
    """The base of the signed integer types."""

    _family = "signed"


class UnsignedIntegerType(IntegerType):
    """The base of the unsigned integer types."""

    _family = "unsigned"


class FloatType(NumericType):
    """The base of the floating-point types."""

    _family = "float"
    _python_type = "builtins.float"


class TemporalType(DataType):
    """The base of Date, Time, Datetime and Duration."""

    _family = "temporal"


class Int8(SignedIntegerType):
    """A signed integer of 8 bits.

    It holds -128 to 127.

    Examples:
        >>> pl.Series("celsius", [-40, 200]).cast(pl.Int8, strict=False).to_list()
        [-40, None]
    """


class Int16(SignedIntegerType):
    """A signed integer of 16 bits.

    It holds -32,768 to 32,767.

    Examples:
        >>> pl.Series("metres", [8849, 40_000]).cast(pl.Int16, strict=False).to_list()
        [8849, None]
    """


class Int32(SignedIntegerType):
    """A signed integer of 32 bits.

    It holds -2,147,483,648 to 2,147,483,647.

    Examples:
        >>> pl.Series("people", [5_500_000, 8_000_000_000]).cast(pl.Int32, strict=False).to_list()
        [5500000, None]
    """


class Int64(SignedIntegerType):
    """A signed integer of 64 bits.

    It holds `-2**63` to `2**63 - 1`, and is the usual type of a column of Python's integers.

    Examples:
        >>> pl.Series("people", [5_500_000, 8_000_000_000]).dtype
        Int64
    """


class Int128(SignedIntegerType):
    """A signed integer of 128 bits."""


class UInt8(UnsignedIntegerType):
    """An unsigned integer of 8 bits.

    It holds 0 to 255.

    Examples:
        >>> pl.Series("red", [255, 256, -1]).cast(pl.UInt8, strict=False).to_list()
        [255, None, None]
    """


class UInt16(UnsignedIntegerType):
    """An unsigned integer of 16 bits."""


class UInt32(UnsignedIntegerType):
    """An unsigned integer of 32 bits.

    It holds 0 to 4,294,967,295, and is the type of counts and of rows' positions. Cast those to a
    signed type before a subtraction that may go below zero.

    Examples:
        >>> pl.DataFrame({"shop": ["east", "west"]}).select(pl.len()).dtypes
        [UInt32]
    """


class UInt64(UnsignedIntegerType):
    """An unsigned integer of 64 bits."""


class UInt128(UnsignedIntegerType):
    """An unsigned integer of 128 bits."""


class Float16(FloatType):
    """An IEEE 754 number of 16 bits."""


class Float32(FloatType):
    """An IEEE 754 number of 32 bits.

    It holds about 7 decimal digits.

    Examples:
        >>> pl.Series("share", [0.5, 0.1], dtype=pl.Float32).to_list()
        [0.5, 0.10000000149011612]
    """


class Float64(FloatType):
    """An IEEE 754 number of 64 bits.

    It is Python's `float`, and holds about 16 decimal digits. NaN is a value, and not null.

    Examples:
        >>> pl.Series("price", [4.5, 12.0]).dtype
        Float64
        >>> pl.Series("price", ["4.5", "1e3"]).cast(pl.Float64).to_list()
        [4.5, 1000.0]
    """


class Decimal(NumericType):
    """An exact number of up to `precision` digits, `scale` of them after the point."""

    _family = "decimal"
    _python_type = "decimal.Decimal"

    def __init__(self, precision: int | None = None, scale: int = 0) -> None:
        self.precision = _MAX_PRECISION if precision is None else precision
        self.scale = scale

    def _parameters(self) -> tuple[int, int]:
        return self.precision, self.scale

    def __repr__(self) -> str:
        return f"Decimal(precision={self.precision}, scale={self.scale})"


class Boolean(DataType):
    """True or false.

    Examples:
        >>> (pl.Series("amount", [120, 30]) > 100).dtype
        Boolean
        >>> pl.Series("in_stock", [1, 0, None]).cast(pl.Boolean).to_list()
        [True, False, None]
    """

    _python_type = "builtins.bool"


class String(DataType):
    """UTF-8 text.

    `Utf8` is another name for it.

    Examples:
        >>> pl.Series("room", [101, None]).cast(pl.String).to_list()
        ['101', None]
    """

    _python_type = "builtins.str"


Utf8 = String


class Binary(DataType):
    """A run of bytes."""

    _python_type = "builtins.bytes"


class Date(TemporalType):
    """A day of the Gregorian calendar.

    Examples:
        >>> from datetime import date
        >>> pl.Series("placed", [date(2024, 2, 29)]).dtype
        Date
        >>> pl.Series("days_since_1970", [365]).cast(pl.Date).to_list()
        [datetime.date(1971, 1, 1)]
    """

    _python_type = "datetime.date"


class Time(TemporalType, BoundedType):
    """A time of day, to the nanosecond."""

    _python_type = "datetime.time"


class Datetime(TemporalType):
    """A date and time in `time_unit`s: an instant if it has a zone, else a clock's reading.

    Args:
        time_unit: The precision: "ms", "us" or "ns". Nanoseconds reach only from 1677 to 2262.
        time_zone: A name such as "Europe/Oslo" or "UTC", or a `tzinfo` that has one.

    Examples:
        >>> logged = pl.Series("at", [1_700_000_000_000]).cast(pl.Datetime("ms", "Europe/Oslo"))
        >>> print(logged[0])
        2023-11-14 23:13:20+01:00
        >>> logged.dtype.time_zone
        'Europe/Oslo'
    """

    _python_type = "datetime.datetime"

    def __init__(self, time_unit: TimeUnit = "us", time_zone: str | tzinfo | None = None) -> None:
        check_choice("time_unit", time_unit, get_args(TimeUnit))
        self.time_unit = time_unit
        self.time_zone = None if time_zone is None else str(time_zone)

    def _parameters(self) -> tuple[str, str | None]:
        return self.time_unit, self.time_zone

    def __repr__(self) -> str:
        return f"Datetime(time_unit={self.time_unit!r}, time_zone={self.time_zone!r})"


class Duration(TemporalType):
    """A span of time in `time_unit`s."""

    _python_type = "datetime.timedelta"

    def __init__(self, time_unit: TimeUnit = "us") -> None:
        check_choice("time_unit", time_unit, get_args(TimeUnit))
        self.time_unit = time_unit

    def _parameters(self) -> tuple[str]:
        return (self.time_unit,)

    def __repr__(self) -> str:
        return f"Duration(time_unit={self.time_unit!r})"


class Null(DataType):
    """The type of a column that can hold only nulls."""

    _python_type = "types.NoneType"


class Object(DataType):
    """Any Python object. Rows can be moved and grouped by it, but not sorted by it or written."""

    _family = "object"


class Unknown(DataType):
    """A type that is left to be inferred."""
