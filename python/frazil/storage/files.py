"""Opening and replacing files, for code that reads or writes their bytes by itself."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import IO, Any, TypeAlias

from frazil import _core
from frazil.storage.secrets import EngineOptions

File: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str]
StorageOptions: TypeAlias = Mapping[str, Any] | None

_PART_BYTES = 4 << 20


def location(path: str, storage_options: StorageOptions, is_target: bool = False) -> object:
    """A path or URL as the engine takes it. One that only fsspec can reach brings its files."""
    if not _core.needs_host(path):
        return path
    from frazil.storage import urls

    return urls.location(path, storage_options, is_target)


def open_path(path: str, storage_options: StorageOptions = None) -> IO[bytes]:
    """A path or URL, for a library that reads files by itself. A remote file is first copied."""
    if _core.is_local_path(path):
        return open(_core.resolve_path(os.path.expanduser(path)), "rb")
    copy = tempfile.TemporaryFile()
    try:
        _core.download(location(path, storage_options), for_engine(storage_options), copy.write)
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return copy


def for_engine(options: StorageOptions) -> EngineOptions:
    """Storage options, spelled as text."""
    return EngineOptions(
        {name: str(value) for name, value in (options or {}).items() if value is not None}
    )


@contextmanager
def publishing(path: Any, storage_options: StorageOptions = None) -> Iterator[IO[bytes]]:
    """A file for another library to write, which replaces `path` only once it is complete."""
    if hasattr(path, "write"):
        file = as_binary(path)
        is_seekable = hasattr(file, "seekable") and file.seekable()
        if not is_seekable or file.tell() == 0 or "a" in str(getattr(file, "mode", "")):
            yield file
            return
        # The libraries write offsets from the file's start, and would overwrite what is there.
        with tempfile.TemporaryFile() as whole:
            yield whole
            whole.seek(0)
            shutil.copyfileobj(whole, file, _PART_BYTES)
        return
    place = location(os.path.expanduser(os.fsdecode(path)), storage_options, is_target=True)
    # The libraries may seek, which the engine's files cannot.
    target = _core.PendingFile(place, for_engine(storage_options))
    with closing(target), tempfile.TemporaryFile() as whole:
        yield whole
        whole.seek(0)
        shutil.copyfileobj(whole, target, _PART_BYTES)
        target.publish()


def takes_text(file: Any) -> bool:
    """Whether its `write` wants a str."""
    mode = getattr(file, "mode", "b")
    return isinstance(file, io.TextIOBase) or (isinstance(mode, str) and "b" not in mode)


def as_binary(file: Any) -> Any:
    """The file itself, or the one below a text file."""
    if not takes_text(file):
        return file
    if not hasattr(file, "buffer"):
        raise TypeError(f"this format is binary, and a {type(file).__name__!r} takes only text")
    file.flush()
    return file.buffer
