"""Expressions: recipes for columns."""

from frazil.expr.base import IntoExpr, IntoExprColumn, parse_expr, parse_exprs, parse_predicates
from frazil.expr.expr import Expr
from frazil.expr.whenthen import Then, When

__all__ = [
    "Expr", "IntoExpr", "IntoExprColumn", "Then", "When", "parse_expr", "parse_exprs",
    "parse_predicates",
]  # fmt: skip
