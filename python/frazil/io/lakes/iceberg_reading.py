"""Reading Iceberg tables. docs/lakes.md explains the keywords."""

from __future__ import annotations

import copy
import os
from contextlib import AbstractContextManager
from typing import Any, Literal

from frazil._extras import require
from frazil._keywords import check_choice
from frazil.io.lakes import store_options
from frazil.io.lakes.iceberg_manifests import engine_path
from frazil.io.lakes.iceberg_snapshot import Choice, IcebergSnapshot, static_table
from frazil.io.lakes.library_scans import IcebergScan
from frazil.io.lakes.snapshot import Snapshot
from frazil.io.plugins import register_io_source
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
    require("pyiceberg", "iceberg")
    with hiding_secrets(source, catalog, storage_options):
        table = with_options(load_table(source, catalog, storage_options), storage_options)
    choice = Choice(
        snapshot_id,
        from_snapshot_id_exclusive,
        to_snapshot_id_inclusive,
        use_metadata_statistics,
        use_pyiceberg_filter,
    )
    if snapshot_id is not None and choice.is_incremental:
        raise ValueError("`snapshot_id` cannot be combined with a range of snapshots")
    if snapshot_id is not None and table.snapshot_by_id(snapshot_id) is None:
        raise ValueError(f"the Iceberg table has no snapshot {snapshot_id}")
    if reader_override == "native" or (reader_override is None and is_within_reach(table)):
        return IcebergSnapshot.of(table, choice).scan()
    scan = IcebergScan(table, choice)
    return register_io_source(scan.read, schema=scan.schema, explain_name="iceberg")


def with_options(table: Any, storage_options: StorageOptions) -> Any:
    """The table, or a copy of it that reaches its files with these options too."""
    properties = {**table.io.properties, **store_options.for_pyiceberg(storage_options)}
    if properties != table.io.properties:
        table = copy.copy(table)
        load = require("pyiceberg.io", "iceberg").load_file_io
        table.io = load(properties, table.metadata_location)
    return table


def is_within_reach(table: Any) -> bool:
    """Whether the engine can read its files, and need not leave that to PyIceberg."""
    location = engine_path(table.location())
    options = store_options.from_pyiceberg(location, table.io.properties)
    return store_options.engine_reaches(location, options) and not (
        store_options.needs_pyiceberg(table.io.properties)
        or table.metadata.properties.get("write.format.default", "parquet").lower() != "parquet"
        or table.catalog.supports_server_side_planning()
    )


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
    return static_table(Place(name, storage_options))


def snapshot_of(table: Any) -> Snapshot:
    """A PyIceberg table's current snapshot."""
    return IcebergSnapshot.of(table, Choice())
