"""Python's operators on a Series, which are those of expressions."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.datatypes import Datetime, Time
from frazil.exceptions import (
    ComputeError,
    InvalidOperationError,
    PolarsError,
    SchemaError,
    ShapeError,
)
from frazil.expr.base import ExprBase, call
from frazil.interop import is_from, numpy
from frazil.series.base import SeriesBase
from frazil.series.construction import PLAIN_VALUES, build_series, is_column

if TYPE_CHECKING:
    from frazil.series.series import Series

_ARITHMETIC = frozenset({"add", "sub", "mul", "truediv", "mod"})
_COMPARISONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})


def _operator(function: str, *, reflected: bool = False) -> Callable[[Any, Any], Series]:
    def method(self: Operators, other: Any) -> Any:
        # The usual case, spelled out since each call of a method costs as much as 1,000 additions.
        if type(other) is type(self) and (rows := other._series).len() == self._series.len():
            result = object.__new__(self._series_class)
            try:
                result._series = self._series.combine(function, rows, reflected)
            except PolarsError as error:
                raise self._refusal(error, function, rows) from None
            return result
        return self._combine(function, other, reflected)

    return method


class Operators(SeriesBase):
    """The other operand is one value, or as many as the Series has. The result keeps its name."""

    def _combine(self, function: str, other: Any, reflected: bool = False) -> Any:
        if isinstance(other, SeriesBase):
            other = other._series
        elif type(other) not in PLAIN_VALUES:
            if isinstance(other, ExprBase):
                return call(function, *((other, self) if reflected else (self, other)))
            if hasattr(other, "_from_plan"):
                return NotImplemented
            other = self._operand(other)
        try:
            result = self._wrap(self._series.combine(function, other, reflected))
        except PolarsError as error:
            raise self._refusal(error, function, other) from None
        # Polars names these two after the left operand, as it does any expression.
        is_literal = reflected and type(other) in (str, int, float)
        if is_literal and (isinstance(other, str) or self.dtype.is_decimal()):
            return result.alias("literal")
        return result

    def _refusal(self, error: PolarsError, function: str, other: Any) -> Exception:
        """Polars' classes for these are others on a Series than in an expression."""
        is_rows = isinstance(other, _core.Series)
        if isinstance(error, ShapeError) and function in _ARITHMETIC and len(self) != other.len():
            return InvalidOperationError(*error.args)
        if is_rows and isinstance(error, InvalidOperationError):
            if not (self.dtype.is_temporal() and other.dtype().is_temporal()):
                return error
            if function in _COMPARISONS:
                return ComputeError(*error.args)
            has_one_time = (self.dtype == Time) != (other.dtype() == Time)
            return SchemaError(*error.args) if has_one_time else error
        if function not in _COMPARISONS or not isinstance(
            error, (SchemaError, InvalidOperationError)
        ):
            return error
        if self.dtype == Datetime and isinstance(other, dt.datetime):
            return TypeError(*error.args)
        is_flat = isinstance(other, (int, float, str))
        return NotImplementedError(*error.args) if self.dtype.is_nested() and is_flat else error

    def _operand(self, other: Any) -> Any:
        """A column for many values, and else a value as Python has it."""
        if not is_column(other):
            is_number = is_from("numpy", other, "generic", "ndarray") and other.dtype.kind in "biuf"
            return other.item() if is_number else other
        column = build_series("", other, None, True, False)
        if self.dtype.is_nested() and not column.dtype().is_nested():
            return build_series("", [other], None, True, False)
        return column

    __add__ = _operator("add")
    __sub__ = _operator("sub")
    __mul__ = _operator("mul")
    __truediv__ = _operator("truediv")
    __floordiv__ = _operator("floordiv")
    __mod__ = _operator("mod")
    __and__ = _operator("and")
    __or__ = _operator("or")
    __xor__ = _operator("xor")
    __radd__ = _operator("add", reflected=True)
    __rsub__ = _operator("sub", reflected=True)
    __rmul__ = _operator("mul", reflected=True)
    __rtruediv__ = _operator("truediv", reflected=True)
    __rfloordiv__ = _operator("floordiv", reflected=True)
    __rmod__ = _operator("mod", reflected=True)
    __rand__ = _operator("and", reflected=True)
    __ror__ = _operator("or", reflected=True)
    __rxor__ = _operator("xor", reflected=True)
    __eq__ = _operator("eq")  # type: ignore[assignment]
    __ne__ = _operator("ne")  # type: ignore[assignment]
    __lt__ = _operator("lt")
    __le__ = _operator("le")
    __gt__ = _operator("gt")
    __ge__ = _operator("ge")
    __hash__ = None  # type: ignore[assignment]

    def __pow__(self, exponent: Any) -> Series:
        if isinstance(exponent, (str, ExprBase)):
            return self._select(self._column() ** exponent)
        return self._combine("pow", exponent)  # type: ignore[no-any-return]

    def __rpow__(self, base: Any) -> Series:
        if isinstance(base, str):
            return self._select(base ** self._column())
        return self._combine("pow", base, reflected=True)  # type: ignore[no-any-return]

    def eq(self, other: Any) -> Any:
        """`self == other`."""
        return self._combine("eq", other)

    def ne(self, other: Any) -> Any:
        """`self != other`."""
        return self._combine("ne", other)

    def lt(self, other: Any) -> Any:
        """`self < other`."""
        return self._combine("lt", other)

    def le(self, other: Any) -> Any:
        """`self <= other`."""
        return self._combine("le", other)

    def gt(self, other: Any) -> Any:
        """`self > other`."""
        return self._combine("gt", other)

    def ge(self, other: Any) -> Any:
        """`self >= other`."""
        return self._combine("ge", other)

    def eq_missing(self, other: Any) -> Any:
        """As `==`, where null equals null and nothing else."""
        return self._combine("eq_missing", other)

    def ne_missing(self, other: Any) -> Any:
        """As `!=`, where null equals null and nothing else."""
        return self._combine("ne_missing", other)

    def dot(self, other: Any) -> Any:
        """The sum of the products of these values and the other's."""
        factors = self._wrap(build_series("", other, None, True, False))
        if len(factors) != len(self):
            raise ShapeError(f"Series length mismatch: expected {len(self)}, found {len(factors)}")
        return self._combine("mul", factors).sum()

    __matmul__ = __rmatmul__ = dot

    def __neg__(self) -> Series:
        return self._select(-self._column())

    def __pos__(self) -> Series:
        return self._wrap(self._series)

    def __abs__(self) -> Series:
        return self._select(self._column().abs())

    def __invert__(self) -> Series:
        return self._select(~self._column())

    def __bool__(self) -> bool:
        raise TypeError("the truth value of a Series is ambiguous: use `any`, `all` or `is_empty`")

    def __contains__(self, value: object) -> bool:
        if value is None:
            return self._series.null_count() > 0
        return bool(self._combine("eq", value).any())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return numpy.apply_ufunc(self._wrap(self._series), ufunc, method, inputs, kwargs)
