"""Where expressions start: columns, literals and conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from frazil import _core
from frazil._keywords import refuse_unbuilt
from frazil.datatypes import IntoDataType, PolarsDataType
from frazil.expr import Expr, IntoExprColumn, When, parse_predicates, selection
from frazil.expr.base import call, spread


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


def lit(value: Any, dtype: IntoDataType | None = None, *, allow_object: bool = False) -> Expr:
    """A literal. Without `dtype`, a number takes the type of what it meets."""
    refuse_unbuilt("lit", allow_object=allow_object)
    return Expr._from_node(_core.literal(value, dtype))


def when(*predicates: IntoExprColumn | Iterable[IntoExprColumn] | bool, **constraints: Any) -> When:
    """Start a `when(...).then(...).otherwise(...)` chain, on all of these conditions."""
    return When([parse_predicates(*predicates, **constraints)])
