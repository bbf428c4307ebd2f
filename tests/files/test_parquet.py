"""Parquet as other writers produce it."""

import io
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl

ROWS = 700


def mixed_table(null_share):
    rng = random.Random(3)

    def column(make, arrow_type):
        values = [None if rng.random() < null_share else make() for _ in range(ROWS)]
        return pa.array(values, arrow_type)

    return pa.table(
        {
            "n": range(ROWS),
            "few": column(lambda: rng.randrange(4), pa.int32()),
            "wide": column(lambda: rng.randrange(-(2**62), 2**62), pa.int64()),
            "small": column(lambda: rng.randrange(256), pa.uint8()),
            "real": column(rng.random, pa.float64()),
            "flag": column(lambda: rng.random() < 0.5, pa.bool_()),
            "text": column(lambda: "é" * rng.randrange(20), pa.string()),
            "fixed": column(lambda: rng.randbytes(13), pa.binary(13)),
            "money": column(lambda: Decimal(rng.randrange(-999, 999)) / 100, pa.decimal128(9, 2)),
            "day": column(lambda: date(2020, 1, 1) + timedelta(rng.randrange(99)), pa.date32()),
            "clock": column(lambda: time(rng.randrange(24)), pa.time32("ms")),
            "at": column(lambda: datetime(2020, 1, 1, rng.randrange(24)), pa.timestamp("us")),
            "list": column(lambda: [[1, None]] * rng.randrange(3), pa.list_(pa.list_(pa.int8()))),
        }
    )


def written(table, **keywords):
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **keywords)
    return buffer.getvalue()


RARE_ENCODINGS = {
    "wide": "DELTA_BINARY_PACKED",
    "real": "BYTE_STREAM_SPLIT",
    "text": "DELTA_LENGTH_BYTE_ARRAY",
    "fixed": "DELTA_BYTE_ARRAY",
    "flag": "RLE",
}


@pytest.mark.parametrize("null_share", [0, 0.3, 1])
@pytest.mark.parametrize(
    "keywords",
    [
        *({"compression": name} for name in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]),
        {"data_page_version": "2.0"},
        {"data_page_version": "2.0", "use_dictionary": False},
        {"version": "1.0", "store_schema": False, "use_compliant_nested_type": False},
        {"dictionary_pagesize_limit": 100},
        {"use_dictionary": False, "column_encoding": RARE_ENCODINGS},
        {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True},
        {"write_statistics": False, "write_page_index": True, "write_page_checksum": True},
    ],
)
def test_encodings_codecs_and_page_versions(keywords, null_share):
    table = mixed_table(null_share)
    data = written(table, row_group_size=300, data_page_size=64, write_batch_size=50, **keywords)
    rows = table.to_pylist()
    query = pl.scan_parquet(data)
    assert query.collect().to_dicts() == rows
    assert query.slice(290, 30).collect().to_dicts() == rows[290:320]
    for step in (2, 37):
        assert query.filter(pl.col("n") % step == 1).collect().to_dicts() == rows[1::step]
    kept = query.filter(pl.col("few") == 2, pl.col("text") > "é").collect().to_dicts()
    assert kept == [row for row in rows if row["few"] == 2 and (row["text"] or "") > "é"]


def test_other_logical_types_read_as_their_storage():
    table = pa.table(
        {
            "id": pa.array([UUID(int=5).bytes], pa.uuid()),
            "document": pa.array(['{"a":1}'], pa.json_()),
        }
    )
    for store_schema in (True, False):
        frame = pl.read_parquet(written(table, store_schema=store_schema))
        assert frame.rows() == [(UUID(int=5).bytes, '{"a":1}')]


def test_keywords_of_reading():
    data = written(pa.table({"a": [1, 2, 3], "^b$": [4, 5, 6]}))
    assert pl.read_parquet(data, columns=["^b$"], n_rows=1).rows() == [(4,)]
    assert pl.read_parquet(data, columns=[1, 0], row_index_name="i").row(2) == (2, 6, 3)
    assert pl.read_parquet_schema(data) == {"a": pl.Int64, "^b$": pl.Int64}


def test_keywords_of_writing(tmp_path):
    path = tmp_path / "new" / "a.parquet"
    frame = pl.DataFrame({"a": range(10), "s": ["b", None] * 5})
    frame.write_parquet(path, mkdir=True, row_group_size=4, compression="gzip", metadata={"k": "v"})
    footer = pq.read_metadata(path)
    assert [footer.row_group(i).num_rows for i in range(footer.num_row_groups)] == [4, 4, 2]
    numbers, strings = footer.row_group(1).column(0), footer.row_group(1).column(1)
    assert (numbers.compression, numbers.statistics.min, numbers.statistics.max) == ("GZIP", 4, 7)
    assert (strings.statistics.min, strings.statistics.null_count) == ("b", 2)
    assert pl.read_parquet_metadata(path)["k"] == "v"
    frame.write_parquet(path, statistics=False, metadata=lambda given: {"s": given.arrow_schema})
    assert pq.read_metadata(path).row_group(0).column(0).statistics is None
    metadata = pl.read_parquet_metadata(path)
    assert metadata["s"] == metadata["ARROW:schema"]


@pytest.mark.parametrize("nested", [False, True])
def test_one_giant_row_group_is_read_within_the_budget(tmp_path, run_child, nested):
    rows = 6_000_000
    numbers = pa.array(range(rows), pa.int64())
    columns = dict.fromkeys("abc", numbers)
    table = pa.table(
        {"s": pa.StructArray.from_arrays([*columns.values()], [*columns])} if nested else columns
    )
    pq.write_table(table, tmp_path / "giant.parquet", row_group_size=rows, use_dictionary=False)
    code = f"""
        fields = [pl.col("s").struct.field(name) if {nested} else pl.col(name) for name in "abc"]
        print(pl.scan_parquet("giant.parquet").select(f.max() for f in fields).collect().row(0))
    """
    assert run_child(code, FRAZIL_MEMORY_LIMIT="48MB", FRAZIL_MAX_THREADS="2") == str(
        (rows - 1,) * 3
    )


def test_some_statistics_can_be_left_out(tmp_path):
    frame = pl.DataFrame({"n": [3, None, 5]})
    for left_out in ("min", "max", "null_count"):
        frame.write_parquet(tmp_path / "some.parquet", statistics={left_out: False})
        written = pq.read_metadata(tmp_path / "some.parquet").row_group(0).column(0).statistics
        assert written.has_null_count == (left_out != "null_count")
        assert written.has_min_max == (left_out == "null_count")
        rows = pl.scan_parquet(tmp_path / "some.parquet")
        assert rows.filter(pl.col("n").is_between(4, 6)).collect().item() == 5
        assert rows.filter(pl.col("n").is_null()).collect().height == 1


def test_an_arrow_schema_brings_its_metadata_and_field_ids(tmp_path):
    inner = pa.field("x", pa.string(), metadata={"PARQUET:field_id": "8"})
    outer = pa.field("s", pa.struct([inner]), metadata={"PARQUET:field_id": "7", "unit": "m"})
    schema = pa.schema([outer], metadata={"owner": "sales"})
    frame = pl.DataFrame({"s": [{"x": "a"}]})
    frame.write_parquet(tmp_path / "ids.parquet", arrow_schema=schema)
    read = pq.read_schema(tmp_path / "ids.parquet")
    assert (read.metadata[b"owner"], read.field("s").metadata[b"unit"]) == (b"sales", b"m")
    assert "field_id=8 x" in str(pq.read_metadata(tmp_path / "ids.parquet").schema)
    assert pl.read_parquet(tmp_path / "ids.parquet").equals(frame)
    with pytest.raises(pl.exceptions.SchemaError, match="arrow_schema"):
        frame.rename({"s": "t"}).write_parquet(tmp_path / "ids.parquet", arrow_schema=schema)


def sunk(frame, *fields):
    frame.write_parquet(file := io.BytesIO(), arrow_schema=pa.schema(fields) if fields else None)
    return file


def required(name, arrow_type):
    return pa.field(name, arrow_type, nullable=False)


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ([b"wxyz", None], pa.field("v", pa.binary(4))),
        ([1, 2], required("v", pa.int64())),
        ([[b"wx"], []], required("v", pa.large_list(required("element", pa.binary(2))))),
        ([{"a": "x"}, None], pa.field("v", pa.struct([required("a", pa.string())]))),
        ([{"a": True}], required("v", pa.struct([required("a", pa.bool_())]))),
    ],
)
def test_an_arrow_schema_is_obeyed(values, field):
    file = sunk(pl.DataFrame({"v": values}), field)
    assert pq.read_schema(file).field("v") == field
    assert pq.read_table(file)["v"].to_pylist() == values
    assert pl.read_parquet(file.getvalue())["v"].to_list() == values


@pytest.mark.parametrize(
    ("values", "field", "error"),
    [
        ([b"wxy"], pa.field("v", pa.binary(4)), "ComputeError"),
        (["k", None], required("v", pa.large_string()), "SchemaError"),
        ([[None, 1]], pa.field("v", pa.list_(required("item", pa.int64()))), "SchemaError"),
        ([1.5], pa.field("v", pa.float32()), "InvalidOperationError"),
        ([time(1)], pa.field("v", pa.time32("s")), "InvalidOperationError"),
    ],
)
def test_an_arrow_schema_is_enforced(values, field, error):
    with pytest.raises(getattr(pl.exceptions, error)):
        sunk(pl.DataFrame({"v": values}), field)


def test_an_enum_keeps_all_its_categories_in_their_order():
    frame = pl.DataFrame({"g": ["mid", None, "lo"]}, {"g": pl.Enum(["lo", "mid", "hi"])})
    for fields in ([], [field.remove_metadata() for field in frame.schema.to_arrow()]):
        column = pq.read_table(sunk(frame, *fields))["g"]
        assert column.chunk(0).dictionary.to_pylist() == ["lo", "mid", "hi"]
        assert column.to_pylist() == ["mid", None, "lo"]
    assert pq.read_metadata(sunk(frame)).row_group(0).column(0).statistics.min == "lo"


def test_objects_without_keys_reach_parquet_and_come_back():
    log = pl.read_ndjson(b'{"id":1,"ctx":{},"in":[{"e":{}}]}\n{"id":2}\n')
    file = sunk(log)
    read = pl.read_parquet(file)
    assert (read.schema, read.rows()) == (log.schema, [(1, {}, [{"e": {}}]), (2, None, None)])
    assert pq.read_table(file)["id"].to_pylist() == [1, 2]


def test_pyarrow_takes_our_name_for_no_compression(tmp_path):
    options = {"partition_cols": ["k"], "compression": "uncompressed"}
    frame = pl.DataFrame({"n": [1], "k": ["a"]})
    frame.write_parquet(tmp_path, use_pyarrow=True, pyarrow_options=options)
    assert pl.read_parquet(tmp_path).equals(frame)


def test_metadata_is_asked_for_each_file(tmp_path):
    numbers = iter("12")
    frame = pl.DataFrame({"k": ["a", "b"]})
    frame.write_parquet(tmp_path, partition_by="k", metadata=lambda _: {"n": next(numbers)})
    found = [pl.read_parquet_metadata(file)["n"] for file in tmp_path.rglob("*.parquet")]
    assert sorted(found) == ["1", "2"]
