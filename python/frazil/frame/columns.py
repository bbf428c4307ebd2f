"""Methods that compute, pick and name columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from frazil import _core
from frazil._keywords import check_type
from frazil.datatypes import IntoDataType
from frazil.expr import Expr, IntoExpr, parse_exprs
from frazil.frame.base import Columns, FrameBase, parse_columns


class ColumnMethods(FrameBase):
    """Methods that compute, pick and name columns."""

    def select(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """A frame of these expressions alone. A keyword names its column."""
        return self._step(
            "select", exprs=parse_exprs(*exprs, **named_exprs), eager=self._is_eager or None
        )

    def with_columns(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """Add these expressions as columns, replacing any of the same name."""
        return self._step(
            "with_columns", exprs=parse_exprs(*exprs, **named_exprs), eager=self._is_eager or None
        )

    select_seq = select
    with_columns_seq = with_columns

    def with_row_index(self, name: str = "index", offset: int = 0) -> Self:
        """Put a first column in front that counts the rows from `offset`."""
        return self._from_plan(self._query().with_row_index(name, offset))

    def drop(self, *columns: Columns, strict: bool = True) -> Self:
        """Leave these columns out. A missing one is an error if `strict`."""
        return self._step("drop", exprs=parse_columns(*columns), strict=strict)

    def rename(
        self, mapping: Mapping[str, str] | Callable[[str], str], *, strict: bool = True
    ) -> Self:
        """Rename columns by a mapping from old names, or by a function of the old name."""
        if callable(mapping):
            mapping = {name: mapping(name) for name in self._types()}
        old, new = list(mapping), list(mapping.values())
        for name in (*old, *new):
            check_type("a column's name", name, str)
        return self._step("rename", old=old, new=new, strict=strict)

    def cast(
        self, dtypes: Mapping[Any, IntoDataType] | IntoDataType, *, strict: bool = True
    ) -> Self:
        """Convert all columns to one type, or those picked by a mapping's keys to its values."""
        pairs = dtypes.items() if isinstance(dtypes, Mapping) else [("*", dtypes)]
        casts = [(node, dtype) for columns, dtype in pairs for node in parse_columns(columns)]
        if len(casts) > 1 and any(node.name != "col" for node, _ in casts):
            # Of the keys that pick a column, the last one counts.
            query = self._query()
            by_name = {name: dtype for node, dtype in casts for name in query.select_names([node])}
            casts = [(_core.column(name), dtype) for name, dtype in by_name.items()]
        return self.with_columns(
            Expr._from_node(node).cast(dtype, strict=strict) for node, dtype in casts
        )
