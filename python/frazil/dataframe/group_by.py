"""The groups of a DataFrame."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil._keywords import check_type
from frazil.frame.group_by import Groups

if TYPE_CHECKING:
    from frazil.dataframe.frame import DataFrame


class GroupBy(Groups["DataFrame"]):
    """The groups of a DataFrame. Iterating gives their keys and rows, in order of appearance."""

    def __iter__(self) -> Iterator[tuple[tuple[Any, ...], DataFrame]]:
        *keys, numbers = self._groups.row_numbers().collect(True).get_columns()
        parts = map(self._source._wrap, self._source._frame.split(numbers))
        return zip(_core.DataFrame(keys).rows(False), parts, strict=True)

    def map_groups(self, function: Callable[[DataFrame], DataFrame]) -> DataFrame:
        """The frames that `function` returns for each group's rows, stacked."""
        results = [function(rows) for _, rows in self] or [function(self._source.clear()).clear()]
        for result in results:
            check_type("the function's result", result, self._source._kind())
        return self._source._wrap(_core.DataFrame.concat([r._frame for r in results], "vertical"))


class _Windows(GroupBy):
    def map_groups(
        self, function: Callable[[DataFrame], DataFrame], schema: Mapping[str, Any] | None = None
    ) -> DataFrame:
        """The frames that `function` returns for each window's rows, stacked, as `schema`."""
        stacked = super().map_groups(function)
        return stacked if schema is None else stacked.select(*schema).cast(dict(schema))


class DynamicGroupBy(_Windows):
    """Regular windows of a DataFrame. Their keys end with the window's label."""


class RollingGroupBy(_Windows):
    """The window of each row of a DataFrame. Their keys end with that row's index."""
