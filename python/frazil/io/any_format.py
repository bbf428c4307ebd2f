"""Readers that tell a file's format themselves."""

from __future__ import annotations

import os
from io import TextIOBase
from typing import Any

from frazil import _core, io
from frazil.dataframe import DataFrame
from frazil.io import sources
from frazil.io.sources import Source
from frazil.lazyframe import LazyFrame

# These have no lazy reader, and take one file.
_EAGER = ("avro", "excel", "ods")


def _prepare(source: Source, options: dict[str, Any]) -> tuple[str, Any]:
    """The format and the source for its reader. `options` gains what the files need."""
    # An open file can be read only once.
    found = sources.contents(source, options, is_text=isinstance(source, TextIOBase))
    path = found[0] if len(found) == 1 and isinstance(found[0], str) else None
    if path is not None and os.path.isdir(os.path.join(path, "_delta_log")):
        return "delta", path
    keywords = {name: options.get(name) for name in ("storage_options", "glob")}
    keywords |= {"source": found, "credential_provider": options.get("credential_provider", "auto")}
    located = sources.engine_sources(keywords)
    sources.check_storage("scan", keywords)
    file_format, is_folder = _core.detect_format(located, keywords)
    if is_folder and file_format in ("csv", "json", "ndjson"):
        options.setdefault("hive_partitioning", True)
    return file_format, found[0] if len(found) == 1 else found


def scan(source: Source, **options: Any) -> LazyFrame:
    """A query that starts from files of any format, which the first of them tells.

    The format is told by the extension, or else by the first bytes. Avro and spreadsheets are read
    at once.

    Args:
        source: A path, folder, glob or URL, bytes, a file object, or a list of these; or a local
            Delta table. Folders named `key=value` become columns.
        **options: The keywords of that format's reader, such as `scan_csv`.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> sales.write_parquet("sales.parquet")
        >>> pl.scan("sales.parquet").filter(pl.col("amount") > 4).collect().rows()
        [('west', 5)]
    """
    file_format, source = _prepare(source, options)
    verb = "read" if file_format in _EAGER else "scan"
    rows: DataFrame | LazyFrame = getattr(io, f"{verb}_{file_format}")(source, **options)
    return rows.lazy()


def read(source: Source, **options: Any) -> DataFrame:
    """The rows of files of any format, which the first of them tells.

    The format is told by the extension, or else by the first bytes.

    Args:
        source: A path, folder, glob or URL, bytes, a file object, or a list of these; or a local
            Delta table. Folders named `key=value` become columns.
        **options: The keywords of that format's reader, such as `read_csv`.

    Examples:
        >>> sales = pl.DataFrame({"shop": ["east", "west"], "amount": [3, 5]})
        >>> sales.write_csv("sales.csv")
        >>> pl.read("sales.csv", n_rows=1).rows()
        [('east', 3)]
        >>> sales.write_parquet("download")
        >>> pl.read("download").rows()
        [('east', 3), ('west', 5)]
    """
    file_format, source = _prepare(source, options)
    rows: DataFrame = getattr(io, f"read_{file_format}")(source, **options)
    return rows
