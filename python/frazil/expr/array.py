"""The `arr` namespace."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr.base import ExprBase, IntoExpr, as_names, parse_expr, parse_list
from frazil.expr.sequence import SequenceMethods

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprArrayNameSpace(SequenceMethods):
    """Methods for arrays, which are lists of one fixed width."""

    _prefix = "arr"

    def slice(self, offset: IntoExpr, length: IntoExpr = None, *, as_array: bool = False) -> Expr:
        """A list of up to `length` elements from `offset`."""
        return self._call("slice", parse_expr(offset), parse_expr(length), as_array=as_array)

    def head(self, n: IntoExpr = 5, *, as_array: bool = False) -> Expr:
        """A list of the first `n` elements."""
        return self._call("head", parse_expr(n), as_array=as_array)

    def tail(self, n: IntoExpr = 5, *, as_array: bool = False) -> Expr:
        """A list of the last `n` elements."""
        return self._call("tail", parse_expr(n), as_array=as_array)

    def dot(self, other: IntoExpr) -> Expr:
        """The sum of the products with the elements of `other`."""
        if getattr(other, "ndim", 1) != 1:
            raise ValueError("an array to multiply by must have one dimension")
        return self._call("dot", parse_list(other))

    def to_list(self) -> Expr:
        """The array as a list."""
        return self._call("to_list")

    def to_struct(self, fields: Sequence[str] | None = None) -> Expr:
        """A struct with a field for each element."""
        return self._call("to_struct", fields=as_names("fields", fields))

    def eval(self, expr: Expr, *, as_list: bool = False) -> Expr:
        """Run `expr` on each row's elements, `element()`. Their number stays unless `as_list`."""
        function = "list.eval" if as_list else "arr.eval"
        return ExprBase._from_node(_core.list_call(function, self._node, expr._node))
