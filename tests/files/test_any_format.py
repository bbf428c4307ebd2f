"""`scan` and `read`, which tell the format; archives; and pipes."""

import bz2
import gzip
import io
import lzma
import os
import threading
import zipfile

import pyarrow as pa
import pytest

import frazil as pl
from frazil.exceptions import ComputeError

FRAME = pl.DataFrame({"id": [1, 2], "name": ["a", "é"]})
FORMATS = ["csv", "ndjson", "json", "parquet", "ipc", "ipc_stream"]


def written(how, frame=FRAME):
    data = io.BytesIO()
    getattr(frame, f"write_{how}")(data)
    return data.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
    "zip": lambda data: zipped({"data": data}),
}


@pytest.mark.parametrize("how", [*FORMATS, "avro"])
def test_the_content_tells_the_format(tmp_path, how):
    (tmp_path / "data").write_bytes(written(how))
    for source in (tmp_path / "data", tmp_path / "d*", written(how)):
        if how != "avro" or source != tmp_path / "d*":
            assert pl.read(source).equals(FRAME)
            assert pl.scan(source).collect().equals(FRAME)
    assert pl.read(io.BytesIO(written(how))).equals(FRAME)


@pytest.mark.parametrize(
    ("name", "text", "rows"),
    [
        ("a.json", '{"x": 1}\n{"x": 2}\n', [{"x": 1}, {"x": 2}]),
        ("a.json", '\ufeff{\n "x": 1\n}\n', [{"x": 1}]),
        ("a.txt", ' [\n  {"x": 1}]', [{"x": 1}]),
        ("a.ndjson", '[{"x": 1}]', [{"x": 1}]),
        ("a.txt", "[x],{y}\n1,2\n", [{"[x]": 1, "{y}": 2}]),
        ("A.CSV", '{"x"\n1\n', [{'{"x"': 1}]),
    ],
)
def test_text_is_told_apart(tmp_path, name, text, rows):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert pl.read(tmp_path / name).to_dicts() == rows
    assert pl.sql(f"FROM '{tmp_path / name}'").collect().to_dicts() == rows


def test_a_comma_after_the_last_element_is_named():
    with pytest.raises(ComputeError, match="a comma follows the last element"):
        pl.read(b'[{"x": 1},\n]')


def test_keywords_reach_the_reader_and_folders_are_partitions(tmp_path):
    (tmp_path / "k=1").mkdir()
    (tmp_path / "k=1/part").write_text("x\nNA\n")
    assert pl.scan(tmp_path, null_values="NA").collect().rows() == [(None, 1)]
    assert pl.read(io.StringIO("x\né\n")).rows() == [("é",)]
    with pytest.raises(TypeError, match="sheet_name"):
        pl.read(tmp_path, sheet_name="a")
    with pytest.raises(FileNotFoundError):
        pl.scan(tmp_path / "none.csv")


@pytest.mark.once
def test_spreadsheets_and_delta_tables(tmp_path):
    pytest.importorskip("deltalake")
    FRAME.write_excel(tmp_path / "a.xlsx")
    FRAME.write_delta(tmp_path / "table")
    assert pl.read(tmp_path / "a.xlsx").equals(FRAME)
    assert pl.scan(tmp_path / "table").collect().equals(FRAME)


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("how", ["csv", "ndjson", "json"])
def test_compressed_text(packer, how):
    frame = pl.select(id=pl.int_range(3000)).with_columns(
        text=pl.col("id").hash().cast(pl.String) + "x"
    )
    data = PACKERS[packer](written(how, frame))
    assert getattr(pl, f"scan_{how}")(data).collect().equals(frame)
    assert pl.read(data).equals(frame)
    with pytest.raises(ComputeError, match="cut short"):
        pl.read(data[: len(data) // 2])
    if packer != "lz4":  # Its frames have no checksum by default.
        middle = len(data) // 2
        with pytest.raises(ComputeError):
            pl.read(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])


@pytest.mark.parametrize("packer", ["bz2", "xz"])
def test_members_one_after_another(packer):
    pack = PACKERS[packer]
    assert pl.read_csv(pack(b"x\n1\n") + pack(b"") + pack(b"2\n")).rows() == [(1,), (2,)]


def test_a_zip_archive_must_have_one_table():
    litter = {"d/": "", "__MACOSX/d/._a.csv": "?", ".DS_Store": "?", "README.txt": "xl/"}
    assert pl.read_csv(zipped(litter | {"d/a.csv": "x\n1\n"}, zipfile.ZIP_STORED)).rows() == [(1,)]
    with pytest.raises(ComputeError, match=r"2 files \(a.csv, b.csv\)"):
        pl.read_csv(zipped({"a.csv": "x\n1\n", "b.csv": "x\n2\n"}))
    with pytest.raises(ComputeError, match="compression method 14"):
        pl.read_csv(zipped({"a.csv": "x\n1\n"}, zipfile.ZIP_LZMA))


@pytest.fixture
def pipe(tmp_path):
    """A named pipe, to which another thread writes the parts that it is given."""

    def write(parts):
        try:
            with open(tmp_path / "pipe", "wb") as opened:
                opened.writelines(parts)
        except BrokenPipeError:
            pass

    def start(parts):
        if not (tmp_path / "pipe").exists():
            os.mkfifo(tmp_path / "pipe")
        threading.Thread(target=write, args=(parts,), daemon=True).start()
        return tmp_path / "pipe"

    return start


@pytest.mark.parametrize("how", [*FORMATS, "zip"])
def test_a_pipe_serves_every_query_of_its_scan(pipe, how):
    data = zipped({"a.csv": written("csv")}) if how == "zip" else written(how)
    query = pl.scan(pipe([data]))
    assert query.collect_schema() == FRAME.schema
    assert query.join(query, on=["id", "name"]).sort("id").collect().equals(FRAME)
    assert query.collect().equals(FRAME)
    assert pl.read(pipe([b"other\n1\n"])).columns == ["other"]


def test_a_pipe_without_an_end_streams(pipe):
    def endless():
        yield b"x\n"
        while True:
            yield b"1\n" * 10_000

    assert pl.scan_csv(pipe(endless())).head(3).collect()["x"].to_list() == [1, 1, 1]


@pytest.mark.once
def test_a_long_pipe_holds_the_limit_and_is_read_once(pipe):
    lines = (b"1," + b"a" * 97 + b"\n") * 10_000
    query = pl.scan_csv(pipe([b"x,text\n", *[lines] * 300])).select(pl.col("x").sum())
    assert query.collect(memory_limit="48MB").item() == 3_000_000
    with pytest.raises(OSError, match="again: it is a pipe"):
        query.collect()


@pytest.mark.once
def test_an_eager_read_of_a_pipe_widens(pipe):
    assert pl.read_csv(pipe([b"x\n", b"1\n" * 900_000, b"late\n"]))["x"][-2:].to_list() == [
        "1",
        "late",
    ]


@pytest.mark.parametrize("zeros", [1, 10_240, 600_000])
@pytest.mark.parametrize("packer", ["gz", "bz2", "xz", "lz4"])
def test_zeros_after_a_member_are_padding(packer, zeros):
    first, second = (PACKERS[packer](text) + bytes(zeros) for text in (b"a\n1\n", b"2\n"))
    assert pl.read_csv(first).rows() == [(1,)]
    assert pl.read_csv(first + second).rows() == [(1,), (2,)]
    with pytest.raises(ComputeError, match="cannot decompress"):
        pl.read_csv(first + b"more rows")
