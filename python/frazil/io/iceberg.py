"""Iceberg tables, through PyIceberg."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Literal

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.io.conditions import Condition, translate
from frazil.io.plugins import register_io_source, stream_frames
from frazil.io.stored_types import StoredRows
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import StorageOptions

_TESTS = {
    "eq": "EqualTo", "ne": "NotEqualTo", "lt": "LessThan", "le": "LessThanOrEqual",
    "gt": "GreaterThan", "ge": "GreaterThanOrEqual", "is_in": "In",
    "is_null": "IsNull", "is_not_null": "NotNull",
}  # fmt: skip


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
    with _hiding_secrets(source, catalog, storage_options):
        table = _load(source, catalog, storage_options)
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
                self._whole = self._scan(_load(self._place.url, None, self._place.options))
            scan = self._whole.update(selected_fields=tuple(columns or "*"), limit=n_rows)
            scan = _filtered(scan, predicate if self._sends_filters else None, self.schema)
            yield from stream_frames(scan.to_arrow_batch_reader())


def _filtered(scan: Any, predicate: Expr | None, schema: Mapping[str, Any]) -> Any:
    """A scan that has at least the rows that pass. Stored plans name this function."""

    expressions = require("pyiceberg.expressions", "iceberg")

    def spell(condition: Condition) -> Any:
        # PyIceberg takes a dot for a path into a struct.
        if "." in condition.column:
            return None
        values = () if condition.value is None else (condition.value,)
        return getattr(expressions, _TESTS[condition.test])(condition.column, *values)

    rows = translate(predicate, schema, spell, expressions.And, expressions.Or)
    return scan if rows is None else scan.filter(rows)


def delete_iceberg(target: Any, predicate: Expr, *, storage_options: StorageOptions = None) -> None:
    """Remove the rows where `predicate` is true, in one commit that rewrites their files."""
    with _hiding_secrets(target, None, storage_options):
        _delete(_load(target, None, storage_options), predicate)


def _delete(table: Any, predicate: Expr) -> None:

    reading = require("pyiceberg.io.pyarrow", "iceberg")
    stored = table.schema().as_arrow()
    schema = _core.import_schema(stored.__arrow_c_schema__())
    if not predicate.meta.is_row_separable(schema=schema):
        raise InvalidOperationError("`predicate` must test each row by itself")
    DataFrame(schema=schema).remove(predicate)
    whole = table.scan()
    files = reading.ArrowScan(table.metadata, table.io, table.schema(), whole.row_filter)
    replaced, written = [], []
    for task in _filtered(whole, predicate, schema).plan_files():
        rows = DataFrame(files.to_table([task]))
        kept = rows.remove(predicate)
        if kept.height < rows.height:
            replaced.append(task.file)
        if 0 < kept.height < rows.height:
            # PyIceberg's public way to write files is an append, which would count as new rows.
            survivors = kept.to_arrow().cast(stored)
            written += reading._dataframe_to_data_files(table.metadata, survivors, table.io)
    if replaced:
        with (
            table.transaction() as transaction,
            transaction.update_snapshot().overwrite() as change,
        ):
            for file in replaced:
                change.delete_data_file(file)
            for file in written:
                change.append_data_file(file)


def _hiding_secrets(
    table: Any, catalog: Any, storage_options: StorageOptions
) -> AbstractContextManager[None]:
    holders = catalog, getattr(table, "catalog", None), getattr(table, "io", None)
    properties = (getattr(holder, "properties", None) for holder in holders)
    return hidden_in_errors(table, storage_options, *properties)


def _catalog(catalog: Any, storage_options: StorageOptions) -> Any:
    if catalog is not None and not isinstance(catalog, str):
        return catalog
    return require("pyiceberg.catalog", "iceberg").load_catalog(catalog, **storage_options or {})


def _load(source: Any, catalog: Any, storage_options: StorageOptions) -> Any:
    if not isinstance(source, (str, os.PathLike)):
        return source
    name = os.fspath(source)
    if "/" not in name and not name.endswith(".json"):
        return _catalog(catalog, storage_options).load_table(name)
    tables = require("pyiceberg.table", "iceberg")
    return tables.StaticTable.from_metadata(name, dict(storage_options or {}))


def _check_write(keywords: dict[str, Any]) -> None:
    check_choice("mode", keywords["mode"], ("append", "overwrite"))
    check_choice("schema_mode", keywords["schema_mode"], (None, "merge", "overwrite"))
    check_choice("partition_overwrite", keywords["partition_overwrite"], (None, "dynamic"))
    partial = [
        name for name in ("overwrite_filter", "partition_overwrite") if keywords[name] is not None
    ]
    if partial and keywords["mode"] != "overwrite":
        raise ValueError(f"`{partial[0]}` needs mode='overwrite'")
    if len(partial) > 1:
        raise ValueError("`overwrite_filter` and `partition_overwrite` cannot both be given")
    if keywords["create_namespace_if_not_exists"] and not keywords["create_if_not_exists"]:
        raise ValueError("`create_namespace_if_not_exists` needs `create_if_not_exists`")
    if isinstance(keywords["overwrite_filter"], Expr):
        raise NotImplementedError("`overwrite_filter` must be PyIceberg's expression, or its text")
    # PyIceberg takes how it writes Parquet from the table's properties.
    refuse_unbuilt(
        "sink_iceberg",
        schema_mode=keywords["schema_mode"] == "overwrite",
        compression=keywords["compression"] != "zstd",
        compression_level=keywords["compression_level"] is not None,
        row_group_size=keywords["row_group_size"] is not None,
    )


def write(query: LazyFrame, keywords: dict[str, Any]) -> DataFrame:
    """Run the query into `keywords["target"]` as one commit, and return the new metadata's path."""
    with _hiding_secrets(keywords["target"], keywords["catalog"], keywords["storage_options"]):
        return _write(query, keywords)


def _write(query: LazyFrame, keywords: dict[str, Any]) -> DataFrame:

    _check_write(keywords)
    require("pyiceberg", "iceberg")
    require("pyarrow", "iceberg")
    parts = query.collect_batches(engine=keywords["engine"])
    stored = StoredRows(query.clear().collect(), parts, "Iceberg", {})
    schema = stored.reader.schema
    table = keywords["target"]
    if isinstance(table, str):
        catalog = _catalog(keywords["catalog"], keywords["storage_options"])
        if keywords["create_namespace_if_not_exists"]:
            catalog.create_namespace_if_not_exists(table.rpartition(".")[0])
        if keywords["create_if_not_exists"]:
            catalog.create_table_if_not_exists(table, schema)
        table = catalog.load_table(table)
    options = {"snapshot_properties": keywords["snapshot_properties"] or {}}
    with stored.raising_own_errors(), table.transaction() as transaction:
        # PyIceberg streams only into a table without partitions.
        rows = stored.reader if table.spec().is_unpartitioned() else stored.reader.read_all()
        if keywords["schema_mode"] == "merge":
            transaction.update_schema().union_by_name(schema).commit()
        if keywords["mode"] == "append":
            transaction.append(rows, **options)
        elif keywords["partition_overwrite"]:
            transaction.dynamic_partition_overwrite(rows, **options)
        elif keywords["overwrite_filter"] is not None:
            transaction.overwrite(rows, keywords["overwrite_filter"], **options)
        else:
            transaction.overwrite(rows, **options)
    return DataFrame({"metadata_path": [table.metadata_location]})
