"""Methods that test, convert or replace each value."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Literal, get_args

from frazil._keywords import check_choice, refuse_unbuilt
from frazil.datatypes import IntoDataType, parse_dtype
from frazil.expr.base import ExprBase, IntoExpr, parse_expr, parse_list

if TYPE_CHECKING:
    from frazil.expr.expr import Expr
    from frazil.series import Series

ClosedInterval = Literal["both", "left", "right", "none"]
FillNullStrategy = Literal["forward", "backward", "min", "max", "mean", "zero", "one"]


class Values(ExprBase):
    def cast(
        self, dtype: IntoDataType, *, strict: bool = True, wrap_numerical: bool = False
    ) -> Expr:
        """Convert to `dtype`. A value that does not convert is an error if `strict`, else null.

        With `wrap_numerical`, integers that are out of range wrap around instead.
        """
        return self._call(
            "cast", dtype=parse_dtype(dtype), strict=strict, wrap_numerical=wrap_numerical
        )

    def is_null(self) -> Expr:
        """Whether the value is null."""
        return self._call("is_null")

    def is_not_null(self) -> Expr:
        """Whether the value is not null."""
        return self._call("is_not_null")

    def is_nan(self) -> Expr:
        """Whether the value is NaN."""
        return self._call("is_nan")

    def is_not_nan(self) -> Expr:
        """Whether the value is not NaN."""
        return self._call("is_not_nan")

    def is_finite(self) -> Expr:
        """Whether the value is neither infinite nor NaN."""
        return self._call("is_finite")

    def is_infinite(self) -> Expr:
        """Whether the value is infinite."""
        return self._call("is_infinite")

    def is_between(
        self, lower_bound: IntoExpr, upper_bound: IntoExpr, closed: ClosedInterval = "both"
    ) -> Expr:
        """Whether the value lies between the bounds; `closed` says which of them count."""
        check_choice("closed", closed, get_args(ClosedInterval))
        bounds = parse_expr(lower_bound), parse_expr(upper_bound)
        return self._call("is_between", *bounds, closed=closed)

    def is_in(self, other: Expr | Collection[Any] | Series, *, nulls_equal: bool = False) -> Expr:
        """Whether the value is in `other`: a collection, or a column with a list for each row."""
        return self._call("is_in", parse_list(other), nulls_equal=nulls_equal)

    def fill_null(
        self,
        value: Any | Expr | None = None,
        strategy: FillNullStrategy | None = None,
        limit: int | None = None,
    ) -> Expr:
        """Replace nulls by `value`, or by what `strategy` names."""
        if (value is None) == (strategy is None):
            raise ValueError("`fill_null` needs either a `value` or a `strategy`")
        if limit is not None and strategy not in ("forward", "backward"):
            raise ValueError("`limit` only goes with the strategies 'forward' and 'backward'")
        if strategy is None:
            return self._call("fill_null", value)
        check_choice("strategy", strategy, get_args(FillNullStrategy))
        refuse_unbuilt("fill_null", strategy=strategy in ("forward", "backward"))
        return self._call("fill_null_by_strategy", strategy=strategy)

    def fill_nan(self, value: float | Expr | None) -> Expr:
        """Replace NaN by `value`."""
        return self._call("fill_nan", value)
