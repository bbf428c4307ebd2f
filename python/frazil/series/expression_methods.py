"""The methods that Series takes from Expr. The build writes their signatures to a stub."""

from frazil.series.base import SeriesBase
from frazil.series.delegation import add_expression_methods


class ExpressionMethods(SeriesBase):
    """Each runs the expression of the same name on this Series."""


add_expression_methods(ExpressionMethods)
