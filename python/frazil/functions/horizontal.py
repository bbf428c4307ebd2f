"""Functions across the columns of each row."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, overload

from frazil.expr import Expr, IntoExpr, parse_exprs
from frazil.expr.base import call, is_series, spread

if TYPE_CHECKING:
    from frazil.series import Series


def evaluate_now(function: str, expr: Expr, inputs: Iterable[IntoExpr]) -> Series:
    """The result of a call with `eager=True`, whose expressions may name its Series."""
    from frazil import DataFrame

    series = {value.name: value for value in inputs if is_series(value)}
    if not series:
        raise ValueError(f"`{function}` needs at least one Series if `eager` is set")
    return DataFrame(list(series.values())).select(expr).to_series()


@overload
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: Literal[False] = ...
) -> Expr: ...
@overload
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: Literal[True]
) -> Series: ...
def coalesce(
    exprs: IntoExpr | Iterable[IntoExpr], *more_exprs: IntoExpr, eager: bool = False
) -> Expr | Series:
    """The first value in each row that is not null."""
    inputs = [*spread((exprs,)), *more_exprs]
    expr = call("coalesce", *parse_exprs(inputs))
    return evaluate_now("coalesce", expr, inputs) if eager else expr


def all_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """Whether all values in each row are true; null if nulls leave that open."""
    return call("all_horizontal", *parse_exprs(*exprs))


def any_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """Whether any value in each row is true; null if nulls leave that open."""
    return call("any_horizontal", *parse_exprs(*exprs))


def sum_horizontal(*exprs: IntoExpr | Iterable[IntoExpr], ignore_nulls: bool = True) -> Expr:
    """The sum of each row."""
    return call("sum_horizontal", *parse_exprs(*exprs), ignore_nulls=ignore_nulls)


def mean_horizontal(*exprs: IntoExpr | Iterable[IntoExpr], ignore_nulls: bool = True) -> Expr:
    """The mean of each row."""
    return call("mean_horizontal", *parse_exprs(*exprs), ignore_nulls=ignore_nulls)


def min_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """The least value in each row."""
    return call("min_horizontal", *parse_exprs(*exprs))


def max_horizontal(*exprs: IntoExpr | Iterable[IntoExpr]) -> Expr:
    """The greatest value in each row."""
    return call("max_horizontal", *parse_exprs(*exprs))
