"""Methods that fill in or move the values of every column."""

from __future__ import annotations

from typing import Any, Self

from frazil import _core
from frazil.expr import Expr, IntoExpr, parse_expr
from frazil.expr.base import call
from frazil.expr.choices import FillNullStrategy
from frazil.frame.base import FrameBase

_ALL = Expr._from_node(_core.columns(["*"]))


class ValueMethods(FrameBase):
    """Methods that fill in or move the values of every column."""

    def _each(self, expr: Expr) -> Self:
        return self._step("with_columns", exprs=[expr._node])

    def fill_null(
        self,
        value: Any | Expr | None = None,
        strategy: FillNullStrategy | None = None,
        limit: int | None = None,
        *,
        matches_supertype: bool = True,
    ) -> Self:
        """Replace nulls by a value, or by a strategy.

        A plain value fills only the columns of its own kind. NaN is not null: see `fill_nan`.

        Args:
            value: A value or an expression. Give either this or `strategy`.
            strategy: "forward" or "backward" for the nearest value before or after; the column's
                "min", "max" or "mean"; or "zero" or "one".
            limit: How many nulls in a run "forward" or "backward" fills, at most.
            matches_supertype: Let a number fill all numeric columns, and not only Int64 or Float64
                ones.

        Examples:
            >>> stock = pl.DataFrame({"item": ["tea", None], "count": [4, None]})
            >>> stock.fill_null(0).rows()
            [('tea', 4), (None, 0)]
            >>> stock.fill_null(strategy="forward").rows()
            [('tea', 4), ('tea', 4)]
        """
        filled = _ALL.fill_null(value, strategy, limit)
        if value is None or isinstance(value, Expr):
            return self._each(filled)
        return self._from_plan(
            self._query().fill_null(_core.literal(value), bool(matches_supertype))
        )

    def fill_nan(self, value: int | float | Expr | None) -> Self:
        """Replace NaN in every float column."""
        return self._from_plan(self._query().fill_nan(parse_expr(value, str_as_lit=True)))

    def interpolate(self) -> Self:
        """Replace the nulls between two values by points on the line that joins them."""
        return self._each(call("interpolate", _ALL))

    def shift(self, n: int | IntoExpr = 1, *, fill_value: IntoExpr | None = None) -> Self:
        """Move the rows down by `n`, or up if it is negative. The gap gets `fill_value`."""
        return self._each(call("shift", _ALL, parse_expr(n), fill_value))

    def reverse(self) -> Self:
        """The rows from last to first."""
        return self._each(_ALL.reverse())
