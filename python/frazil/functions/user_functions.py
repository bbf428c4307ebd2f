"""Functions that call the user's functions on several columns."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.datatypes import DataType, IntoDataType
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, call, parse_expr, parse_exprs
from frazil.expr.data_type import DataTypeExpr, as_type_expr
from frazil.expr.user_functions import call_on_series, piped
from frazil.functions.columns import self_dtype
from frazil.functions.eager import evaluate_now

if TYPE_CHECKING:
    from frazil.series import Series


Step = Callable[["Series", "Series"], "Series"]


def map_batches(
    exprs: Sequence[IntoExpr],
    function: Callable[[Sequence[Series]], Any],
    return_dtype: IntoDataType | DataTypeExpr | None = None,
    *,
    is_elementwise: bool = False,
    returns_scalar: bool = False,
) -> Expr:
    """Call `function` with a list of the columns; on any batches of them if `is_elementwise`."""
    return call_on_series(
        "map_batches",
        parse_exprs(exprs),
        function,
        return_dtype,
        is_elementwise=is_elementwise,
        returns_scalar=returns_scalar,
    )


def map_groups(
    exprs: Sequence[IntoExpr],
    function: Callable[[Sequence[Series]], Any],
    return_dtype: IntoDataType | DataTypeExpr | None = None,
    *,
    is_elementwise: bool = False,
    returns_scalar: bool = False,
) -> Expr:
    """Call `function` with a list of the columns, for each group."""
    return map_batches(
        exprs, function, return_dtype, is_elementwise=is_elementwise, returns_scalar=returns_scalar
    )


def pipe_with_dtype(
    exprs: IntoExpr | Iterable[IntoExpr],
    function: Callable[[list[tuple[Expr, DataType]]], IntoExpr],
) -> Expr:
    """What `function` makes, at planning, of each expression and its type."""
    return piped(parse_exprs(exprs), function)


def fold(
    acc: IntoExpr,
    function: Step,
    exprs: IntoExpr | Iterable[IntoExpr],
    *,
    returns_scalar: bool = False,
    return_dtype: IntoDataType | DataTypeExpr | None = None,
) -> Expr:
    """Combine the columns from left to right, starting from `acc`, whose type is the default."""
    start = parse_expr(acc, str_as_lit=True)
    example = as_type_expr(self_dtype() if return_dtype is None else return_dtype)._of(start)

    def run(columns: list[Series]) -> Series:
        result, dtype = functools.reduce(function, columns[:-1]), columns[-1].dtype
        if return_dtype is not None:
            return result.cast(dtype)
        return evaluate_now(call("exact_cast", result, dtype=dtype))

    nodes = [start, *parse_exprs(exprs), example]
    dtype = DataTypeExpr(lambda _: example)
    return call_on_series("map_batches", nodes, run, dtype, returns_scalar=returns_scalar)


def reduce(
    function: Step,
    exprs: IntoExpr | Iterable[IntoExpr],
    *,
    returns_scalar: bool = False,
    return_dtype: IntoDataType | DataTypeExpr | None = None,
) -> Expr:
    """Combine the columns from left to right."""
    run = functools.partial(functools.reduce, function)
    result = call_on_series(
        "map_batches", parse_exprs(exprs), run, None, returns_scalar=returns_scalar
    )
    return result if return_dtype is None else result.cast(return_dtype)


def cum_fold(
    acc: IntoExpr,
    function: Step,
    exprs: IntoExpr | Iterable[IntoExpr],
    *,
    returns_scalar: bool = False,
    return_dtype: IntoDataType | DataTypeExpr | None = None,
    include_init: bool = False,
) -> Expr:
    """A struct of the result of `fold` after each column."""
    start = parse_expr(acc, str_as_lit=True)
    steps = _steps(function, [start, *parse_exprs(exprs)], 0 if include_init else 1, returns_scalar)
    dtype = as_type_expr(self_dtype() if return_dtype is None else return_dtype)
    cast = "fit_fields_like" if return_dtype is None else "cast_like"
    return steps._call(cast, dtype._of(start)).alias("cum_fold")


def cum_reduce(
    function: Step,
    exprs: IntoExpr | Iterable[IntoExpr],
    *,
    returns_scalar: bool = False,
    return_dtype: IntoDataType | DataTypeExpr | None = None,
) -> Expr:
    """A struct of the result of `reduce` after each column."""
    steps = _steps(function, parse_exprs(exprs), 0, returns_scalar)
    return (steps if return_dtype is None else steps.cast(return_dtype)).alias("cum_reduce")


def _steps(function: Step, nodes: list[_core.Node], first: int, returns_scalar: bool) -> Expr:
    def run(columns: list[Series]) -> Series:
        steps = zip(itertools.accumulate(columns, function), columns, strict=True)
        fields = [step.alias(column.name) for step, column in steps][first:]
        return evaluate_now(call("struct", *fields))

    return call_on_series("map_batches", nodes, run, None, returns_scalar=returns_scalar)
