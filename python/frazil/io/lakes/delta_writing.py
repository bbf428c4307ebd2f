"""Writing Delta Lake tables."""

from __future__ import annotations

import functools
import os
from typing import Any

from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.interop import exact
from frazil.io.lakes.delta_reading import open_table, schema_of
from frazil.io.options import as_list
from frazil.io.stored_types import StoredRows
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Place, hidden_in_errors


def write(query: LazyFrame, keywords: dict[str, Any]) -> Any:
    """Run the query into `keywords["target"]`; or for a merge, return deltalake's builder."""
    target = keywords["target"]
    with hidden_in_errors(
        target, keywords["storage_options"], getattr(target, "_storage_options", 0)
    ):
        return _write(query, keywords)


def _write(query: LazyFrame, keywords: dict[str, Any]) -> Any:
    mode, target, storage = keywords["mode"], keywords["target"], keywords["storage_options"]
    check_choice("mode", mode, ("error", "append", "overwrite", "ignore", "merge"))
    provider = keywords["credential_provider"]
    refuse_unbuilt("sink_delta", credential_provider=provider not in (None, "auto"))
    empty = query.clear().collect()
    for column in empty:
        if column.dtype in (dt.Null, dt.Object) or any(
            leaf.dtype in (dt.Time, dt.Duration) for leaf in exact.leaves(column)
        ):
            raise TypeError(
                f"Delta has no type for column {column.name!r}, which is {column.dtype}"
            )
    if mode == "merge" and keywords["delta_merge_options"] is None:
        raise ValueError("mode 'merge' needs `delta_merge_options`, with a `predicate` at least")
    options = keywords["delta_write_options"] or {}
    deltalake = require("deltalake", "deltalake")
    require("pyarrow", "deltalake")
    table = target
    if not isinstance(target, deltalake.DeltaTable):
        target = os.path.expanduser(target)
        exists = mode == "merge" or deltalake.DeltaTable.is_deltatable(target, storage)
        table = open_table(Place(target, storage), None, {}) if exists else None
    # deltalake casts to the table's types, and cuts off what does not fit them.
    keeps_types = table is not None and options.get("schema_mode") != "overwrite"
    keys = options.get("partition_by") or (table.metadata().partition_columns if table else [])
    parts = query.collect_batches(
        engine=keywords["engine"], optimizations=keywords["optimizations"]
    )
    checked = map(functools.partial(_with_checked_keys, keys=as_list(keys)), parts)
    rows = StoredRows(empty, checked, "Delta", schema_of(table) if keeps_types else {})
    with rows.raising_own_errors():
        if mode == "merge":
            return table.merge(rows.reader, **keywords["delta_merge_options"])
        return deltalake.write_deltalake(
            table or target, rows.reader, mode=mode, storage_options=storage, **options
        )


def _with_checked_keys(frame: DataFrame, keys: list[str]) -> DataFrame:
    for key in keys:
        if key in frame and frame[key].dtype in (dt.String, dt.Categorical, dt.Enum):
            texts = frame[key].cast(dt.String)
            nulls = texts.filter(texts.is_in(["", "__HIVE_DEFAULT_PARTITION__"]))
            exact.refuse_any(nulls, "a Delta partition", "it would be read as null, so replace it")
    return frame
