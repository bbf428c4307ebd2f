"""The groups of a DataFrame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.frame.group_by import Groups

if TYPE_CHECKING:
    from frazil.dataframe.frame import DataFrame  # noqa: F401


class GroupBy(Groups["DataFrame"]):
    """The groups of a DataFrame."""
