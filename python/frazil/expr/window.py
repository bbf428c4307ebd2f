"""Methods whose result for a row depends on other rows."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, get_args

from frazil._keywords import check_choice
from frazil.expr.base import ExprBase, IntoExpr, IntoExprColumn, parse_exprs, parse_predicates

if TYPE_CHECKING:
    from frazil.expr.expr import Expr

WindowMappingStrategy = Literal["group_to_rows", "join", "explode"]


class Windows(ExprBase):
    def over(
        self,
        partition_by: IntoExpr | Iterable[IntoExpr] | None = None,
        *more_exprs: IntoExpr,
        order_by: IntoExpr | Iterable[IntoExpr] | None = None,
        descending: bool = False,
        nulls_last: bool = False,
        mapping_strategy: WindowMappingStrategy = "group_to_rows",
    ) -> Expr:
        """Compute within each group of rows that share their keys, taken in `order_by` order.

        "group_to_rows" puts the results back on the group's rows, "join" gives each row the whole
        result as a list, and "explode" lays the groups' results end to end.
        """
        check_choice("mapping_strategy", mapping_strategy, get_args(WindowMappingStrategy))
        keys = [] if partition_by is None else parse_exprs(partition_by, *more_exprs)
        order = [] if order_by is None else parse_exprs(order_by)
        return self._call(
            "over",
            *keys,
            *order,
            order_by_count=len(order),
            descending=descending,
            nulls_last=nulls_last,
            mapping_strategy=mapping_strategy,
        )

    def filter(
        self, *predicates: IntoExprColumn | Iterable[IntoExprColumn], **constraints: Any
    ) -> Expr:
        """The values on the rows where all predicates hold and the named columns match."""
        return self._call("filter", parse_predicates(*predicates, **constraints))

    def drop_nulls(self) -> Expr:
        """The values that are not null."""
        return self.filter(self._call("is_not_null"))

    def unique(self, *, maintain_order: bool = False) -> Expr:
        """The distinct values; with `maintain_order`, in order of first appearance."""
        return self._call("unique", maintain_order=maintain_order)

    def sort(self, *, descending: bool = False, nulls_last: bool = False) -> Expr:
        """The values in order."""
        return self._call("sort", descending=descending, nulls_last=nulls_last)

    def reverse(self) -> Expr:
        """The values from last to first."""
        return self._call("reverse")

