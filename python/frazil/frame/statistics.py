"""Methods that reduce each column to one value. A column that has no such value gives null."""

from __future__ import annotations

from typing import Literal, Self

from frazil.frame.base import FrameBase

QuantileMethod = Literal["nearest", "higher", "lower", "midpoint", "linear", "equiprobable"]


class StatisticsMethods(FrameBase):
    """Methods that reduce each column to one value."""

    def _reduce(self, function: str, /, **options: object) -> Self:
        return self._from_plan(self._query().reduce(function, options))

    def count(self) -> Self:
        """How many values of each column are not null."""
        return self._reduce("count")

    def null_count(self) -> Self:
        """How many values of each column are null."""
        return self._reduce("null_count")

    def sum(self) -> Self:
        """The sum of each column."""
        return self._reduce("sum")

    def mean(self) -> Self:
        """The mean of each column."""
        return self._reduce("mean")

    def median(self) -> Self:
        """The median of each column."""
        return self._reduce("median")

    def min(self) -> Self:
        """The least value of each column."""
        return self._reduce("min")

    def max(self) -> Self:
        """The greatest value of each column."""
        return self._reduce("max")

    def std(self, ddof: int = 1) -> Self:
        """The standard deviation of each column, with `ddof` taken off the divisor."""
        return self._reduce("std", ddof=ddof)

    def var(self, ddof: int = 1) -> Self:
        """The variance of each column, with `ddof` taken off the divisor."""
        return self._reduce("var", ddof=ddof)
