"""Rows in groups, waiting to be aggregated."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, Self, TypeVar

from frazil import _core
from frazil._keywords import check_count
from frazil.expr import IntoExpr, parse_exprs
from frazil.expr.base import call
from frazil.expr.choices import QuantileMethod
from frazil.frame.base import FrameBase

_Frame = TypeVar("_Frame", bound=FrameBase)


class Groups(Generic[_Frame]):
    """What the groups of a DataFrame and of a LazyFrame share."""

    def __init__(self, frame: _Frame, groups: _core.Groups) -> None:
        self._source = frame
        self._groups = groups

    def _reduce(self, function: str, /, *arguments: object, **options: object) -> _Frame:
        return self.agg(call(function, _core.columns(["*"]), *arguments, **options))

    def having(self, *predicates: IntoExpr | Iterable[IntoExpr]) -> Self:
        """Only the groups for which every predicate, an aggregation, is true."""
        return type(self)(self._source, self._groups.having(parse_exprs(*predicates)))

    def agg(self, *aggs: IntoExpr | Iterable[IntoExpr], **named_aggs: IntoExpr) -> _Frame:
        """One row for each group: its keys, then these expressions over its rows.

        An expression that does not reduce to one value gives a list, in the order of the rows.

        Args:
            *aggs: Expressions or names of columns, or lists of these.
            **named_aggs: Expressions, each with the name for its column.

        Examples:
            >>> sales = pl.DataFrame({"shop": ["east", "west", "east"], "amount": [3, 5, 8]})
            >>> sales.group_by("shop").agg("amount", total=pl.col("amount").sum()).sort("shop")
            shape: (2, 3)
            ┌──────┬───────────┬───────┐
            │ shop ┆ amount    ┆ total │
            │ ---  ┆ ---       ┆ ---   │
            │ str  ┆ list[i64] ┆ i64   │
            ╞══════╪═══════════╪═══════╡
            │ east ┆ [3, 8]    ┆ 11    │
            │ west ┆ [5]       ┆ 5     │
            └──────┴───────────┴───────┘
        """
        return self._source._from_plan(self._groups.agg(parse_exprs(*aggs, **named_aggs)))

    def head(self, n: int = 5) -> _Frame:
        """The first `n` rows of each group, with the keys as the first columns."""
        return self._source._from_plan(self._groups.head(check_count("n", n)))

    def tail(self, n: int = 5) -> _Frame:
        """The last `n` rows of each group, with the keys as the first columns."""
        return self._source._from_plan(self._groups.tail(check_count("n", n)))

    def all(self) -> _Frame:
        """Each group's values, as lists."""
        return self.agg("*")

    def len(self, name: str | None = None) -> _Frame:
        """The number of rows in each group."""
        return self.agg(call("len").alias("len" if name is None else name))

    def first(self, *, ignore_nulls: bool = False) -> _Frame:
        """The first value of each column in each group."""
        return self._reduce("first", ignore_nulls=ignore_nulls)

    def last(self, *, ignore_nulls: bool = False) -> _Frame:
        """The last value of each column in each group."""
        return self._reduce("last", ignore_nulls=ignore_nulls)

    def sum(self) -> _Frame:
        """The sum of each column in each group."""
        return self._reduce("sum")

    def mean(self) -> _Frame:
        """The mean of each column in each group."""
        return self._reduce("mean")

    def median(self) -> _Frame:
        """The median of each column in each group."""
        return self._reduce("median")

    def quantile(self, quantile: float, interpolation: QuantileMethod = "nearest") -> _Frame:
        """A quantile of each column in each group."""
        return self._reduce("quantile", quantile, interpolation=interpolation)

    def min(self) -> _Frame:
        """The least value of each column in each group."""
        return self._reduce("min")

    def max(self) -> _Frame:
        """The greatest value of each column in each group."""
        return self._reduce("max")

    def n_unique(self) -> _Frame:
        """The number of distinct values of each column in each group."""
        return self._reduce("n_unique")
