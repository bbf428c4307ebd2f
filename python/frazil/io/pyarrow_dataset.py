"""Scanning what pyarrow's datasets can read."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

from frazil import _core
from frazil._extras import require
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate
from frazil.io.plugins import register_io_source, stream_frames
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import guarded


def scan_pyarrow_dataset(
    source: Any, *, allow_pyarrow_filter: bool = True, batch_size: int | None = None
) -> LazyFrame:
    """A query over a `pyarrow.dataset.Dataset`, which is told its columns and simple filters."""
    require("pyarrow.dataset", "pyarrow")
    scan = DatasetScan(source, allow_pyarrow_filter, batch_size)
    return register_io_source(scan.read, schema=scan.schema, explain_name="pyarrow dataset")


def _file_systems(dataset: Any) -> list[Any]:
    parts = getattr(dataset, "children", ())
    own = getattr(dataset, "filesystem", None)
    return [own] if own else [system for part in parts for system in _file_systems(part)]


class DatasetScan:
    """The arguments of `scan_pyarrow_dataset`."""

    def __init__(self, dataset: Any, sends_filters: bool, batch_size: int | None) -> None:
        self._dataset, self._sends_filters, self._batch_size = dataset, sends_filters, batch_size
        self.schema = _core.import_schema(dataset.schema.__arrow_c_schema__())

    def __getstate__(self) -> dict[str, Any]:
        dataset = guarded(self._dataset, _file_systems(self._dataset), "a remote pyarrow dataset")
        return vars(self) | {"_dataset": dataset}

    def read(
        self, columns: list[str] | None, predicate: Expr | None, n_rows: int | None, size: Any
    ) -> Iterator[DataFrame]:
        """As `register_io_source` calls it."""
        import pyarrow.dataset as ds

        wanted = predicate if self._sends_filters else None
        scanner = self._dataset.scanner(
            # A name in a list could be taken for a path into a struct.
            columns=columns and {name: ds.field(name) for name in columns},
            filter=translate(wanted, self.schema, self._spell, operator.and_, operator.or_),
            batch_size=self._batch_size or size,
        )
        return stream_frames(scanner.to_reader() if n_rows is None else scanner.head(n_rows))

    def _spell(self, condition: Condition) -> Any:
        import pyarrow as pa
        import pyarrow.dataset as ds

        field, stored = (
            ds.field(condition.column),
            self._dataset.schema.field(condition.column).type,
        )
        if condition.test in ("is_null", "is_not_null"):
            # pyarrow does not see the nulls within a dictionary's values.
            if pa.types.is_dictionary(stored):
                return None
            return field.is_null() if condition.test == "is_null" else field.is_valid()
        # In any other type, pyarrow would round the value or could not compare it.
        is_exact = (
            stored in (pa.string(), pa.large_string(), pa.bool_(), pa.float64(), pa.date32())
            or pa.types.is_integer(stored)
            or (pa.types.is_timestamp(stored) and stored.unit != "s")
        )
        if not is_exact:
            return None
        if condition.test == "is_in":
            return field.isin(pa.array(condition.value, stored))
        return getattr(operator, condition.test)(field, pa.scalar(condition.value, stored))
