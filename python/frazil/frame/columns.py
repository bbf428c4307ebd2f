"""Methods that compute, pick and name columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from frazil.datatypes import IntoDataType
from frazil.expr import Expr, IntoExpr, parse_exprs
from frazil.frame.base import Columns, FrameBase, parse_columns


class ColumnMethods(FrameBase):
    """Methods that compute, pick and name columns."""

    def select(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """A frame of these expressions alone. A keyword names its column."""
        return self._step("select", exprs=parse_exprs(*exprs, **named_exprs))

    def with_columns(self, *exprs: IntoExpr | Iterable[IntoExpr], **named_exprs: IntoExpr) -> Self:
        """Add these expressions as columns, replacing any of the same name."""
        return self._step("with_columns", exprs=parse_exprs(*exprs, **named_exprs))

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
        return self._step("rename", old=list(mapping), new=list(mapping.values()), strict=strict)

    def cast(
        self, dtypes: Mapping[Any, IntoDataType] | IntoDataType, *, strict: bool = True
    ) -> Self:
        """Convert all columns to one type, or those picked by a mapping's keys to its values."""
        pairs = dtypes.items() if isinstance(dtypes, Mapping) else [("*", dtypes)]
        return self.with_columns(
            Expr._from_node(node).cast(dtype, strict=strict)
            for columns, dtype in pairs
            for node in parse_columns(columns)
        )
