"""SQL over one frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeAlias

from frazil import _core
from frazil._keywords import describe_type
from frazil.expr.base import ExprBase
from frazil.frame.base import FrameBase

Parameters: TypeAlias = Sequence[Any] | Mapping[str, Any] | None


def _literal(value: object) -> _core.Node:
    return value._node if isinstance(value, ExprBase) else _core.literal(value)


def parse_parameters(params: Parameters) -> tuple[list[_core.Node], dict[str, _core.Node]]:
    """A statement's parameters as literals: those by position, and those by name."""
    if params is None:
        return [], {}
    if isinstance(params, Mapping):
        return [], {name: _literal(value) for name, value in params.items()}
    if isinstance(params, (str, bytes)) or not isinstance(params, Sequence):
        raise TypeError(f"`params` must be a sequence or a mapping, not {describe_type(params)}")
    return [_literal(value) for value in params], {}


class SqlMethods(FrameBase):
    def sql(self, query: str, *, table_name: str = "self", params: Parameters = None) -> Self:
        """The result of a SQL query, in which this frame is the table `table_name`."""
        context = _core.SqlContext(True, True)
        context.register(table_name or "self", self._query())
        return self._from_plan(context.execute(query, *parse_parameters(params)))
