"""Parquet and IPC files with the habits and faults of other writers."""

import io
import struct
from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.exceptions import ComputeError

FAR = [datetime(9999, 12, 31, 1, 2, 3, 4), None, datetime(1969, 7, 20, 20, 17), datetime(1, 1, 1)]


def written(columns, **keywords):
    pq.write_table(pa.table(columns), file := io.BytesIO(), **keywords)
    return file.getvalue()


def as_spark(columns, **keywords):
    return written(columns, use_deprecated_int96_timestamps=True, store_schema=False, **keywords)


def edit_footer(content, old, new):
    start = len(content) - 8 - struct.unpack("<I", content[-8:-4])[0]
    assert old in content[start:]
    return content[:start] + content[start:].replace(old, new)


SHAPES = {
    "flat": (lambda times: times, lambda dtype: dtype),
    "list": (lambda times: [times, None, [], times[::-1]] * 300, pl.List),
    "struct": (
        lambda times: [None] + [{"n": 1, "at": time} for time in times],
        lambda dtype: pl.Struct({"n": pl.Int64, "at": dtype}),
    ),
}


@pytest.mark.parametrize(("nest", "nest_type"), SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("use_dictionary", [False, True])
def test_int96_timestamps_never_wrap(nest, nest_type, use_dictionary):
    content = as_spark({"v": nest(FAR)}, use_dictionary=use_dictionary)
    in_microseconds = {"v": nest_type(pl.Datetime("us"))}
    assert pl.read_parquet(content)["v"].to_list() == nest(FAR)
    assert pl.scan_parquet(content, schema=in_microseconds).collect()["v"].to_list() == nest(FAR)
    with pytest.raises(ComputeError, match="'v'.*9999-12-31.*`schema`"):
        pl.scan_parquet(content).collect(n_threads=1)
    near = pl.read_parquet(as_spark({"v": nest(FAR[1:3])}))
    assert (near["v"].dtype, near["v"].to_list()) == (nest_type(pl.Datetime("ns")), nest(FAR[1:3]))


def test_int96_takes_the_unit_and_zone_of_the_stored_schema():
    instant = datetime(3000, 1, 2, tzinfo=UTC)
    at = pa.array([instant], pa.timestamp("ms", "Asia/Tokyo"))
    columns = {"at": at, "s": pa.StructArray.from_arrays([at], ["at"])}
    frame = pl.scan_parquet(written(columns, flavor="spark")).collect()
    dtype = pl.Datetime("ms", "Asia/Tokyo")
    assert frame.schema == {"at": dtype, "s": pl.Struct({"at": dtype})}
    assert frame.rows() == [(instant, {"at": instant})]


def test_int96_nanoseconds_are_dropped_only_for_a_given_unit():
    fine = pa.array([1001, -1], pa.timestamp("ns"))
    assert pl.read_parquet(as_spark({"v": fine}))["v"].cast(pl.Int64).to_list() == [1001, -1]
    given = pl.read_parquet(as_spark({"v": fine}), schema={"v": pl.Datetime("us")})
    assert given["v"].cast(pl.Int64).to_list() == [1, -1]
    with pytest.raises(ComputeError, match="finer than"):
        pl.read_parquet(as_spark({"v": fine, "far": FAR[:2]}))


def as_old_writer(cents):
    """A column `v` of decimals that has only the old bounds, ordered by signed bytes."""

    def record(*fields):  # In Thrift's compact form. A field is its number, kind and value.
        out, last = b"", 0
        for number, kind, value in fields:
            out += bytes([number - last << 4 | kind])
            last = number
            if kind in (5, 6):
                out += bytes([2 * value])
            else:
                out += bytes([len(value)]) + value if kind == 8 else value
        return out + b"\0"

    def listed(kind, *items):
        return bytes([len(items) << 4 | kind]) + b"".join(items)

    values = [n.to_bytes(4, "big", signed=True) for n in cents]
    count, body = len(values), b"".join(values)
    header = record((1, 5, count), (2, 5, 0), (3, 5, 3), (4, 5, 3))
    page = record((1, 5, 0), (2, 5, len(body)), (3, 5, len(body)), (5, 12, header)) + body
    low, *_, high = sorted(values, key=lambda value: struct.unpack("4b", value))
    chunk = record(
        (1, 5, 7), (2, 9, listed(5, b"\0")), (3, 9, listed(8, b"\1v")), (4, 5, 0), (5, 6, count),
        (6, 6, len(page)), (7, 6, len(page)), (9, 6, 4),
        (12, 12, record((1, 8, high), (2, 8, low), (3, 6, 0))),
    )  # fmt: skip
    leaf = record((1, 5, 7), (2, 5, 4), (3, 5, 0), (4, 8, b"v"), (6, 5, 5), (7, 5, 2), (8, 5, 9))
    columns = listed(12, record((2, 6, 4), (3, 12, chunk)))
    footer = record(
        (1, 5, 1), (2, 9, listed(12, record((4, 8, b"root"), (5, 5, 1)), leaf)), (3, 6, count),
        (4, 9, listed(12, record((1, 9, columns), (2, 6, len(page)), (3, 6, count)))),
        (6, 8, b"parquet-mr version 1.8.2 (build 0)"),
    )  # fmt: skip
    return b"PAR1" + page + footer + struct.pack("<I", len(footer)) + b"PAR1"


def test_bounds_that_were_ordered_by_signed_bytes_do_not_prune():
    prices = pl.scan_parquet(as_old_writer([100, 150, 300]))
    assert prices.filter(pl.col("v") < Decimal("1.25")).collect().item() == Decimal("1.00")


@pytest.mark.parametrize(
    ("values", "least", "too_high"),
    [
        ([12345, 23456], struct.pack("<q", 12345), struct.pack("<q", 99999)),
        ([1.5, 2.5], struct.pack("<d", 1.5), struct.pack("<d", 9.5)),
        (["apple", "pear"], b"apple", b"zebra"),
    ],
)
def test_bounds_whose_minimum_is_above_their_maximum_do_not_prune(values, least, too_high):
    content = edit_footer(written({"v": values}), least, too_high)
    assert pl.scan_parquet(content).filter(v=values[0]).collect().item() == values[0]


def test_pages_are_read_in_an_encoding_that_the_footer_does_not_list():
    values = [10, 11, None, 15] * 20
    content = written({"id": values}, use_dictionary=False, column_encoding="DELTA_BINARY_PACKED")
    content = edit_footer(content, b"\x19\x25\x06\x0a", b"\x19\x25\x06\x00")
    assert pl.read_parquet(content)["id"].to_list() == values
    assert pl.scan_parquet(content).slice(70, 2).collect()["id"].to_list() == [None, 15]


@pytest.mark.parametrize("value", ["alice", ["alice"]])
@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_page_that_fails_its_checksum_is_an_error(value, use_dictionary, version):
    content = written(
        {"payee": [value]}, write_page_checksum=True, compression=None, write_statistics=False,
        use_dictionary=use_dictionary, data_page_version=version,
    )  # fmt: skip
    assert pl.read_parquet(content)["payee"].to_list() == [value]
    with pytest.raises(ComputeError, match="'payee'.*checksum"):
        pl.read_parquet(content.replace(b"alice", b"alicd"))


def as_ipc(columns):
    table = pa.table(columns)
    with pa.ipc.new_file(file := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return file.getvalue()


@pytest.mark.parametrize(
    ("write", "scan", "odd"),
    [
        (written, pl.scan_parquet, pa.array([5], pa.decimal256(76, 38))),
        (written, pl.scan_parquet, pa.array([[5]], pa.list_(pa.decimal256(76, 38)))),
        (as_ipc, pl.scan_ipc, pa.array([5], pa.decimal256(76, 38))),
        (as_ipc, pl.scan_ipc, pa.array([(1, 2, 3)], pa.month_day_nano_interval())),
        (as_ipc, pl.scan_ipc, pa.UnionArray.from_sparse(pa.array([0], pa.int8()), [pa.array([1])])),
    ],
)
def test_unsupported_column_fails_only_the_queries_that_read_it(write, scan, odd):
    query = scan(write({"odd": odd, "block": [17], "tags": [["a"]]}))
    assert query.drop("odd").collect().rows() == [(17, ["a"])]
    assert query.select(pl.len()).collect().item() == 1
    for reading in (query, query.filter(pl.col("odd").is_null()).select("block")):
        with pytest.raises(ComputeError, match="column 'odd'"):
            reading.collect()


IDS = pa.array([UUID(int=5).bytes, None, UUID(int=2**127).bytes], pa.uuid())


@pytest.mark.parametrize("store_schema", [False, True])
def test_uuid_is_still_one_after_a_copy(store_schema):
    columns = {"id": IDS, "ids": pa.ListArray.from_arrays([0, 1, 1, 3], IDS)}
    frame = pl.read_parquet(written(columns, store_schema=store_schema))
    frame.write_ipc(between := io.BytesIO())
    pl.scan_ipc(between.getvalue()).sink_parquet(copy := io.BytesIO())
    assert [str(leaf.logical_type) for leaf in pq.ParquetFile(copy).schema] == ["UUID"] * 2
    assert pq.read_table(copy).to_pylist() == pa.table(columns).to_pylist()
    assert pa.table(frame)["id"].type == pa.uuid()


def test_uuid_is_its_bytes_to_whatever_takes_bytes():
    content, five = written({"id": IDS}), UUID(int=5).bytes
    query = pl.scan_parquet(content)
    assert query.filter(pl.col("id") == five).collect().item() == five
    assert query.filter(pl.col("id").is_in([five])).collect().item() == five
    assert query.select(pl.col("id").bin.encode("hex")).collect().item(0, 0) == five.hex()
    assert query.cast(pl.Binary).collect().schema == {"id": pl.Binary}
    assert query.join(pl.LazyFrame({"id": [five], "n": [1]}), on="id").collect().rows() == [
        (five, 1)
    ]
    assert pl.read_parquet([content, written({"id": [b"x"]})]).schema == {"id": pl.Binary}
    assert pl.read_parquet(content, schema={"id": pl.Binary}).item(0, 0) == five


def test_uuid_is_written_as_bytes_where_a_format_has_no_such_type(tmp_path):
    frame = pl.read_parquet(written({"id": IDS, "n": [0, 1, 2]}))
    frame.write_parquet(tmp_path, partition_by="id")
    assert pl.read_parquet(tmp_path).sort("n").equals(frame)
    frame.write_avro(file := io.BytesIO())
    assert pl.read_avro(file.getvalue()).rows() == frame.rows()


def test_file_of_another_format_is_named():
    with pytest.raises(ComputeError, match="read_ipc"):
        pl.read_parquet(as_ipc({"a": [1]}))
    with pytest.raises(ComputeError, match="read_parquet"):
        pl.read_ipc(written({"a": [1]}))
