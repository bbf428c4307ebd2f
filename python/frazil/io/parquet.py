"""Reading Parquet files. docs/files.md explains the keywords."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from frazil import _core
from frazil._forwarding import forwarded_to
from frazil.dataframe import DataFrame
from frazil.io import sources
from frazil.io.options import ScanCastOptions
from frazil.io.sources import Columns, SchemaMode, Source, Types
from frazil.io.widening import read_widening
from frazil.lazyframe import LazyFrame
from frazil.schema import Schema
from frazil.storage.files import StorageOptions


def _read(keywords: dict[str, Any]) -> DataFrame:
    if not keywords["use_pyarrow"]:
        return read_widening(partial(sources.scan, "parquet"), keywords, is_text=False)
    from frazil.io import through_pyarrow

    return through_pyarrow.read_parquet(keywords)


@forwarded_to(sources.scan, "parquet")
def scan_parquet(
    source: Source,
    *,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    parallel: str = "auto",
    use_statistics: bool = True,
    hive_partitioning: bool | None = None,
    glob: bool = True,
    hidden_file_prefix: str | Sequence[str] | None = None,
    schema: Types = None,
    hive_schema: Types = None,
    try_parse_hive_dates: bool = True,
    low_memory: bool = False,
    cache: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    missing_columns: Literal["insert", "raise"] = "raise",
    extra_columns: Literal["ignore", "raise"] = "raise",
    cast_options: ScanCastOptions | None = None,
    decryption: Any = None,
    schema_mode: SchemaMode = "strict",
) -> LazyFrame:
    """A query that starts from Parquet files."""


@forwarded_to(_read)
def read_parquet(
    source: Source,
    *,
    columns: Columns = None,
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    parallel: str = "auto",
    use_statistics: bool = True,
    hive_partitioning: bool | None = None,
    glob: bool = True,
    schema: Types = None,
    hive_schema: Types = None,
    try_parse_hive_dates: bool = True,
    low_memory: bool = False,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    use_pyarrow: bool = False,
    pyarrow_options: dict[str, Any] | None = None,
    memory_map: bool = True,
    include_file_paths: str | None = None,
    missing_columns: Literal["insert", "raise"] = "raise",
    decryption: Any = None,
    extra_columns: Literal["ignore", "raise"] = "raise",
    schema_mode: SchemaMode = "strict",
) -> DataFrame:
    """The rows of Parquet files."""


def read_parquet_schema(source: Source) -> Schema:
    """The names and types of a Parquet file's columns."""
    return scan_parquet(source).collect_schema()


def read_parquet_metadata(
    source: Source, storage_options: StorageOptions = None, credential_provider: Any = "auto"
) -> dict[str, str]:
    """The key-value pairs in a Parquet file's footer."""
    keywords = {
        "source": source,
        "storage_options": storage_options,
        "credential_provider": credential_provider,
    }
    inputs = sources.engine_sources(keywords)
    sources.check_storage("read_parquet_metadata", keywords)
    return _core.parquet_metadata(inputs, keywords)
