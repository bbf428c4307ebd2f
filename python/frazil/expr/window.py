"""Methods whose result for a row depends on other rows."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, get_args

from frazil._keywords import check_choice
from frazil.expr.base import (
    ExprBase,
    IntoExpr,
    IntoExprColumn,
    duration_text,
    one_of,
    parse_expr,
    parse_keys,
    parse_predicates,
)
from frazil.expr.choices import InterpolationMethod, NullBehavior, WindowMappingStrategy

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Windows(ExprBase):
    def over(
        self,
        partition_by: IntoExpr | Iterable[IntoExpr] | None = None,
        *more_exprs: IntoExpr,
        order_by: IntoExpr | Iterable[IntoExpr] | None = None,
        descending: bool | Sequence[bool] = False,
        nulls_last: bool | Sequence[bool] = False,
        mapping_strategy: WindowMappingStrategy = "group_to_rows",
    ) -> Expr:
        """Compute within each group of rows that share their keys, taken in `order_by` order.

        Args:
            partition_by, *more_exprs: The keys, as names, expressions or lists of them. Without
                any, all rows are one group, and `order_by` is needed.
            order_by: What to sort each group's rows by for the computation.
            descending, nulls_last: How to sort: one flag for all `order_by` keys, or one for each.
            mapping_strategy: "group_to_rows" puts the results back on the group's rows, "join"
                gives each row the whole result as a list, and "explode" lays the groups' results
                end to end.

        Examples:
            >>> sales = pl.DataFrame(
            ...     {"shop": ["east", "west", "east"], "day": [2, 1, 1], "amount": [3, 5, 4]}
            ... )
            >>> sales.with_columns(
            ...     total=pl.col("amount").sum().over("shop"),
            ...     so_far=pl.col("amount").cum_sum().over("shop", order_by="day"),
            ... )
            shape: (3, 5)
            ┌──────┬─────┬────────┬───────┬────────┐
            │ shop ┆ day ┆ amount ┆ total ┆ so_far │
            │ ---  ┆ --- ┆ ---    ┆ ---   ┆ ---    │
            │ str  ┆ i64 ┆ i64    ┆ i64   ┆ i64    │
            ╞══════╪═════╪════════╪═══════╪════════╡
            │ east ┆ 2   ┆ 3      ┆ 7     ┆ 7      │
            │ west ┆ 1   ┆ 5      ┆ 5     ┆ 5      │
            │ east ┆ 1   ┆ 4      ┆ 7     ┆ 4      │
            └──────┴─────┴────────┴───────┴────────┘
        """
        check_choice("mapping_strategy", mapping_strategy, get_args(WindowMappingStrategy))
        keys, order = parse_keys(partition_by, *more_exprs), parse_keys(order_by)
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
        """The values on the rows where all predicates hold and the named columns match.

        It shortens this expression alone, so it mostly comes before an aggregation. A row where a
        predicate is null is left out.

        Args:
            *predicates: Boolean expressions, or the names of Boolean columns.
            **constraints: `name=value` stands for `col("name") == value`.

        Examples:
            >>> orders = pl.DataFrame({"amount": [30, 50, 20], "status": ["paid", "open", "paid"]})
            >>> amount = pl.col("amount")
            >>> orders.select(
            ...     paid=amount.filter(status="paid").sum(), large=amount.filter(amount > 25).len()
            ... ).to_dicts()
            [{'paid': 50, 'large': 2}]
        """
        return self._call("filter", parse_predicates(*predicates, **constraints))

    def drop_nulls(self) -> Expr:
        """The values that are not null."""
        return self._call("drop_nulls")

    def unique(self, *, maintain_order: bool = False) -> Expr:
        """The distinct values; with `maintain_order`, in order of first appearance.

        Null counts as a value.

        Args:
            maintain_order: Keep the order of first appearance. Otherwise no order is promised.

        Examples:
            >>> visits = pl.DataFrame({"page": ["home", "cart", "home", None]})
            >>> visits.select(pl.col("page").unique(maintain_order=True))["page"].to_list()
            ['home', 'cart', None]
        """
        return self._call("unique", maintain_order=bool(maintain_order))

    def sort(self, *, descending: bool = False, nulls_last: bool = False) -> Expr:
        """The values in order."""
        return self._call("sort", descending=descending, nulls_last=nulls_last)

    def reverse(self) -> Expr:
        """The values from last to first."""
        return self._call("reverse")

    def shift(self, n: IntoExpr = 1, *, fill_value: IntoExpr = None) -> Expr:
        """The value `n` rows before, or `fill_value` where there is none.

        Args:
            n: How many rows to look back, or ahead if negative.
            fill_value: A value or an expression for the rows that have no such row. The default is
                null.

        Examples:
            >>> prices = pl.DataFrame({"close": [10, 12, 11]})
            >>> prices.select(pl.col("close").shift())["close"].to_list()
            [None, 10, 12]
            >>> prices.select(pl.col("close").shift(-1, fill_value=0))["close"].to_list()
            [12, 11, 0]
        """
        return self._call("shift", parse_expr(n), fill_value)

    def diff(self, n: IntoExpr = 1, null_behavior: NullBehavior = "ignore") -> Expr:
        """The change from `n` rows before.

        Unsigned integers give signed ones, and dates give durations.

        Args:
            n: How many rows to look back, or ahead if negative.
            null_behavior: For the rows that have no such row, "ignore" gives null and "drop" leaves
                them out.

        Examples:
            >>> meter = pl.DataFrame({"kwh": [500, 512, 530]})
            >>> meter.select(used=pl.col("kwh").diff())["used"].to_list()
            [None, 12, 18]
        """
        return self._call(
            "diff",
            parse_expr(n),
            null_behavior=one_of("null_behavior", null_behavior, NullBehavior),
        )

    def pct_change(self, n: IntoExpr = 1) -> Expr:
        """The change from `n` rows before, as a fraction of the value there."""
        return self._call("pct_change", parse_expr(n))

    def forward_fill(self, limit: int | None = None) -> Expr:
        """Fill up to `limit` nulls in a row with the value before them."""
        return self._call("fill_null_by_strategy", limit=limit, strategy="forward")

    def backward_fill(self, limit: int | None = None) -> Expr:
        """Fill up to `limit` nulls in a row with the value after them."""
        return self._call("fill_null_by_strategy", limit=limit, strategy="backward")

    def interpolate(self, method: InterpolationMethod = "linear") -> Expr:
        """Fill nulls from the values on both sides."""
        return self._call("interpolate", method=one_of("method", method, InterpolationMethod))

    def interpolate_by(self, by: IntoExpr) -> Expr:
        """Fill nulls along a line, where `by` gives each row's position."""
        return self._call("interpolate_by", parse_expr(by))

    def peak_max(self) -> Expr:
        """Whether the value is greater than both its neighbours."""
        return self._call("peak_max")

    def peak_min(self) -> Expr:
        """Whether the value is less than both its neighbours."""
        return self._call("peak_min")

    def cum_sum(self, *, reverse: bool = False) -> Expr:
        """The running sum.

        A null stays null, and the sum goes on after it.

        Args:
            reverse: Sum from the last row to the first.

        Examples:
            >>> ledger = pl.DataFrame({"change": [100, -30, None, 5]})
            >>> ledger.select(balance=pl.col("change").cum_sum())["balance"].to_list()
            [100, 70, None, 75]
        """
        return self._call("cum_sum", reverse=reverse)

    def cum_prod(self, *, reverse: bool = False) -> Expr:
        """The running product."""
        return self._call("cum_prod", reverse=reverse)

    def cum_min(self, *, reverse: bool = False) -> Expr:
        """The least value so far."""
        return self._call("cum_min", reverse=reverse)

    def cum_max(self, *, reverse: bool = False) -> Expr:
        """The greatest value so far."""
        return self._call("cum_max", reverse=reverse)

    def cum_count(self, *, reverse: bool = False) -> Expr:
        """The number of values so far that are not null."""
        return self._call("cum_count", reverse=reverse)

    def ewm_mean(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Expr:
        """The exponentially weighted mean. Give one of the four measures of decay."""
        return self._call(
            "ewm_mean",
            com=com,
            span=span,
            half_life=half_life,
            alpha=alpha,
            adjust=adjust,
            min_samples=min_samples,
            ignore_nulls=ignore_nulls,
        )

    def ewm_sum(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Expr:
        """The exponentially weighted sum. Give one of the four measures of decay."""
        return self._call(
            "ewm_sum",
            com=com,
            span=span,
            half_life=half_life,
            alpha=alpha,
            min_samples=min_samples,
            ignore_nulls=ignore_nulls,
        )

    def ewm_var(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        bias: bool = False,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Expr:
        """The exponentially weighted variance. Give one of the four measures of decay."""
        return self._call(
            "ewm_var",
            com=com,
            span=span,
            half_life=half_life,
            alpha=alpha,
            adjust=adjust,
            bias=bias,
            min_samples=min_samples,
            ignore_nulls=ignore_nulls,
        )

    def ewm_std(
        self,
        *,
        com: float | None = None,
        span: float | None = None,
        half_life: float | None = None,
        alpha: float | None = None,
        adjust: bool = True,
        bias: bool = False,
        min_samples: int = 1,
        ignore_nulls: bool = False,
    ) -> Expr:
        """The exponentially weighted standard deviation. Give one of the four measures of decay."""
        return self._call(
            "ewm_std",
            com=com,
            span=span,
            half_life=half_life,
            alpha=alpha,
            adjust=adjust,
            bias=bias,
            min_samples=min_samples,
            ignore_nulls=ignore_nulls,
        )

    def ewm_mean_by(self, by: IntoExpr, *, half_life: str | dt.timedelta) -> Expr:
        """The mean with weights that halve over each `half_life` of `by`."""
        return self._call("ewm_mean_by", parse_expr(by), half_life=duration_text(half_life))

    def ewm_sum_by(self, by: IntoExpr, *, half_life: str | dt.timedelta) -> Expr:
        """The sum with weights that halve over each `half_life` of `by`."""
        return self._call("ewm_sum_by", parse_expr(by), half_life=duration_text(half_life))
