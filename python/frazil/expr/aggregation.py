"""Methods that make one value from many rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.expr.base import ExprBase, parse_expr

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class Aggregations(ExprBase):
    def len(self) -> Expr:
        """The number of rows, null ones too."""
        return self._call("len")

    def count(self) -> Expr:
        """The number of values that are not null."""
        return self._call("count")

    def null_count(self) -> Expr:
        """The number of nulls."""
        return self._call("null_count")

    def n_unique(self) -> Expr:
        """The number of distinct values, of which null is one."""
        return self._call("n_unique")

    def sum(self) -> Expr:
        """The sum of the values, which is zero if there are none."""
        return self._call("sum")

    def mean(self) -> Expr:
        """The arithmetic mean of the values."""
        return self._call("mean")

    def median(self) -> Expr:
        """The middle value, or the mean of the two in the middle."""
        return self._call("median")

    def min(self) -> Expr:
        """The least value. NaN counts only if there is nothing else."""
        return self._call("min")

    def max(self) -> Expr:
        """The greatest value. NaN counts only if there is nothing else."""
        return self._call("max")

    def std(self, ddof: int = 1) -> Expr:
        """The standard deviation, with `n - ddof` as the divisor."""
        return self._call("std", ddof=ddof)

    def var(self, ddof: int = 1) -> Expr:
        """The variance, with `n - ddof` as the divisor."""
        return self._call("var", ddof=ddof)

    def first(self, *, ignore_nulls: bool = False) -> Expr:
        """The first value."""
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
