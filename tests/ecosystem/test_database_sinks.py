"""`sink_database` writes a query a part at a time, and whole or not at all."""

import sqlite3
from datetime import datetime
from decimal import Decimal

import duckdb
import pytest

import frazil as pl
from frazil.exceptions import InvalidOperationError, QueryTimeoutError
from frazil.testing import assert_frame_equal

ROWS = pl.DataFrame({"n": range(50)}).with_columns(kind=pl.format("k{}", pl.col("n") % 3))


@pytest.fixture(autouse=True)
def short_batches():
    with pl.Config(batch_rows=8):
        yield


def stop_midway(fraction):
    if 0.6 < fraction < 1:
        raise ZeroDivisionError


def test_sink_in_each_mode(connection, uri):
    def stored():
        return pl.read_database_uri("SELECT * FROM t ORDER BY n", uri)

    query = ROWS.lazy().cast({"kind": pl.Categorical})
    assert query.clear().sink_database("t", connection) == 0
    assert query.sink_database("t", connection, if_table_exists="append") == 50
    assert_frame_equal(stored(), ROWS)
    with pytest.raises(ZeroDivisionError):
        query.tail(40).sink_database(
            "t", connection, if_table_exists="replace", progress=stop_midway
        )
    assert_frame_equal(stored(), ROWS)
    query.tail(20).sink_database("t", connection, if_table_exists="replace")
    assert_frame_equal(stored(), ROWS.tail(20))


def test_query_may_read_the_table_that_it_replaces(uri):
    ROWS.write_database("t", uri)
    shifted = pl.scan_database("t", uri).with_columns(pl.col("n") + 50)
    shifted.sink_database("t", uri, if_table_exists="append", timeout=20)
    shifted.sink_database("t", uri, if_table_exists="replace", timeout=20)
    assert sorted(pl.read_database_uri("SELECT n FROM t", uri)["n"]) == list(range(50, 150))


def test_a_late_value_decides_a_columns_type_as_in_write_database():
    rows = pl.DataFrame(
        {
            "exact": pl.Series([Decimal(1)] * 49 + [Decimal("1234567890123456.7")]),
            "at": pl.Series([1000] * 49 + [1001], dtype=pl.Datetime("ns")),
        }
    )
    for connection in (sqlite3.connect(":memory:"), duckdb.connect()):
        rows.write_database("eager", connection)
        rows.lazy().sink_database("lazy", connection)
        eager, lazy = (
            pl.read_database(f"SELECT * FROM {t}", connection) for t in ("eager", "lazy")
        )
        assert_frame_equal(lazy, eager)
        assert lazy["at"].n_unique() == 2
        connection.close()


def test_duckdb_cannot_commit_a_part_of_the_rows():
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE t (n TINYINT); BEGIN")
        too_large = pl.LazyFrame({"n": [1] * 49 + [1000]})
        with pytest.raises(InvalidOperationError, match="1000"):
            too_large.sink_database("t", connection, if_table_exists="append")
        with pytest.raises(ZeroDivisionError):
            too_large.head(49).sink_database(
                "t", connection, if_table_exists="append", progress=stop_midway
            )
        connection.execute("COMMIT")
        assert connection.execute("SELECT count(*) FROM t").fetchall() == [(0,)]


def test_limits_and_progress():
    connection, seen = sqlite3.connect(":memory:"), []
    with pl.Config(batch_rows=16384):
        large = pl.LazyFrame().select(n=pl.int_range(40_000)).with_columns(day=datetime(2025, 1, 1))
        large = large.with_columns(text=pl.col("n").cast(pl.String).str.pad_end(1000))
        assert large.sink_database("t", connection, memory_limit="24MB", progress=seen.append)
        assert seen == sorted(seen) and seen[0] < seen[-1] == 1
        with pytest.raises(QueryTimeoutError, match="0.001 s"):
            large.sink_database("t", connection, if_table_exists="append", timeout=0.001)
    assert connection.execute("SELECT count(*), min(length(text)) FROM t").fetchall() == [
        (40_000, 1000)
    ]
    connection.close()
