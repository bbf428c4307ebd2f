"""Rows in groups, waiting to be aggregated."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, TypeVar

from frazil import _core
from frazil.expr import IntoExpr, parse_exprs
from frazil.frame.base import FrameBase

_Frame = TypeVar("_Frame", bound=FrameBase)


class Groups(Generic[_Frame]):
    """What the groups of a DataFrame and of a LazyFrame share."""

    def __init__(self, frame: _Frame, keys: list[_core.Node], maintain_order: bool) -> None:
        self._source = frame
        self._keys = keys
        self._maintain_order = maintain_order

    def _reduce(self, function: str, /, **options: object) -> _Frame:
        query = self._source._query()
        reduced = query.reduce_groups(self._keys, self._maintain_order, function, options)
        return self._source._from_plan(reduced)

    def agg(self, *aggs: IntoExpr | Iterable[IntoExpr], **named_aggs: IntoExpr) -> _Frame:
        """One row for each group: its keys, then these expressions over its rows."""
        return self._source._step(
            "group_by",
            keys=self._keys,
            exprs=parse_exprs(*aggs, **named_aggs),
            maintain_order=self._maintain_order,
        )

    def all(self) -> _Frame:
        """Each group's values, as lists."""
        return self.agg("*")

    def len(self, name: str | None = None) -> _Frame:
        """The number of rows in each group."""
        return self.agg(**{"len" if name is None else name: _core.call("len", [])})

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

    def min(self) -> _Frame:
        """The least value of each column in each group."""
        return self._reduce("min")

    def max(self) -> _Frame:
        """The greatest value of each column in each group."""
        return self._reduce("max")

    def n_unique(self) -> _Frame:
        """The number of distinct values of each column in each group."""
        return self._reduce("n_unique")
