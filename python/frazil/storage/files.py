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


def is_foreign_url(path: str) -> bool:
    """Whether it is a URL that only fsspec can reach."""
    scheme, separator, _ = path.partition("://")
    is_url = bool(separator) and scheme.replace("::", "").isalnum()
    return is_url and scheme not in ("s3", "s3a", "file")


def open_path(path: str, storage_options: StorageOptions = None) -> IO[bytes]:
    """A path or URL, for a library that reads files by itself."""
    if is_foreign_url(path):
        from frazil.storage import urls

        return urls.open_url(path, storage_options)
    if not path.startswith(("s3://", "s3a://")):
        return open(_core.resolve_path(os.path.expanduser(path)), "rb")
    copy = tempfile.TemporaryFile()
    _core.download(path, for_engine(storage_options), copy.write)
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
