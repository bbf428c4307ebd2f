"""Scanning what pyarrow's datasets can read."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from frazil._extras import require
from frazil.io.plugins import register_io_source, stream_frames

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.expr import Expr
    from frazil.io.conditions import Condition
    from frazil.lazyframe import LazyFrame


def scan_pyarrow_dataset(
    source: Any, *, allow_pyarrow_filter: bool = True, batch_size: int | None = None
) -> LazyFrame:
    """A query over a `pyarrow.dataset.Dataset`, which is told its columns and simple filters."""
    from frazil import _core
    from frazil.io.conditions import translate

    pyarrow, datasets = require("pyarrow", "pyarrow"), require("pyarrow.dataset", "pyarrow")
    schema = _core.import_schema(source.schema.__arrow_c_schema__())

    def spell(condition: Condition) -> Any:
        field, stored = datasets.field(condition.column), source.schema.field(condition.column).type
        if condition.test in ("is_null", "is_not_null"):
            return field.is_null() if condition.test == "is_null" else field.is_valid()
        # pyarrow cannot compare views, and would round a value to a coarser unit than ours.
        if stored == pyarrow.string_view() or getattr(stored, "unit", None) == "s":
            return None
        if condition.test == "is_in":
            return field.isin(pyarrow.array(condition.value, stored))
        return getattr(operator, condition.test)(field, pyarrow.scalar(condition.value, stored))

    def read(
        columns: list[str] | None, predicate: Expr | None, n_rows: int | None, size: int | None
    ) -> Iterator[DataFrame]:
        wanted = predicate if allow_pyarrow_filter else None
        rows = translate(wanted, schema, spell, operator.and_, operator.or_)
        scanner = source.scanner(columns=columns, filter=rows, batch_size=batch_size or size)
        return stream_frames(scanner.to_reader() if n_rows is None else scanner.head(n_rows))

    return register_io_source(read, schema=schema, explain_name="pyarrow dataset")
