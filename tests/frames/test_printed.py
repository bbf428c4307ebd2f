"""Frames from the text that they print as."""

from datetime import UTC, datetime, timedelta

import duckdb
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal

pytestmark = pytest.mark.once
AT = datetime(2031, 3, 3, 4, 5, 6, 789)


@pytest.mark.parametrize(
    "columns",
    [
        {"n": [6, 7], "long name here": ["some words that wrap around", ""]}
        | {name: [AT, None] for name in "uvwxy"},
        {name: [AT, AT] for name in "uvwxyz"},
        {"k": ["a", "b"]} | {name: ["some words that wrap around", "x"] for name in "uvwxyz"},
        {"n": [1]} | {name: [timedelta(400, 3661, 7007)] for name in "uvwxyz"},
        {"text": ["", "a", ""]},
    ],
    ids=["mixed", "datetimes", "text", "durations", "empty"],
)
def test_wrapped_cells(columns):
    frame = pl.DataFrame(columns)
    assert_frame_equal(pl.from_repr(repr(frame)), frame)


@pytest.mark.parametrize("marks", [(",", "."), (".", ","), ("'", "."), (" ", ",")])
def test_marks_in_numbers(marks):
    frame = pl.DataFrame({"n": [-48_200, 7], "x": [1234.5, 0.125]})
    frame = frame.with_columns(d=pl.col("x").cast(pl.Decimal(9, 3)))
    with pl.Config(thousands_separator=marks[0], decimal_separator=marks[1]):
        text = repr(frame)
    assert_frame_equal(pl.from_repr(text), frame)


def test_clock_time_that_came_twice():
    instants = pl.Series("at", [datetime(2024, 10, 27, hour, 30, tzinfo=UTC) for hour in (0, 1)])
    frame = instants.dt.convert_time_zone("Europe/Oslo").to_frame()
    assert_frame_equal(pl.from_repr(repr(frame)), frame)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1::tinyint a, 'x y' b, 1.5::decimal(5, 2) c, DATE '2020-01-02' d, true e, NULL::int f",
        "SELECT TIMESTAMP '2020-01-01 01:02:03.5' a, 1.5::float b, 3::uint64 c, TIME '01:02:03' d",
        "SELECT TIMESTAMPTZ '2020-01-01 01:02:03+00' a",
        "SELECT 1 a WHERE false",
    ],
)
def test_duckdb_table(query):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        relation = connection.sql(query)
        assert_frame_equal(pl.from_repr(str(relation)), pl.DataFrame(relation))


def test_rows_that_duckdb_left_out():
    with duckdb.connect() as connection:
        shown = pl.from_repr(str(connection.sql("FROM range(100)"))).to_series()
    assert shown.to_list() == [*range(10), *range(90, 100)]
