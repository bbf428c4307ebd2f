"""Statistics of a window around each row: a number of rows, or (`_by`) a span of another column.

A window with fewer than `min_samples` values, by default its size, gives null.
"""

from __future__ import annotations

import datetime as dt
from collections.abc import Sequence
from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr.base import ExprBase, IntoExpr, as_list, duration_text, one_of, parse_expr
from frazil.expr.choices import ClosedInterval, QuantileMethod, RankMethod

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Rolling(ExprBase):
    def rolling_sum(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The sum of each window of rows."""
        return self._call(
            "rolling_sum",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_min(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The least value of each window of rows."""
        return self._call(
            "rolling_min",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_max(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The greatest value of each window of rows."""
        return self._call(
            "rolling_max",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_mean(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The mean of each window of rows.

        A window ends at its row. For windows of time, use `rolling_mean_by`.

        Args:
            window_size: The number of rows in a window.
            weights: One for each row of a window, earliest first, for a weighted mean.
            min_samples: How many values that are not null a window needs, or else it gives null.
                The default is `window_size`.
            center: Put each row in the middle of its window.

        Examples:
            >>> shop = pl.DataFrame({"visits": [10, 20, 60, 40]})
            >>> shop.select(pl.col("visits").rolling_mean(3))["visits"].to_list()
            [None, None, 30.0, 40.0]
            >>> shop.select(pl.col("visits").rolling_mean(3, min_samples=1))["visits"].to_list()
            [10.0, 15.0, 30.0, 40.0]
        """
        return self._call(
            "rolling_mean",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_median(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The median of each window of rows."""
        return self._call(
            "rolling_median",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_std(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
        ddof: int = 1,
    ) -> Expr:
        """The standard deviation of each window of rows."""
        return self._call(
            "rolling_std",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
            ddof=ddof,
        )

    def rolling_var(
        self,
        window_size: int,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
        ddof: int = 1,
    ) -> Expr:
        """The variance of each window of rows."""
        return self._call(
            "rolling_var",
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
            ddof=ddof,
        )

    def rolling_quantile(
        self,
        quantile: float,
        interpolation: QuantileMethod = "nearest",
        window_size: int = 2,
        weights: Sequence[float] | None = None,
        *,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """A quantile of each window of rows."""
        return self._call(
            "rolling_quantile",
            quantile=quantile,
            interpolation=one_of("interpolation", interpolation, QuantileMethod),
            window_size=window_size,
            weights=as_list(weights),
            min_samples=min_samples,
            center=center,
        )

    def rolling_skew(
        self,
        window_size: int,
        *,
        bias: bool = True,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The skew of each window of rows."""
        return self._call(
            "rolling_skew",
            window_size=window_size,
            bias=bias,
            min_samples=min_samples,
            center=center,
        )

    def rolling_kurtosis(
        self,
        window_size: int,
        *,
        fisher: bool = True,
        bias: bool = True,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """The kurtosis of each window of rows."""
        return self._call(
            "rolling_kurtosis",
            window_size=window_size,
            fisher=fisher,
            bias=bias,
            min_samples=min_samples,
            center=center,
        )

    def rolling_rank(
        self,
        window_size: int,
        method: RankMethod = "average",
        *,
        seed: int | None = None,
        min_samples: int | None = None,
        center: bool = False,
    ) -> Expr:
        """Each value's rank in its window of rows."""
        return self._call(
            "rolling_rank",
            window_size=window_size,
            method=one_of("method", method, RankMethod),
            seed=seed,
            min_samples=min_samples,
            center=center,
        )

    def rolling_sum_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 0,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """The sum over the span of `by` that ends at each row."""
        return self._call(
            "rolling_sum_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_min_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """The least value over the span of `by` that ends at each row."""
        return self._call(
            "rolling_min_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_max_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """The greatest value over the span of `by` that ends at each row."""
        return self._call(
            "rolling_max_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_mean_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """The mean over the span of `by` that ends at each row."""
        return self._call(
            "rolling_mean_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_median_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """The median over the span of `by` that ends at each row."""
        return self._call(
            "rolling_median_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_std_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
        ddof: int = 1,
    ) -> Expr:
        """The standard deviation over the span of `by` that ends at each row."""
        return self._call(
            "rolling_std_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
            ddof=ddof,
        )

    def rolling_var_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
        ddof: int = 1,
    ) -> Expr:
        """The variance over the span of `by` that ends at each row."""
        return self._call(
            "rolling_var_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
            ddof=ddof,
        )

    def rolling_quantile_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        *,
        quantile: float,
        interpolation: QuantileMethod = "nearest",
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """A quantile over the span of `by` that ends at each row."""
        return self._call(
            "rolling_quantile_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            quantile=quantile,
            interpolation=one_of("interpolation", interpolation, QuantileMethod),
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling_rank_by(
        self,
        by: IntoExpr,
        window_size: str | dt.timedelta,
        method: RankMethod = "average",
        *,
        seed: int | None = None,
        min_samples: int = 1,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """Each value's rank over the span of `by` that ends at its row."""
        return self._call(
            "rolling_rank_by",
            parse_expr(by),
            window_size=duration_text(window_size),
            method=one_of("method", method, RankMethod),
            seed=seed,
            min_samples=min_samples,
            closed=one_of("closed", closed, ClosedInterval),
        )

    def rolling(
        self,
        index_column: IntoExpr,
        *,
        period: str | dt.timedelta,
        offset: str | dt.timedelta | None = None,
        closed: ClosedInterval = "right",
    ) -> Expr:
        """Compute over the rows whose index is in the `period` that ends at each row's.

        With `offset`, the period starts that long after the row's index instead.
        """
        options = {
            "window_size": duration_text(period),
            "offset": duration_text(offset),
            "closed": one_of("closed", closed, ClosedInterval),
            "min_samples": 0,
        }
        return self._from_node(_core.rolling(self._node, parse_expr(index_column), options))

    def cumulative_eval(self, expr: Expr, *, min_samples: int = 1) -> Expr:
        """Aggregate the rows so far, which `element()` stands for. It may take quadratic time."""
        return self._from_node(_core.cumulative_eval(self._node, expr._node, min_samples))
