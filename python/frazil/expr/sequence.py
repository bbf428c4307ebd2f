"""What the `list` and `arr` namespaces share. Each method works on one row's elements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr.base import ExprBase, IntoExpr, Namespace, parse_expr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class SequenceMethods(Namespace):
    def len(self) -> Expr:
        """The number of elements, null ones too.

        Examples:
            >>> posts = pl.DataFrame({"tags": [["news", None], [], None]})
            >>> posts.select(pl.col("tags").list.len())["tags"].to_list()
            [2, 0, None]
        """
        return self._call("len")

    def get(self, index: IntoExpr, *, null_on_oob: bool = False) -> Expr:
        """The element at a position, which counts from the end if negative.

        Args:
            index: The position, from 0: a number, or an expression or column's name with one for
                each row.
            null_on_oob: Give null where a row has no such position, instead of raising.

        Examples:
            >>> trips = pl.DataFrame({"stops": [["Oslo", "Bergen"], ["Turku"]]})
            >>> trips.select(pl.col("stops").list.get(-1))["stops"].to_list()
            ['Bergen', 'Turku']
            >>> trips.select(pl.col("stops").list.get(1, null_on_oob=True))["stops"].to_list()
            ['Bergen', None]
        """
        return self._call("get", parse_expr(index), null_on_oob=null_on_oob)

    def first(self) -> Expr:
        """The first element, or null."""
        return self._call("first")

    def last(self) -> Expr:
        """The last element, or null."""
        return self._call("last")

    def sum(self) -> Expr:
        """The sum of the elements."""
        return self._call("sum")

    def mean(self) -> Expr:
        """The mean of the elements."""
        return self._call("mean")

    def median(self) -> Expr:
        """The median of the elements."""
        return self._call("median")

    def min(self) -> Expr:
        """The least element."""
        return self._call("min")

    def max(self) -> Expr:
        """The greatest element."""
        return self._call("max")

    def std(self, ddof: int = 1) -> Expr:
        """The standard deviation of the elements."""
        return self._call("std", ddof=ddof)

    def var(self, ddof: int = 1) -> Expr:
        """The variance of the elements."""
        return self._call("var", ddof=ddof)

    def arg_min(self) -> Expr:
        """The position of the least element."""
        return self._call("arg_min")

    def arg_max(self) -> Expr:
        """The position of the greatest element."""
        return self._call("arg_max")

    def any(self, *, ignore_nulls: bool = True) -> Expr:
        """Whether any element is true."""
        return self._call("any", ignore_nulls=ignore_nulls)

    def all(self, *, ignore_nulls: bool = True) -> Expr:
        """Whether all elements are true."""
        return self._call("all", ignore_nulls=ignore_nulls)

    def n_unique(self) -> Expr:
        """The number of distinct elements."""
        return self._call("n_unique")

    def unique(self, *, maintain_order: bool = False) -> Expr:
        """A list of the distinct elements."""
        return self._call("unique", maintain_order=bool(maintain_order))

    def contains(self, item: IntoExpr, *, nulls_equal: bool = True) -> Expr:
        """Whether `item` is an element."""
        return self._call("contains", item, nulls_equal=nulls_equal)

    def count_matches(self, element: IntoExpr) -> Expr:
        """How many elements equal `element`."""
        return self._call("count_matches", element)

    def join(self, separator: IntoExpr, *, ignore_nulls: bool = True) -> Expr:
        """The elements, which are strings, as one."""
        return self._call("join", separator, ignore_nulls=ignore_nulls)

    def sort(self, *, descending: bool = False, nulls_last: bool = False) -> Expr:
        """The elements in order."""
        return self._call("sort", descending=descending, nulls_last=nulls_last)

    def reverse(self) -> Expr:
        """The elements from last to first."""
        return self._call("reverse")

    def shift(self, n: IntoExpr = 1) -> Expr:
        """The elements moved on by `n` places, with nulls in the gap."""
        return self._call("shift", parse_expr(n), None)

    def explode(self, *, empty_as_null: bool = False, keep_nulls: bool = True) -> Expr:
        """A row for each element."""
        return self._call("explode", empty_as_null=empty_as_null, keep_nulls=keep_nulls)

    def agg(self, expr: Expr) -> Expr:
        """Run `expr` on each row's elements, `element()`. One value stays one; more make a list."""
        return ExprBase._from_node(_core.list_call("list.agg", self._node, expr._node))

    def __getitem__(self, index: int) -> Expr:
        return self.get(index)
