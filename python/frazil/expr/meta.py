"""The `meta` namespace."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, overload

from frazil import _core, serial
from frazil.exceptions import ComputeError, InvalidOperationError
from frazil.expr.base import ExprBase

if TYPE_CHECKING:
    from frazil.expr.expr import Expr
    from frazil.selectors import Selector


class ExprMetaNameSpace:
    """Methods that describe an expression as it was written."""

    def __init__(self, expr: ExprBase) -> None:
        self._node = expr._node
        self._meta = _core.Meta(expr._node)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, (ExprBase, ExprMetaNameSpace)) and self._node.equals(other._node)

    def __hash__(self) -> int:
        return hash(str(self._node))

    def eq(self, other: Expr | ExprMetaNameSpace) -> bool:
        """Whether both are the same expression."""
        return self == other

    def ne(self, other: Expr | ExprMetaNameSpace) -> bool:
        """Whether the expressions differ."""
        return self != other

    def has_multiple_outputs(self) -> bool:
        """Whether it may stand for several columns."""
        return self._meta.has_multiple_outputs()

    def is_column(self) -> bool:
        """Whether it is one column, by name."""
        return self._node.name == "col"

    def is_column_selection(self, *, allow_aliasing: bool = False) -> bool:
        """Whether it only picks columns."""
        return self._meta.is_column_selection(bool(allow_aliasing))

    def is_literal(self, *, allow_aliasing: bool = False) -> bool:
        """Whether it is a literal."""
        return self._meta.is_literal(bool(allow_aliasing))

    def is_regex_projection(self) -> bool:
        """Whether it picks columns by a pattern."""
        return self._meta.is_regex_projection()

    @overload
    def output_name(self, *, raise_if_undetermined: Literal[True] = ...) -> str: ...
    @overload
    def output_name(self, *, raise_if_undetermined: bool) -> str | None: ...
    def output_name(self, *, raise_if_undetermined: bool = True) -> str | None:
        """The name of the result, where that can be told without a schema."""
        name = self._meta.output_name()
        if name is None and raise_if_undetermined:
            raise ComputeError(f"only a schema can tell the name of {self._node}")
        return name

    def is_scalar(self, *, schema: Mapping[str, Any] | None = None) -> bool:
        """Whether it gives one value."""
        return self._meta.is_scalar(schema)

    def is_length_preserving(self, *, schema: Mapping[str, Any] | None = None) -> bool:
        """Whether it gives one value for each row."""
        return self._meta.is_length_preserving(schema)

    def is_known_length(self, *, schema: Mapping[str, Any] | None = None) -> bool:
        """Whether it gives one value, one for each row, or a range."""
        return self._meta.is_known_length(schema)

    def is_row_separable(self, *, schema: Mapping[str, Any] | None = None) -> bool:
        """Whether running it on batches of rows gives the same as running it on all."""
        return self._meta.is_row_separable(schema)

    def root_names(self) -> list[str]:
        """The names of the columns that it reads."""
        return self._meta.root_names()

    def pop(self, *, schema: Mapping[str, Any] | None = None) -> list[Expr]:
        """The arguments of its last call, from last to first."""
        return [ExprBase._from_node(node) for node in self._meta.pop()]

    def undo_aliases(self) -> Expr:
        """The expression without any change of name."""
        return ExprBase._from_node(self._meta.undo_aliases())

    def as_expression(self) -> Expr:
        """A plain expression, whose operators work on values."""
        return ExprBase._from_node(self._node)

    def as_selector(self) -> Selector:
        """A selector, whose operators work on sets of columns."""
        from frazil.selectors import Selector  # noqa: PLC0415

        if not self.is_column_selection():
            raise InvalidOperationError(f"{self._node} does more than pick columns")
        return Selector._of(self._node)

    def tree_format(
        self, *, return_as_string: bool = False, schema: Mapping[str, Any] | None = None
    ) -> str | None:
        """Print the calls, each above its indented arguments; or return that text."""
        if return_as_string:
            return self._meta.tree_format()
        print(self._meta.tree_format())
        return None

    def serialize(
        self, file: serial.File | None = None, *, format: serial.Format = "binary"
    ) -> Any:
        """The expression as bytes or as JSON, or in `file`."""
        return serial.write(_core.serialize_expression(self._node), file, format)

    def show_graph(
        self,
        *,
        show: bool = True,
        output_path: str | PathLike[str] | None = None,
        raw_output: bool = False,
        figsize: tuple[float, float] = (16.0, 12.0),
        schema: Mapping[str, Any] | None = None,
    ) -> str | None:
        """Draw the calls with Graphviz; with `raw_output`, return the drawing's source."""
        from frazil import _graph

        source = _graph.to_dot(self._meta.tree_format())
        if raw_output:
            return source
        _graph.draw(source, show, output_path, figsize)
        return None
