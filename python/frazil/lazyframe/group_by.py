"""The groups of a LazyFrame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.frame.group_by import Groups

if TYPE_CHECKING:
    from frazil.lazyframe.frame import LazyFrame  # noqa: F401


class LazyGroupBy(Groups["LazyFrame"]):
    """The groups of a LazyFrame."""
