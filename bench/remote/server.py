"""A light object store on loopback, which notes each request and can delay or spoil its answer.

It serves objects from memory, as S3, Google's XML interface, Azure's blobs and a plain web server
do. A path is `/bucket/key`. It checks no signature.
"""

import contextlib
import itertools
import re
import socket
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote
from xml.sax.saxutils import escape

_MODIFIED = "Mon, 06 Jan 2025 00:00:00 GMT"


@dataclass
class Request:
    """Header names are in lower case."""

    method: str
    target: str  # As it was sent.
    headers: dict[str, str]
    body: bytes
    sent_bytes: int = 0

    def __post_init__(self) -> None:
        path, _, query = self.target.partition("?")
        self.name = unquote(path[1:])
        self.query = dict(parse_qsl(query, keep_blank_values=True))
        self.is_listing = "list-type" in self.query or self.query.get("comp") == "list"


@dataclass
class Answer:
    """With `cut_after`, the connection closes once so many bytes of the body have gone."""

    status: int
    body: bytes | memoryview = b""
    headers: dict[str, str] = field(default_factory=dict)
    cut_after: int | None = None


def _xml(root: str, content: str, status: int = 200) -> Answer:
    text = f'<?xml version="1.0" encoding="UTF-8"?><{root}>{content}</{root}>'
    return Answer(status, text.encode(), {"Content-Type": "application/xml"})


def error(status: int, code: str) -> Answer:
    """A refusal as S3 spells it."""
    return _xml("Error", f"<Code>{code}</Code>", status)


class Store:
    """`intercept` sees each request first, and may answer it."""

    def __init__(self, latency: float = 0.0) -> None:
        self.latency = latency
        self.url = ""
        self.page_size = 1000
        self.objects: dict[str, tuple[bytes, str]] = {}  # With their tags, by "bucket/key".
        self.uploads: dict[str, dict[str, bytes]] = {}
        self.requests: list[Request] = []
        self.most_at_once = 0
        self.intercept: Callable[[Request], Answer | None] = lambda request: None
        self._blocks: dict[tuple[str, str], bytes] = {}
        self._numbers = itertools.count()
        self._at_once = 0
        self._lock = threading.Lock()

    def put(self, name: str, content: bytes, tag_suffix: str = "") -> str:
        """Store an object, and return its tag."""
        tag = f'"{next(self._numbers):032x}{tag_suffix}"'
        self.objects[name] = content, tag
        return tag

    def serve(self, request: Request) -> Answer:
        """The answer, after the latency."""
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            time.sleep(self.latency)
            return self.intercept(request) or self.answer(request)
        finally:
            with self._lock:
                self._at_once -= 1

    def answer(self, request: Request) -> Answer:
        """What a sound store answers."""
        if request.is_listing:
            return self._list(request)
        if request.method in ("GET", "HEAD"):
            return self._read(request)
        if request.query.keys() & {"uploads", "uploadId", "comp"}:
            return self._upload(request)
        if request.method == "PUT":
            return Answer(200, headers={"ETag": self.put(request.name, request.body)})
        self.objects.pop(request.name, None)
        return Answer(204)

    def _read(self, request: Request) -> Answer:
        if request.name not in self.objects:
            return error(404, "NoSuchKey")
        content, tag = self.objects[request.name]
        if request.headers.get("if-match", tag) != tag:
            return error(412, "PreconditionFailed")
        headers = {"ETag": tag, "Last-Modified": _MODIFIED, "Accept-Ranges": "bytes"}
        asked = request.headers.get("x-ms-range", request.headers.get("range"))
        if asked is None:
            return Answer(200, content, headers)
        start, end = asked.removeprefix("bytes=").split("-")
        if not start and "x-ms-version" in request.headers:
            return error(400, "InvalidHeaderValue")
        first = int(start) if start else max(len(content) - int(end), 0)
        last = min(int(end) if start and end else len(content), len(content) - 1)
        if first > last:
            return error(416, "InvalidRange")
        headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
        return Answer(206, memoryview(content)[first : last + 1], headers)

    def _list(self, request: Request) -> Answer:
        query, bucket = request.query, f"{request.name.rstrip('/')}/"
        prefix = bucket + query.get("prefix", "")
        names = {name for name in list(self.objects) if name.startswith(prefix)}
        if "delimiter" in query:
            names = {name[: name.find("/", len(prefix)) + 1 or None] for name in names}
        after = query.get("continuation-token", query.get("marker", ""))
        rest = sorted(name for name in names if name > after)
        page = rest[: self.page_size]
        token = escape(page[-1]) if len(rest) > len(page) else ""
        is_azure, is_escaped = "comp" in query, "encoding-type" in query
        entries = []
        for name in page:
            key = quote(name[len(bucket) :]) if is_escaped else escape(name[len(bucket) :])
            content, tag = self.objects.get(name, (None, ""))
            if content is None:
                entries.append(
                    f"<BlobPrefix><Name>{key}</Name></BlobPrefix>"
                    if is_azure
                    else f"<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>"
                )
            elif is_azure:
                entries.append(
                    f"<Blob><Name>{key}</Name><Properties><Last-Modified>{_MODIFIED}"
                    f"</Last-Modified><Etag>{tag[1:-1]}</Etag><Content-Length>{len(content)}"
                    "</Content-Length><Content-Type>application/octet-stream</Content-Type>"
                    "<BlobType>BlockBlob</BlobType></Properties></Blob>"
                )
            else:
                entries.append(
                    f"<Contents><Key>{key}</Key><LastModified>2025-01-06T00:00:00.000Z"
                    f"</LastModified><ETag>{tag}</ETag><Size>{len(content)}</Size></Contents>"
                )
        listed = "".join(entries)
        if is_azure:
            return _xml(
                "EnumerationResults", f"<Blobs>{listed}</Blobs><NextMarker>{token}</NextMarker>"
            )
        listed += f"<NextContinuationToken>{token}</NextContinuationToken>" * bool(token)
        listed += "<EncodingType>url</EncodingType>" * is_escaped
        return _xml(
            "ListBucketResult", f"{listed}<IsTruncated>{str(bool(token)).lower()}</IsTruncated>"
        )

    def _upload(self, request: Request) -> Answer:
        query, name = request.query, request.name
        if query.get("comp") == "block":
            self._blocks[name, query["blockid"]] = request.body
            return Answer(201)
        if query.get("comp") == "blocklist":
            ids = re.findall(r">([^<>\s]+)</", request.body.decode())
            tag = self.put(name, b"".join(self._blocks[name, each] for each in ids))
            return Answer(201, headers={"ETag": tag})
        if "uploads" in query:
            self.uploads[upload := f"upload/{next(self._numbers)}"] = {}
            return _xml("InitiateMultipartUploadResult", f"<UploadId>{upload}</UploadId>")
        if (parts := self.uploads.get(query["uploadId"])) is None:
            return error(404, "NoSuchUpload")
        if request.method == "PUT":
            parts[query["partNumber"]] = request.body
            return Answer(200, headers={"ETag": f'"part-{query["partNumber"]}"'})
        del self.uploads[query["uploadId"]]
        if request.method == "DELETE":
            return Answer(204)
        numbers = re.findall(r"part-(\d+)", request.body.decode())
        tag = self.put(name, b"".join(parts[number] for number in numbers), f"-{len(numbers)}")
        return _xml("CompleteMultipartUploadResult", f"<ETag>{tag}</ETag>")


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024
    store: Store


class _Connection(socketserver.StreamRequestHandler):
    """The standard library's HTTP handler spends more time on headers than the engines do."""

    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            while (request := self._receive()) and self._send(request):
                pass

    def _receive(self) -> Request | None:
        if not (line := self.rfile.readline()):
            return None
        method, target, _ = line.decode().split(" ")
        headers = {}
        while line := self.rfile.readline().rstrip():
            name, _, value = line.decode().partition(":")
            headers[name.lower()] = value.strip()
        if "expect" in headers:
            self.request.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        size = int(headers.get("content-length", 0))
        body = self.rfile.read(size)
        return Request(method, target, headers, body) if len(body) == size else None

    def _send(self, request: Request) -> bool:
        answer = self.server.store.serve(request)
        headers = {"Content-Length": len(answer.body), **answer.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        body = b"" if request.method == "HEAD" else answer.body[: answer.cut_after]
        request.sent_bytes = len(body)
        if answer.cut_after != 0:
            self.request.sendall(f"HTTP/1.1 {answer.status} -\r\n{head}\r\n".encode())
            self.request.sendall(body)
        if answer.cut_after is not None:
            self.request.shutdown(socket.SHUT_RDWR)
        return answer.cut_after is None


@contextlib.contextmanager
def serving(
    latency: float = 0.0, wrap: Callable[[socket.socket], socket.socket] | None = None
) -> Iterator[Store]:
    """An empty store, on threads of this process. `wrap` puts TLS around its socket."""
    with _Server(("127.0.0.1", 0), _Connection) as server:
        server.store = Store(latency)
        server.store.url = f"http{'s' * bool(wrap)}://127.0.0.1:{server.server_address[1]}"
        if wrap:
            server.socket = wrap(server.socket)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.store
        finally:
            server.shutdown()
