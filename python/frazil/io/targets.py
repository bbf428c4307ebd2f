"""Where frames are written to."""

from __future__ import annotations

import codecs
import io
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from frazil import _core
from frazil._keywords import check_choice
from frazil.exceptions import InvalidOperationError
from frazil.expr import Expr, parse_exprs
from frazil.io.sources import SchemaMode, StorageOptions, for_engine, is_foreign_url

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame

Mode: TypeAlias = Literal["overwrite_partitions", "append", "overwrite", "error"]

AUTOMATIC_BYTES_PER_FILE = 2**32
_PART_BYTES = 4 << 20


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

    docs/files.md explains `mode`, `schema_mode` and `commit_id`.
    """

    def __init__(
        self,
        base_path: str | os.PathLike[str],
        *,
        file_path_provider: Callable[[FileProviderArgs], str | os.PathLike[str]] | None = None,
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
            "base_path": os.fspath(base_path),
            "include_key": include_key,
            "max_rows_per_file": max_rows_per_file,
            "approximate_bytes_per_file": approximate_bytes_per_file,
            "mode": mode,
            "commit_id": commit_id,
            "schema_mode": schema_mode,
            "file_path_provider": self._provide if file_path_provider else None,
        }

    def _provide(self, index: int, keys: _core.DataFrame) -> str | os.PathLike[str]:
        from frazil.dataframe import DataFrame

        assert self._provider is not None
        path = self._provider(FileProviderArgs(index, DataFrame._wrap(keys)))
        if not isinstance(path, (str, os.PathLike)):
            raise NotImplementedError("`file_path_provider` must return a path, not an open file")
        return path


File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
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
    return plan, _writing_to(target if is_text else _binary(target))


def _key_names(plan: _core.Plan, keys: list[Any]) -> list[str]:
    if not keys:
        return []
    for node in keys:
        bare = Expr._from_node(node).meta.undo_aliases()
        if Expr._from_node(node).meta.is_column_selection():
            continue
        names = list(plan.step("select", {"exprs": [node]}).collect_schema())
        if bare.meta.is_column() and names == [bare.meta.output_name()]:
            continue
        if taken := set(names) & set(plan.collect_schema()):
            raise InvalidOperationError(
                f"the partition key {taken.pop()!r} would replace the column of that name; give "
                "the key another name with `alias`, or change the column in `with_columns` first"
            )
    return list(plan.step("select", {"exprs": keys}).collect_schema())


@contextmanager
def publishing(path: Any, storage_options: StorageOptions = None) -> Iterator[IO[bytes]]:
    """A file for another library to write, which replaces `path` only once it is complete."""
    if hasattr(path, "write"):
        file = _binary(path)
        is_seekable = hasattr(file, "seekable") and file.seekable()
        if not is_seekable or file.tell() == 0 or "a" in str(getattr(file, "mode", "")):
            yield file
            return
        # The libraries count from the start of the file, and take what is there for their own.
        with tempfile.TemporaryFile() as whole:
            yield whole
            whole.seek(0)
            shutil.copyfileobj(whole, file, _PART_BYTES)
        return
    path = os.fsdecode(path)
    if is_foreign_url(path):
        from frazil.storage import urls

        local, upload = urls.target(path, storage_options)
        with open(local, "wb") as file:
            yield file
        upload()
        return
    # The libraries may seek, which the engine's files cannot.
    target = _core.PendingFile(os.path.expanduser(path), for_engine(storage_options))
    with closing(target), tempfile.TemporaryFile() as whole:
        yield whole
        whole.seek(0)
        shutil.copyfileobj(whole, target, _PART_BYTES)
        target.publish()


def _takes_text(file: Any) -> bool:
    mode = getattr(file, "mode", "b")
    return isinstance(file, io.TextIOBase) or (isinstance(mode, str) and "b" not in mode)


def _binary(file: Any) -> Any:
    """The file itself, or the one below a text file."""
    if not _takes_text(file):
        return file
    if not hasattr(file, "buffer"):
        raise TypeError(f"this format is binary, and a {type(file).__name__!r} takes only text")
    file.flush()
    return file.buffer


def _writing_to(file: Any) -> Callable[[bytes], None]:
    is_text = _takes_text(file)
    decode = codecs.getincrementaldecoder("utf-8")().decode

    def write(data: bytes) -> None:
        if is_text:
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
