"""Methods that reduce each column to one value. A column that has no such value gives null."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Self

from frazil import _core
from frazil._keywords import check_type
from frazil.expr import Expr, parse_expr
from frazil.expr.choices import QuantileMethod
from frazil.frame.base import FrameBase

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame


class StatisticsMethods(FrameBase):
    """Methods that reduce each column to one value."""

    def _reduce(self, function: str, /, *arguments: _core.Node, **options: object) -> Self:
        return self._from_plan(self._query().reduce(function, options, arguments))

    def summary(self) -> Self:
        """A row for each column, from one pass: its type, counts, bounds, mean and quartiles.

        `min` and `max` are text, since the columns' types differ. `approx_unique` is an estimate.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west", "east"], "amount": [3, None, 8]})
            >>> sales.summary().select("column", "type", "null_count", "min", "max", "mean")
            shape: (2, 6)
            ┌────────┬────────┬────────────┬──────┬──────┬──────┐
            │ column ┆ type   ┆ null_count ┆ min  ┆ max  ┆ mean │
            │ ---    ┆ ---    ┆ ---        ┆ ---  ┆ ---  ┆ ---  │
            │ str    ┆ str    ┆ i64        ┆ str  ┆ str  ┆ f64  │
            ╞════════╪════════╪════════════╪══════╪══════╪══════╡
            │ shop   ┆ String ┆ 0          ┆ east ┆ west ┆ null │
            │ amount ┆ Int64  ┆ 1          ┆ 3    ┆ 8    ┆ 5.5  │
            └────────┴────────┴────────────┴──────┴──────┴──────┘
        """
        return self._from_plan(self._query().summary())

    def compare(self, other: FrameBase, on: str | Sequence[str] | None = None) -> Self:
        """A row for each difference from this frame, `left`, to `other`, `right`.

        Values are shown as text, and a whole row as JSON. A column that only one frame has is a
        difference of its own.

        Args:
            other: A DataFrame or LazyFrame.
            on: The keys that match rows, which must be unique. Each cell that differs is then
                "changed". Without keys, whole rows are "added" or "removed", whatever their order.

        Examples:
            >>> before = pl.DataFrame({"item": ["jam", "tea"], "price": [3, 4]})
            >>> after = pl.DataFrame({"item": ["oil", "tea"], "price": [9, 5]})
            >>> before.compare(after, on="item").sort("item")
            shape: (3, 5)
            ┌─────────┬──────┬────────┬─────────────┬─────────────┐
            │ change  ┆ item ┆ column ┆ left        ┆ right       │
            │ ---     ┆ ---  ┆ ---    ┆ ---         ┆ ---         │
            │ str     ┆ str  ┆ str    ┆ str         ┆ str         │
            ╞═════════╪══════╪════════╪═════════════╪═════════════╡
            │ removed ┆ jam  ┆ null   ┆ {"price":3} ┆ null        │
            │ added   ┆ oil  ┆ null   ┆ null        ┆ {"price":9} │
            │ changed ┆ tea  ┆ price  ┆ 4           ┆ 5           │
            └─────────┴──────┴────────┴─────────────┴─────────────┘
        """
        keys = [on] if isinstance(on, str) else list(on or ())
        right = check_type("other", other, FrameBase)._query()
        return self._from_plan(self._query().compare(right, keys))

    def describe(
        self,
        percentiles: Sequence[float] | float | None = (0.25, 0.5, 0.75),
        *,
        interpolation: QuantileMethod = "nearest",
    ) -> DataFrame:
        """Summary statistics of each column. This runs the query."""
        from frazil.dataframe import DataFrame  # noqa: PLC0415

        if not self._types():
            raise TypeError("cannot describe a frame without columns")
        given = () if percentiles is None else percentiles
        shares = list(given) if isinstance(given, Iterable) else [given]
        return DataFrame._wrap(self._query().describe(shares, interpolation))

    def quantile(self, quantile: float | Expr, interpolation: QuantileMethod = "nearest") -> Self:
        """The value of each column below which this share of its values lies."""
        return self._reduce("quantile", parse_expr(quantile), interpolation=interpolation)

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
