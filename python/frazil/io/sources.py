"""What the readers of all formats share.

Each reader hands its keywords over as one dict, in which the engine finds those that it knows.
"""

from __future__ import annotations

import io
import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias

from frazil import _core
from frazil._keywords import check_count, check_type, refuse_unbuilt
from frazil.expr import Expr
from frazil.io.options import Rejects, as_list

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame
    from frazil.lazyframe import LazyFrame

OneSource: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes] | bytes
Source: TypeAlias = OneSource | Sequence[OneSource]
Columns: TypeAlias = Sequence[int] | Sequence[str] | None
Types: TypeAlias = Mapping[str, Any] | None
StorageOptions: TypeAlias = Mapping[str, Any] | None
SchemaMode: TypeAlias = Literal["strict", "merge"]
OnBadLines: TypeAlias = Literal["raise", "skip"]


def _path_of(file: object) -> str | None:
    """The path of an unread file on disk, which a scan can stream rather than hold in memory."""
    if not isinstance(file, io.BufferedReader) or not isinstance(file.raw, io.FileIO):
        return None
    status = os.fstat(file.fileno())
    if not isinstance(file.name, str) or not stat.S_ISREG(status.st_mode) or file.tell() != 0:
        return None
    is_there = os.path.exists(file.name) and os.path.samestat(status, os.stat(file.name))
    return file.name if is_there else None


def _content(source: Any, is_text: bool) -> str | bytes:
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    if not hasattr(source, "read"):
        raise TypeError(f"a source must be a path, bytes or a file, not {type(source).__name__!r}")
    # A buffer that was just written stands at its end.
    if isinstance(source, (io.BytesIO, io.StringIO)):
        return (is_text and source.read()) or source.getvalue()
    content: str | bytes = source.read()
    return content


def engine_sources(source: Source, keywords: dict[str, Any], is_text: bool = False) -> list[Any]:
    """Paths and bytes objects."""
    is_one = isinstance(source, (str, bytes, bytearray, memoryview)) or hasattr(source, "read")
    sources: list[Any] = []
    for item in source if isinstance(source, Iterable) and not is_one else [source]:
        if isinstance(item, (str, os.PathLike)):
            sources.append(os.fsdecode(item))
        elif path := _path_of(item):
            sources.append(path)
        elif isinstance(content := _content(item, is_text), str):
            keywords["encoding"] = None  # It was decoded already.
            sources.append(content.encode())
        else:
            sources.append(content)
    return sources


def check_storage(method: str, keywords: dict[str, Any]) -> None:
    """Refuse the ways to reach storage that are not built, and spell its options as text."""
    refuse_unbuilt(
        method,
        credential_provider=keywords.get("credential_provider") not in (None, "auto"),
        **{
            name: keywords.get(name) not in (None, False)
            for name in ("use_pyarrow", "pyarrow_options", "decryption", "encryption")
        },
    )
    options = keywords.get("storage_options") or {}
    keywords["storage_options"] = {
        name: str(value) for name, value in options.items() if value is not None
    }


def scan(file_format: str, keywords: dict[str, Any]) -> LazyFrame:
    """The query for a reader's arguments."""
    from frazil.lazyframe import LazyFrame

    check_storage(f"scan_{file_format}", keywords)
    keywords["hidden_file_prefix"] = as_list(keywords.get("hidden_file_prefix"))
    if (casts := keywords.get("cast_options")) is not None:
        keywords.update(vars(casts))
    if (rejects := keywords.get("rejects")) is not None:
        check_type("rejects", rejects, Rejects)
        keywords["rejects"] = rejects._log
    sources = engine_sources(keywords["source"], keywords, file_format not in ("parquet", "ipc"))
    query = LazyFrame._from_plan(_core.scan(file_format, sources, keywords))
    if (columns := keywords.get("columns")) is not None:
        query = _pick(query, columns, keywords.get("include_file_paths"))
    if (n_rows := keywords.get("n_rows")) is not None:
        query = query.head(check_count("n_rows", n_rows))
    if (name := keywords.get("row_index_name")) is not None:
        query = query.with_row_index(name, keywords["row_index_offset"])
    return query


def read(file_format: str, keywords: dict[str, Any]) -> DataFrame:
    """All rows for a reader's arguments."""
    return scan(file_format, keywords).collect()


def _pick(query: LazyFrame, columns: Any, path_column: str | None) -> LazyFrame:
    from frazil.functions import nth

    columns = [columns] if isinstance(columns, (str, int)) else list(columns)
    if path_column is not None and path_column not in columns:
        columns.append(path_column)
    # A name is never a pattern here.
    return query.select(
        Expr._from_node(_core.column(column)) if isinstance(column, str) else nth(column)
        for column in columns
    )
