"""Files at the URLs that the engine cannot reach by itself, through fsspec."""

from __future__ import annotations

import contextlib
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from frazil import _core
from frazil._extras import require
from frazil.storage import secrets, web
from frazil.storage.secrets import redacted, scrubbing_errors

# The keys of `info` that change with a file's contents, in lower case, across file systems.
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


def _version_in(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name.lower() in _VERSION_FACTS}


class _File:
    """A file that any thread may read by range. A read fails if the file has changed."""

    def __init__(self, system: Any, url: str, key: str, size: int | None) -> None:
        self.path = redacted(url)
        self._system, self._key = system, key
        self._lock = threading.Lock()
        self._version: dict[str, Any] | None = None
        self._content: bytes | None = system.cat_file(key) if size is None else None
        self.size = len(self._content or b"") if size is None else size

    def _current_version(self) -> dict[str, Any]:
        _forget_listings(self._system)
        return _version_in(self._system.info(self._key))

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
    """Listing a folder costs a request, so only those that may be a table's root are listed."""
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


class _Upload:
    """A local file for the engine to write, which is deleted with this object."""

    def __init__(self, name: str, put: Callable[[str], None]) -> None:
        self._put = put
        self._folder = tempfile.TemporaryDirectory(prefix="frazil-")
        self.local_path = os.path.join(self._folder.name, name)

    def send(self) -> None:
        with self._folder:
            self._put(self.local_path)


class HostFiles:
    """The files at one URL, for the engine's host file system. It pickles without its secrets."""

    def __init__(
        self,
        url: str,
        options: Mapping[str, Any],
        kind: str,
        connection: tuple[Any, str] | None = None,
    ) -> None:
        self._url, self._options = url, dict(options)
        self._connection = connection
        self._kind = kind  # Its file system's class, which another process may not have registered.

    def at(self, shown: str) -> HostFiles:
        """For a URL below this one, as the engine spells it."""
        rest = shown[len(redacted(self._url)) :]
        if not rest or self._connection is None:
            return self
        system, path = self._connection
        return HostFiles(self._url + rest, self._options, self._kind, (system, path + rest))

    def _check_gaps(self) -> None:
        if secrets.has_gaps(self._url, self._options):
            raise PermissionError(
                f"the stored plan holds {redacted(self._url)!r} without its secrets; pass them to "
                "`deserialize`, as 'params', 'username' and 'password' in `storage_options`"
            )

    def web_request(self) -> web.Request | None:
        """How the engine's own client can read it, if it can."""
        self._check_gaps()
        return web.own_request(self._url, self._options)

    @contextlib.contextmanager
    def _connected(self) -> Iterator[tuple[Any, str]]:
        """fsspec's file system, and the path within it. Errors within it lose their secrets."""
        self._check_gaps()
        url, options = self._url, self._options
        fsspec, scheme = require("fsspec", "fsspec"), re.split("://|::", url)[0]
        if scheme not in fsspec.registry and scheme not in fsspec.available_protocols():
            fsspec.register_implementation(scheme, self._kind)
        with scrubbing_errors(url, options):
            yield self._connection or _file_system(url, options)

    def find(self, glob: bool, is_one_of_many: bool) -> list[_Scrubbed]:
        """The files that the URL stands for just now, as a file, a folder or a glob."""
        with self._connected() as (system, path):
            files = _list(system, self._url, path, glob)
            if not files and is_one_of_many and re.search(r"[*?[]", path):
                folder = re.split(r"[*?[]", path)[0].rpartition("/")[0]
                if "*" not in path or not system.exists(folder):
                    raise FileNotFoundError(f"no file has the name {self._url!r} or matches it")
        return [_Scrubbed(file, self._url, self._options) for file in files]

    def open(self) -> _Scrubbed:
        """The one file at exactly this URL."""
        with self._connected() as (system, path):
            _forget_listings(system)
            file = (
                web.WebFile(system, self._url, path)
                if web.is_web(self._url)
                else _File(system, self._url, path, system.info(path)["size"])
            )
        return _Scrubbed(file, self._url, self._options)

    def file_name(self) -> str:
        """The last part of the path, without a query."""
        with self._connected() as (_, path):
            return os.path.basename(path.partition("?")[0]) or "upload"

    def create(self, make_folders: bool) -> _Upload:
        """A file that replaces the one at the URL when it is sent."""

        def put(local_path: str) -> None:
            with self._connected() as (system, path):
                if make_folders:
                    system.makedirs(path.rpartition("/")[0], exist_ok=True)
                system.put_file(local_path, path)

        return _Upload(self.file_name(), put)

    def stat(self) -> tuple[str, int, str] | None:
        """The name, size and version of the file at the URL, if there is one."""
        with self._connected() as (system, path):
            _forget_listings(system)
            entry = system.info(path) if system.isfile(path) else None
        return entry and (redacted(self._url), entry["size"], repr(_version_in(entry)))

    def entries(self) -> list[tuple[str, int, str]]:
        """Likewise for all files below the URL, by their names within it."""
        if web.is_web(self._url):
            raise NotImplementedError("a web server has no folders for `PartitionBy` to write")
        with self._connected() as (system, path):
            _forget_listings(system)
            return [
                (key[len(path) + 1 :], entry["size"], repr(_version_in(entry)))
                for key, entry in system.find(path, detail=True).items()
                if entry["type"] == "file" and key.startswith(f"{path}/")
            ]

    def remove(self) -> None:
        """Delete the file at the URL."""
        with self._connected() as (system, path), contextlib.suppress(FileNotFoundError):
            system.rm_file(path)

    def __reduce__(self) -> tuple[Any, ...]:
        public = redacted(self._url), secrets.public_options(self._options)
        return load_host_files, (*public, self._kind, secrets.withhold((self._url, self._options)))


def load_host_files(url: str, options: dict[str, Any], kind: str, number: int | None) -> HostFiles:
    """Stored plans name this function."""
    given = secrets.supplied()
    if web.is_web(url):  # The rest are for the plan's scans of S3.
        given = {name: value for name, value in given.items() if not name.startswith("aws_")}
    if "params" in options:
        given["params"] = options["params"] | dict(given.get("params", {}))
    url, options = secrets.withheld(number) or secrets.completed(url, options | given)
    return HostFiles(url, options, kind)


def class_name(system: Any) -> str:
    """As fsspec's registry takes it."""
    return f"{type(system).__module__}.{type(system).__qualname__}"


def location(url: str, options: Mapping[str, Any] | None, is_target: bool) -> tuple[str, HostFiles]:
    """A URL as the engine takes it: as it may be shown, with the object that reaches its files."""
    if not is_target and web.own_request(url, options or {}):
        return redacted(url), HostFiles(
            url, options or {}, "fsspec.implementations.http.HTTPFileSystem"
        )
    with scrubbing_errors(url, options or {}):
        system, path = _file_system(url, options or {})
    # A target connects only once, since opening an archive for writing empties it.
    connection = (system, path) if is_target else None
    return redacted(url), HostFiles(url, options or {}, class_name(system), connection)
