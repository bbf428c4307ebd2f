"""Nested columns and every encoding, as other libraries write them."""

import io
import random
import struct
from decimal import Decimal

import duckdb
import parquet_by_hand as by_hand
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_by_hand import BIT_PACKED, DOUBLE, I32, OPTIONAL, REPEATED, REQUIRED, RLE, group, leaf
from random_tables import ENCODINGS, random_table

import frazil as pl
from frazil.exceptions import ComputeError


def write_with_pyarrow(table, path, rng):
    pq.write_table(table.slice(0, 0), path)
    leaves = list(pq.ParquetFile(path).schema)
    encodings = {c.path: rng.choice(["PLAIN", *ENCODINGS[c.physical_type] * 2]) for c in leaves}
    with_dictionary = rng.random() < 0.25
    pq.write_table(
        table,
        path,
        use_dictionary=with_dictionary,
        column_encoding=None if with_dictionary else encodings,
        dictionary_pagesize_limit=rng.choice([200, 10**6]),
        compression=rng.choice(["none", "snappy", "zstd", "gzip", "lz4", "brotli"]),
        data_page_version=rng.choice(["1.0", "2.0"]),
        data_page_size=rng.choice([1, 300, 10**6]),
        write_batch_size=rng.choice([3, 50, 1024]),
        row_group_size=rng.choice([40, 10**6]),
        write_page_checksum=rng.random() < 0.3,
    )


def write_with_duckdb(table, path, rng):
    version, codec = rng.choice(["v1", "v2"]), rng.choice(["uncompressed", "snappy", "zstd"])
    with duckdb.connect() as connection:
        connection.register("rows", table)
        connection.sql(f"COPY rows TO '{path}' (parquet_version {version}, compression {codec})")


def write_with_polars(table, path, rng):
    polars.from_arrow(table).write_parquet(
        path,
        compression=rng.choice(["uncompressed", "snappy", "zstd", "lz4"]),
        data_page_size=rng.choice([100, 10**6]),
        row_group_size=rng.choice([40, 10**6]),
    )


def check_random_table(write, seed, path):
    rng = random.Random(seed)
    table = random_table(rng)
    write(table, path, rng)
    rows, query = table.to_pylist(), pl.scan_parquet(path)
    assert query.collect().to_dicts() == rows
    first, step = rng.randrange(len(rows)), rng.choice([2, 37])
    assert query.slice(first, 30).collect().to_dicts() == rows[first : first + 30]
    assert query.filter(pl.col("id") % step == 1).collect().to_dicts() == rows[1::step]


@pytest.mark.parametrize(
    ("write", "seeds"), [(write_with_pyarrow, 24), (write_with_duckdb, 4), (write_with_polars, 6)]
)
def test_random_tables(write, seeds, tmp_path):
    for seed in range(seeds):
        check_random_table(write, seed, tmp_path / f"{seed}.parquet")


@pytest.mark.once
def test_damaged_pages_of_any_encoding_give_a_result_or_name_the_file(tmp_path, seeds=12):
    refused = 0
    for seed in range(seeds):
        rng = random.Random(seed)
        write_with_pyarrow(random_table(rng), path := tmp_path / "damaged", rng)
        sound = path.read_bytes()
        for _ in range(20):
            content = bytearray(sound)
            content[rng.randrange(len(content))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
            path.write_bytes(content)
            try:
                pl.read_parquet(path).write_ipc(io.BytesIO())
            except ComputeError as error:
                assert "damaged'" in str(error)
                refused += 1
    assert refused > seeds


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_maps_and_null_leaves(version):
    maps = [[("a", [1, None]), ("b", None)], None, [], [("c", [])]] * 20
    columns = {
        "map": pa.array(maps, pa.map_(pa.string(), pa.list_(pa.int8()))),
        "nothing": [[None], None, [], [None, None]] * 20,
        "beside": [{"none": None, "n": 1}, None, {"none": None, "n": None}, None] * 20,
    }
    file = io.BytesIO()
    pq.write_table(table := pa.table(columns), file, data_page_version=version, data_page_size=1)
    assert pa.table(pl.read_parquet(file.getvalue())).to_pylist() == table.to_pylist()


def number(value):
    return struct.pack("<i", value)


IS_LIST = (6, I32, 3)
# The levels of [1, 2, 3], [] and [4], where neither a list nor an element can be null.
PLAIN_LISTS = [(0, 1, number(1)), (1, 1, number(2)), (1, 1, number(3)), (0, 0), (0, 1, number(4))]
LISTS = [[1, 2, 3], [], [4]]
LISTS_OF_STRUCTS = [[{"x": value} for value in row] for row in LISTS]
OLD_LISTS = {
    "repeated leaf": ([leaf(b"v", REPEATED)], LISTS),
    "two levels": ([group(b"v", REQUIRED, 1, IS_LIST), leaf(b"x", REPEATED)], LISTS),
    "repeated group": ([group(b"v", REPEATED, 1), leaf(b"x", REQUIRED)], LISTS_OF_STRUCTS),
    **{
        name: (
            [
                group(b"v", REQUIRED, 1, IS_LIST),
                group(name.encode(), REPEATED, 1),
                leaf(b"x", REQUIRED),
            ],
            expected,
        )
        for name, expected in [
            ("array", LISTS_OF_STRUCTS),
            ("v_tuple", LISTS_OF_STRUCTS),
            ("bag", LISTS),
        ]
    },
}


@pytest.mark.parametrize(("elements", "expected"), OLD_LISTS.values(), ids=OLD_LISTS)
@pytest.mark.parametrize("page_size", [1, 2, 5])
def test_old_forms_of_list_in_rows_that_span_pages(elements, expected, page_size):
    entries = PLAIN_LISTS * 4
    pages = b"".join(
        by_hand.page(entries[i : i + page_size], (1, 1)) for i in range(0, 20, page_size)
    )
    query = pl.scan_parquet(by_hand.one_leaf_file(elements, 12, 20, pages))
    assert query.collect()["v"].to_list() == expected * 4
    for first in range(4):
        assert query.slice(first, 4).collect()["v"].to_list() == (expected * 4)[first : first + 4]


@pytest.mark.parametrize("encoding", [RLE, BIT_PACKED])
def test_levels_in_either_encoding(encoding):
    elements = [
        group(b"v", OPTIONAL, 1, IS_LIST),
        group(b"list", REPEATED, 1),
        leaf(b"element", OPTIONAL),
    ]
    entries = [(0, 3, number(7)), (1, 2), (0, 1), (0, 0), (0, 2), (1, 3, number(8))] * 3
    content = by_hand.one_leaf_file(elements, 12, 18, by_hand.page(entries, (1, 3), encoding))
    assert pl.read_parquet(content)["v"].to_list() == [[7, None], [], None, [None, 8]] * 3
    flat = by_hand.page([(0, 1, number(5)), (0, 0), (0, 0)], (0, 1), encoding)
    content = by_hand.one_leaf_file([leaf(b"v", OPTIONAL)], 3, 3, flat)
    assert pl.read_parquet(content)["v"].to_list() == [5, None, None]


@pytest.mark.parametrize(
    ("rows", "entries"), [(2, PLAIN_LISTS), (4, PLAIN_LISTS), (2, PLAIN_LISTS[1:])]
)
def test_levels_that_disagree_with_the_count_of_rows_are_an_error(rows, entries):
    pages = by_hand.page(entries, (1, 1))
    with pytest.raises(ComputeError, match=r"column 'v'.*rows?\b"):
        pl.read_parquet(by_hand.one_leaf_file([leaf(b"v", REPEATED)], rows, len(entries), pages))


def test_decimals_of_varying_length():
    cents = [0, -1, 255, -(10**30)]
    stored = [n.to_bytes(n.bit_length() // 8 + 1, "big", signed=True) for n in cents]
    pages = by_hand.page([(0, 0, number(len(value)) + value) for value in stored], (0, 0))
    element = leaf(b"v", REQUIRED, by_hand.BYTE_ARRAY, (6, I32, 5), (7, I32, 2), (8, I32, 38))
    content = by_hand.one_leaf_file([element], 4, 4, pages, by_hand.BYTE_ARRAY)
    assert pl.read_parquet(content)["v"].to_list() == [Decimal(f"{n}e-2") for n in cents]


def test_alp():
    # As libparquet 27 encodes these values. pyarrow cannot write it.
    body = bytes.fromhex("00000a0500000004000000100e0000d4feffffffffffff0ca96122fb08002d01")
    pages = by_hand.raw_page(5, body, len(body), encoding=10)
    content = by_hand.one_leaf_file([leaf(b"v", REQUIRED, DOUBLE)], 5, 5, pages, DOUBLE)
    assert pl.read_parquet(content)["v"].to_list() == [1.25, 2.5, 19.99, -3.0, 0.01]


@pytest.mark.once
def test_large_snappy_page_that_copies_from_far_back():
    count = 500_000
    literal = b"\xfc" + number(4 * count - 1) + struct.pack(f"<{count}i", *range(count))
    first_two = bytes([7 << 2 | 3]) + number(4 * count)
    size = 4 * count + 8
    pages = by_hand.raw_page(count + 2, by_hand.varint(size) + literal + first_two, size)
    content = by_hand.one_leaf_file([leaf(b"v", REQUIRED)], count + 2, count + 2, pages, codec=1)
    last = pl.scan_parquet(content).tail(3).collect(memory_limit="10MB")
    assert last["v"].to_list() == [count - 1, 0, 1]


@pytest.mark.once
@pytest.mark.parametrize("codec", ["none", "snappy", "zstd", "lz4"])
def test_page_that_is_read_in_blocks_by_several_morsels(codec, tmp_path):
    count = 300_000
    ids = pl.select(id=pl.int_range(count) * 7919 % 1_000_003)
    frame = ids.with_columns(text=pl.when(pl.col("id") % 9 > 0).then(pl.format("number {}", "id")))
    frame = frame.with_columns(pair=pl.concat_list("id", "id"))
    pq.write_table(
        pa.table(frame), path := tmp_path / "a", compression=codec, use_dictionary=False,
        data_page_size=2**30, max_rows_per_page=count, write_page_checksum=True,
    )  # fmt: skip
    query = pl.scan_parquet(path)
    assert query.slice(250_000, 9).collect(memory_limit="12MB").equals(frame.slice(250_000, 9))
    rare = pl.col("id") % 1000 == 0
    assert query.filter(rare).collect(memory_limit="60MB").equals(frame.filter(rare))
