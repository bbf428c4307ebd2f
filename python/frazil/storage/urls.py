"""Files at the URLs that the engine cannot reach by itself, through fsspec."""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections.abc import Callable, Mapping
from typing import IO, Any

from frazil import _core
from frazil._extras import require
from frazil.storage import secrets, web
from frazil.storage.secrets import redacted, scrubbing_errors

_PART_BYTES = 4 << 20
# What file systems call the facts that change with a file's bytes, in lower case.
_VERSION_FACTS = {
    "size", "etag", "generation", "version_id", "versionid", "md5hash", "sha", "blob_id", "ino",
    "mtime", "lastmodified", "last_modified", "modificationtime", "modify", "updated", "created",
}  # fmt: skip


def _file_system(url: str, options: Mapping[str, Any]) -> tuple[Any, str]:
    fsspec = require("fsspec", "fsspec")
    options = dict(options)
    outer, last = re.split(r"(?=https?://)|$", url, maxsplit=1)
    if web.is_web(url):
        options = web.exact_options(options)
    elif outer.endswith("::") and last:
        scheme = last.partition(":")[0]
        options[scheme] = web.exact_options(options.get(scheme) or {})
    else:
        outer, last = url, ""
    try:
        system, path = fsspec.url_to_fs(outer + web.escaped(last), **options)
    except ImportError as error:
        message = f"fsspec needs another package for {redacted(url)!r}: {error}"
        raise ModuleNotFoundError(message) from error
    return system, path


def _forget_listings(system: Any) -> None:
    """fsspec keeps file systems, and what they have listed, for as long as the process lives."""
    system.invalidate_cache()
    system.dircache.clear()


class _File:
    """Read in ranges of one version, from any threads."""

    def __init__(self, system: Any, url: str, key: str, size: int | None) -> None:
        self.path = redacted(url)
        self._system, self._key = system, key
        self._lock = threading.Lock()
        self._version: dict[str, Any] | None = None
        self._content: bytes | None = system.cat_file(key) if size is None else None
        self.size = len(self._content or b"") if size is None else size

    def _current_version(self) -> dict[str, Any]:
        _forget_listings(self._system)
        facts = self._system.info(self._key).items()
        return {name: value for name, value in facts if name.lower() in _VERSION_FACTS}

    def read(self, offset: int, size: int) -> bytes:
        if self._content is not None:
            return self._content[offset : offset + size]
        with self._lock:
            self._version = self._version or self._current_version()
        content: bytes = self._system.cat_file(self._key, start=offset, end=offset + size)
        with self._lock:
            now = self._current_version()
        if now != self._version or now.get("size", self.size) != self.size:
            raise OSError(f"'{self.path}' changed while the query ran")
        if len(content) <= size:
            return content
        self._content = content  # The file system has no ranges.
        return self.read(offset, size)


def _is_hidden(relative: str) -> bool:
    names = relative.split("/")
    return any(name[:1] == "." or (name[:1] == "_" and "=" not in name) for name in names)


def _refuse_tables(system: Any, root: str, keys: list[str]) -> None:
    """Each folder that is asked for is a request, so only those are that may be a table's."""
    top = re.sub(r"(/data)?(/[^/]*=[^/]*)*$", "", root)

    def names_in(log: str) -> list[str]:
        folder = log.rpartition("/")[0]
        if not folder.startswith(top) or "=" in folder[len(top) :].rpartition("/")[2]:
            return []
        try:
            return [name.rpartition("/")[2] for name in system.ls(log, detail=False)]
        except OSError:
            return []

    _core.refuse_files_of_tables(keys, names_in)


def _list(system: Any, url: str, path: str, glob: bool) -> list[Any]:
    """As the engine lists local files, so that a folder or a glob means the same everywhere.

    Stored plans name this function.
    """
    if web.is_web(url):
        return [web.WebFile(system, url, path)]
    _forget_listings(system)
    marks = re.search(r"[*?[]", path) if glob else None
    if marks and ("*" in path or not system.exists(path)):
        root, found = path[: marks.start()].rpartition("/")[0], system.glob(path, detail=True)
        if "/." not in path[len(root) :]:
            found = {key: entry for key, entry in found.items() if "/." not in key[len(root) :]}
    elif (entry := system.info(path))["type"] != "directory":
        return [_File(system, url, path, entry["size"])]
    else:
        root, found = path.rstrip("/"), system.find(path, detail=True)
        found = {key: entry for key, entry in found.items() if not _is_hidden(key[len(root) :])}
    sizes = {key: entry["size"] for key, entry in found.items() if entry["type"] == "file"}
    keys = sorted(key for key, size in sizes.items() if size != 0)
    _refuse_tables(system, root, keys)
    # Spelled from the URL as it was given, since hive partitions are found below that.
    prefix = url.rstrip("/").removesuffix(path.rstrip("/")[len(root) :])
    return [_File(system, prefix + key[len(root) :], key, sizes[key]) for key in keys]


class _Scrubbed:
    """A file whose errors hold no secret."""

    def __init__(self, file: Any, url: str, options: Mapping[str, Any]) -> None:
        self.path, self.size = file.path, file.size
        self._file, self._url, self._options = file, url, options

    def read(self, offset: int, size: int) -> bytes:
        with scrubbing_errors(self._url, self._options):
            content: bytes = self._file.read(offset, size)
            return content


class Listing:
    """Finds the files at a URL, each time that a query runs. It pickles without its secrets."""

    def __init__(
        self, url: str, options: Mapping[str, Any], glob: bool, is_in_list: bool, kind: str
    ) -> None:
        self._url, self._options = url, dict(options)
        self._glob, self._is_in_list = glob, is_in_list
        self._kind = kind  # Its file system's class, which another process may not have registered.

    def __call__(self) -> list[_Scrubbed]:
        url, options = self._url, self._options
        if secrets.has_gaps(url, options):
            raise PermissionError(
                f"the stored plan holds {redacted(url)!r} without its secrets; pass them to "
                "`deserialize`, as 'params', 'username' and 'password' in `storage_options`"
            )
        fsspec, scheme = require("fsspec", "fsspec"), re.split("://|::", url)[0]
        if scheme not in fsspec.registry and scheme not in fsspec.available_protocols():
            fsspec.register_implementation(scheme, self._kind)
        with scrubbing_errors(url, options):
            system, path = _file_system(url, options)
            files = _list(system, url, path, self._glob)
            if not files and self._is_in_list and re.search(r"[*?[]", path):
                folder = re.split(r"[*?[]", path)[0].rpartition("/")[0]
                if "*" not in path or not system.exists(folder):
                    raise FileNotFoundError(f"no file has the name {url!r} or matches it")
        return [_Scrubbed(file, url, options) for file in files]

    def __reduce__(self) -> tuple[Any, ...]:
        public = redacted(self._url), secrets.public_options(self._options)
        number = secrets.withhold((self._url, self._options))
        return load_listing, (*public, self._glob, self._is_in_list, self._kind, number)


def load_listing(
    url: str, options: dict[str, Any], glob: bool, is_in_list: bool, kind: str, number: int | None
) -> Listing:
    """Stored plans name this function."""
    given = secrets.supplied()
    if web.is_web(url):  # The rest are for the plan's scans of S3.
        given = {name: value for name, value in given.items() if not name.startswith("aws_")}
    if "params" in options:
        given["params"] = options["params"] | dict(given.get("params", {}))
    url, options = secrets.withheld(number) or secrets.completed(url, options | given)
    return Listing(url, options, glob, is_in_list, kind)


def class_name(system: Any) -> str:
    """As fsspec's registry takes it."""
    return f"{type(system).__module__}.{type(system).__qualname__}"


def source(
    url: str, options: Mapping[str, Any] | None, glob: bool, is_in_list: bool = False
) -> tuple[str, Listing]:
    """A URL as the engine takes it: as it may be shown, with the function that lists its files."""
    with scrubbing_errors(url, options or {}):
        system, _ = _file_system(url, options or {})
    return redacted(url), Listing(url, options or {}, glob, is_in_list, class_name(system))


def open_url(url: str, options: Mapping[str, Any] | None = None) -> IO[bytes]:
    """The one file at a URL, fetched into a temporary one."""
    copy = tempfile.TemporaryFile()
    with scrubbing_errors(url, options or {}):
        system, path = _file_system(url, options or {})
        _forget_listings(system)
        file: Any = (
            web.WebFile(system, url, path)
            if web.is_web(url)
            else _File(system, url, path, system.info(path)["size"])
        )
        for offset in range(0, file.size, _PART_BYTES):
            copy.write(file.read(offset, min(_PART_BYTES, file.size - offset)))
    copy.seek(0)
    return copy


def target(url: str, options: Mapping[str, Any] | None) -> tuple[str, Callable[[], None]]:
    """A local path to write, and the function that then uploads it."""
    with scrubbing_errors(url, options or {}):
        system, path = _file_system(url, options or {})
    # It goes when the function does, and so also after a failed write.
    folder = tempfile.TemporaryDirectory(prefix="frazil-")
    name = os.path.basename(path.partition("?")[0]) or "upload"
    local = os.path.join(folder.name, name)

    def upload() -> None:
        try:
            with scrubbing_errors(url, options or {}):
                system.put_file(local, path)
        finally:
            os.remove(os.path.join(folder.name, name))

    return local, upload
