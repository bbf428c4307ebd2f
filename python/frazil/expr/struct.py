"""The `struct` namespace."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from frazil import _core
from frazil.expr import selection
from frazil.expr.base import ExprBase, IntoExpr, Namespace, as_list, as_names, parse_exprs

if TYPE_CHECKING:
    from frazil.expr.expr import Expr


class ExprStructNameSpace(Namespace):
    """Methods for structs."""

    _prefix = "struct"

    def rename_fields(self, names: Sequence[str]) -> Expr:
        """The fields under these names, in order."""
        return self._call("rename_fields", names=as_names("names", names))

    def drop(self, names: Sequence[str], *, strict: bool = True) -> Expr:
        """The struct without these fields, which must exist if `strict`."""
        return self._call("drop", names=as_list(names), strict=strict)

    def json_encode(self) -> Expr:
        """The struct as JSON."""
        return self._call("json_encode")

    def field(self, name: str | Sequence[str], *more_names: str) -> Expr:
        """The fields with these names. "*" is all, and "^...$" those that match.

        Each becomes a column with the field's name.

        Args:
            name, *more_names: Names or patterns. The first may be a list of them.

        Examples:
            >>> users = pl.DataFrame({"address": [{"city": "Oslo", "zip": "0150", "floor": 3}]})
            >>> users.select(pl.col("address").struct.field("city", "zip")).to_dicts()
            [{'city': 'Oslo', 'zip': '0150'}]
        """
        return ExprBase._from_node(_core.fields(self._node, selection.select(name, *more_names)))

    def unnest(self) -> Expr:
        """Each field, as a column of its own."""
        return self.field("*")

    def with_fields(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Expr:
        """Add or replace fields. `field(name)` reads one of this struct."""
        fields = parse_exprs(*exprs, **named_exprs)
        return ExprBase._from_node(_core.struct_call("struct.with_fields", self._node, fields))

    def eval(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Expr:
        """A struct of just these fields. `field(name)` reads one of this struct."""
        fields = parse_exprs(*exprs, **named_exprs)
        return ExprBase._from_node(_core.struct_call("struct.eval", self._node, fields))

    def __getitem__(self, item: str | int) -> Expr:
        return self.field(item) if isinstance(item, str) else self._call("field", index=item)
