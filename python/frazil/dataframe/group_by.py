"""The groups of a DataFrame."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil._keywords import describe_type
from frazil._polars_objects import adopted
from frazil.exceptions import ComputeError
from frazil.frame.group_by import Groups

if TYPE_CHECKING:
    from frazil.dataframe.frame import DataFrame

_FRAMES_IN_PIECE = 1024


class GroupBy(Groups["DataFrame"]):
    """The groups of a DataFrame. Iterating gives their keys and rows, in order of appearance."""

    def __iter__(self) -> Iterator[tuple[tuple[Any, ...], DataFrame]]:
        *keys, numbers = self._groups.row_numbers().collect(True).get_columns()
        grouped, offsets = self._source._frame.in_groups(numbers)
        parts = (
            self._source._wrap(grouped.slice(start, end - start))
            for start, end in pairwise(offsets)
        )
        return zip(_core.DataFrame(keys).rows(False), parts, strict=True)

    def map_groups(self, function: Callable[[DataFrame], DataFrame]) -> DataFrame:
        """The frames that `function` returns for each group's rows, stacked."""

        kind: type[DataFrame] = self._source._kind()

        def apply(rows: DataFrame) -> _core.DataFrame:
            try:
                result = adopted(function(rows))
            except TypeError as error:
                # What the function itself raises reaches the caller as it is.
                if error.__traceback__ and error.__traceback__.tb_next:
                    raise
                raise ComputeError(f"the function cannot take a frame: {error}") from None
            if not isinstance(result, kind):
                raise ComputeError(
                    f"the function must return a DataFrame, not {describe_type(result)}"
                )
            return result._frame

        results: list[_core.DataFrame] = []
        joined = 0
        for _, rows in self:
            results.append(apply(rows))
            # The headers of many small frames would outweigh their rows.
            if len(results) - joined == _FRAMES_IN_PIECE:
                latest = [results[0].slice(0, 0), *results[joined:]]
                results[joined:] = [_core.DataFrame.concat(latest, "vertical").rechunk()]
                joined += 1
        results = results or [apply(self._source.clear()).slice(0, 0)]
        return self._source._wrap(_core.DataFrame.concat(results, "vertical"))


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
