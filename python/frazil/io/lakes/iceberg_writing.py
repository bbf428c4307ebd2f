"""Writing Iceberg tables."""

from __future__ import annotations

from typing import Any

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.io.iceberg import _filtered
from frazil.io.lakes.iceberg_reading import find_catalog, hiding_secrets, load_table
from frazil.io.stored_types import StoredRows
from frazil.lazyframe import LazyFrame
from frazil.storage.files import StorageOptions


def delete_iceberg(target: Any, predicate: Expr, *, storage_options: StorageOptions = None) -> None:
    """Remove the rows where `predicate` is true, in one commit that rewrites their files."""
    with hiding_secrets(target, None, storage_options):
        _delete(load_table(target, None, storage_options), predicate)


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
    with hiding_secrets(keywords["target"], keywords["catalog"], keywords["storage_options"]):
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
        catalog = find_catalog(keywords["catalog"], keywords["storage_options"])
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
