"""From a writing method's arguments, as one dict, to the engine's sink."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from frazil import _core
from frazil._keywords import check_choice, refuse_unbuilt
from frazil.dataframe import DataFrame
from frazil.interop.arrow import CompatLevel
from frazil.io import provided_files
from frazil.io.sources import check_storage
from frazil.io.targets import PartitionBy, SinkedPath, SinkedPathsCallbackArgs, engine_target
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.callbacks import deferred_plan
from frazil.lazyframe.options import on_engine
from frazil.lazyframe.running import how_to_run
from frazil.storage.files import for_engine, is_engines_own, location

_STATISTICS = ("min", "max", "null_count", "distinct_count")


class ParquetMetadataContext(NamedTuple):
    """What a function passed as `metadata` is given."""

    arrow_schema: str


def _translate_parquet(keywords: dict[str, Any]) -> None:
    statistics = keywords["statistics"]
    if isinstance(statistics, Mapping):
        for name in statistics:
            check_choice("statistics", name, _STATISTICS)
        # Distinct counts are never written.
        omitted = [name for name in _STATISTICS[:-1] if not statistics.get(name, True)]
        keywords |= {"statistics": len(omitted) < 3, "omitted_statistics": omitted}
    else:
        check_choice("statistics", statistics, (True, False, "full"))
    filtered = keywords.get("bloom_filters", ())
    keywords["bloom_filters"] = [filtered] if isinstance(filtered, str) else list(filtered)
    metadata = keywords["metadata"]
    if callable(metadata):
        keywords["metadata_of_file"] = lambda schema: dict(metadata(ParquetMetadataContext(schema)))
    keywords["metadata"] = {} if callable(metadata) else dict(metadata or {})


def sink(file_format: str, keywords: dict[str, Any]) -> LazyFrame | None:
    """Write `keywords["self"]` to `keywords["path"]`, or return the query that does."""

    is_plain = keywords.get("compression") in (None, "uncompressed")
    is_text = is_plain and file_format in ("csv", "ndjson", "json")
    if isinstance(keywords["path"], PartitionBy) and keywords["path"]._has_no_folder:
        write_parts = partial(provided_files.write, partial(sink, file_format), keywords, is_text)
        return _now_or_later(write_parts, keywords)
    storage_options, provider = keywords.get("storage_options"), keywords.get("credential_provider")
    check_storage(f"sink_{file_format}", keywords)
    check_choice("sync_on_close", keywords.get("sync_on_close"), (None, "none", "data", "all"))
    if keywords.get("batch_size") == 0:
        raise ValueError("`batch_size` must be above zero")
    plan, target = engine_target(keywords["self"]._query(), keywords["path"], is_text)
    if file_format == "parquet":
        _translate_parquet(keywords)
    keywords["string_views"] = keywords.get("compat_level") != CompatLevel.oldest()
    if callback := keywords.get("sinked_paths_callback"):
        keywords["on_published"] = lambda files: callback(
            SinkedPathsCallbackArgs([SinkedPath(*file) for file in files])
        )
    rows, optimize = on_engine(plan, keywords.get("engine", "auto"), keywords.get("optimizations"))
    how = how_to_run(
        optimize, *map(keywords.get, ("memory_limit", "n_threads", "timeout", "progress"))
    )
    path: Any = target["base_path"] if isinstance(target, dict) else target
    needs_python = not (isinstance(path, str) and is_engines_own(path, storage_options))
    if isinstance(rows, _core.Plan):
        if isinstance(target, str):
            target = location(target, storage_options, True, provider)
        elif isinstance(target, dict) and needs_python:
            folder: Any = location(path.rstrip("/"), storage_options, True, provider)
            target = target | {"base_path": folder[0]}
            keywords["storage_options"] = for_engine(None).with_attached(None, folder)
        query = _core.sink(rows, file_format, target, keywords, how, bool(keywords.get("lazy")))
        return None if query is None else LazyFrame._from_plan(query)
    if needs_python:
        raise ValueError(
            "on a cluster, a sink needs a path that all nodes see, or an s3://, gs:// or az:// URL"
        )

    return _now_or_later(partial(rows.sink, file_format, target, keywords, how), keywords)


def _now_or_later(write_rows: Callable[[], object], keywords: dict[str, Any]) -> LazyFrame | None:
    def run() -> DataFrame:
        write_rows()
        return DataFrame()

    if keywords.get("lazy"):
        return LazyFrame._from_plan(deferred_plan(run, {}))
    run()
    return None


def _write_bytes(file_format: str, keywords: dict[str, Any]) -> io.BytesIO | None:
    """Write to `keywords["file"]`, or if that is None to a buffer, which is returned."""
    buffer = io.BytesIO() if keywords["file"] is None else None
    sink(file_format, keywords | {"path": buffer or keywords["file"]})
    if buffer:
        buffer.seek(0)
    return buffer


def _write_text(file_format: str, keywords: dict[str, Any]) -> str | None:
    """As `_write_bytes`, but it returns text."""
    if keywords["file"] is None and keywords.get("compression") not in (None, "uncompressed"):
        raise ValueError("compressed output needs a file")
    buffer = _write_bytes(file_format, keywords)
    return None if buffer is None else buffer.getvalue().decode()


def _write_parquet(keywords: dict[str, Any]) -> None:
    """Write to `keywords["file"]`, which is a folder if there are partitions."""
    if keywords["use_pyarrow"]:
        from frazil.io import through_pyarrow

        refuse_unbuilt(
            "write_parquet(use_pyarrow=True)", schema_mode=keywords["schema_mode"] != "strict"
        )
        through_pyarrow.write_parquet(keywords)
        return
    target = keywords["file"]
    if keywords["partition_by"] is not None:
        target = PartitionBy(
            target,
            key=keywords["partition_by"],
            approximate_bytes_per_file=keywords["partition_chunk_size_bytes"],
            mode=keywords["mode"],
            commit_id=keywords["commit_id"],
            schema_mode=keywords["schema_mode"],
        )
    elif keywords["mode"] is not None or keywords["commit_id"] is not None:
        raise ValueError("`mode` and `commit_id` need `partition_by`")
    elif keywords["schema_mode"] != "strict":
        raise ValueError("`schema_mode` needs `partition_by`")
    sink("parquet", keywords | {"path": target})


def write(file_format: str, keywords: dict[str, Any]) -> Any:
    """The work of a `sink_` method, which has a `path`, or of a `write_` method."""
    if "path" in keywords:
        return sink(file_format, keywords)
    if file_format == "parquet":
        return _write_parquet(keywords)
    is_binary = file_format in ("ipc", "ipc_stream")
    return (_write_bytes if is_binary else _write_text)(file_format, keywords)
