"""Evenly spaced numbers: as a column, or (in the plural) as a list for each row."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, overload

from frazil.datatypes import (
    Int64,
    IntoDataType,
    UInt32,
    parse_dtype,
)
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, one_of, parse_expr
from frazil.expr.choices import ClosedInterval
from frazil.expr.data_type import DataTypeExpr
from frazil.functions.eager import evaluate_now, ranges_now

if TYPE_CHECKING:
    from frazil.series import Series


@overload
def int_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def int_range(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def int_range(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """The integers from `start`, up to but without `end`. A lone bound is the end."""
    expr = _integers("int_range", start, end, step, dtype)
    return evaluate_now(expr) if eager else expr


@overload
def arange(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def arange(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def arange(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """The same as `int_range`."""
    expr = int_range(start, end, step, dtype=dtype)
    return evaluate_now(expr) if eager else expr


@overload
def int_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def int_ranges(
    start: IntoExpr = ...,
    end: IntoExpr = ...,
    step: IntoExpr = ...,
    *,
    dtype: IntoDataType | DataTypeExpr = ...,
    eager: Literal[True],
) -> Series: ...
def int_ranges(
    start: IntoExpr = 0,
    end: IntoExpr = None,
    step: IntoExpr = 1,
    *,
    dtype: IntoDataType | DataTypeExpr = Int64,
    eager: bool = False,
) -> Expr | Series:
    """A list of the integers from `start`, up to but without `end`."""
    expr = _integers("int_ranges", start, end, step, dtype)
    return ranges_now(expr) if eager else expr


def row_index(name: str = "index") -> Expr:
    """The number of each row, from zero."""
    return int_range(call("len"), dtype=UInt32).alias(name)


@overload
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    eager: Literal[True],
) -> Series: ...
def linear_space(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = "both",
    eager: bool = False,
) -> Expr | Series:
    """`num_samples` values from `start` to `end`."""
    expr = call(
        "linear_space",
        parse_expr(start),
        parse_expr(end),
        parse_expr(num_samples),
        closed=one_of("closed", closed, ClosedInterval),
    )
    return evaluate_now(expr) if eager else expr


@overload
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    as_array: bool = ...,
    eager: Literal[False] = ...,
) -> Expr: ...
@overload
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = ...,
    as_array: bool = ...,
    eager: Literal[True],
) -> Series: ...
def linear_spaces(
    start: IntoExpr,
    end: IntoExpr,
    num_samples: IntoExpr,
    *,
    closed: ClosedInterval = "both",
    as_array: bool = False,
    eager: bool = False,
) -> Expr | Series:
    """A list of `num_samples` values from `start` to `end`."""
    count = Expr._from_node(parse_expr(num_samples))
    if as_array and (count.meta.root_names() or not evaluate_now(count).dtype.is_integer()):
        raise InvalidOperationError("`as_array` needs a fixed, whole number of samples")
    expr = call(
        "linear_spaces",
        parse_expr(start),
        parse_expr(end),
        parse_expr(num_samples),
        closed=one_of("closed", closed, ClosedInterval),
        as_array=as_array,
    )
    return ranges_now(expr) if eager else expr


def _integers(
    function: str,
    start: IntoExpr,
    end: IntoExpr,
    step: IntoExpr,
    dtype: IntoDataType | DataTypeExpr,
) -> Expr:
    bounds = map(parse_expr, (0, start, step) if end is None else (start, end, step))
    if isinstance(dtype, DataTypeExpr):
        return call(function, *bounds).cast(
            dtype.wrap_in_list() if function == "int_ranges" else dtype
        )
    return call(function, *bounds, dtype=parse_dtype(dtype))
