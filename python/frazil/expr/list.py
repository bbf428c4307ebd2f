"""The `list` namespace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr import rows
from frazil.expr.base import (
    ExprBase,
    IntoExpr,
    as_names,
    call,
    is_series,
    one_of,
    parse_expr,
    parse_exprs,
    parse_lists,
)
from frazil.expr.choices import NullBehavior
from frazil.expr.sequence import SequenceMethods

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprListNameSpace(SequenceMethods):
    """Methods for lists."""

    _prefix = "list"

    def slice(self, offset: IntoExpr, length: IntoExpr = None) -> Expr:
        """Up to `length` elements from `offset`, which counts from the end if negative."""
        return self._call("slice", parse_expr(offset), parse_expr(length))

    def head(self, n: IntoExpr = 5) -> Expr:
        """The first `n` elements."""
        return self._call("head", parse_expr(n))

    def tail(self, n: IntoExpr = 5) -> Expr:
        """The last `n` elements."""
        return self._call("tail", parse_expr(n))

    def gather(self, indices: IntoExpr, *, null_on_oob: bool = False) -> Expr:
        """The elements at a list of positions."""
        return self._call("gather", parse_lists(indices), null_on_oob=null_on_oob)

    def gather_every(self, n: IntoExpr, offset: IntoExpr = 0) -> Expr:
        """Every `n`-th element, from `offset`."""
        return self._call("gather_every", parse_expr(n), parse_expr(offset))

    def item(self, *, allow_empty: bool = False) -> Expr:
        """The only element. More than one is an error, as is none unless `allow_empty`."""
        return self._call("item", allow_empty=allow_empty)

    def drop_nulls(self) -> Expr:
        """The elements that are not null."""
        return self._call("drop_nulls")

    def diff(self, n: IntoExpr = 1, null_behavior: NullBehavior = "ignore") -> Expr:
        """The change from the element `n` places before."""
        return self._call(
            "diff",
            parse_expr(n),
            null_behavior=one_of("null_behavior", null_behavior, NullBehavior),
        )

    def set_union(self, other: IntoExpr) -> Expr:
        """The distinct elements of either list."""
        return self._call("set_union", parse_lists(other))

    def set_intersection(self, other: IntoExpr) -> Expr:
        """The distinct elements that both lists have."""
        return self._call("set_intersection", parse_lists(other))

    def set_difference(self, other: IntoExpr) -> Expr:
        """The distinct elements that `other` lacks."""
        return self._call("set_difference", parse_lists(other))

    def set_symmetric_difference(self, other: IntoExpr) -> Expr:
        """The distinct elements that only one of the lists has."""
        return self._call("set_symmetric_difference", parse_lists(other))

    def to_array(self, width: int) -> Expr:
        """The list as an Array, whose width it must have."""
        return self._call("to_array", width=width)

    def to_struct(self, fields: Sequence[str]) -> Expr:
        """A struct with an element in each of these fields."""
        return self._call("to_struct", fields=as_names("fields", fields))

    def to_map(self) -> Expr:
        """A list of structs of `key` and `value` as a Map. A repeated key keeps its last value."""
        return self._call("to_map")

    def eval(self, expr: Expr, *, parallel: bool = False) -> Expr:
        """Run `expr` on each row's elements, which `element()` stands for, to make a list.

        Args:
            expr: An expression of `element()`, which sees one list as if it were a column.
            parallel: A hint for Polars, which changes nothing here.

        Examples:
            >>> pupils = pl.DataFrame({"marks": [[60, 80], [90, 70, 75]]})
            >>> behind_best = pl.element().max() - pl.element()
            >>> pupils.select(pl.col("marks").list.eval(behind_best))["marks"].to_list()
            [[20, 0], [0, 20, 15]]
        """
        return ExprBase._from_node(_core.list_call("list.eval", self._node, expr._node))

    def filter(self, predicate: Expr) -> Expr:
        """The elements for which `predicate`, written with `element()`, holds."""
        return self.eval(call("filter", _core.column(""), predicate))

    def concat(self, other: IntoExpr) -> Expr:
        """These elements, and then those of other columns, or of a list of values."""
        is_columns = isinstance(other, list) and any(
            isinstance(item, (ExprBase, str)) or is_series(item) for item in other[:1]
        )
        return call("concat_list", self._node, *parse_exprs(other if is_columns else [other]))

    def sample(
        self,
        n: IntoExpr = None,
        *,
        fraction: IntoExpr = None,
        with_replacement: bool = False,
        shuffle: bool | None = None,
        seed: int | None = None,
    ) -> Expr:
        """`n` elements at random, or a fraction of them."""
        return rows.sample(
            self, n, fraction, with_replacement=with_replacement, shuffle=shuffle, seed=seed
        )
