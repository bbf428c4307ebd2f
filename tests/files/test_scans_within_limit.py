"""Files of any shape are scanned within a small memory limit."""

import io
import os
import signal
import threading

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.exceptions import ComputeError, MemoryLimitError

pytestmark = pytest.mark.once

LIMIT = "24MB"


def texts(lengths):
    return pa.array([f"{i:05}".ljust(length, "x") for i, length in enumerate(lengths)])


def embeddings():
    values = np.arange(12_000_000, dtype=np.int32) % 1000
    return pa.table({"v": pa.ListArray.from_arrays(np.arange(0, 12_000_001, 600), values)})


def wide():
    return pa.table({f"c{i}": np.arange(12_000) + i for i in range(400)})


# Each decodes to more than the limit. With it come a query and its answer.
SHAPES = {
    "embeddings": (embeddings, pl.col("v").list.sum().cast(int).sum(), 12_000 * sum(range(1000))),
    "wide": (wide, pl.sum_horizontal(pl.all().max()), 400 * 11_999 + sum(range(400))),
    "wide struct": (
        lambda: pa.table({"v": wide().to_struct_array()}),
        pl.sum_horizontal(pl.col("v").last().struct.unnest()),
        400 * 11_999 + sum(range(400)),
    ),
    "documents": (
        lambda: pa.table({"v": texts([40_000] * 1000)}),
        pl.col("v").str.head(5).cast(pl.Int64).sum(),
        sum(range(1000)),
    ),
    "long cells among short": (
        lambda: pa.table({"v": texts([5] * 20_000 + [400_000] * 100 + [5] * 20_000)}),
        pl.col("v").str.len_bytes().sum(),
        40_200_000,
    ),
}
HUGE_PAGES = {"use_dictionary": False, "data_page_size": 2**30, "max_rows_per_page": 2**30}
WRITERS = {
    "parquet": pq.write_table,
    "parquet in huge pages": lambda table, path: pq.write_table(table, path, **HUGE_PAGES),
    "ipc": lambda table, path: pa.feather.write_feather(table, path, "uncompressed"),
    "ipc compressed": lambda table, path: pa.feather.write_feather(table, path, "lz4"),
}


@pytest.mark.parametrize(("make", "query", "answer"), SHAPES.values(), ids=SHAPES)
def test_file_larger_than_the_limit(make, query, answer, tmp_path):
    table, path = make(), tmp_path / "a"
    for kind, write in WRITERS.items():
        write(table, path)
        scan = getattr(pl, f"scan_{kind.split()[0]}")(path)
        assert scan.select(query).collect(memory_limit=LIMIT).item() == answer, kind
        assert scan.head(2).collect(memory_limit=LIMIT).to_dicts() == table[:2].to_pylist(), kind
    path.unlink()


def test_strings_that_share_prefixes_are_not_all_decoded_at_once():
    table = pa.table({"v": ["x" * 100_000 + str(i) for i in range(400)]})
    pq.write_table(
        table, file := io.BytesIO(), use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    )
    query = pl.scan_parquet(file.getvalue()).select(pl.col("v").str.slice(100_000).cast(int).sum())
    assert query.collect(memory_limit=LIMIT).item() == sum(range(400))


@pytest.mark.parametrize("file_format", ["parquet", "ipc"])
def test_head_opens_only_the_files_that_it_reaches(file_format, tmp_path):
    for number in range(3):
        getattr(pl.DataFrame({"n": [number] * 2}), f"write_{file_format}")(tmp_path / str(number))
    for number in range(3, 9):
        (tmp_path / str(number)).write_bytes(b"this file is damaged")
    query = getattr(pl, f"scan_{file_format}")(tmp_path)
    assert query.collect_schema() == {"n": pl.Int64}
    assert query.slice(1, 4).collect()["n"].to_list() == [0, 1, 1, 2]
    with pytest.raises(ComputeError, match="/[3-8]'"):
        query.collect()


def test_footers_that_are_not_kept_are_read_again(tmp_path):
    pq.write_table(
        pa.table({f"c{i}": [1, 2] for i in range(100)}), tmp_path / "a", row_group_size=1
    )
    query = pl.scan_parquet([tmp_path / "a"] * 1000).filter(pl.col("c7") > 1).select("c99").sum()
    assert query.collect(memory_limit="8MB").item() == 2000


def with_columns(file_format, count):
    names = [f"c{i}" for i in range(count)]
    if file_format == "csv":
        return ",".join(names).encode()
    if file_format == "ndjson":
        return ("{" + ",".join(f'"{name}":1' for name in names) + "}").encode()
    new = pq.ParquetWriter if file_format == "parquet" else pa.ipc.new_file
    new(file := io.BytesIO(), pa.schema((name, pa.int8()) for name in names)).close()
    return file.getvalue()


@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson"])
def test_too_many_columns_are_refused(file_format):
    scan = getattr(pl, f"scan_{file_format}")
    with pytest.raises(ComputeError, match="more columns than the limit of 100000"):
        scan(with_columns(file_format, 100_001)).collect()
    with pytest.raises(MemoryLimitError, match="has 10000 columns"):
        scan(with_columns(file_format, 10_000)).collect(memory_limit="10MB")


@pytest.mark.parametrize("has_header", [True, False])
def test_line_of_millions_of_fields_is_refused_before_its_end(has_header):
    content = pa.compress(b"," * 100_000_000, "zstd", asbytes=True)
    with pytest.raises(ComputeError, match="more columns than the limit"):
        pl.scan_csv(content, has_header=has_header).collect(memory_limit="128MB")


def test_rejected_lines_count_against_the_limit():
    content = b"n\n" + (b"1\n" + b"x" * 1000 + b"\n") * 20_000
    query = pl.scan_csv(content, schema={"n": pl.Int8}, on_bad_lines="skip", rejects=pl.Rejects())
    with pytest.raises(MemoryLimitError):
        query.sum().collect(memory_limit="10MB")


def test_planning_on_many_files_can_be_stopped(tmp_path):
    # All these files would take minutes.
    (tmp_path / "a").write_bytes(b"n\n" + b"1\n" * 5_000_000)
    query = pl.scan_csv([tmp_path / "a"] * 3000, infer_schema_length=None)
    with pytest.raises(TimeoutError):
        query.collect(timeout=0.1)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        query.collect_schema()
