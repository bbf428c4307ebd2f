"""The methods that DataFrame and LazyFrame share, grouped by subject."""

from frazil.frame.columns import ColumnMethods
from frazil.frame.joins import JoinMethods
from frazil.frame.rows import RowMethods
from frazil.frame.statistics import StatisticsMethods


class FrameMethods(ColumnMethods, RowMethods, JoinMethods, StatisticsMethods):
    """Each method adds steps to a query, which a DataFrame then runs at once."""
