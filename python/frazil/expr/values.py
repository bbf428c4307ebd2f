"""Methods that test, convert or replace each value."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, get_args

from frazil._keywords import MISSING, check_choice
from frazil.datatypes import IntoDataType, List, Unknown, parse_dtype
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

        A float that becomes an integer loses its fraction.

        Args:
            dtype: A data type, a Python type such as `int`, or an expression for one, as from
                `dtype_of`.
            strict: Whether a value that does not convert raises, instead of becoming null.
            wrap_numerical: Have integers that are out of range wrap around instead.

        Examples:
            >>> survey = pl.DataFrame({"age": ["34", "unknown", "51"]})
            >>> survey.select(pl.col("age").cast(pl.Int64, strict=False))["age"].to_list()
            [34, None, 51]
        """
        if isinstance(dtype, DataTypeExpr):
            like = dtype._of(self._node)
            return self._call("cast_like", like, strict=strict, wrap_numerical=wrap_numerical)
        if dtype is Unknown or isinstance(dtype, Unknown):
            return self._from_node(self._node)
        return self._call(
            "cast",
            dtype=parse_dtype(dtype),
            strict=strict,
            wrap_numerical=wrap_numerical,
            keeps_inner=True if dtype is List else None,
        )

    def is_null(self) -> Expr:
        """Whether the value is null.

        NaN is not null: `is_nan` finds that.

        Examples:
            >>> readings = pl.DataFrame({"volts": [1.5, None, float("nan")]})
            >>> readings.select(pl.col("volts").is_null())["volts"].to_list()
            [False, True, False]
        """
        return self._call("is_null")

    def is_not_null(self) -> Expr:
        """Whether the value is not null.

        Examples:
            >>> users = pl.DataFrame({"name": ["Ana", "Bo"], "phone": ["555-0101", None]})
            >>> users.filter(pl.col("phone").is_not_null()).rows()
            [('Ana', '555-0101')]
        """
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
        """Whether the value lies between the bounds; `closed` says which of them count.

        Args:
            lower_bound, upper_bound: Values or expressions. A string names a column, so put text in
                `lit`.
            closed: Which bounds are inside: "both", "left", "right" or "none".

        Examples:
            >>> people = pl.DataFrame({"age": [17, 18, 40, 65]})
            >>> people.filter(pl.col("age").is_between(18, 65, closed="left"))["age"].to_list()
            [18, 40]
        """
        check_choice("closed", closed, get_args(ClosedInterval))
        bounds = parse_expr(lower_bound), parse_expr(upper_bound)
        return self._call("is_between", *bounds, closed=closed)

    def is_in(self, other: Expr | Collection[Any] | Series, *, nulls_equal: bool = False) -> Expr:
        """Whether the value is in `other`: a collection, or a column with a list for each row.

        Args:
            other: A list, set or Series of values, or an expression of lists.
            nulls_equal: Treat null as a value, which is in `other` if that has a null. Otherwise a
                null gives null.

        Examples:
            >>> orders = pl.DataFrame({"status": ["paid", "open", None]})
            >>> orders.select(pl.col("status").is_in(["paid", "sent"]))["status"].to_list()
            [True, False, None]
        """
        return self._call("is_in", parse_list(other), nulls_equal=nulls_equal)

    def fill_null(
        self,
        value: Any | Expr | None = None,
        strategy: FillNullStrategy | None = None,
        limit: int | None = None,
    ) -> Expr:
        """Replace nulls by `value`, or by what `strategy` names.

        NaN is not null: `fill_nan` replaces that.

        Args:
            value: A value or an expression. A string is text, not a column's name.
            strategy: Instead of `value`: "forward" takes the last value before the null, and
                "backward" the next after it. "min", "max" and "mean" take that of the column, and
                "zero" and "one" that number.
            limit: For "forward" and "backward", the most nulls in a row to fill.

        Examples:
            >>> tank = pl.DataFrame({"litres": [80, None, None, 65]})
            >>> tank.select(pl.col("litres").fill_null(0)).rows()
            [(80,), (0,), (0,), (65,)]
            >>> tank.select(pl.col("litres").fill_null(strategy="forward", limit=1)).rows()
            [(80,), (80,), (None,), (65,)]
        """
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
        """Replace each `old` value by the `new` one at its position, and keep the other values.

        The type stays, unless a new number needs a wider one, as 2.5 among integers does. To map
        values to another type, use `replace_strict`.

        Args:
            old: A value, a sequence or an expression of the values to replace; or a mapping from
                old values to new ones.
            new: One value for all of `old`, or one for each. Leave it out if `old` is a mapping.

        Examples:
            >>> customers = pl.DataFrame({"country": ["UK", "FR", "n/a"]})
            >>> customers.select(pl.col("country").replace({"UK": "GB", "n/a": None})).rows()
            [('GB',), ('FR',), (None,)]
        """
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
