"""Writing, upserting, deleting from and compacting an Iceberg table."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from frazil import datatypes as dt
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.exceptions import SchemaError
from frazil.expr import Expr
from frazil.io.lakes import changes, fitting
from frazil.io.lakes.iceberg_expressions import from_filter
from frazil.io.lakes.iceberg_reading import find_catalog, hiding_secrets, load_table
from frazil.io.lakes.iceberg_target import IcebergTarget
from frazil.io.lakes.target_access import reloaded
from frazil.io.stages import staged
from frazil.io.stored_types import to_arrow
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.options import should_optimize


def write(query: LazyFrame, keywords: Mapping[str, Any]) -> DataFrame:
    """Run the query into `keywords["target"]` as one commit, and return the new metadata's path."""
    _check_write(keywords)
    mode, given = keywords["mode"], fitting.common_schema(query.collect_schema())
    on = changes.upsert_keys(mode, keywords["on"], given)
    optimize = should_optimize(keywords["engine"], keywords["optimizations"])
    with (
        staged(keywords, optimize) as stages,
        _reaching(keywords["target"], keywords, given) as table,
    ):
        evolve = {"merge": _merge_schema, "overwrite": _replace_schema}.get(keywords["schema_mode"])
        target = IcebergTarget(table, keywords, evolve and functools.partial(evolve, given=given))
        # In an upsert, a missing column would put nulls in the place of values.
        cure = "pass schema_mode='merge' to add it"
        fitting.check_fields(given, target.schema, may_lack=mode != "upsert", cure=cure)
        _check_kinds(given, target.schema)
        rows = fitting.fitted(query, target.schema, "Iceberg")
        with changes.changing(target, stages, query) as change:
            if mode == "append":
                change.append(rows)
            elif mode == "upsert":
                change.upsert(rows, on)
            elif keywords["partition_overwrite"] is None:
                change.overwrite(rows, _selected(keywords["overwrite_filter"], target))
            elif table.spec().is_unpartitioned():
                raise ValueError("`partition_overwrite` needs a table with partitions")
            else:
                change.overwrite_partitions(rows)
        written = change.table
    assert isinstance(written, IcebergTarget)
    return DataFrame({"metadata_path": [written.metadata_location]})


def delete(keywords: Mapping[str, Any]) -> None:
    """The work of `delete_iceberg`."""
    with staged(keywords) as stages, _reaching(keywords["target"], keywords) as latest:
        target = IcebergTarget(latest, keywords)
        with changes.changing(target, stages) as change:
            change.delete(changes.where(keywords["predicate"], target.schema))


def compact(keywords: Mapping[str, Any]) -> None:
    """The work of `compact_iceberg`."""
    with staged(keywords) as stages, _reaching(keywords["table"], keywords) as latest:
        with changes.changing(IcebergTarget(latest, keywords), stages) as change:
            change.compact(keywords["target_file_size"])


@contextmanager
def _reaching(
    target: Any, keywords: Mapping[str, Any], given: Mapping[str, Any] | None = None
) -> Iterator[Any]:
    """A table of our own, as it is now. The caller's is brought up to date afterwards."""
    catalog, options = keywords["catalog"], keywords["storage_options"]
    with hiding_secrets(target, catalog, options):
        if given is not None and isinstance(target, str) and keywords["create_if_not_exists"]:
            catalog, schema = find_catalog(catalog, options), _arrow_schema(given)
            if keywords["create_namespace_if_not_exists"]:
                catalog.create_namespace_if_not_exists(target.rpartition(".")[0])
            catalog.create_table_if_not_exists(target, schema)
        table = load_table(target, catalog, options)
        with hiding_secrets(table, None, None):
            try:
                yield reloaded(table, options)
            finally:
                if table is target:
                    with suppress(Exception):  # That would be taken for a failed write.
                        latest = reloaded(table, None)
                        table.metadata = latest.metadata
                        table.metadata_location = latest.metadata_location


def _check_write(keywords: Mapping[str, Any]) -> None:
    check_choice("mode", keywords["mode"], ("append", "overwrite", "upsert"))
    check_choice("schema_mode", keywords["schema_mode"], (None, "merge", "overwrite"))
    check_choice("partition_overwrite", keywords["partition_overwrite"], (None, "dynamic"))
    partial = [
        name for name in ("overwrite_filter", "partition_overwrite") if keywords[name] is not None
    ]
    if partial and keywords["mode"] != "overwrite":
        raise ValueError(f"`{partial[0]}` needs mode='overwrite'")
    if len(partial) > 1:
        raise ValueError("`overwrite_filter` and `partition_overwrite` cannot both be given")
    if keywords["schema_mode"] == "overwrite" and (partial or keywords["mode"] != "overwrite"):
        raise ValueError("schema_mode='overwrite' needs mode='overwrite', of the whole table")
    if keywords["create_namespace_if_not_exists"] and not keywords["create_if_not_exists"]:
        raise ValueError("`create_namespace_if_not_exists` needs `create_if_not_exists`")


def _arrow_schema(given: Mapping[str, Any]) -> Any:
    for name, dtype in given.items():
        for leaf in fitting.leaf_types(dtype):
            if leaf in (dt.Null, dt.Object, dt.Duration):
                raise TypeError(f"Iceberg has no type for column {name!r}, which has {leaf}")
    return to_arrow(DataFrame(schema=given)).schema


def _merge_schema(transaction: Any, given: Mapping[str, Any]) -> None:
    stored = transaction.table_metadata.schema().column_names
    typed = {name: dtype for name, dtype in given.items() if dtype != dt.Null or name not in stored}
    transaction.update_schema().union_by_name(_arrow_schema(typed)).commit()


def _replace_schema(transaction: Any, given: Mapping[str, Any]) -> None:
    metadata = transaction.table_metadata
    if metadata.spec().fields or metadata.sort_order_by_id(metadata.default_sort_order_id).fields:
        raise NotImplementedError(
            "schema_mode='overwrite' is not supported for a table with partitions or a sort order"
        )
    with transaction.update_schema() as update:
        update.set_identifier_fields()
        for field in metadata.schema().fields:
            update.delete_column((field.name,))
    _merge_schema(transaction, given)


def _check_kinds(given: Mapping[str, Any], stored: Mapping[str, Any]) -> None:
    """Numbers may differ in their type, if each value fits. Nothing else is converted."""
    for path, ours, theirs in fitting.paired_types(dt.Struct(given), dt.Struct(stored), ""):
        if ours in (None, dt.Null) or (ours.is_numeric() and theirs.is_numeric()):
            continue
        if ours != fitting.common_schema({path: theirs})[path]:
            raise SchemaError(
                f"column {path!r} is {ours}, but {theirs} in the table; cast it first"
            )


def _selected(given: Any, target: IcebergTarget) -> changes.Selection | None:
    if given is None:
        return None
    if not isinstance(given, Expr):
        given = from_filter(given, target.stored, target.schema)
    return changes.where(given, target.schema)
