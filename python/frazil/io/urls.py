"""Files at the URLs that the engine cannot reach by itself, through fsspec."""

from __future__ import annotations

import functools
import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Mapping
from typing import IO, Any

from frazil._extras import require


def _file_system(url: str, options: Mapping[str, Any] | None) -> tuple[Any, str]:
    fsspec = require("fsspec", "fsspec")
    try:
        system, path = fsspec.url_to_fs(url, **options or {})
    except ImportError as error:
        raise ModuleNotFoundError(f"fsspec needs another package for {url!r}: {error}") from error
    return system, path


def _is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


class _File:
    """Read in ranges, from any threads. From a server that has no ranges it is fetched once."""

    def __init__(self, system: Any, url: str, key: str, size: int | None) -> None:
        self.path = url
        self._system, self._key = system, key
        self._lock = threading.Lock()
        self._copy: IO[bytes] | None = None
        self.size = self._fetch() if size is None else size

    def _fetch(self) -> int:
        with self._lock:
            if self._copy is None:
                copy = tempfile.TemporaryFile()
                with self._system.open(self._key, "rb", block_size=0) as file:
                    shutil.copyfileobj(file, copy)
                copy.flush()
                self._copy = copy
            return self._copy.tell()

    def read(self, offset: int, size: int) -> bytes:
        if self._copy is None:
            content: bytes = self._system.cat_file(self._key, start=offset, end=offset + size)
            if len(content) <= size:
                return content
            self._fetch()
        assert self._copy is not None
        return os.pread(self._copy.fileno(), size, offset)

    def __del__(self) -> None:
        if self._copy is not None:
            self._copy.close()


def _is_hidden(relative: str) -> bool:
    names = relative.split("/")
    return any(name[:1] == "." or (name[:1] == "_" and "=" not in name) for name in names)


def _list(system: Any, url: str, path: str, glob: bool) -> list[_File]:
    """As the engine lists local files, so that a folder or a glob means the same everywhere."""
    if _is_web(url):
        return [_File(system, url, path, system.info(path).get("size"))]
    if glob and any(mark in path for mark in "*?["):
        found = system.glob(path, detail=True)
        root = os.path.commonprefix([path, *found]).rpartition("/")[0]
    elif (entry := system.info(path))["type"] != "directory":
        return [_File(system, url, path, entry["size"])]
    else:
        root, found = path.rstrip("/"), system.find(path, detail=True)
        found = {key: entry for key, entry in found.items() if not _is_hidden(key[len(root) :])}
    # Spelled from the URL as it was given, since hive partitions are found below that.
    prefix = url.rstrip("/").removesuffix(path.rstrip("/")[len(root) :])
    return [
        _File(system, prefix + key[len(root) :], key, entry["size"])
        for key, entry in sorted(found.items())
        if entry["type"] == "file" and entry["size"]
    ]


def source(url: str, options: Mapping[str, Any] | None, glob: bool) -> tuple[str, Any]:
    """A URL as the engine takes it: with the function that lists its files."""
    system, path = _file_system(url, options)
    return url, functools.partial(_list, system, url, path, glob)


def open_url(url: str) -> IO[bytes]:
    """The one file at a URL, fetched into a temporary one."""
    system, path = _file_system(url, None)
    copy = tempfile.TemporaryFile()
    with system.open(path, "rb", block_size=0 if _is_web(url) else None) as file:
        shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def target(url: str, options: Mapping[str, Any] | None) -> tuple[str, Callable[[], None]]:
    """A local path to write, and the function that then uploads it."""
    system, path = _file_system(url, options)
    # It goes when the function does, and so also after a failed write.
    folder = tempfile.TemporaryDirectory(prefix="frazil-")
    name = os.path.basename(path) or "upload"

    def upload() -> None:
        local = os.path.join(folder.name, name)
        try:
            system.put_file(local, path)
        finally:
            os.remove(local)

    return os.path.join(folder.name, name), upload
