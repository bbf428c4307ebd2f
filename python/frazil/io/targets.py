"""Where frames are written to."""

from __future__ import annotations

import codecs
import copy
import io
import os
import stat
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from frazil import _core
from frazil._keywords import check_choice
from frazil.dataframe import DataFrame
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr, parse_exprs
from frazil.io.sources import SchemaMode
from frazil.storage.files import File, as_binary, takes_text

Mode: TypeAlias = Literal["overwrite_partitions", "append", "overwrite", "error"]

AUTOMATIC_BYTES_PER_FILE = 2**32


class FileProviderArgs(NamedTuple):
    """What `file_path_provider` is told of the file that it is to name."""

    index_in_partition: int
    partition_keys: DataFrame


class SinkedPath(NamedTuple):
    """A file that a sink has published."""

    path: str
    num_rows: int
    num_bytes: int


class SinkedPathsCallbackArgs(NamedTuple):
    """What `sinked_paths_callback` is given."""

    paths: list[SinkedPath]


class PartitionBy:
    """A folder as a sink's target, with a subfolder `name=value` for each value of each key.

    With "" as `base_path`, `file_path_provider` may give any path, or an open file. docs/files.md
    explains `mode`, `schema_mode` and `commit_id`.
    """

    _has_no_folder = False

    def __init__(
        self,
        base_path: str | os.PathLike[str],
        *,
        file_path_provider: Callable[[FileProviderArgs], File] | None = None,
        key: str | Expr | Sequence[str | Expr] | Mapping[str, Expr] | None = None,
        include_key: bool | None = None,
        max_rows_per_file: int | None = None,
        approximate_bytes_per_file: int | Literal["auto"] | None = "auto",
        mode: Mode | None = None,
        commit_id: str | None = None,
        schema_mode: SchemaMode = "strict",
    ) -> None:
        if key is None and max_rows_per_file is None and approximate_bytes_per_file == "auto":
            raise ValueError(
                "PartitionBy needs one of `key`, `max_rows_per_file` and "
                "`approximate_bytes_per_file`"
            )
        if key is None and include_key is not None:
            raise ValueError("`include_key` needs a `key`")
        if mode is not None:
            check_choice("mode", mode, ("overwrite_partitions", "append", "overwrite", "error"))
        check_choice("schema_mode", schema_mode, ("strict", "merge"))
        self._has_no_folder = base_path == "" and file_path_provider is not None
        if self._has_no_folder and (mode or commit_id):
            raise ValueError("`mode` and `commit_id` need a `base_path`")
        if base_path == "" and mode == "overwrite":
            raise ValueError("mode 'overwrite' empties its folder, so `base_path` cannot be empty")
        if approximate_bytes_per_file == "auto":
            has_limit = max_rows_per_file is not None
            approximate_bytes_per_file = None if has_limit else AUTOMATIC_BYTES_PER_FILE
        self._keys = (
            parse_exprs(**key)
            if isinstance(key, Mapping)
            else parse_exprs([] if key is None else key)
        )
        self._provider = file_path_provider
        self._keywords = {
            "base_path": os.fspath(base_path) or ".",
            "include_key": include_key,
            "max_rows_per_file": max_rows_per_file,
            "approximate_bytes_per_file": approximate_bytes_per_file,
            "mode": mode,
            "commit_id": commit_id,
            "schema_mode": schema_mode,
            "file_path_provider": self._provide if file_path_provider else None,
        }

    def _provide(self, index: int, keys: _core.DataFrame) -> str | os.PathLike[str]:

        assert self._provider is not None
        path = self._provider(FileProviderArgs(index, DataFrame._wrap(keys)))
        if not isinstance(path, (str, os.PathLike)):
            raise NotImplementedError("an open file is in no folder: pass '' as `base_path`")
        return path

    def _within(self, folder: str, provider: Callable[[FileProviderArgs], str]) -> PartitionBy:
        """The same parts, in another folder and under other names."""
        moved = copy.copy(self)
        moved._provider, moved._has_no_folder = provider, False
        moved._keywords = self._keywords | {
            "base_path": folder,
            "file_path_provider": moved._provide,
        }
        return moved


Target: TypeAlias = File | PartitionBy


def engine_target(plan: _core.Plan, target: Target, is_text: bool) -> tuple[_core.Plan, object]:
    """The rows to write, and the target as the engine takes it. `is_text` is said of the format."""
    if isinstance(target, (str, os.PathLike)):
        return plan, os.fsdecode(target)
    if isinstance(target, PartitionBy):
        names = _key_names(plan, target._keys)
        return plan.step("with_columns", {"exprs": target._keys}), target._keywords | {"key": names}
    if not hasattr(target, "write"):
        raise TypeError(f"a target must be a path or a file, not {type(target).__name__!r}")
    return plan, _writing_to(target if is_text else as_binary(target))


def _key_names(plan: _core.Plan, keys: list[Any]) -> list[str]:
    if not keys:
        return []
    for node in keys:
        bare = Expr._from_node(node).meta.undo_aliases()
        if Expr._from_node(node).meta.is_column_selection():
            continue
        if (
            not _core.Meta(node).is_length_preserving(plan.collect_schema())
            and bare.meta.root_names()
        ):
            raise InvalidOperationError(f"the partition key {bare} must have a value for each row")
        names = list(plan.step("select", {"exprs": [node]}).collect_schema())
        if bare.meta.is_column() and names == [bare.meta.output_name()]:
            continue
        if taken := set(names) & set(plan.collect_schema()):
            raise InvalidOperationError(
                f"the partition key {taken.pop()!r} would replace the column of that name; give "
                "the key another name with `alias`, or change the column in `with_columns` first"
            )
    return list(plan.step("select", {"exprs": keys}).collect_schema())


def _is_plain_pipe(file: Any) -> bool:
    """Whether bytes that are given to `file` reach a pipe just as they are."""
    if sys.__stdout__ and file is sys.__stdout__ and codecs.lookup(file.encoding).name == "utf-8":
        file = file.buffer
    if type(file) is io.BufferedWriter:
        file = file.raw
    return (
        type(file) is io.FileIO
        and file.writable()
        and stat.S_ISFIFO(os.fstat(file.fileno()).st_mode)
    )


def _writing_to(file: Any) -> Callable[[bytes], None]:
    is_pipe = _is_plain_pipe(file)
    is_text = takes_text(file)
    decode = codecs.getincrementaldecoder("utf-8")().decode

    def write(data: bytes) -> None:
        if is_pipe:
            # Python's own write would block on a full pipe, where no stop can reach it.
            file.flush()
            _core.write_to_pipe(file.fileno(), data)
        elif is_text:
            file.write(decode(data))
        elif isinstance(file, io.RawIOBase):
            # An unbuffered file may take only a part.
            rest = memoryview(data)
            while rest:
                rest = rest[file.write(rest) or 0 :]
        else:
            file.write(data)
        if hasattr(file, "flush"):
            file.flush()

    return write
