"""The `map` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING

from frazil.expr.base import IntoExpr, Namespace

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprMapNameSpace(Namespace):
    """Methods for maps."""

    _prefix = "map"

    def len(self) -> Expr:
        """The number of entries."""
        return self._call("len")

    def keys(self) -> Expr:
        """A list of the keys."""
        return self._call("keys")

    def values(self) -> Expr:
        """A list of the values."""
        return self._call("values")

    def entries(self) -> Expr:
        """A list of structs of `key` and `value`."""
        return self._call("entries")

    def get(self, key: IntoExpr) -> Expr:
        """The value for `key`, or null."""
        return self._call("get", key)

    def contains_key(self, key: IntoExpr) -> Expr:
        """Whether there is an entry for `key`."""
        return self._call("contains_key", key)
