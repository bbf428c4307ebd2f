"""The links of a `when(...).then(...)` chain."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from frazil import _core
from frazil.expr.base import IntoExpr, call, parse_expr, parse_predicates
from frazil.expr.expr import Expr


class When:
    """A condition that waits for its value."""

    def __init__(self, arguments: list[_core.Node]) -> None:
        self._arguments = arguments

    def then(self, statement: IntoExpr) -> Then:
        """The value on rows where this is the first condition to hold. A string names a column.

        Args:
            statement: A value, an expression or a column's name. Put text in `lit`.

        Examples:
            >>> orders = pl.DataFrame({"amount": [120, 30]})
            >>> orders.select(size=pl.when(pl.col("amount") > 100).then(pl.lit("large"))).rows()
            [('large',), (None,)]
        """
        return Then([*self._arguments, parse_expr(statement)])


class Then(Expr):
    """A chain so far. As an expression, it is null where no condition holds."""

    def __init__(self, arguments: list[_core.Node]) -> None:
        self._arguments = arguments
        self._node = _core.call("when", [*arguments, _core.literal(None)])

    def when(self, *predicates: IntoExpr | Iterable[IntoExpr], **constraints: Any) -> ChainedWhen:
        """Add a condition for the rows that are left.

        Args:
            *predicates: Boolean expressions, or the names of Boolean columns, which must all hold.
            **constraints: `name=value` stands for `col("name") == value`.

        Examples:
            >>> parcels = pl.DataFrame({"kg": [0.5, 4.0, 25.0]})
            >>> kg = pl.col("kg")
            >>> postage = pl.when(kg < 1).then(3).when(kg < 10).then(8).otherwise(20)
            >>> parcels.select(postage=postage)["postage"].to_list()
            [3, 8, 20]
        """
        return ChainedWhen([*self._arguments, parse_predicates(*predicates, **constraints)])

    def otherwise(self, statement: IntoExpr) -> Expr:
        """The value where no condition holds. A string names a column.

        A condition that is null does not hold.

        Args:
            statement: A value, an expression or a column's name. Put text in `lit`.

        Examples:
            >>> tickets = pl.DataFrame({"age": [4, 30, None], "fare": [12, 12, 15]})
            >>> tickets.select(due=pl.when(pl.col("age") < 6).then(0).otherwise("fare")).rows()
            [(0,), (12,), (15,)]
        """
        return call("when", *self._arguments, parse_expr(statement))


class ChainedWhen(When):
    """A condition after the first, which waits for its value."""

    def then(self, statement: IntoExpr) -> ChainedThen:
        """The value where this condition is the first that holds."""
        return ChainedThen([*self._arguments, parse_expr(statement)])


class ChainedThen(Then):
    """Several conditions with their values."""
