"""Methods that sort values into bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from frazil.expr.base import ExprBase, IntoExpr, as_list, as_names, parse_list

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Binning(ExprBase):
    def hist(
        self,
        bins: IntoExpr = None,
        *,
        bin_count: int | None = None,
        include_category: bool = False,
        include_breakpoint: bool = False,
    ) -> Expr:
        """The number of values between each two edges, or in `bin_count` equal bins."""
        return self._call(
            "hist",
            parse_list(bins),
            **({} if bin_count is None else {"bin_count": bin_count}),
            include_category=include_category,
            include_breakpoint=include_breakpoint,
        )

    def cut(
        self,
        breaks: IntoExpr,
        *,
        labels: Sequence[str] | None = None,
        left_closed: bool = False,
        include_breaks: bool = False,
    ) -> Expr:
        """The label of the interval between breaks that the value is in."""
        return self._call(
            "cut",
            parse_list(breaks),
            labels=as_names("labels", labels),
            left_closed=left_closed,
            include_breaks=include_breaks,
        )

    def qcut(
        self,
        quantiles: Sequence[float] | int,
        *,
        labels: Sequence[str] | None = None,
        left_closed: bool = False,
        allow_duplicates: bool = False,
        include_breaks: bool = False,
    ) -> Expr:
        """As `cut`, at these quantiles, or into this many equal shares."""
        return self._call(
            "qcut",
            quantiles=as_list(quantiles),
            labels=as_names("labels", labels),
            left_closed=left_closed,
            allow_duplicates=allow_duplicates,
            include_breaks=include_breaks,
        )

    def bin_intervals(
        self,
        intervals: IntoExpr,
        *,
        labels: Sequence[str] | Literal[False],
        include_intervals: bool = False,
        right_closed: bool = False,
    ) -> Expr:
        """The value's bin among these breakpoints, or among this many of equal width."""
        return self._call(
            "bin_intervals",
            parse_list(intervals),
            labels=None if labels is False else as_names("labels", labels),
            include_intervals=include_intervals,
            right_closed=right_closed,
        )

    def bin_quantiles(
        self,
        quantiles: Sequence[float] | int,
        *,
        labels: Sequence[str] | Literal[False],
        include_intervals: bool = False,
        right_closed: bool = False,
    ) -> Expr:
        """The value's bin among these quantiles, or among this many equal shares."""
        return self._call(
            "bin_quantiles",
            quantiles=as_list(quantiles),
            labels=None if labels is False else as_names("labels", labels),
            include_intervals=include_intervals,
            right_closed=right_closed,
        )

    def bin_ranks(
        self,
        ranks: Sequence[float] | int,
        *,
        labels: Sequence[str] | Literal[False],
        include_intervals: bool = False,
    ) -> Expr:
        """The value's bin by its place in order, so that equal values may part."""
        return self._call(
            "bin_ranks",
            ranks=as_list(ranks),
            labels=None if labels is False else as_names("labels", labels),
            include_intervals=include_intervals,
        )
