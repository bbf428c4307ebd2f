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

    `options` are the keywords of that format's reader, such as `scan_csv`. Avro and spreadsheets
    are read at once.
    """
    file_format, source = _prepare(source, options)
    verb = "read" if file_format in _EAGER else "scan"
    rows: DataFrame | LazyFrame = getattr(io, f"{verb}_{file_format}")(source, **options)
    return rows.lazy()


def read(source: Source, **options: Any) -> DataFrame:
    """The rows of files of any format, which the first of them tells.

    `options` are the keywords of that format's reader, such as `read_csv`.
    """
    file_format, source = _prepare(source, options)
    rows: DataFrame = getattr(io, f"read_{file_format}")(source, **options)
    return rows
