"""Delta Lake tables, through `deltalake`."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil import datatypes as dt
from frazil._extras import require
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.interop import exact
from frazil.io.options import as_list
from frazil.io.plugins import register_io_source, stream_frames
from frazil.io.pyarrow_dataset import DatasetScan
from frazil.io.stored_types import StoredRows

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.io.sources import StorageOptions
    from frazil.lazyframe import LazyFrame

_READ_OPTIONS = ("dictionary_columns", "binary_type", "list_type")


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
    if isinstance(source, deltalake.DeltaTable):
        # A table of our own, since the caller's must not travel in time, and may move on.
        storage_options = source._storage_options or storage_options
        version = source.version() if version is None else version
        table = _open(source.table_uri, version, storage_options, {})
    else:
        path = os.path.expanduser(source)
        if "://" not in path:
            os.stat(path)  # For its FileNotFoundError.
        table = _open(path, version, storage_options, delta_table_options or {})
    scan = DeltaScan(table, use_pyarrow, pyarrow_options or {})
    return register_io_source(scan.read, schema=scan.schema, explain_name="delta")


def _open(uri: str, version: Any, storage_options: StorageOptions, options: dict[str, Any]) -> Any:
    is_number = isinstance(version, int)
    options = options | ({"version": version} if is_number else {})
    deltalake = require("deltalake", "deltalake")
    table = deltalake.DeltaTable(uri, storage_options=storage_options, **options)
    if version is not None and not is_number:
        table.load_as_version(version)
    return table


def _schema_of(table: Any) -> dict[str, Any]:
    return _core.import_schema(table.schema().to_arrow().__arrow_c_schema__())


class DeltaScan:
    """One version of a table."""

    def __init__(self, table: Any, needs_pyarrow: bool, pyarrow_options: dict[str, Any]) -> None:
        from deltalake.exceptions import DeltaProtocolError

        self._table = table
        self._files: DatasetScan | None = None
        try:
            self._files = DatasetScan(_dataset(table, pyarrow_options), True, None)
        except DeltaProtocolError:  # Deletion vectors and column mapping need its own reader.
            if needs_pyarrow or pyarrow_options:
                raise
        self.schema = _schema_of(table) if self._files is None else self._files.schema

    def read(self, columns: list[str] | None, *request: Any) -> Iterator[DataFrame]:
        """As `register_io_source` calls it."""
        if self._files is None:
            return stream_frames(self._table.scan(columns=columns))
        return self._files.read(columns, *request)


def _dataset(table: Any, options: dict[str, Any]) -> Any:
    import pyarrow.dataset as ds

    given = options.get("parquet_read_options") or {}
    if not isinstance(given, dict):
        given = {name: getattr(given, name) for name in _READ_OPTIONS if hasattr(given, name)}
    # Spark's INT96 would else wrap around outside the years that nanoseconds reach.
    reading = ds.ParquetReadOptions(**given | {"coerce_int96_timestamp_unit": "us"})
    return table.to_pyarrow_dataset(**options | {"parquet_read_options": reading})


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
        table = _open(target, None, storage, {}) if exists else None
    # deltalake casts to the table's types, and cuts off what does not fit them.
    keeps_types = table is not None and options.get("schema_mode") != "overwrite"
    keys = options.get("partition_by") or (table.metadata().partition_columns if table else [])
    parts = query.collect_batches(
        engine=keywords.get("engine", "auto"), optimizations=keywords.get("optimizations")
    )
    checked = map(functools.partial(_with_checked_keys, keys=as_list(keys)), parts)
    rows = StoredRows(empty, checked, "Delta", _schema_of(table) if keeps_types else {})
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
