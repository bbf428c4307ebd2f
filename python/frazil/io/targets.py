"""Where frames are written to."""

from __future__ import annotations

import codecs
import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from frazil import _core
from frazil._keywords import check_choice
from frazil.expr import Expr, parse_exprs

if TYPE_CHECKING:
    from frazil.dataframe import DataFrame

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

    docs/files.md explains `mode` and `commit_id`.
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


def engine_target(plan: _core.Plan, target: Target) -> tuple[_core.Plan, object]:
    """The rows to write, and the target as the engine takes it."""
    if isinstance(target, (str, os.PathLike)):
        return plan, os.fspath(target)
    if isinstance(target, PartitionBy):
        keys = {"exprs": target._keys}
        names = list(plan.step("select", keys).collect_schema()) if target._keys else []
        return plan.step("with_columns", keys), target._keywords | {"key": names}
    if not hasattr(target, "write"):
        raise TypeError(f"a target must be a path or a file, not {type(target).__name__!r}")
    return plan, _writing_to(target)


@contextmanager
def publishing(path: Any) -> Iterator[IO[bytes]]:
    """A file for another library to write, which replaces `path` only once it is complete."""
    if hasattr(path, "write"):
        yield path
        return
    path = os.fspath(path)
    if "://" in path and not path.startswith("file://"):
        from frazil.io import urls

        local, upload = urls.target(path, None)
        with open(local, "wb") as file:
            yield file
        upload()
        return
    path = os.path.realpath(os.path.expanduser(path.removeprefix("file://")))
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as file:
            yield file
        return
    temporary = os.path.join(os.path.dirname(path), f".frazil-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(path):
                os.chmod(temporary, os.stat(path).st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)


def _writing_to(file: Any) -> Callable[[bytes], None]:
    mode = getattr(file, "mode", "b")
    is_text = isinstance(file, io.TextIOBase) or (isinstance(mode, str) and "b" not in mode)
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
