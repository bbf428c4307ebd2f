"""Columns of one value."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, overload

from frazil import _core
from frazil.datatypes import (
    Array,
    Categorical,
    Enum,
    Float64,
    IntoDataType,
    List,
    Struct,
    parse_dtype,
)
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, parse_expr
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


@overload
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = ..., eager: Literal[False] = ...
) -> Expr: ...
@overload
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = ..., eager: Literal[True]
) -> Series: ...
def repeat(
    value: IntoExpr, n: IntoExpr, *, dtype: IntoDataType | None = None, eager: bool = False
) -> Expr | Series:
    """`value`, `n` times."""
    expr = _repeated(value, n, dtype)
    return evaluate_now(expr) if eager else expr


@overload
def ones(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[False] = ...) -> Expr: ...
@overload
def ones(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[True]) -> Series: ...
def ones(n: IntoExpr, dtype: IntoDataType = Float64, *, eager: bool = False) -> Expr | Series:
    """`n` ones."""
    expr = _filled(n, dtype, one=True).alias("ones")
    return evaluate_now(expr) if eager else expr


@overload
def zeros(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[False] = ...) -> Expr: ...
@overload
def zeros(n: IntoExpr, dtype: IntoDataType = ..., *, eager: Literal[True]) -> Series: ...
def zeros(n: IntoExpr, dtype: IntoDataType = Float64, *, eager: bool = False) -> Expr | Series:
    """`n` zeros."""
    expr = _filled(n, dtype, one=False).alias("zeros")
    return evaluate_now(expr) if eager else expr


def _repeated(value: IntoExpr, n: IntoExpr, dtype: IntoDataType | None) -> Expr:
    if n is None or isinstance(n, float):
        raise TypeError(f"`n` must be an int or an Expr, not {type(n).__name__!r}")
    if dtype is not None:
        value = value.cast(dtype) if isinstance(value, Expr) else _core.literal(value, dtype)
    return call("repeat", value, parse_expr(n))


def _filled(n: IntoExpr, dtype: IntoDataType, *, one: bool) -> Expr:
    parsed = parse_dtype(dtype)
    if parsed.is_temporal() or parsed.base_type() in (Categorical, Enum, Struct):
        raise TypeError(f"invalid dtype for `{'ones' if one else 'zeros'}`; found {parsed}")
    if isinstance(parsed, (List, Array)):
        return _repeated(_core.literal(_nested_fill(parsed, int(one))), n, None).cast(parsed)
    return _repeated(int(one), n, parsed)


def _nested_fill(dtype: Any, number: int) -> Any:
    """A list has the number once, and an array as often as it is wide."""
    if not isinstance(dtype, (List, Array)):
        return number
    return [_nested_fill(dtype.inner, number)] * (dtype.size if isinstance(dtype, Array) else 1)
