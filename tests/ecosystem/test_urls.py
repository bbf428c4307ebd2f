"""Other URLs than S3's, through fsspec: in memory, and from a web server on loopback."""

import functools
import http.server
import io
import sys
import threading

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import frazil as pl
from frazil.testing import assert_frame_equal

ROWS = pl.DataFrame({"a": range(50), "b": ["x", "y"] * 25})


@pytest.fixture
def memory():
    yield "memory://bucket"
    fsspec.filesystem("memory").store.clear()


@pytest.mark.parametrize("file_format", ["parquet", "csv", "ipc", "ndjson"])
def test_files_folders_and_globs(memory, file_format):
    for number in (1, 2):
        getattr(ROWS, f"write_{file_format}")(f"{memory}/rows/k={number}/0.{file_format}")
    fsspec.filesystem("memory").pipe("/bucket/rows/_SUCCESS", b"done")
    scan = getattr(pl, f"scan_{file_format}")
    assert_frame_equal(scan(f"{memory}/rows/k=1/0.{file_format}").collect(), ROWS)
    matched = scan(f"{memory}/rows/*/0.*", include_file_paths="path").drop_nulls().collect()
    assert matched["path"].unique().sort().to_list() == [
        f"{memory}/rows/k={n}/0.{file_format}" for n in (1, 2)
    ]
    folder = scan(
        f"{memory}/rows", **{"hive_partitioning": True} if file_format in ("csv", "ndjson") else {}
    )
    assert_frame_equal(folder.filter(k=2).drop("k").collect(), ROWS)


@pytest.mark.parametrize("scheme", ["gs", "az"])
def test_cloud_schemes_get_their_options(memory, monkeypatch, scheme):
    class Cloud(MemoryFileSystem):
        def __init__(self, key):
            assert key == "dummy"
            super().__init__()

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(path.removeprefix(f"{scheme}://"))

    monkeypatch.setitem(sys.modules["fsspec.registry"]._registry, scheme, Cloud)
    options = {"storage_options": {"key": "dummy"}}
    ROWS.write_parquet(f"{scheme}://bucket/a.parquet", **options)
    query = pl.scan_parquet(f"{scheme}://bucket/*.parquet", **options)
    assert_frame_equal(query.collect(), ROWS)
    assert_frame_equal(pl.read_parquet(f"{memory}/a.parquet"), ROWS)


def test_formats_of_other_libraries(memory):
    ROWS.write_avro(f"{memory}/a.avro")
    ROWS.write_excel(f"{memory}/a.xlsx")
    assert_frame_equal(pl.read_avro(f"{memory}/a.avro"), ROWS)
    assert_frame_equal(pl.read_excel(f"{memory}/a.xlsx"), ROWS)


def test_a_lazy_sink_uploads_on_each_run_and_reports_its_url(memory):
    published = []
    query = ROWS.lazy().sink_parquet(
        f"{memory}/a.parquet", lazy=True, sinked_paths_callback=published.append
    )
    for _ in range(2):
        fsspec.filesystem("memory").store.clear()
        query.collect()
        assert_frame_equal(pl.read_parquet(f"{memory}/a.parquet"), ROWS)
    assert [each.paths[0][:2] for each in published] == [(f"{memory}/a.parquet", 50)] * 2


def test_the_extension_is_checked_without_the_query(memory):
    ROWS.write_csv(f"{memory}/a.csv.gz?v=1", compression="gzip")
    with pytest.raises(pl.exceptions.InvalidOperationError, match="compression"):
        ROWS.write_csv(f"{memory}/b.csv.gz?v=1")
    assert list(fsspec.filesystem("memory").store) == ["/bucket/a.csv.gz?v=1"]


def test_failed_query_uploads_nothing(memory):
    ROWS.write_csv(f"{memory}/a.csv")
    with pytest.raises(pl.exceptions.InvalidOperationError):
        ROWS.lazy().select(pl.col("b").cast(int)).sink_csv(f"{memory}/a.csv")
    assert_frame_equal(pl.read_csv(f"{memory}/a.csv"), ROWS)
    with pytest.raises(FileNotFoundError):
        pl.read_csv(f"{memory}/missing.csv")


class Plain(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Ranged(Plain):
    sent = []

    def send_head(self):
        if "Range" not in self.headers:
            return super().send_head()
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        with open(self.translate_path(self.path), "rb") as file:
            part = file.read()[first : last + 1]
        self.sent.append(len(part))
        self.send_response(206)
        self.send_header("Content-Length", len(part))
        self.end_headers()
        return io.BytesIO(part)


class Unsized(Plain):
    def send_header(self, keyword, value):
        if keyword != "Content-Length":
            super().send_header(keyword, value)


@pytest.mark.parametrize("handler", [Plain, Ranged, Unsized])
def test_web_server(tmp_path, handler):
    wide = pl.select(a=pl.int_range(100_000) % 7, b=pl.int_range(100_000).hash())
    wide.write_parquet(tmp_path / "wide.parquet")
    ROWS.write_csv(tmp_path / "rows.csv")
    serve = functools.partial(handler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), serve) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            site = f"http://127.0.0.1:{server.server_port}"
            assert_frame_equal(
                pl.read_parquet(f"{site}/wide.parquet", columns=["a"]), wide.select("a")
            )
            assert_frame_equal(pl.read_csv(f"{site}/rows.csv?raw=true"), ROWS)
            with pytest.raises(FileNotFoundError):
                pl.read_csv(f"{site}/missing.csv")
        finally:
            server.shutdown()
    if handler is Ranged:
        assert 0 < sum(Ranged.sent) < (tmp_path / "wide.parquet").stat().st_size / 4
