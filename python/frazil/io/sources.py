"""What the readers of all formats share.

Each reader hands its keywords over as one dict, in which the engine finds those that it knows.
"""

from __future__ import annotations

import codecs
import contextlib
import io
import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any, Literal, TypeAlias

from frazil import _core
from frazil._keywords import check_choice, check_count, check_type, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.expr import Expr
from frazil.frame.rejects import Rejects
from frazil.functions import nth
from frazil.io.options import as_list
from frazil.lazyframe import LazyFrame
from frazil.storage.files import for_engine, location

OneSource: TypeAlias = str | os.PathLike[str] | IO[str] | IO[bytes] | bytes
Source: TypeAlias = OneSource | Sequence[OneSource]
Columns: TypeAlias = Sequence[int] | Sequence[str] | None
Types: TypeAlias = Mapping[str, Any] | None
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
    return os.path.abspath(file.name) if is_there else None


def _content(source: Any, is_text: bool, may_be_empty: bool) -> str | bytes:
    """From where the file stands."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    if not hasattr(source, "read"):
        raise TypeError(f"a source must be a path, bytes or a file, not {type(source).__name__!r}")
    if isinstance(source, (io.BytesIO, io.StringIO)):
        # A buffer that was just written stands at its end, where there is nothing else to mean.
        whole = source.getvalue()
        rest = whole[source.tell() :]
        return rest if rest or may_be_empty else whole
    if not is_text and isinstance(source, io.TextIOWrapper):
        if source.seekable():
            source.seek(source.tell())  # Drops what it has read ahead.
        source = source.buffer
    content: str | bytes = source.read()
    return content


def contents(
    source: Source, keywords: dict[str, Any] | None = None, is_text: bool = False
) -> list[Any]:
    """Paths and bytes objects."""
    is_one = isinstance(source, (str, bytes, bytearray, memoryview)) or hasattr(source, "read")
    may_be_empty = keywords is not None and keywords.get("raise_if_empty") is False
    sources: list[Any] = []
    for item in source if isinstance(source, Iterable) and not is_one else [source]:
        if isinstance(item, (str, os.PathLike)):
            sources.append(os.fsdecode(item))
        elif path := _path_of(item):
            sources.append(path)
        elif isinstance(content := _content(item, is_text, may_be_empty), str):
            if keywords is not None:
                keywords["encoding"] = None  # It was decoded already.
            sources.append(content.encode())
        else:
            sources.append(content)
    return sources


def engine_sources(keywords: dict[str, Any], is_text: bool = False) -> list[Any]:
    """`keywords["source"]` as the engine takes it."""
    sources = contents(keywords["source"], keywords, is_text)
    options, provider = keywords.get("storage_options"), keywords.get("credential_provider")
    return [
        location(item, options, credential_provider=provider) if isinstance(item, str) else item
        for item in sources
    ]


def check_storage(method: str, keywords: dict[str, Any]) -> None:
    """Refuse the ways to reach storage that are not built, and spell its options as text."""
    refuse_unbuilt(
        method,
        **{name: keywords.get(name) is not None for name in ("decryption", "encryption")},
    )
    # A stored plan may hold the keywords, and a provider may hold secrets.
    provider = keywords.pop("credential_provider", "auto")
    keywords["storage_options"] = for_engine(keywords.get("storage_options"), provider)


def scan(file_format: str, keywords: dict[str, Any]) -> LazyFrame:
    """The query for a reader's arguments."""

    sources = engine_sources(keywords, file_format not in ("parquet", "ipc"))
    check_storage(f"scan_{file_format}", keywords)
    _check_keywords(keywords)
    keywords["hidden_file_prefix"] = as_list(keywords.get("hidden_file_prefix"))
    if (casts := keywords.get("cast_options")) is not None:
        keywords.update(vars(casts))
    if (rejects := keywords.get("rejects")) is not None:
        check_type("rejects", rejects, Rejects)
        keywords["rejects"] = rejects._log
    # A stored plan may hold these keywords, and the URLs as they were given may hold secrets.
    plan = _core.scan(file_format, sources, keywords | {"source": None})
    return select_rows(LazyFrame._from_plan(plan), keywords)


def _check_keywords(keywords: dict[str, Any]) -> None:
    for name in ("schema", "schema_overrides", "hive_schema"):
        if keywords.get(name) is not None:
            check_type(name, keywords[name], Mapping)  # type: ignore[type-abstract]
    choices = ("auto", "columns", "row_groups", "prefiltered", "none")
    check_choice("parallel", keywords.get("parallel", "auto"), choices)
    for name in ("batch_size", "infer_schema_files"):
        if keywords.get(name) == 0:
            raise ValueError(f"`{name}` must be above zero")
    if isinstance(encoding := keywords.get("encoding"), str):
        # Python has many aliases for an encoding, and the engine knows only its main name.
        name = encoding.removesuffix("-lossy")
        with contextlib.suppress(LookupError):
            keywords["encoding"] = codecs.lookup(name).name + encoding[len(name) :]


def select_rows(query: LazyFrame, keywords: dict[str, Any]) -> LazyFrame:
    """Apply `columns`, `n_rows` and `row_index_name`."""
    if (columns := keywords.get("columns")) is not None:
        query = pick(query, columns, keywords.get("include_file_paths"))
    if (n_rows := keywords.get("n_rows")) is not None:
        query = query.head(check_count("n_rows", n_rows))
    if (name := keywords.get("row_index_name")) is not None:
        query = query.with_row_index(name, keywords["row_index_offset"])
    return query


def read(file_format: str, keywords: dict[str, Any]) -> DataFrame:
    """All rows for a reader's arguments."""
    return scan(file_format, keywords).collect()


def pick(query: LazyFrame, columns: Any, path_column: str | None = None) -> LazyFrame:
    """The `columns` of a reader, which are names or positions."""

    columns = [columns] if isinstance(columns, (str, int)) else list(columns)
    if len(set(map(type, columns))) > 1:
        raise TypeError("`columns` must be all names or all positions")
    if len(set(columns)) < len(columns):
        raise ValueError(f"`columns` should only have unique values, got {columns}")
    if path_column is not None and path_column not in columns:
        columns.append(path_column)
    # A name is never a pattern here.
    return query.select(
        Expr._from_node(_core.column(column)) if isinstance(column, str) else nth(column)
        for column in columns
    )
