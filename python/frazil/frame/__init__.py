"""The methods that DataFrame and LazyFrame share, grouped by subject."""

from frazil.frame.checks import CheckMethods
from frazil.frame.columns import ColumnMethods
from frazil.frame.display import DisplayMethods
from frazil.frame.joins import JoinMethods
from frazil.frame.ordered import OrderedMethods
from frazil.frame.queries import SqlMethods
from frazil.frame.reshape import ReshapeMethods
from frazil.frame.rows import RowMethods
from frazil.frame.statistics import StatisticsMethods
from frazil.frame.values import ValueMethods


class FrameMethods(
    ColumnMethods,
    RowMethods,
    ValueMethods,
    ReshapeMethods,
    CheckMethods,
    JoinMethods,
    OrderedMethods,
    StatisticsMethods,
    DisplayMethods,
    SqlMethods,
):
    """Each method adds steps to a query, which a DataFrame then runs at once."""
