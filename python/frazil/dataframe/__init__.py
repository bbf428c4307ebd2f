"""Tables in memory."""

from frazil.dataframe.frame import DataFrame
from frazil.dataframe.group_by import GroupBy

__all__ = ["DataFrame", "GroupBy"]
