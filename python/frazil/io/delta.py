"""Delta Lake tables, through `deltalake`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.io.plugins import register_io_source, stream_frames
from frazil.io.pyarrow_dataset import scan_pyarrow_dataset

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.io.sources import StorageOptions
    from frazil.lazyframe import LazyFrame


def scan_delta(
    source: Any,
    *,
    version: int | str | datetime | None = None,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    delta_table_options: dict[str, Any] | None = None,
    use_pyarrow: bool = False,
    pyarrow_options: dict[str, Any] | None = None,
) -> LazyFrame:
    """A query over a Delta table, by path or as a `DeltaTable`, as it is now or at `version`."""
    refuse_unbuilt("scan_delta", credential_provider=credential_provider not in (None, "auto"))
    deltalake = require("deltalake", "deltalake")
    require("pyarrow", "deltalake")
    table = source
    if not isinstance(source, deltalake.DeltaTable):
        if "://" not in os.fspath(source):
            os.stat(os.path.expanduser(source))  # For its FileNotFoundError.
        options = delta_table_options or {}
        table = deltalake.DeltaTable(
            os.path.expanduser(source), storage_options=storage_options, **options
        )
    if version is not None:
        table.load_as_version(version)
    try:
        return scan_pyarrow_dataset(table.to_pyarrow_dataset(**pyarrow_options or {}))
    except deltalake.exceptions.DeltaProtocolError:
        if use_pyarrow or pyarrow_options:
            raise

    # Deletion vectors and column mapping need deltalake's own reader.
    def read(columns: list[str] | None, *_: object) -> Iterator[DataFrame]:
        return stream_frames(table.scan(columns=columns))

    schema = _core.import_schema(table.schema().to_arrow().__arrow_c_schema__())
    return register_io_source(read, schema=schema, explain_name="delta")


def read_delta(
    source: Any,
    *,
    version: int | str | datetime | None = None,
    columns: list[str] | None = None,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    delta_table_options: dict[str, Any] | None = None,
    use_pyarrow: bool = False,
    pyarrow_options: dict[str, Any] | None = None,
) -> DataFrame:
    """The rows of a Delta table."""
    keywords = dict(locals())
    del keywords["columns"]
    query = scan_delta(**keywords)
    return (query if columns is None else query.select(columns)).collect()


def write(query: LazyFrame, keywords: dict[str, Any]) -> Any:
    """Run the query into `keywords["target"]`; or for a merge, return deltalake's builder."""
    from frazil.io.stored_types import with_common_types

    mode, target, storage = keywords["mode"], keywords["target"], keywords["storage_options"]
    check_choice("mode", mode, ("error", "append", "overwrite", "ignore", "merge"))
    provider = keywords["credential_provider"]
    refuse_unbuilt("sink_delta", credential_provider=provider not in (None, "auto"))
    for name, dtype in query.collect_schema().items():
        if dtype in (dt.Time, dt.Duration, dt.Null, dt.Object):
            raise TypeError(f"Delta has no type for column {name!r}, which is {dtype}")
    deltalake = require("deltalake", "deltalake")
    is_table = isinstance(target, deltalake.DeltaTable)
    target = target if is_table else os.path.expanduser(target)
    rows = with_common_types(query).collect_batches(
        engine=keywords.get("engine", "auto"), optimizations=keywords.get("optimizations")
    )
    if mode != "merge":
        options = keywords["delta_write_options"] or {}
        return deltalake.write_deltalake(
            target, rows, mode=mode, storage_options=storage, **options
        )
    if keywords["delta_merge_options"] is None:
        raise ValueError("mode 'merge' needs `delta_merge_options`, with a `predicate` at least")
    table = target if is_table else deltalake.DeltaTable(target, storage_options=storage)
    return table.merge(rows, **keywords["delta_merge_options"])
