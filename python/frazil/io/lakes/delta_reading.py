"""Delta Lake tables, through `deltalake`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from frazil import _core
from frazil._extras import require
from frazil._keywords import refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.io.lakes.snapshot import DataFile, Snapshot
from frazil.io.plugins import register_io_source, stream_frames
from frazil.io.pyarrow_dataset import DatasetScan
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Place, guarded, hidden_in_errors
from frazil.storage.files import StorageOptions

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
    options = delta_table_options or {}
    if isinstance(source, deltalake.DeltaTable):
        # A table of our own, since the caller's must not travel in time, and may move on.
        place = Place(source.table_uri, source._storage_options or storage_options)
        version, options = source.version() if version is None else version, {}
    else:
        place = Place(os.path.expanduser(source), storage_options)
        if "://" not in place.url:
            os.stat(place.url)  # For its FileNotFoundError.
    with hidden_in_errors(place.url, place.options):
        scan = DeltaScan(
            open_table(place, version, options), place, use_pyarrow, pyarrow_options or {}
        )
    return register_io_source(scan.read, schema=scan.schema, explain_name="delta")


def open_table(place: Place, version: Any, options: dict[str, Any]) -> Any:
    is_number = isinstance(version, int)
    options = options | ({"version": version} if is_number else {})
    deltalake = require("deltalake", "deltalake")
    table = deltalake.DeltaTable(place.url, storage_options=place.options or None, **options)
    if version is not None and not is_number:
        table.load_as_version(version)
    return table


def schema_of(table: Any) -> dict[str, Any]:
    return _core.import_schema(table.schema().to_arrow().__arrow_c_schema__())


class DeltaScan:
    """One version of a table. It pickles as the way to open that again."""

    _table: Any = None
    _files: DatasetScan | None = None

    def __init__(
        self, table: Any, place: Place, needs_pyarrow: bool, pyarrow_options: dict[str, Any]
    ) -> None:
        self._place, self._version = Place(table.table_uri, place.options), table.version()
        self._needs_pyarrow, self._pyarrow_options = needs_pyarrow, pyarrow_options
        self._use(table)
        self.schema = schema_of(table) if self._files is None else self._files.schema

    def __getstate__(self) -> dict[str, Any]:
        options = self._pyarrow_options
        systems = [options["filesystem"]] if options.get("filesystem") else []
        options = guarded(options, systems, "a Delta scan with a `filesystem`")
        return vars(self) | {"_table": None, "_files": None, "_pyarrow_options": options}

    def _use(self, table: Any) -> None:
        from deltalake.exceptions import DeltaProtocolError

        try:
            self._files = DatasetScan(_dataset(table, self._pyarrow_options), True, None)
        except DeltaProtocolError:  # Deletion vectors and column mapping need its own reader.
            if self._needs_pyarrow or self._pyarrow_options:
                raise
        self._table = table

    def read(self, columns: list[str] | None, *request: Any) -> Iterator[DataFrame]:
        """As `register_io_source` calls it."""
        with hidden_in_errors(self._place.url, self._place.options):
            if self._table is None:
                self._use(open_table(self._place, self._version, {}))
            if self._files is None:
                yield from stream_frames(self._table.scan(columns=columns))
            else:
                yield from self._files.read(columns, *request)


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
    query = scan_delta(
        source,
        version=version,
        storage_options=storage_options,
        credential_provider=credential_provider,
        delta_table_options=delta_table_options,
        use_pyarrow=use_pyarrow,
        pyarrow_options=pyarrow_options,
    )
    return (query if columns is None else query.select(columns)).collect()


def snapshot_of(table: Any) -> Snapshot:
    """A `DeltaTable` at the version that it has loaded."""
    adds = DataFrame(table.get_add_actions())
    root = table.table_uri.removeprefix("file://").rstrip("/")
    files = [
        DataFile(
            f"{root}/{unquote(add['path'])}",
            add["size_bytes"],
            add["num_records"],
            add.get("partition") or {},
            (),
            add["path"],
        )
        for add in adds.iter_rows(named=True)
    ]
    options = dict(table._storage_options or {})
    return Snapshot(table.table_uri, table.version(), schema_of(table), options, files)
