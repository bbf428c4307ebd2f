"""Iceberg tables, through PyIceberg."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, Literal

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.io.iceberg import _filtered
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.io.plugins import register_io_source, stream_frames
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import StorageOptions


def scan_iceberg(
    source: Any,
    *,
    snapshot_id: int | None = None,
    from_snapshot_id_exclusive: int | None = None,
    to_snapshot_id_inclusive: int | None = None,
    storage_options: StorageOptions = None,
    catalog: Any = None,
    reader_override: Literal["native", "pyiceberg"] | None = None,
    use_metadata_statistics: bool = True,
    fast_deletion_count: bool | None = None,
    use_pyiceberg_filter: bool = True,
) -> LazyFrame:
    """A query over a PyIceberg table, a metadata file, or a table's name in `catalog`."""
    check_choice("reader_override", reader_override, (None, "native", "pyiceberg"))
    refuse_unbuilt("scan_iceberg", reader_override=reader_override == "native")
    require("pyiceberg", "iceberg")
    with hiding_secrets(source, catalog, storage_options):
        table = load_table(source, catalog, storage_options)
    increment = from_snapshot_id_exclusive, to_snapshot_id_inclusive
    if snapshot_id is not None and increment != (None, None):
        raise ValueError("`snapshot_id` cannot be combined with a range of snapshots")
    if snapshot_id is not None and table.snapshot_by_id(snapshot_id) is None:
        raise ValueError(f"the Iceberg table has no snapshot {snapshot_id}")
    # PyIceberg filters by the current schema, which an older snapshot may not have.
    scan = IcebergScan(table, snapshot_id, increment, use_pyiceberg_filter and snapshot_id is None)
    return register_io_source(scan.read, schema=scan.schema, explain_name="iceberg")


class IcebergScan:
    """A snapshot of a table, or what was appended between two. It pickles without its catalog."""

    def __init__(
        self, table: Any, snapshot_id: int | None, increment: tuple[Any, Any], sends_filters: bool
    ) -> None:
        self._place = Place(table.metadata_location, table.io.properties)
        self._snapshot_id, self._increment = snapshot_id, increment
        self._sends_filters = sends_filters
        self._whole = self._scan(table)
        self.schema = _core.import_schema(self._whole.projection().as_arrow().__arrow_c_schema__())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_whole": None}

    def _scan(self, table: Any) -> Any:
        first, last = self._increment
        if first is None and last is None:
            return table.scan(snapshot_id=self._snapshot_id)
        return table.incremental_append_scan(
            from_snapshot_id_exclusive=first, to_snapshot_id_inclusive=last
        )

    def read(
        self, columns: list[str] | None, predicate: Expr | None, n_rows: int | None, _: object
    ) -> Iterator[DataFrame]:
        """As `register_io_source` calls it."""
        with hidden_in_errors(self._place.url, self._place.options):
            if self._whole is None:
                self._whole = self._scan(load_table(self._place.url, None, self._place.options))
            scan = self._whole.update(selected_fields=tuple(columns or "*"), limit=n_rows)
            scan = _filtered(scan, predicate if self._sends_filters else None, self.schema)
            yield from stream_frames(scan.to_arrow_batch_reader())


def hiding_secrets(
    table: Any, catalog: Any, storage_options: StorageOptions
) -> AbstractContextManager[None]:
    holders = catalog, getattr(table, "catalog", None), getattr(table, "io", None)
    properties = (getattr(holder, "properties", None) for holder in holders)
    return hidden_in_errors(table, storage_options, *properties)


def find_catalog(catalog: Any, storage_options: StorageOptions) -> Any:
    if catalog is not None and not isinstance(catalog, str):
        return catalog
    return require("pyiceberg.catalog", "iceberg").load_catalog(catalog, **storage_options or {})


def load_table(source: Any, catalog: Any, storage_options: StorageOptions) -> Any:
    if not isinstance(source, (str, os.PathLike)):
        return source
    name = os.fspath(source)
    if "/" not in name and not name.endswith(".json"):
        return find_catalog(catalog, storage_options).load_table(name)
    tables = require("pyiceberg.table", "iceberg")
    return tables.StaticTable.from_metadata(name, dict(storage_options or {}))


def snapshot_of(table: Any) -> Snapshot:
    """A PyIceberg table's current snapshot."""
    files = [
        DataFile(
            task.file.file_path,
            task.file.file_size_in_bytes,
            task.file.record_count,
            {
                field.name: task.file.partition[at]
                for at, field in enumerate(table.specs()[task.file.spec_id].fields)
            },
            tuple(sorted(each.file_path for each in task.delete_files)),
            task.file,
        )
        for task in table.scan().plan_files()
    ]
    schema = _core.import_schema(table.schema().as_arrow().__arrow_c_schema__())
    return Snapshot(table.location(), table.metadata.current_snapshot_id, schema, {}, files)
