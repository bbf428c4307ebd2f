"""Reading Arrow IPC. Each reader takes files and streams alike."""

from __future__ import annotations

from typing import Any, Literal

from frazil._forwarding import forwarded_to
from frazil.dataframe import DataFrame
from frazil.datatypes import DataType
from frazil.io import sources
from frazil.io.sources import Columns, SchemaMode, Source, Types
from frazil.lazyframe import LazyFrame
from frazil.storage.files import StorageOptions


@forwarded_to(sources.scan, "ipc")
def scan_ipc(
    source: Source,
    *,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    glob: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    hive_partitioning: bool | None = None,
    hive_schema: Types = None,
    try_parse_hive_dates: bool = True,
    include_file_paths: str | None = None,
    missing_columns: Literal["insert", "raise"] = "raise",
    extra_columns: Literal["ignore", "raise"] = "raise",
    schema: Types = None,
    schema_mode: SchemaMode = "strict",
) -> LazyFrame:
    """A query that starts from Arrow IPC (Feather) files."""


@forwarded_to(sources.read, "ipc")
def read_ipc(
    source: Source,
    *,
    columns: Columns = None,
    n_rows: int | None = None,
    use_pyarrow: bool = False,
    storage_options: StorageOptions = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    schema_mode: SchemaMode = "strict",
) -> DataFrame:
    """The rows of Arrow IPC (Feather) files."""


@forwarded_to(sources.read, "ipc")
def read_ipc_stream(
    source: Source,
    *,
    columns: Columns = None,
    n_rows: int | None = None,
    use_pyarrow: bool = False,
    storage_options: StorageOptions = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
) -> DataFrame:
    """The rows of an Arrow IPC stream."""


def read_ipc_schema(source: Source) -> dict[str, DataType]:
    """The names and types of an Arrow IPC file's columns."""
    return dict(scan_ipc(source).collect_schema())
