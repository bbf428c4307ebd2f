"""The `name` namespace."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr.base import ExprBase, Namespace, call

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

    def to_lowercase(self) -> Expr:
        """Put the name in lower case."""
        return self._call("to_lowercase")

    def to_uppercase(self) -> Expr:
        """Put the name in upper case."""
        return self._call("to_uppercase")

    def strip_prefix(self, prefix: str) -> Expr:
        """Remove `prefix` from the name, if it is there."""
        return self._call("strip_prefix", prefix=prefix)

    def strip_suffix(self, suffix: str) -> Expr:
        """Remove `suffix` from the name, if it is there."""
        return self._call("strip_suffix", suffix=suffix)

    def replace(self, pattern: str, value: str, *, literal: bool = False) -> Expr:
        """Replace every match in the name."""
        return self._call("replace", pattern=pattern, value=value, literal=literal)

    def prefix_fields(self, prefix: str) -> Expr:
        """Put `prefix` before the name of each field of a struct."""
        return self._call("prefix_fields", prefix=prefix)

    def suffix_fields(self, suffix: str) -> Expr:
        """Put `suffix` after the name of each field of a struct."""
        return self._call("suffix_fields", suffix=suffix)

    def map(self, function: Callable[[str], str]) -> Expr:
        """Use what `function` makes of the name."""
        return self._renamed("name.map", function)

    def map_fields(self, function: Callable[[str], str]) -> Expr:
        """Use what `function` makes of the name of each field of a struct."""
        return self._renamed("name.map_fields", function)

    def _renamed(self, how: str, function: Callable[[str], str]) -> Expr:
        def rename(names: list[_core.Series]) -> _core.Series:
            return _core.Series.from_values("", [function(names[0].element(0))], str, True)

        return ExprBase._from_node(_core.call_user(how, [self._node], None, rename))
