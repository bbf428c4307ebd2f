"""Iceberg tables, through PyIceberg."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from frazil import _core
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr
from frazil.io.plugins import register_io_source, stream_frames

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.io.conditions import Condition
    from frazil.io.sources import StorageOptions
    from frazil.lazyframe import LazyFrame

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
    table = _load(source, catalog, storage_options)
    is_incremental = (from_snapshot_id_exclusive, to_snapshot_id_inclusive) != (None, None)
    if not is_incremental:
        if snapshot_id is not None and table.snapshot_by_id(snapshot_id) is None:
            raise ValueError(f"the Iceberg table has no snapshot {snapshot_id}")
        whole = table.scan(snapshot_id=snapshot_id)
    elif snapshot_id is None:
        whole = table.incremental_append_scan(
            from_snapshot_id_exclusive=from_snapshot_id_exclusive,
            to_snapshot_id_inclusive=to_snapshot_id_inclusive,
        )
    else:
        raise ValueError("`snapshot_id` cannot be combined with a range of snapshots")
    schema = _core.import_schema(whole.projection().as_arrow().__arrow_c_schema__())

    def read(
        columns: list[str] | None, predicate: Expr | None, n_rows: int | None, _: object
    ) -> Iterator[DataFrame]:
        # PyIceberg filters by the current schema, which an older snapshot may not have.
        wanted = predicate if use_pyiceberg_filter and snapshot_id is None else None
        scan = whole.update(selected_fields=tuple(columns or "*"), limit=n_rows)
        return stream_frames(_filtered(scan, wanted, schema).to_arrow_batch_reader())

    return register_io_source(read, schema=schema, explain_name="iceberg")


def _filtered(scan: Any, predicate: Expr | None, schema: Mapping[str, Any]) -> Any:
    """A scan that has at least the rows that pass."""
    from frazil.io.conditions import translate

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
    from frazil.dataframe import DataFrame

    reading = require("pyiceberg.io.pyarrow", "iceberg")
    table = _load(target, None, storage_options)
    stored = table.schema().as_arrow()
    schema = _core.import_schema(stored.__arrow_c_schema__())
    if not predicate.meta.is_row_separable(schema=schema):
        raise InvalidOperationError("`predicate` must test each row by itself")
    DataFrame(schema=schema).remove(predicate)
    whole = table.scan()
    files = reading.ArrowScan(table.metadata, table.io, table.schema(), whole.row_filter)
    with table.transaction() as transaction:
        replaced = []
        for task in _filtered(whole, predicate, schema).plan_files():
            rows = DataFrame(files.to_table([task]))
            kept = rows.remove(predicate)
            if kept.height < rows.height:
                replaced.append(task.file)
            if 0 < kept.height < rows.height:
                transaction.append(kept.to_arrow().cast(stored))
        if replaced:
            with transaction.update_snapshot().overwrite() as snapshot:
                for file in replaced:
                    snapshot.delete_data_file(file)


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
    from frazil.dataframe import DataFrame
    from frazil.io.stored_types import with_common_types

    _check_write(keywords)
    require("pyiceberg", "iceberg")
    pyarrow = require("pyarrow", "iceberg")
    query = with_common_types(query)
    schema = query.clear().collect().to_arrow().schema
    table = keywords["target"]
    if isinstance(table, str):
        catalog = _catalog(keywords["catalog"], keywords["storage_options"])
        if keywords["create_namespace_if_not_exists"]:
            catalog.create_namespace_if_not_exists(table.rpartition(".")[0])
        if keywords["create_if_not_exists"]:
            catalog.create_table_if_not_exists(table, schema)
        table = catalog.load_table(table)
    parts = (part.to_arrow() for part in query.collect_batches(engine=keywords["engine"]))
    batches = (batch for part in parts for batch in part.to_batches())
    rows = pyarrow.RecordBatchReader.from_batches(schema, batches)
    # PyIceberg streams only into a table without partitions.
    rows = rows if table.spec().is_unpartitioned() else rows.read_all()
    options = {"snapshot_properties": keywords["snapshot_properties"] or {}}
    with table.transaction() as transaction:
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
