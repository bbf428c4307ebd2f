"""The groups of a LazyFrame."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil._keywords import check_type
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.expr.base import call
from frazil.frame.group_by import Groups
from frazil.lazyframe.callbacks import BatchStream, source_plan

if TYPE_CHECKING:
    from frazil.lazyframe.frame import LazyFrame

_GROUP, _ROW = "__frazil_group", "__frazil_member"


class LazyGroupBy(Groups["LazyFrame"]):
    """The groups of a LazyFrame."""

    def map_groups(
        self, function: Callable[[DataFrame], DataFrame], schema: Mapping[str, Any] | None
    ) -> LazyFrame:
        """The frames that `function` returns for each group's rows, stacked.

        They have `schema`; for None, that of the input. Only one group is loaded at a time.
        """
        source = self._source
        row_numbers = source._from_plan(self._groups.row_numbers())
        last = call("selector", kind="indices", indices=[-1], strict=True)
        members = row_numbers.select(last.alias(_ROW)).with_row_index(_GROUP)
        # A window without rows leaves one row whose number is null.
        grouped = members.explode(_ROW, empty_as_null=True).join(
            source.with_row_index(_ROW), on=_ROW, how="left", maintain_order="left"
        )
        query = grouped._query()

        def results(*_: object) -> Iterator[DataFrame]:
            parts = BatchStream(_core.BatchStream(query, None, True))
            for groups in _whole_groups(parts):
                frames = map(function, groups)
                yield _stacked([check_type("the function's result", f, DataFrame) for f in frames])

        scan = source_plan(
            results, source._types() if schema is None else schema, True, "map_groups"
        )
        # A sink must know whether the query reads what it replaces.
        return source._from_plan(_core.reading_as(scan, query))


def _stacked(frames: list[DataFrame]) -> DataFrame:
    return DataFrame._wrap(_core.DataFrame.concat([frame._frame for frame in frames], "vertical"))


def _whole_groups(parts: Iterable[DataFrame]) -> Iterator[list[DataFrame]]:
    """The groups that end in each part of the rows, which come group by group."""
    open_group = None
    pieces: list[DataFrame] = []
    for part in parts:
        rows = part.drop(_GROUP, _ROW)
        counts = call("len"), Expr._from_node(_core.columns([_ROW])).count()
        runs = part.group_by(_GROUP, maintain_order=True).agg(counts)
        ended, first = [], 0
        for group, span, count in runs.iter_rows():
            if group != open_group and pieces:
                ended.append(pieces[0] if len(pieces) == 1 else _stacked(pieces))
                pieces = []
            open_group = group
            pieces.append(rows.slice(first, count))
            first += span
        if ended:
            yield ended
    if pieces:
        yield [_stacked(pieces)]
