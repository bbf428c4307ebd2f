"""The `name` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.expr.base import Namespace, call

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprNameNameSpace(Namespace):
    """Methods that change the name of an expression's result."""

    _prefix = "name"

    def keep(self) -> Expr:
        """Use the name of the column that the expression reads."""
        return call("alias", self._node, keep=True)

    def prefix(self, prefix: str) -> Expr:
        """Put `prefix` before the name."""
        return call("alias", self._node, prefix=prefix)

    def suffix(self, suffix: str) -> Expr:
        """Put `suffix` after the name."""
        return call("alias", self._node, suffix=suffix)
