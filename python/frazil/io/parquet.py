"""Reading Parquet files. docs/files.md explains the keywords."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from frazil import _core
from frazil._docstrings import with_arguments_of
from frazil._forwarding import forwarded_to
from frazil.dataframe import DataFrame
from frazil.io import sources
from frazil.io.csv import read_csv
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


@with_arguments_of(read_csv)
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
    """The rows of Parquet files.

    Args:
        source: A path, folder, glob or URL, bytes, a file object, or a list of these.
        parallel, low_memory: Accepted as in Polars; they change nothing.
        use_statistics: Let a filter skip the parts of a file whose bounds rule them out.
        hive_partitioning: Make columns of the folders that are named `key=value`. By default it
            does when the source is one folder.
        schema: The names and types that the files must have; by default, the first file's.
        hive_schema: The types of all the folders' keys, which are otherwise inferred.
        try_parse_hive_dates: Infer dates and datetimes for those keys too.
        use_pyarrow, pyarrow_options: Read with `pyarrow.parquet.read_table` instead, and its
            further keywords.
        memory_map: Passed to pyarrow with `use_pyarrow`. Otherwise it changes nothing.
        decryption: Not built: anything but None raises NotImplementedError.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> sales.write_parquet("sales.parquet")
        >>> pl.read_parquet("sales.parquet").rows()
        [('east', 3), ('west', 5)]
        >>> pl.read_parquet("sales.parquet", columns=["amount"], n_rows=1).rows()
        [(3,)]
    """


@with_arguments_of(read_parquet)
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
    """A query that starts from Parquet files.

    It reads only the columns, files and row groups that the query needs.

    Args:
        hidden_file_prefix: Leave out the files whose names start with this, or with one of these.
        cache: Accepted as in Polars; it changes nothing.
        cast_options: A `ScanCastOptions`, with the ways in which a file's types may differ from the
            scan's.

    Examples:
        >>> sales = pl.DataFrame({"year": [2024, 2025, 2025], "amount": [3, 5, 8]})
        >>> sales.write_parquet("sales", partition_by="year")
        >>> pl.scan_parquet("sales").filter(year=2025).select("amount").collect().rows()
        [(5,), (8,)]
    """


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
