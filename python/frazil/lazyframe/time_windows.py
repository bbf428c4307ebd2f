"""The methods of a LazyFrame that group its rows by windows of an index."""

from __future__ import annotations

from typing import Any, cast

from frazil.expr import IntoExpr
from frazil.expr.choices import ClosedInterval
from frazil.frame import FrameMethods
from frazil.frame.ordered import GroupKeys, Label, Length, StartBy
from frazil.lazyframe.group_by import LazyGroupBy


class TimeWindows(FrameMethods):
    """The methods of a LazyFrame that group its rows by windows of an index."""

    def group_by_dynamic(
        self,
        index_column: IntoExpr,
        *,
        every: Length,
        period: Length | None = None,
        offset: Length | None = None,
        include_boundaries: bool = False,
        closed: ClosedInterval = "left",
        label: Label = "left",
        group_by: GroupKeys = None,
        start_by: StartBy = "window",
    ) -> LazyGroupBy:
        """Group the rows into windows of the index, which start `every` so often and last `period`.

        The index must ascend within each `group_by` group. Windows without rows are left out.
        """
        groups = self._dynamic_groups(
            index_column,
            {"every": every, "period": period, "offset": offset},
            group_by,
            include_boundaries=include_boundaries,
            closed=closed,
            label=label,
            start_by=start_by,
        )
        return LazyGroupBy(cast(Any, self), groups)

    def rolling(
        self,
        index_column: IntoExpr,
        *,
        period: Length,
        offset: Length | None = None,
        closed: ClosedInterval = "right",
        group_by: GroupKeys = None,
    ) -> LazyGroupBy:
        """A group for each row: the rows whose index is in the `period` that ends at its own.

        With `offset`, the period starts that long after the row's index instead. The index must
        ascend within each `group_by` group.
        """
        lengths = {"period": period, "offset": offset}
        groups = self._windows("rolling", index_column, lengths, group_by, closed, {})
        return LazyGroupBy(cast(Any, self), groups)
