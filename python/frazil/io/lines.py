"""Reading text files a line to a row."""

from __future__ import annotations

from typing import Any

from frazil._forwarding import forwarded_to
from frazil.dataframe import DataFrame
from frazil.io import sources
from frazil.io.sources import Source
from frazil.lazyframe import LazyFrame
from frazil.storage.files import StorageOptions


@forwarded_to(sources.scan, "lines")
def scan_lines(
    source: Source,
    *,
    name: str = "line",
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    glob: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    encoding: str | None = None,
) -> LazyFrame:
    """A query with one String column, of the files' lines without their LF or CRLF."""


@forwarded_to(sources.read, "lines")
def read_lines(
    source: Source,
    *,
    name: str = "line",
    n_rows: int | None = None,
    row_index_name: str | None = None,
    row_index_offset: int = 0,
    glob: bool = True,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    include_file_paths: str | None = None,
    encoding: str | None = None,
) -> DataFrame:
    """One String column, of the files' lines without their LF or CRLF."""
