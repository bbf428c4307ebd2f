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
    """Makes expressions for columns, as `col("price")` or `col.price`.

    With several columns, what follows is done to each of them.

    Args:
        name, *more_names: Columns' names, or else data types; the first may be a list of them. "*"
            is all columns, and "^...$" those whose names match that regular expression.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "q1": [3, 5], "q2": [4, 1]})
        >>> sales.select(year=pl.col("q1") + pl.col.q2)["year"].to_list()
        [7, 6]
        >>> sales.select(pl.col("^q[1-4]$").sum()).to_dicts()
        [{'q1': 8, 'q2': 5}]
        >>> sales.select(pl.col(pl.String)).columns
        ['shop']
    """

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
    """All columns but those with these names, patterns or types.

    Args:
        columns, *more_columns: Names and "^...$" patterns, or data types. The first may be a list
            of them.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "q1": [3, 5], "q2": [4, 1]})
        >>> sales.select(pl.exclude("shop").sum()).to_dicts()
        [{'q1': 8, 'q2': 5}]
    """
    return Expr._from_node(selection.select_all()).exclude(columns, *more_columns)


def nth(*indices: int | Sequence[int], strict: bool = True) -> Expr:
    """The columns at these positions, which count from the end if negative."""
    return call("selector", kind="indices", indices=list(spread(indices)), strict=strict)


def lit(
    value: Any, dtype: IntoDataType | DataTypeExpr | None = None, *, allow_object: bool = False
) -> Expr:
    """A literal. Without `dtype`, a number takes the type of what it meets.

    It is needed where a bare string would name a column, and to call a method on a value. One value
    is repeated for every row.

    Args:
        value: A Python value. A list is one value of type List, and a Series or a NumPy array is a
            whole column.
        dtype: The literal's type.
        allow_object: Keep a value that no data type fits as an Object, instead of raising.

    Examples:
        >>> orders = pl.DataFrame({"amount": [120, 30]})
        >>> orders.with_columns(currency=pl.lit("EUR")).rows()
        [(120, 'EUR'), (30, 'EUR')]
        >>> orders.select(pl.lit(1, pl.UInt8)).dtypes
        [UInt8]
    """
    value = adopted(value)
    if isinstance(dtype, DataTypeExpr):
        return lit(value, allow_object=allow_object).cast(dtype)
    if allow_object and dtype is None:
        with contextlib.suppress(TypeError):
            return Expr._from_node(_core.literal(value))
        dtype = Object
    return Expr._from_node(_core.literal(value, dtype))


def when(*predicates: IntoExprColumn | Iterable[IntoExprColumn] | bool, **constraints: Any) -> When:
    """Start a `when(...).then(...).otherwise(...)` chain, on all of these conditions.

    Each row takes the value of the first condition that holds, and a null condition does not hold.
    Without `otherwise`, the rows that are left are null. The result has the name of the first
    `then`.

    Args:
        *predicates: Boolean expressions, or the names of Boolean columns.
        **constraints: `name=value` stands for `col("name") == value`.

    Examples:
        >>> orders = pl.DataFrame({"amount": [120, 30, 200], "country": ["NO", "NO", "SE"]})
        >>> postage = pl.when(pl.col("amount") > 100, country="NO").then(0).otherwise(5)
        >>> orders.with_columns(postage=postage).rows()
        [(120, 'NO', 0), (30, 'NO', 5), (200, 'SE', 5)]
    """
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
