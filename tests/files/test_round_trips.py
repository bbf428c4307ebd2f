"""Every type through every format, within frazil and to and from its peers."""

import io
import random
from datetime import datetime

import duckdb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from sample_columns import TYPES, VALUES, sample

ARROW_TYPES = [source for source in TYPES if "Int128" not in source]
JSON_TYPES = [source for source in TYPES if source not in ("pl.Binary", "pl.Float64")]
NOT_IN_CSV = ("Binary", "Duration", "List", "Array", "Struct", "Map", "Null")
CSV_TYPES = [source for source in TYPES if not source[3:].startswith(NOT_IN_CSV)]


def shuffled(module, source, rows=150):
    values = random.Random(source).choices(VALUES[source], k=rows)
    column = module.Series("x", values, dtype=eval(source, {"pl": module}))
    return module.DataFrame([module.Series("n", range(rows)), column])


def written(frame, file_format, **keywords):
    buffer = io.BytesIO()
    getattr(frame, f"write_{file_format}")(buffer, **keywords)
    return buffer.getvalue()


def assert_same(left, right):
    assert repr(dict(left.schema)) == repr(dict(right.schema))
    assert left.rows() == right.rows()


@pytest.mark.parametrize("source", TYPES)
@pytest.mark.parametrize(
    ("file_format", "keywords"),
    [
        ("parquet", {}),
        ("parquet", {"row_group_size": 40, "data_page_size": 16, "compression": "snappy"}),
        ("ipc", {"record_batch_size": 40}),
        ("ipc_stream", {"compression": "zstd"}),
    ],
)
def test_binary_formats_with_polars(source, file_format, keywords):
    ours, theirs = shuffled(pl, source), shuffled(polars, source)
    read, their_read = (getattr(module, f"read_{file_format}") for module in (pl, polars))
    assert_same(read(written(ours, file_format, **keywords)), ours)
    assert_same(read(written(ours.slice(7, 60), file_format, **keywords)), ours.slice(7, 60))
    assert_same(read(written(ours.clear(), file_format, **keywords)), ours.clear())
    assert_same(read(written(theirs, file_format, **keywords)), ours)
    assert_same(their_read(written(ours, file_format, **keywords)), theirs)


@pytest.mark.parametrize("source", ARROW_TYPES)
def test_binary_formats_and_the_c_interface_with_pyarrow(source):
    frame = shuffled(pl, source).slice(3)
    table = pa.table(frame)
    table.validate(full=True)
    assert_same(pl.from_arrow(table.slice(5)), frame.slice(5))
    assert_same(polars.DataFrame(table), shuffled(polars, source).slice(3))
    oldest = pl.CompatLevel.oldest()
    for other in [
        pq.read_table(io.BytesIO(written(frame, "parquet"))),
        pa.ipc.open_file(written(frame, "ipc", compat_level=oldest, compression="lz4")).read_all(),
        pa.ipc.open_stream(written(frame, "ipc_stream")).read_all(),
    ]:
        other.validate(full=True)
        assert other.to_pylist() == table.to_pylist()


@pytest.mark.parametrize("source", TYPES)
def test_c_interface_with_polars(source):
    assert_same(polars.DataFrame(shuffled(pl, source).slice(3)), shuffled(polars, source).slice(3))
    assert_same(pl.DataFrame(shuffled(polars, source).slice(3)), shuffled(pl, source).slice(3))


@pytest.mark.parametrize("source", [s for s in ARROW_TYPES if s not in ("pl.Float16", "pl.Null")])
def test_parquet_with_duckdb(source, tmp_path):
    frame = shuffled(pl, source)
    frame.write_parquet(tmp_path / "ours")
    connection = duckdb.connect()
    connection.read_parquet(str(tmp_path / "ours")).write_parquet(str(tmp_path / "theirs"))
    back = pl.read_parquet(tmp_path / "theirs")
    if frame["x"].dtype == pl.Array:
        assert back.rows() == frame.rows()
    else:
        assert_same(back.cast(dict(frame.schema)), frame)


@pytest.mark.parametrize("compression", ["uncompressed", "snappy", "lz4", "gzip", "brotli", "zstd"])
def test_pyarrow_reads_our_parquet_pages_and_statistics(compression):
    rng = random.Random(compression)
    rows = 5000

    def some(make):
        return [None if rng.random() < 0.1 else make() for _ in range(rows)]

    table = pa.table(
        {
            "runs": [n // 77 for n in range(rows)],
            "many": some(lambda: rng.randrange(-900, 900)),
            "unsigned": pa.array(some(lambda: rng.randrange(2**32)), pa.uint32()),
            "real": some(lambda: rng.choice([0.0, 1.5, rng.random()])),
            "flag": some(lambda: rng.random() < 0.5),
            "text": some(lambda: "é" * rng.randrange(9) + str(rng.random())[: rng.randrange(9)]),
            "small": pa.array(some(lambda: rng.randrange(-99, 99)), pa.decimal128(5, 1)),
            "large": pa.array(some(lambda: rng.randrange(-99, 99)), pa.decimal128(25, 1)),
            "deep": some(lambda: [{"s": "x", "l": [[True], None]}, None][: rng.randrange(3)]),
        }
    )
    data = written(pl.from_arrow(table), "parquet", compression=compression, data_page_size=999)
    assert pq.read_table(io.BytesIO(data)).to_pylist() == table.to_pylist()
    assert polars.read_parquet(data).to_dicts() == pl.read_parquet(data).to_dicts()
    group = pq.read_metadata(io.BytesIO(data)).row_group(0)
    for number, column in enumerate(table.columns[:-1]):
        values = column.drop_null().to_pylist()
        found = group.column(number).statistics
        assert (found.min, found.max, found.null_count) == (
            min(values),
            max(values),
            column.null_count,
        )


def test_floats_of_every_size_survive_csv():
    rng = random.Random(8)
    values = [rng.uniform(-1, 1) * 10.0 ** rng.randint(-14, 17) for _ in range(20_000)]
    values += [2.0**n for n in range(-60, 60)] + [
        float(f"{n}e{e}") for n in (1, 25) for e in range(-14, 17)
    ]
    values += [
        n + part for n in (2.0**49, 2.0**48, 10.0**14) for part in (0.125, 0.25, 0.375, 0.75)
    ]
    text = pl.DataFrame({"x": values}).write_csv()
    assert text.split() == polars.DataFrame({"x": values}).write_csv().split()
    assert pl.read_csv(text.encode())["x"].to_list() == values
    narrow = {"x": pl.Float32}, {"x": polars.Float32}
    assert (
        pl.read_csv(text.encode(), schema=narrow[0]).rows()
        == polars.read_csv(text.encode(), schema=narrow[1]).rows()
    )


@pytest.mark.parametrize("source", CSV_TYPES)
def test_csv(source):
    frame = shuffled(pl, source)
    assert frame.write_csv() == shuffled(polars, source).write_csv()
    packed = written(frame, "csv", compression="zstd")
    assert_same(pl.read_csv(packed, schema=frame.schema), frame)


@pytest.mark.parametrize("source", JSON_TYPES)
def test_json(source):
    frame = shuffled(pl, source)
    assert_same(pl.read_ndjson(written(frame, "ndjson"), schema=frame.schema), frame)
    assert_same(pl.read_json(written(frame, "json"), schema=frame.schema), frame)
    if source != "pl.Float32":
        assert frame.write_ndjson() == shuffled(polars, source).write_ndjson()


@pytest.mark.parametrize(
    "keywords",
    [
        {"quote_style": "always", "null_value": "NA"},
        {"quote_style": "non_numeric", "float_scientific": True},
        {"quote_style": "never", "float_scientific": False, "include_header": False},
        {"float_precision": 2, "decimal_comma": True, "separator": ";", "include_bom": True},
        {"float_scientific": True, "float_precision": 1, "line_terminator": "\r\n"},
        {"date_format": "%d.%m.%Y", "time_format": "%H%M", "datetime_format": "%Y %H"},
        {"quote_char": "'", "separator": " "},
    ],
)
def test_csv_keywords_write_as_polars_does(keywords):
    sources = ["pl.Int8", "pl.Float64", "pl.String", "pl.Date", "pl.Time", "pl.Datetime('ms')"]
    ours, theirs = (
        module.DataFrame([sample(module, s, f"c {i}") for i, s in enumerate(sources)])
        for module in (pl, polars)
    )
    assert ours.write_csv(**keywords) == theirs.write_csv(**keywords)


def test_csv_numbers_and_text_are_spelled_as_polars_spells_them():
    rng = random.Random(5)
    sizes = [10.0 ** rng.randint(-8, 18) for _ in range(3000)]
    columns = {
        "i": [int(rng.uniform(-size, size)) for size in sizes],
        "f": [rng.uniform(-size, size) for size in sizes],
        "r": [round(rng.uniform(-size, size), rng.randrange(8)) for size in sizes],
        "s": ["".join(rng.choices('abcdefghijklmnopq,"\n', k=rng.randrange(30))) for _ in sizes],
    }
    ours, theirs = (module.DataFrame(columns).write_csv() for module in (pl, polars))
    assert ours.split("\n") == theirs.split("\n")


@pytest.mark.parametrize("compression", ["gzip", "zstd"])
def test_peers_read_our_compressed_text(compression, tmp_path):
    path = tmp_path / ("a.csv.gz" if compression == "gzip" else "a.csv.zst")
    frame = pl.DataFrame({"n": range(9000)})
    frame.write_csv(path, compression=compression)
    assert polars.read_csv(path).rows() == frame.rows()
    assert duckdb.connect().read_csv(str(path)).fetchall() == frame.rows()


def test_zoned_times_keep_their_instant_where_the_offset_has_seconds(tmp_path):
    times = pl.Series("t", [datetime(1850, 1, 1), datetime(1970, 6, 1), datetime(2024, 6, 1)])
    frame = times.dt.replace_time_zone("Africa/Monrovia").to_frame().with_row_index()
    frame.write_parquet(tmp_path / "set", partition_by="t")
    assert pl.read_parquet(tmp_path / "set").sort("index").equals(frame)
    assert pl.read_csv(frame.write_csv().encode(), schema=frame.schema).equals(frame)
    assert pl.read_ndjson(frame.write_ndjson().encode(), schema=frame.schema).equals(frame)


def test_partitions_of_bytes_that_are_no_text(tmp_path):
    frame = pl.DataFrame({"n": [0, 1, 2], "k": [b"\xff\0/", b"plain", None]})
    frame.write_parquet(tmp_path / "set", partition_by="k")
    assert pl.read_parquet(tmp_path / "set").sort("n").equals(frame)
    with pytest.raises(pl.exceptions.ComputeError, match="not UTF-8"):
        pl.read_parquet(tmp_path / "set", hive_schema={"k": pl.String})
