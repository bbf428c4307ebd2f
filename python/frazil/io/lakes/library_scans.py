"""Scans in which the libraries read the rows, for tables that the engine cannot reach itself."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from frazil import _core
from frazil._extras import require
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.io.lakes.delta_opening import open_table, schema_of
from frazil.io.lakes.iceberg_snapshot import Choice, row_filter_of, static_table
from frazil.io.plugins import stream_frames
from frazil.io.pyarrow_dataset import DatasetScan
from frazil.storage.credentials import Place, guarded, hidden_in_errors

_READ_OPTIONS = ("dictionary_columns", "binary_type", "list_type")


class DeltaScan:
    """One version of a table. It pickles as the way to open that again."""

    _table: Any = None
    _files: DatasetScan | None = None

    def __init__(
        self, table: Any, place: Place, needs_pyarrow: bool, pyarrow_options: dict[str, Any]
    ) -> None:
        self._place, self._version = Place(table.table_uri, place.options), table.version()
        self._needs_pyarrow, self._pyarrow_options = needs_pyarrow, pyarrow_options
        require("pyarrow", "deltalake")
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


class IcebergScan:
    """A snapshot of a table, or what was appended between two. It pickles without its catalog."""

    def __init__(self, table: Any, choice: Choice) -> None:
        self._place, self._choice = Place(table.metadata_location, table.io.properties), choice
        self._whole = choice.scan_of(table)
        self.schema = _core.import_schema(self._whole.projection().as_arrow().__arrow_c_schema__())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_whole": None}

    def read(
        self, columns: list[str] | None, predicate: Expr | None, n_rows: int | None, _: object
    ) -> Iterator[DataFrame]:
        """As `register_io_source` calls it."""
        with hidden_in_errors(self._place.url, self._place.options):
            if self._whole is None:
                self._whole = self._choice.scan_of(static_table(self._place))
            scan = self._whole.update(selected_fields=tuple(columns or "*"), limit=n_rows)
            # PyIceberg filters by the current schema, which an older snapshot may not have.
            sends_filter = self._choice.uses_filter and self._choice.snapshot_id is None
            if (
                rows := row_filter_of(predicate if sends_filter else None, self.schema)
            ) is not None:
                scan = scan.filter(rows)
            yield from stream_frames(scan.to_arrow_batch_reader())
