"""A web server of one file on loopback, which notes each request."""

import contextlib
import http.server
import re
import threading
import zlib


class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

    def do_GET(self):
        server, content = self.server, self.server.content
        server.requests.append(self)
        if status := server.refuse(self):
            return self.answer(status)
        if self.path.startswith("/moved"):
            return self.answer(302, Location=self.path.removeprefix("/moved"))
        tag = {"ETag": f'"{zlib.crc32(content)}"'} if server.has_tags else {}
        asked = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not asked:
            return self.answer(200, content, **tag)
        first, last = int(asked[1]), min(int(asked[2]), len(content) - 1)
        place = f"bytes {first}-{last}/{len(content)}"
        return self.answer(206, content[first : last + 1], Content_Range=place, **tag)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.has_tags, server.refuse = b"n\n1\n", True, lambda request: None
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
