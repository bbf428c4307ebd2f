"""Methods for frames whose rows are sorted, mostly by time."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Self, SupportsFloat, SupportsIndex, TypeAlias, get_args

from frazil import _core
from frazil._keywords import check_choice
from frazil.exceptions import ComputeError, InvalidOperationError
from frazil.expr import Expr, IntoExpr, parse_expr
from frazil.expr.base import duration_text, parse_keys
from frazil.expr.choices import ClosedInterval
from frazil.frame.base import FrameBase

AsofJoinStrategy = Literal["backward", "forward", "nearest"]
Label = Literal["left", "right", "datapoint"]
StartBy = Literal[
    "window",
    "datapoint",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
]
Length: TypeAlias = str | dt.timedelta
GroupKeys: TypeAlias = IntoExpr | Iterable[IntoExpr] | None


class OrderedMethods(FrameBase):
    """Methods for frames whose rows are sorted."""

    def join_asof(
        self,
        other: Self,
        *,
        left_on: str | Expr | None = None,
        right_on: str | Expr | None = None,
        on: str | Expr | None = None,
        by_left: str | Sequence[str] | None = None,
        by_right: str | Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        strategy: AsofJoinStrategy = "backward",
        suffix: str = "_right",
        tolerance: Length | float | None = None,
        allow_parallel: bool = True,
        force_parallel: bool = False,
        coalesce: bool = True,
        allow_exact_matches: bool = True,
        check_sortedness: bool = True,
    ) -> Self:
        """Give each row the other's row whose key is closest, among those with equal `by` keys.

        Both frames must ascend by the key within those groups. `strategy` says on which side to
        look, and `tolerance` how far.
        """
        query = self._query_of(other)
        check_choice("strategy", strategy, get_args(AsofJoinStrategy))
        for name, key in (("on", on), ("left_on", left_on), ("right_on", right_on)):
            if key is not None and not isinstance(key, (str, Expr)):
                raise TypeError(f"expected `{name}` to be str or Expr, got {type(key).__name__!r}")
        if on is not None:
            left_on = right_on = on
        if left_on is None or right_on is None:
            raise ValueError("you should pass the column to join on: `on`, or both of its sides")
        if by is not None:
            by_left = by_right = by
        if (by_left is None) != (by_right is None):
            raise InvalidOperationError("expected both 'by_left' and 'by_right' to be set")
        options = {
            "left_on": parse_expr(left_on),
            "right_on": parse_expr(right_on),
            "by_left": parse_keys(by_left),
            "by_right": parse_keys(by_right),
            "strategy": strategy,
            "suffix": suffix,
            "tolerance": _tolerance(tolerance),
            "coalesce": coalesce,
            "allow_exact_matches": allow_exact_matches,
            "check_sortedness": check_sortedness,
        }
        return self._from_plan(self._query().step("join_asof", options, query))

    def merge_sorted(
        self, other: Self, key: str | Sequence[str], *, maintain_order: bool = False
    ) -> Self:
        """The rows of two frames that ascend by `key`, in order. In a tie, this one leads."""
        options = {"key": [key] if isinstance(key, str) else list(key)}
        return self._from_plan(self._query().step("merge_sorted", options, self._query_of(other)))

    def _dynamic_groups(
        self,
        index_column: IntoExpr,
        lengths: dict[str, Length | None],
        group_by: GroupKeys,
        *,
        include_boundaries: bool,
        closed: ClosedInterval,
        label: Label,
        start_by: StartBy,
    ) -> _core.Groups:
        check_choice("label", label, get_args(Label))
        check_choice("start_by", start_by, get_args(StartBy))
        options = {"include_boundaries": include_boundaries, "label": label, "start_by": start_by}
        return self._windows("group_by_dynamic", index_column, lengths, group_by, closed, options)

    def _windows(
        self,
        step: str,
        index_column: IntoExpr,
        lengths: dict[str, Length | None],
        group_by: GroupKeys,
        closed: ClosedInterval,
        more: Mapping[str, object],
    ) -> _core.Groups:
        check_choice("closed", closed, get_args(ClosedInterval))
        options = {name: duration_text(length) for name, length in lengths.items()}
        options |= {"index": parse_expr(index_column), "keys": parse_keys(group_by)}
        return self._query().group_by_step(step, {**options, "closed": closed, **more})


def _tolerance(tolerance: Length | float | None) -> object:
    if tolerance is None or isinstance(tolerance, (str, dt.timedelta)):
        return duration_text(tolerance)
    if not isinstance(tolerance, SupportsFloat):
        raise ComputeError(f"a tolerance is a number or a length of time, not {tolerance!r}")
    is_whole = isinstance(tolerance, SupportsIndex) and abs(tolerance) < 2**63
    return int(tolerance) if is_whole else float(tolerance)
