"""Python's operators on a Series, which are those of expressions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.interop import numpy
from frazil.series.base import SeriesBase
from frazil.series.construction import build_series, is_column

if TYPE_CHECKING:
    from frazil.series.series import Series

_Operation = Callable[[Any, Any], Any]
_LEFT, _RIGHT = (Expr._from_node(_core.column(name)) for name in ("left", "right"))


def _operator(operation: _Operation, *, reflected: bool = False) -> Callable[[Any, Any], Series]:
    apply = (lambda left, right: operation(right, left)) if reflected else operation

    def method(self: Operators, other: Any) -> Any:
        return self._combine(other, apply)

    return method


class Operators(SeriesBase):
    """The other operand is one value, or as many as the Series has. The result keeps its name."""

    def _combine(self, other: Any, operation: _Operation) -> Any:
        if isinstance(other, Expr):
            return operation(Expr._from_node(_core.literal(self)), other)
        if hasattr(other, "_from_plan"):
            return NotImplemented
        columns = [self._series.alias("left")]
        if isinstance(other, (int, float, str)) or not is_column(other):
            expr = operation(_LEFT, Expr._from_node(_core.literal(other)))
        else:
            right = build_series("right", other, None, True, False)
            if self.dtype.is_nested() and not right.dtype().is_nested():
                if not isinstance(other, SeriesBase):
                    right = build_series("right", [other], None, True, False)
            columns = _broadcast(columns[0], right)
            expr = operation(_LEFT, _RIGHT)
        return self._wrap(_core.DataFrame(columns).select_one(expr._node).alias(self.name))

    __add__ = _operator(operator.add)
    __sub__ = _operator(operator.sub)
    __mul__ = _operator(operator.mul)
    __truediv__ = _operator(operator.truediv)
    __floordiv__ = _operator(operator.floordiv)
    __mod__ = _operator(operator.mod)
    __pow__ = _operator(operator.pow)
    __and__ = _operator(operator.and_)
    __or__ = _operator(operator.or_)
    __xor__ = _operator(operator.xor)
    __radd__ = _operator(operator.add, reflected=True)
    __rsub__ = _operator(operator.sub, reflected=True)
    __rmul__ = _operator(operator.mul, reflected=True)
    __rtruediv__ = _operator(operator.truediv, reflected=True)
    __rfloordiv__ = _operator(operator.floordiv, reflected=True)
    __rmod__ = _operator(operator.mod, reflected=True)
    __rpow__ = _operator(operator.pow, reflected=True)
    __rand__ = _operator(operator.and_, reflected=True)
    __ror__ = _operator(operator.or_, reflected=True)
    __rxor__ = _operator(operator.xor, reflected=True)
    __eq__ = _operator(operator.eq)  # type: ignore[assignment]
    __ne__ = _operator(operator.ne)  # type: ignore[assignment]
    __lt__ = _operator(operator.lt)
    __le__ = _operator(operator.le)
    __gt__ = _operator(operator.gt)
    __ge__ = _operator(operator.ge)
    __hash__ = None  # type: ignore[assignment]

    def __neg__(self) -> Series:
        return self._select(-self._column())

    def __pos__(self) -> Series:
        return self._wrap(self._series)

    def __abs__(self) -> Series:
        return self._select(self._column().abs())

    def __invert__(self) -> Series:
        return self._select(~self._column())

    def __matmul__(self, other: Any) -> Any:
        return self._combine(other, Expr.dot)[0]

    __rmatmul__ = __matmul__

    def __bool__(self) -> bool:
        raise TypeError("the truth value of a Series is ambiguous: use `any`, `all` or `is_empty`")

    def __contains__(self, value: object) -> bool:
        if value is None:
            return self._series.null_count() > 0
        return bool(self._combine(value, lambda left, right: (left == right).any())[0])

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return numpy.apply_ufunc(self._wrap(self._series), ufunc, method, inputs, kwargs)


def _broadcast(left: _core.Series, right: _core.Series) -> list[_core.Series]:
    if left.len() == right.len():
        return [left, right]
    if right.len() == 1:
        return [left, right.repeat_first(left.len())]
    if left.len() == 1:
        return [left.repeat_first(right.len()), right]
    raise InvalidOperationError(f"cannot combine Series of {left.len()} and {right.len()} values")
