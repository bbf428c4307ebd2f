"""Methods that make one value from many rows."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Literal

from frazil._keywords import check_choice
from frazil.exceptions import InvalidOperationError
from frazil.expr.base import ExprBase, IntoExpr, one_of, parse_expr, parse_list
from frazil.expr.choices import QuantileMethod

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Aggregations(ExprBase):
    def len(self) -> Expr:
        """The number of rows, null ones too.

        Examples:
            >>> survey = pl.DataFrame({"rating": [4, None, 5]})
            >>> survey.select(pl.col("rating").len()).item()
            3
        """
        return self._call("len")

    def count(self) -> Expr:
        """The number of values that are not null.

        Examples:
            >>> survey = pl.DataFrame({"rating": [4, None, 5]})
            >>> survey.select(pl.col("rating").count()).item()
            2
        """
        return self._call("count")

    def null_count(self) -> Expr:
        """The number of nulls."""
        return self._call("null_count")

    def n_unique(self) -> Expr:
        """The number of distinct values, of which null is one."""
        return self._call("n_unique")

    def sum(self) -> Expr:
        """The sum of the values, which is zero if there are none.

        Nulls are skipped, and Booleans count as 0 and 1. Integers of 8 or 16 bits give Int64, and
        wider ones keep their type. A sum that does not fit raises, where Polars wraps around.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west", "east"], "amount": [3, 5, 4]})
            >>> sales.select(pl.col("amount").sum()).item()
            12
            >>> sales.group_by("shop").agg(pl.col("amount").sum()).sort("shop").rows()
            [('east', 7), ('west', 5)]
        """
        return self._call("sum")

    def mean(self) -> Expr:
        """The arithmetic mean of the values.

        Nulls are skipped, and the result is null if no value is left. A NaN makes it NaN.

        Examples:
            >>> survey = pl.DataFrame({"rating": [4, None, 5]})
            >>> survey.select(pl.col("rating").mean()).item()
            4.5
        """
        return self._call("mean")

    def median(self) -> Expr:
        """The middle value, or the mean of the two in the middle.

        Nulls are skipped, and the result is null if no value is left.

        Examples:
            >>> requests = pl.DataFrame({"ms": [12, 900, 15, 10]})
            >>> requests.select(pl.col("ms").median()).item()
            13.5
        """
        return self._call("median")

    def min(self) -> Expr:
        """The least value. NaN counts only if there is nothing else.

        Nulls are skipped, and the result is null if no value is left.

        Examples:
            >>> weather = pl.DataFrame({"celsius": [12.5, None, 19.0, float("nan")]})
            >>> weather.select(pl.col("celsius").min()).item()
            12.5
        """
        return self._call("min")

    def max(self) -> Expr:
        """The greatest value. NaN counts only if there is nothing else.

        Nulls are skipped, and the result is null if no value is left.

        Examples:
            >>> weather = pl.DataFrame({"celsius": [12.5, None, 19.0, float("nan")]})
            >>> weather.select(pl.col("celsius").max()).item()
            19.0
        """
        return self._call("max")

    def std(self, ddof: int = 1) -> Expr:
        """The standard deviation, with `n - ddof` as the divisor.

        Nulls are skipped, and the result is null unless there are more than `ddof` values.

        Args:
            ddof: 1 for a sample, and 0 for a whole population.

        Examples:
            >>> bags = pl.DataFrame({"grams": [498, 500, 502]})
            >>> bags.select(pl.col("grams").std()).item()
            2.0
        """
        return self._call("std", ddof=ddof)

    def var(self, ddof: int = 1) -> Expr:
        """The variance, with `n - ddof` as the divisor."""
        return self._call("var", ddof=ddof)

    def first(self, *, ignore_nulls: bool = False) -> Expr:
        """The first value.

        It is null if there are no rows.

        Args:
            ignore_nulls: Take the first value that is not null.

        Examples:
            >>> quotes = pl.DataFrame({"bid": [None, 101, 99]})
            >>> quotes.select(pl.col("bid").first(ignore_nulls=True)).item()
            101
        """
        return self._call("first", ignore_nulls=ignore_nulls)

    def last(self, *, ignore_nulls: bool = False) -> Expr:
        """The last value."""
        return self._call("last", ignore_nulls=ignore_nulls)

    def any(self, *, ignore_nulls: bool = True) -> Expr:
        """Whether any value is true. Without `ignore_nulls`, null if nulls leave that open."""
        return self._call("any", ignore_nulls=ignore_nulls)

    def all(self, *, ignore_nulls: bool = True) -> Expr:
        """Whether all values are true. Without `ignore_nulls`, null if nulls leave that open."""
        return self._call("all", ignore_nulls=ignore_nulls)

    def implode(self, *, maintain_order: bool = True) -> Expr:
        """All values as one list. They keep their order whether or not that is asked for."""
        return self._call("implode")

    def has_nulls(self) -> Expr:
        """Whether any value is null."""
        return self.null_count() > 0

    def is_empty(self, *, ignore_nulls: bool = False) -> Expr:
        """Whether there is no row, or with `ignore_nulls` no value."""
        return (self.count() if ignore_nulls else self.len()) == 0

    def dot(self, other: Expr | str) -> Expr:
        """The sum of the products with `other`."""
        return self._call("mul", parse_expr(other)).sum()

    def product(self) -> Expr:
        """The product of the values, which is one if there are none."""
        return self._call("product")

    def quantile(self, quantile: IntoExpr, interpolation: QuantileMethod = "nearest") -> Expr:
        """The value that this fraction lies below; for a list of fractions, a list."""
        return self._call(
            "quantile",
            parse_list(quantile),
            interpolation=one_of("interpolation", interpolation, QuantileMethod),
        )

    def approx_n_unique(self) -> Expr:
        """The number of distinct values: exact up to 1,024, and mostly within 2% beyond."""
        return self._call("approx_n_unique")

    def nan_min(self) -> Expr:
        """The least value, or NaN if there is one."""
        return self._call("nan_min")

    def nan_max(self) -> Expr:
        """The greatest value, or NaN if there is one."""
        return self._call("nan_max")

    def arg_min(self) -> Expr:
        """The position of the first least value."""
        return self._call("arg_min")

    def arg_max(self) -> Expr:
        """The position of the first greatest value."""
        return self._call("arg_max")

    def min_by(self, by: IntoExpr) -> Expr:
        """The value on the row where `by` is least."""
        return self._call("min_by", parse_expr(by))

    def max_by(self, by: IntoExpr) -> Expr:
        """The value on the row where `by` is greatest."""
        return self._call("max_by", parse_expr(by))

    def skew(self, *, bias: bool = True) -> Expr:
        """The third standardised moment; corrected for a sample unless `bias`."""
        return self._call("skew", bias=bias)

    def kurtosis(self, *, fisher: bool = True, bias: bool = True) -> Expr:
        """The fourth standardised moment, less 3 if `fisher`."""
        return self._call("kurtosis", fisher=fisher, bias=bias)

    def entropy(self, base: float = math.e, *, normalize: bool = True) -> Expr:
        """The Shannon entropy of probabilities, or if `normalize` of weights."""
        return self._call("entropy", base=base, normalize=normalize)

    def bitwise_and(self) -> Expr:
        """The bits that are set in all values."""
        return self._call("bitwise_and")

    def bitwise_or(self) -> Expr:
        """The bits that are set in any value."""
        return self._call("bitwise_or")

    def bitwise_xor(self) -> Expr:
        """The bits that are set in an odd number of values."""
        return self._call("bitwise_xor")

    def item(self, *, allow_empty: bool = False) -> Expr:
        """The only value. More than one is an error, as is none unless `allow_empty`."""
        return self._call("item", allow_empty=allow_empty)

    def get(self, index: IntoExpr, *, null_on_oob: bool = False) -> Expr:
        """The value at a position, which counts from the end if negative.

        From a Series, the result is a Series of one value; `series[index]` gives the value itself.

        Args:
            index: The position, from 0: a number or an expression.
            null_on_oob: Give null for a position that does not exist, instead of raising.

        Examples:
            >>> laps = pl.DataFrame({"seconds": [71, 68, 70]})
            >>> laps.select(pl.col("seconds").get(1)).item()
            68
            >>> laps["seconds"].get(5, null_on_oob=True).to_list()
            [None]
        """
        return self._call("get", parse_expr(index), null_on_oob=null_on_oob)

    def index_of(self, element: IntoExpr) -> Expr:
        """The position of the first value that equals `element`, or null."""
        return self._call("index_of", element)

    def is_sorted(
        self, *, descending: bool | None = False, nulls_last: bool | None = False
    ) -> Expr:
        """Whether the values are in order. None allows either setting."""
        return self._call("is_sorted", descending=descending, nulls_last=nulls_last)

    def approx_quantile(
        self,
        quantile: IntoExpr,
        *,
        method: Literal["auto", "kll", "req_lo", "req_hi", "req_both"] = "auto",
        error: float = 0.001,
        error_tightness: Literal["empirical", "formal"] = "empirical",
    ) -> Expr:
        """The value nearest to a quantile. frazil finds it exactly, which meets any `error`."""
        check_choice("method", method, ("auto", "kll", "req_lo", "req_hi", "req_both"))
        check_choice("error_tightness", error_tightness, ("empirical", "formal"))
        if not 0 < error < 1:
            raise InvalidOperationError(f"`error` must be between 0 and 1, not {error}")
        return self._call("approx_quantile", parse_list(quantile))
