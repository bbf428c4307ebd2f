"""Python sources, Arrow streams and pyarrow's datasets."""

import itertools
from datetime import date, datetime

import pyarrow as pa
import pyarrow.dataset as ds
import pytest

import frazil as pl
from frazil.io.plugins import register_io_source
from frazil.testing import assert_frame_equal

ROWS = pl.DataFrame({"a": range(10), "b": list("abcdefghij"), "c": [0.5] * 10})


def recording_source(**keywords):
    requests = []

    def source(columns, predicate, n_rows, batch_size):
        requests.append((columns, predicate, n_rows))
        yield ROWS.clear()
        yield from ROWS.iter_slices(4)

    return register_io_source(source, schema=ROWS.schema, **keywords), requests


def test_columns_and_filters_are_pushed_down_and_applied_again():
    query, requests = recording_source()
    renamed = query.rename({"a": "x"}).filter(pl.col("x") > 6, pl.col("x").is_in([1, 8, 9]))
    assert requests == []
    assert renamed.select("b").collect().rows() == [("i",), ("j",)]
    [(columns, predicate, n_rows)] = requests
    assert (columns, n_rows) == (["a", "b"], None)
    assert ROWS.filter(predicate)["a"].to_list() == [8, 9]


def test_limit_is_pushed_down_unless_a_filter_comes_first():
    query, requests = recording_source()
    assert query.slice(2, 3).collect()["a"].to_list() == [2, 3, 4]
    assert query.filter(pl.col("a") > 5).head(1).collect()["a"].to_list() == [6]
    assert query.select(pl.len()).collect().item() == 10
    assert [(columns, rows) for columns, _, rows in requests] == [
        (None, 5),
        (None, None),
        (["a"], None),
    ]


def test_filter_that_can_fail_is_not_handed_over():
    query, requests = recording_source()
    assert query.filter(pl.col("a") > 99).filter(pl.col("b").cast(int) > 0).collect().height == 0
    assert requests[0][1].meta.root_names() == ["a"]


def test_endless_source_stops_at_the_limit():
    query = register_io_source(lambda *_: itertools.repeat(ROWS), schema=lambda: ROWS.schema)
    assert query.filter(pl.col("a") == 3).head(5).collect()["a"].to_list() == [3] * 5


def test_faults_of_a_source():
    def failing(*_):
        yield ROWS
        raise KeyError("lost")

    with pytest.raises(KeyError, match="lost"):
        register_io_source(failing, schema=ROWS.schema).collect()
    with pytest.raises(TypeError, match="DataFrame"):
        register_io_source(lambda *_: [1], schema=ROWS.schema).collect()
    other = {"a": pl.Int8, "b": pl.String, "c": pl.Float64}
    assert register_io_source(lambda *_: [ROWS], schema=other).collect().schema == other
    with pytest.raises(pl.exceptions.SchemaError):
        register_io_source(lambda *_: [ROWS], schema=other, validate_schema=True).collect()


def test_arrow_stream_is_read_a_batch_at_a_time(sales):
    table, taken = sales.to_arrow(), []
    batches = (taken.append(batch) or batch for batch in table.to_batches(1))
    query = pl.scan_arrow_c_stream(pa.RecordBatchReader.from_batches(table.schema, batches))
    assert_frame_equal(query.head(1).collect(), sales.head(1))
    assert len(taken) < 4
    again = pl.scan_arrow_c_stream(table)
    for _ in range(2):
        assert_frame_equal(again.collect(), sales)


class Exporter:
    """Has a stream, and shows nothing else of what it wraps."""

    def __init__(self, wrapped):
        self.__arrow_c_stream__ = wrapped.__arrow_c_stream__


@pytest.mark.parametrize("wrap", [lambda reader: reader, Exporter], ids=["reader", "wrapped"])
@pytest.mark.parametrize("rows", [1, 10], ids=["begun", "ended"])
def test_spent_arrow_stream_is_refused(wrap, rows):
    query = pl.scan_arrow_c_stream(wrap(ROWS.to_arrow().to_reader(1)))
    assert query.head(rows + 1).collect().height == min(rows + 1, 10)
    with pytest.raises(pl.exceptions.ComputeError, match="already read"):
        query.collect()


def test_reader_serves_one_frame_or_scan_and_a_table_many():
    reader = ROWS.to_arrow().to_reader()
    assert_frame_equal(pl.DataFrame(reader), ROWS)
    for read in (pl.from_arrow, pl.Series, lambda r: pl.scan_arrow_c_stream(r).collect()):
        with pytest.raises(pl.exceptions.ComputeError, match="already read"):
            read(reader)
    query = pl.scan_arrow_c_stream(Exporter(pa.Table.from_batches(ROWS.to_arrow().to_batches(1))))
    assert [query.head(rows).collect().height for rows in (1, 20, 20)] == [1, 10, 10]


PREDICATES = [
    pl.col("id") >= 3,
    pl.col("id").is_in([1, 2**40]),
    (pl.col("id") < 2) | pl.col("shop").is_null(),
    (pl.col("id") == 1) | (pl.col("shop").str.len_chars() == 4),
    pl.col("shop").is_in(["Oslo", "x"]) & (pl.col("id") % 2 == 0),
    pl.col("shop").is_in(["Oslo", None], nulls_equal=True),
    ~(pl.col("shop") != "Oslo"),
    pl.col("amount") > 1.0,
    pl.col("amount") <= 1.5,
    pl.lit(date(2024, 1, 1)) < pl.col("day"),
    pl.col("paid") == False,  # noqa: E712
    pl.col("at") >= pl.datetime(2024, 1, 2, time_zone="UTC"),
    pl.col("price") > 0,
]


@pytest.mark.parametrize("predicate", PREDICATES, ids=str)
def test_pyarrow_dataset_filters_as_a_frame_does(sales, predicate):
    sales = sales.with_columns(pl.col("amount").fill_null(float("nan")), pl.col("id").cast(pl.Int8))
    query = pl.scan_pyarrow_dataset(ds.dataset(sales.to_arrow()))
    assert_frame_equal(query.filter(predicate).collect(), sales.filter(predicate))


@pytest.mark.parametrize(
    ("values", "predicate"),
    [
        (pa.array([date(2024, 8, 1)], pa.date64()), pl.col("a.b") < datetime(2024, 8, 1, 9)),
        (pa.array([0], pa.timestamp("s")), pl.col("a.b") < datetime(1970, 1, 1, 0, 0, 0, 1000)),
        (pa.DictionaryArray.from_arrays([0], pa.array([None], pa.int8())), pl.col("a.b").is_null()),
        (pa.array([7]).dictionary_encode(), pl.col("a.b").is_in([7])),
    ],
    ids=["date64", "seconds", "null entry", "dictionary"],
)
def test_filter_that_means_something_else_to_pyarrow_is_not_sent(values, predicate):
    query = pl.scan_pyarrow_dataset(ds.dataset(pa.table({"a.b": values, ".c": [1], "d": [2]})))
    assert query.filter(predicate).select(".c").collect().rows() == [(1,)]


def test_pyarrow_dataset_skips_partitions(tmp_path):
    ROWS.write_parquet(tmp_path / "rows", partition_by="b")
    dataset = ds.dataset(tmp_path / "rows", schema=ROWS.to_arrow().schema, partitioning="hive")
    next((tmp_path / "rows/b=j").iterdir()).write_text("damaged")
    query = pl.scan_pyarrow_dataset(dataset).filter(pl.col("b").is_in(["c", "d"]))
    assert query.select("a").collect().rows() == [(2,), (3,)]
    with pytest.raises(pl.exceptions.ComputeError):
        pl.scan_pyarrow_dataset(dataset, allow_pyarrow_filter=False).filter(b="c").collect()
