"""Where expressions start: columns, literals and conditions."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from frazil import _core
from frazil._polars_objects import adopted
from frazil.datatypes import IntoDataType, Object, PolarsDataType
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr, IntoExprColumn, When, parse_predicates, selection
from frazil.expr.base import call, parse_expr, spread
from frazil.expr.data_type import DataTypeExpr


class Col:
    """Makes expressions for columns, as `col("price")` or `col.price`."""

    def __call__(
        self,
        name: str | IntoDataType | Iterable[str] | Iterable[IntoDataType],
        *more_names: str | IntoDataType,
    ) -> Expr:
        """The columns with these names or types. "*" is all, and "^...$" those that match."""
        if isinstance(name, str) and not more_names:
            return Expr._from_node(_core.columns([name]))
        return Expr._from_node(selection.select(name, *more_names))

    def __getattr__(self, name: str) -> Expr:
        if name.startswith("__") and name.endswith("__"):
            raise AttributeError(name)
        return self(name)


col = Col()


def exclude(
    columns: str | PolarsDataType | Collection[str] | Collection[PolarsDataType],
    *more_columns: str | PolarsDataType,
) -> Expr:
    """All columns but those with these names, patterns or types."""
    return Expr._from_node(selection.select_all()).exclude(columns, *more_columns)


def nth(*indices: int | Sequence[int], strict: bool = True) -> Expr:
    """The columns at these positions, which count from the end if negative."""
    return call("selector", kind="indices", indices=list(spread(indices)), strict=strict)


def lit(
    value: Any, dtype: IntoDataType | DataTypeExpr | None = None, *, allow_object: bool = False
) -> Expr:
    """A literal. Without `dtype`, a number takes the type of what it meets."""
    value = adopted(value)
    if isinstance(dtype, DataTypeExpr):
        return lit(value, allow_object=allow_object).cast(dtype)
    if allow_object and dtype is None:
        with contextlib.suppress(TypeError):
            return Expr._from_node(_core.literal(value))
        dtype = Object
    return Expr._from_node(_core.literal(value, dtype))


def when(*predicates: IntoExprColumn | Iterable[IntoExprColumn] | bool, **constraints: Any) -> When:
    """Start a `when(...).then(...).otherwise(...)` chain, on all of these conditions."""
    return When([parse_predicates(*predicates, **constraints)])


def dtype_of(col_or_expr: str | Expr) -> DataTypeExpr:
    """The type of a column or expression, once there is a frame."""
    return DataTypeExpr(lambda _: parse_expr(col_or_expr))


def self_dtype() -> DataTypeExpr:
    """The type of the expression whose method this is passed to."""

    def example(owner: _core.Node | None) -> _core.Node:
        if owner is None:
            raise InvalidOperationError("`self_dtype` has no expression to refer to here")
        return owner

    return DataTypeExpr(example)


def set_random_seed(seed: int) -> None:
    """Fix the seeds that random functions draw when they are given none."""
    _core.set_random_seed(seed)
