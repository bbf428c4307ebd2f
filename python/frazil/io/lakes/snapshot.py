"""One version of a Delta or Iceberg table: its files, and queries over them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from frazil.combine import concat
from frazil.functions import lit
from frazil.io.parquet import scan_parquet
from frazil.lazyframe import LazyFrame


class DataFile(NamedTuple):
    """A live file of a snapshot."""

    path: str  # A whole path or URL, as the engine opens it.
    size: int
    rows: int | None  # With the deleted ones. None if Delta's log does not say.
    # By column for Delta. For Iceberg, by partition field and as its manifests store them.
    partition: dict[str, Any]
    # Names its deletion vector or delete files: empty without any, and different if they change.
    deletes: tuple[Hashable, ...]
    entry: Any  # Delta: the path as the log spells it. Iceberg: PyIceberg's DataFile.


class Snapshot:
    """A table as it was at one commit."""

    def __init__(
        self,
        location: str,
        version: int | None,
        schema: dict[str, Any],
        storage_options: dict[str, Any],
        files: list[DataFile],
    ) -> None:
        self.location, self.version, self.schema = location, version, schema
        self.storage_options, self.files = storage_options, files

    def scan(
        self, files: Sequence[DataFile] | None = None, *, file_column: str | None = None
    ) -> LazyFrame:
        """The live rows of these files, in their order. `file_column` gives each row's `path`."""

        def rows_of(file: DataFile) -> LazyFrame:
            keys = {
                k: lit(v, self.schema[k]) for k, v in file.partition.items() if k in self.schema
            }
            rows = scan_parquet(file.path, glob=False, storage_options=self.storage_options)
            rows = rows.with_columns(**keys if isinstance(file.entry, str) else {})
            return rows.with_columns(**{file_column: lit(file.path)} if file_column else {})

        empty = LazyFrame(schema=self.schema | ({file_column: str} if file_column else {}))
        parts = map(rows_of, self.files if files is None else files)
        return concat([empty, *parts], how="diagonal_relaxed")
