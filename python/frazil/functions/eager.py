"""What `eager=True` does."""

from __future__ import annotations

from collections.abc import Iterable

from frazil._polars_objects import adopted
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.expr.base import IntoExpr, is_series
from frazil.series import Series


def evaluate_now(expr: Expr, inputs: Iterable[IntoExpr] = ()) -> Series:
    """The result of `expr`, which may name the Series among `inputs`."""

    series = {value.name: value for value in map(adopted, inputs) if is_series(value)}
    return DataFrame(list(series.values())).select(expr).to_series()
