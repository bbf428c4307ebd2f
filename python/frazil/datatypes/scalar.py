"""The types whose values have no parts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from frazil._keywords import check_choice
from frazil.datatypes.base import BoundedType, DataType

if TYPE_CHECKING:
    from datetime import tzinfo

TimeUnit: TypeAlias = Literal["ms", "us", "ns"]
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
    """A signed integer of 8 bits."""


class Int16(SignedIntegerType):
    """A signed integer of 16 bits."""


class Int32(SignedIntegerType):
    """A signed integer of 32 bits."""


class Int64(SignedIntegerType):
    """A signed integer of 64 bits."""


class Int128(SignedIntegerType):
    """A signed integer of 128 bits."""


class UInt8(UnsignedIntegerType):
    """An unsigned integer of 8 bits."""


class UInt16(UnsignedIntegerType):
    """An unsigned integer of 16 bits."""


class UInt32(UnsignedIntegerType):
    """An unsigned integer of 32 bits."""


class UInt64(UnsignedIntegerType):
    """An unsigned integer of 64 bits."""


class UInt128(UnsignedIntegerType):
    """An unsigned integer of 128 bits."""


class Float16(FloatType):
    """An IEEE 754 number of 16 bits."""


class Float32(FloatType):
    """An IEEE 754 number of 32 bits."""


class Float64(FloatType):
    """An IEEE 754 number of 64 bits."""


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
    """True or false."""

    _python_type = "builtins.bool"


class String(DataType):
    """UTF-8 text."""

    _python_type = "builtins.str"


Utf8 = String


class Binary(DataType):
    """A run of bytes."""

    _python_type = "builtins.bytes"


class Date(TemporalType):
    """A day of the Gregorian calendar."""

    _python_type = "datetime.date"


class Time(TemporalType, BoundedType):
    """A time of day, to the nanosecond."""

    _python_type = "datetime.time"


class Datetime(TemporalType):
    """A date and time in `time_unit`s: an instant if it has a zone, else a clock's reading."""

    _python_type = "datetime.datetime"

    def __init__(self, time_unit: TimeUnit = "us", time_zone: str | tzinfo | None = None) -> None:
        check_choice("time_unit", time_unit, ("ns", "us", "ms"))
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
        check_choice("time_unit", time_unit, ("ns", "us", "ms"))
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
