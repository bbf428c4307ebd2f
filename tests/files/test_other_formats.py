"""A file of another format is named as such."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile

import pyarrow as pa
import pytest

import frazil as pl

FRAME = pl.DataFrame({"a": [1, 2]})
TEXT = FRAME.write_csv().encode()


def zipped(member):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, TEXT)
    return file.getvalue()


def tarred():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))
    return file.getvalue()


def written(method):
    getattr(FRAME, method)(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("read", [pl.read_csv, pl.read_ndjson, pl.read_json, pl.read_lines])
@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: zipped("xl/workbook.xml"), "read_excel"),
        (lambda: written("write_parquet"), "read_parquet"),
        (lambda: written("write_ipc"), "read_ipc"),
        (lambda: written("write_ipc_stream"), "read_ipc_stream"),
        (lambda: bz2.compress(written("write_parquet")), "read_parquet"),
        (lambda: lzma.compress(tarred()), "a tar archive"),
        (lambda: gzip.compress(tarred()), "a tar archive"),
    ],
)
def test_text_readers_name_it(read, make, named):
    with pytest.raises(pl.exceptions.ComputeError, match=named) as caught:
        read(make())
    assert "encoding" not in str(caught.value)


def test_text_that_starts_like_another_format_is_text():
    for name in ("PAR1", "ARROW1", "PK", "BZh9", "Obj"):
        assert pl.read_csv(f"{name},b\n1,2\n".encode()).columns == [name, "b"]


def test_zstd_with_a_skippable_frame_before_each_part_is_read():
    parts = [pa.compress(text, "zstd", asbytes=True) for text in (TEXT[:4], TEXT[4:])]
    packed = b"".join(struct.pack("<III", 0x184D2A50, 4, len(part)) + part for part in parts)
    assert pl.read_csv(packed).equals(FRAME)
