"""A file on a web server.

The engine reads it, unless its options are ones that only aiohttp has, such as `ssl` or `auth`. It
is then read here, through the session of fsspec's file system. fsspec's own reads would drop the
headers that tell which version of the file they got.
"""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections.abc import Mapping
from typing import IO, Any, NamedTuple
from urllib.parse import quote, urlencode, urljoin, urlsplit

from frazil import _core
from frazil._extras import require
from frazil.storage.secrets import redacted

_PART_BYTES = 1 << 20
_SECRET_KEYWORDS = ("auth", "cookies", "headers")
_MOST_REDIRECTS = 10
_ERRORS = {401: PermissionError, 403: PermissionError, 404: FileNotFoundError}


def is_web(url: str) -> bool:
    """Whether it is a plain HTTP or HTTPS URL."""
    return url.startswith(("http://", "https://"))


class Request(NamedTuple):
    """For the engine's own client."""

    url: str
    headers: dict[str, str]
    options: dict[str, str]


def _is_for_engine(name: str, value: object) -> bool:
    # A `timeout` that is no text is aiohttp's.
    is_plain = isinstance(value, str if name == "timeout" else (str, int, float))
    return is_plain and _core.takes_options("https://", {name: ""})


def own_request(url: str, options: Mapping[str, Any]) -> Request | None:
    """None if the engine cannot do what the URL or an option asks for."""
    rest = {name: value for name, value in options.items() if value is not None}
    client = dict(rest.pop("client_kwargs", {}))
    parts = [
        each.pop(name, None) or {} for name in ("headers", "cookies") for each in (client, rest)
    ]
    parameters = rest.pop("params", {})
    if not is_web(url) or "::" in urlsplit(url).path or client:
        return None
    if not all(isinstance(part, Mapping) for part in (*parts, parameters)):
        return None
    if not all(_is_for_engine(*option) for option in rest.items()):
        return None
    headers = {name: str(value) for name, value in {**parts[0], **parts[1]}.items()}
    if cookies := {**parts[2], **parts[3]}:
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    if parameters:
        url = url.partition("#")[0]
        url += f"{'&' if '?' in url else '?'}{urlencode(parameters, doseq=True)}"
    return Request(url, headers, {name: str(value) for name, value in rest.items()})


def escaped(url: str) -> str:
    """With escapes only for what a request cannot hold, since a signature covers the spelling."""
    return re.sub(
        r"(?<=://)([^/?]*)(.*)",
        lambda found: (
            found[1]
            + quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", found[2]), safe="%/:?#[]@!$&'()*+,;=")
        ),
        url,
    )


def exact_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options by which URLs are sent as they are spelled, also after a redirect."""
    client = {"requote_redirect_url": False, **(options.get("client_kwargs") or {})}
    kept = {name: value for name, value in options.items() if not _is_for_engine(name, value)}
    # A session's secrets would go wherever a redirect leads.
    for name in _SECRET_KEYWORDS:
        if shared := client.pop(name, None):
            own = kept.get(name)
            kept[name] = {**shared, **(own or {})} if isinstance(shared, Mapping) else own or shared
    return {"encoded": True, **kept, "client_kwargs": client}


def _version(headers: Mapping[str, str]) -> dict[str, str]:
    # A server that compresses some answers marks the tags of those as weak.
    return {
        name: headers[name].removeprefix("W/")
        for name in ("ETag", "Last-Modified")
        if name in headers
    }


def _whole_size(response: Any) -> int | None:
    headers = response.headers
    if headers.get("Content-Encoding", "identity") not in ("identity", ""):
        return None
    is_part = response.status == 206
    size = headers.get("Content-Range" if is_part else "Content-Length", "").rpartition("/")[2]
    return int(size) if size.isdigit() else None


class WebFile:
    """Read in ranges of one version, from any threads.

    From a server that has no ranges, or does not tell versions apart, it is fetched once.
    """

    def __init__(self, system: Any, url: str, request_url: str) -> None:
        self.path = redacted(url)
        self._system, self._url = system, request_url
        self._lock = threading.Lock()
        self._copy: IO[bytes] | None = None
        self._asks_by_head = True
        response = self._describe()
        self._version = _version(response.headers)
        size = _whole_size(response)
        self.size = self._fetch() if size is None or not self._version else size

    async def _send(self, method: str, part: range | None, out: IO[bytes] | None) -> Any:
        keywords = dict(self._system.kwargs)
        redirects = _MOST_REDIRECTS if keywords.pop("allow_redirects", True) else 0
        headers = {"Accept-Encoding": "identity"}
        if part is not None:
            headers["Range"] = f"bytes={part.start}-{part.stop - 1}"
        session = await self._system.set_session()
        url = self._url
        while True:
            keywords["headers"] = {**(keywords.get("headers") or {}), **headers}
            sent = self._system.encode_url(url)
            async with session.request(method, sent, allow_redirects=False, **keywords) as response:
                if out is not None and response.status == 200:
                    async for chunk in response.content.iter_chunked(_PART_BYTES):
                        out.write(chunk)
                if (
                    response.status // 100 != 3
                    or "Location" not in response.headers
                    or not redirects
                ):
                    return response, await response.read() if response.status == 206 else b""
            before, url = url, urljoin(url, response.headers["Location"])
            redirects -= 1
            is_same_host = urlsplit(url)[:2] == urlsplit(before)[:2]
            for name in ("params", *(() if is_same_host else _SECRET_KEYWORDS)):
                keywords.pop(name, None)

    def _request(
        self, method: str, part: range | None = None, out: IO[bytes] | None = None
    ) -> tuple[Any, bytes]:
        sync = require("fsspec.asyn", "fsspec").sync
        answer: tuple[Any, bytes] = sync(self._system.loop, self._send, method, part, out)
        return answer

    def _check_status(self, response: Any) -> None:
        if response.status >= 300:
            error = _ERRORS.get(response.status, OSError)
            reason = _core.escape_controls(response.reason)
            raise error(f"'{self.path}' answered HTTP {response.status} {reason}")

    def _describe(self) -> Any:
        """An answer with the file's headers. A signature mostly allows GET alone."""
        if self._asks_by_head:
            response, _ = self._request("HEAD")
            self._asks_by_head = response.status < 300
        if not self._asks_by_head:
            response, _ = self._request("GET")  # Its body is not waited for.
        self._check_status(response)
        return response

    def _check_version(self, response: Any) -> None:
        version = _version(response.headers)
        if not version.keys() & self._version.keys():
            version = _version((response := self._describe()).headers)
        is_same = all(self._version.get(name, value) == value for name, value in version.items())
        if not is_same or _whole_size(response) not in (None, self.size):
            raise OSError(f"'{self.path}' changed while the query ran")

    def _fetch(self, is_first_read: bool = True) -> int:
        with self._lock:
            if self._copy is None:
                copy = tempfile.TemporaryFile()
                try:
                    response, _ = self._request("GET", out=copy)
                    self._check_status(response)
                    if not is_first_read:
                        self._check_version(response)
                    copy.flush()
                except BaseException:
                    copy.close()
                    raise
                self._copy = copy
            return self._copy.tell()

    def read(self, offset: int, size: int) -> bytes:
        """Those bytes, which lie within the file."""
        if self._copy is None:
            response, content = self._request("GET", range(offset, offset + size))
            if response.status == 416:
                raise OSError(f"'{self.path}' changed while the query ran")
            self._check_status(response)
            if response.status == 206:
                self._check_version(response)
                return content
            self._fetch(is_first_read=False)
        assert self._copy is not None
        return os.pread(self._copy.fileno(), size, offset)

    def __del__(self) -> None:
        if self._copy is not None:
            self._copy.close()
