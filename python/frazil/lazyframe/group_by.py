"""The groups of a LazyFrame."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.dataframe import DataFrame, GroupBy
from frazil.frame.group_by import Groups

if TYPE_CHECKING:
    from frazil.lazyframe.frame import LazyFrame


class LazyGroupBy(Groups["LazyFrame"]):
    """The groups of a LazyFrame."""

    def map_groups(
        self, function: Callable[[DataFrame], DataFrame], schema: Mapping[str, Any] | None
    ) -> LazyFrame:
        """The frames that `function` returns for each group's rows, stacked.

        They have `schema`; for None, that of the input.
        """

        def apply(frame: DataFrame) -> DataFrame:
            groups: _core.Groups = self._groups.of(frame._query())
            return GroupBy(frame, groups).map_groups(function)

        return self._source.map_batches(apply, schema=schema)
