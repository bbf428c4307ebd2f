"""Arithmetic and comparison on whole frames, column by column."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self

from frazil import _core
from frazil._keywords import refuse_polars
from frazil._polars_objects import adopted
from frazil.dataframe.base import DataFrameBase
from frazil.exceptions import InvalidOperationError, ShapeError
from frazil.expr import Expr
from frazil.interop import exact
from frazil.series import Series
from frazil.series.construction import is_column

_Operation = Callable[[Any, Any], Any]


class Operators(DataFrameBase):
    """The other operand is a value, a Series for every column, or a frame of the same shape."""

    def _combine(self, other: object, operation: _Operation) -> Self:
        refuse_polars(other := adopted(other))
        others: Any = [other] * self.width
        if isinstance(other, DataFrameBase):
            if other.shape != self.shape:
                raise (ShapeError if other.width == self.width else InvalidOperationError)(
                    f"cannot combine frames of shapes {self.shape} and {other.shape}"
                )
            others = other
        columns = [
            operation(left, right)._series.alias(left.name)
            for left, right in zip(self, others, strict=True)
        ]
        return self._wrap(_core.DataFrame(columns, self.height))

    def _calculate(self, other: object, operation: _Operation) -> Self:
        """With one value, all columns take the type that they and it have in common.

        A column of exact numbers keeps its own, if that one would round them.
        """
        if isinstance(other := adopted(other), (DataFrameBase, Expr)) or is_column(other):
            return self._combine(other, operation)
        value = Series([other])
        common = _core.supertype([*self.dtypes, value.dtype])
        if common is None or common.is_temporal() or value.dtype.is_temporal():
            return self._combine(other, operation)
        result = self.cast(common)._combine(value.cast(common), operation)
        for position, column in enumerate(self) if common.is_float() else ():
            own = _core.supertype([column.dtype, value.dtype])
            if own is not None and (own.is_integer() or own.is_decimal()):
                unrounded = operation(column.cast(own), value.cast(own)).alias(column.name)
                if not all(exact.fits(each, common) for each in (column, value, unrounded)):
                    result = self._wrap(result._frame.replace_column(position, unrounded._series))
        return result

    def _compare(self, other: object, operation: _Operation) -> Self:
        if isinstance(other := adopted(other), Expr):
            columns = (column._column() for column in self)
            return self.select(operation(column, other) for column in columns)
        if isinstance(other, DataFrameBase):
            if self.columns != other.columns or self.shape != other.shape:
                raise ValueError("frames to compare must have the same columns and height")
        return self._combine(other, operation)

    def __add__(self, other: object) -> Self:
        return self._calculate(other, operator.add)

    def __radd__(self, other: object) -> Self:
        return self._calculate(other, lambda left, right: right + left)

    def __sub__(self, other: object) -> Self:
        return self._calculate(other, operator.sub)

    def __mul__(self, other: object) -> Self:
        return self._calculate(other, operator.mul)

    __rmul__ = __mul__

    def __truediv__(self, other: object) -> Self:
        return self._calculate(other, operator.truediv)

    def __floordiv__(self, other: object) -> Self:
        return self._combine(other, operator.floordiv)

    def __mod__(self, other: object) -> Self:
        return self._calculate(other, operator.mod)

    def __eq__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare(other, operator.eq)

    def __ne__(self, other: object) -> Self:  # type: ignore[override]
        return self._compare(other, operator.ne)

    def __lt__(self, other: object) -> Self:
        return self._compare(other, operator.lt)

    def __le__(self, other: object) -> Self:
        return self._compare(other, operator.le)

    def __gt__(self, other: object) -> Self:
        return self._compare(other, operator.gt)

    def __ge__(self, other: object) -> Self:
        return self._compare(other, operator.ge)

    __hash__ = None  # type: ignore[assignment]
