"""The methods of a DataFrame that group its rows by windows of an index."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Self, cast

from frazil.dataframe.group_by import DynamicGroupBy, RollingGroupBy
from frazil.expr import IntoExpr
from frazil.expr.base import duration_text, parse_keys
from frazil.expr.choices import ClosedInterval
from frazil.frame import FrameMethods
from frazil.frame.ordered import GroupKeys, Label, Length, StartBy


class TimeWindows(FrameMethods):
    """The methods of a DataFrame that group its rows by windows of an index."""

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
    ) -> DynamicGroupBy:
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
        return DynamicGroupBy(copy.copy(cast(Any, self)), groups)

    def rolling(
        self,
        index_column: IntoExpr,
        *,
        period: Length,
        offset: Length | None = None,
        closed: ClosedInterval = "right",
        group_by: GroupKeys = None,
    ) -> RollingGroupBy:
        """A group for each row: the rows whose index is in the `period` that ends at its own.

        With `offset`, the period starts that long after the row's index instead. The index must
        ascend within each `group_by` group.
        """
        lengths = {"period": period, "offset": offset}
        groups = self._windows("rolling", index_column, lengths, group_by, closed, {})
        return RollingGroupBy(copy.copy(cast(Any, self)), groups)

    def upsample(
        self,
        time_column: str,
        *,
        every: Length,
        group_by: str | Sequence[str] | None = None,
        maintain_order: bool = False,
    ) -> Self:
        """A row `every` so often from each group's first time to its last, null where none was.

        Groups always come in order of appearance.
        """
        index, keys = parse_keys(time_column), parse_keys(group_by)
        return self._step("upsample", index=index, keys=keys, every=duration_text(every))
