"""What `eager=True` does."""

from __future__ import annotations

from collections.abc import Iterable

from frazil._polars_objects import adopted
from frazil.dataframe import DataFrame
from frazil.exceptions import ComputeError, ShapeError
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, is_series
from frazil.series import Series


def evaluate_now(expr: Expr, inputs: Iterable[IntoExpr] = ()) -> Series:
    """The result of `expr`, which may name the Series among `inputs`."""

    series = {value.name: value for value in map(adopted, inputs) if is_series(value)}
    return DataFrame(list(series.values())).select(expr).to_series()


def ranges_now(expr: Expr) -> Series:
    """The same for lists of ranges, whose bounds must be equally many."""
    try:
        return evaluate_now(expr)
    except ShapeError as error:
        raise ComputeError(f"the bounds of the ranges differ in number: {error}") from None
