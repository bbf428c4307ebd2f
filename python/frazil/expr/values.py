"""Methods that test, convert or replace each value."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, get_args

from frazil._keywords import MISSING, check_choice
from frazil.datatypes import Decimal, IntoDataType, List, Unknown, parse_dtype
from frazil.exceptions import InvalidOperationError
from frazil.expr.base import ExprBase, IntoExpr, check_unsigned, parse_expr, parse_list
from frazil.expr.choices import ClosedInterval, FillNullStrategy
from frazil.expr.data_type import DataTypeExpr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr
    from frazil.series import Series


class Values(ExprBase):
    def cast(
        self,
        dtype: IntoDataType | DataTypeExpr,
        *,
        strict: bool = True,
        wrap_numerical: bool = False,
    ) -> Expr:
        """Convert to `dtype`. A value that does not convert is an error if `strict`, else null.

        With `wrap_numerical`, integers that are out of range wrap around instead.
        """
        if isinstance(dtype, DataTypeExpr):
            like = dtype._of(self._node)
            return self._call("cast_like", like, strict=strict, wrap_numerical=wrap_numerical)
        if dtype is Unknown or isinstance(dtype, Unknown):
            return self._from_node(self._node)
        if dtype is Decimal:
            raise TypeError("Decimal without precision/scale set is not a type to cast to")
        return self._call(
            "cast",
            dtype=parse_dtype(dtype),
            strict=strict,
            wrap_numerical=wrap_numerical,
            keeps_inner=True if dtype is List else None,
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
        if value is None and strategy is None:
            raise ValueError("must specify either a fill `value` or `strategy`")
        if value is not None and strategy is not None:
            raise ValueError("cannot specify both `value` and `strategy`")
        if limit is not None and strategy not in ("forward", "backward"):
            raise ValueError("can only specify `limit` with the strategy 'backward' or 'forward'")
        if strategy is None:
            return self._call("fill_null", value)
        check_choice("strategy", strategy, get_args(FillNullStrategy))
        return self._call("fill_null_by_strategy", strategy=strategy, limit=limit)

    def fill_nan(self, value: float | Expr | None) -> Expr:
        """Replace NaN by `value`."""
        return self._call("fill_nan", value)

    def to_physical(self) -> Expr:
        """The values as they are stored, such as the days of a Date."""
        return self._call("to_physical")

    def reinterpret(self, *, signed: bool | None = None, dtype: IntoDataType | None = None) -> Expr:
        """The same bits as another type of the same width."""
        return self._call(
            "reinterpret", signed=signed, dtype=None if dtype is None else parse_dtype(dtype)
        )

    def hash(self, seed: int = 0) -> Expr:
        """A UInt64 hash, which may change between versions."""
        check_unsigned("seed", seed)
        return self._call("hash", seed=int(seed) % 2**63)

    def lower_bound(self) -> Expr:
        """The least value of the type."""
        return self._call("lower_bound")

    def upper_bound(self) -> Expr:
        """The greatest value of the type."""
        return self._call("upper_bound")

    def repeat_by(self, by: IntoExpr) -> Expr:
        """A list that has the value this many times."""
        return self._call("repeat_by", parse_expr(by))

    def replace(self, old: IntoExpr | Mapping[Any, Any], new: IntoExpr = MISSING) -> Expr:
        """Replace each `old` value by the `new` one at its position, keeping the type."""
        return self._call("replace", *_old_and_new(old, new))

    def replace_strict(
        self,
        old: IntoExpr | Mapping[Any, Any],
        new: IntoExpr = MISSING,
        *,
        default: IntoExpr = MISSING,
        return_dtype: IntoDataType | DataTypeExpr | None = None,
    ) -> Expr:
        """Replace every value. One that `old` lacks becomes `default`, or is an error."""
        arguments = _old_and_new(old, new) + ([] if default is MISSING else [default])
        if isinstance(return_dtype, DataTypeExpr):
            like = return_dtype._of(self._node)
            return self._call("replace_strict", *arguments)._call("cast_like", like)
        dtype = None if return_dtype is None else parse_dtype(return_dtype)
        return self._call("replace_strict", *arguments, dtype=dtype)

    def set_sorted(self, *, descending: bool = False, nulls_last: bool = False) -> Expr:
        """The same values. frazil never relies on an order that it has not seen for itself."""
        # As in Polars, the result is no bare column, so a join does not merge it as a key.
        return self._call("alias", prefix="")


def _old_and_new(old: Any, new: Any) -> list[Any]:
    if new is MISSING:
        if not isinstance(old, Mapping):
            raise TypeError("`new` argument is required if `old` argument is not a Mapping")
        old, new = list(old.keys()), list(old.values())
    for side in (old, new):
        if isinstance(side, (list, tuple)) and ExprBase._expr_class in set(map(type, side)):
            raise InvalidOperationError(
                "`old` and `new` take values, not expressions, in a list: use `when` instead"
            )
    return [parse_list([side] if isinstance(side, (str, dict)) else side) for side in (old, new)]
