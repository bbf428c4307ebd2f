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


def test_series_and_tables_in_comments():
    series = pl.Series("a b", ["x", None, ""])
    frame = pl.DataFrame({"^n$": [1, None], "on": [True, False]})
    with pl.Config(ascii_tables=True):
        plain = repr(frame)
    for text, expected in [(repr(series), series), (repr(frame), frame), (plain, frame)]:
        read = pl.from_repr("".join(f"# {line}\n" for line in text.splitlines()))
        assert read.equals(expected) and repr(read) == repr(expected)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", ValueError, "no DataFrame"),
        ("|", ValueError, "no DataFrame"),
        ("| a | b |\n+===+\n| 1 |", ValueError, "differ"),
        ("| a |\n| f64 |\n+===+\n| 1,500 |", ValueError, "thousands or decimals"),
        (repr(pl.DataFrame({"a": [[1]]})), TypeError, r"list\[i64\]"),
    ],
)
def test_text_that_cannot_be_read(text, error, message):
    with pytest.raises(error, match=message):
        pl.from_repr(text)


def test_glimpse():
    frame = pl.DataFrame({"größe in cm": [1.5, None, 3.0], "k": ["it's", "b", "c"], "l": [[1]] * 3})
    limits = {"max_items_per_column": 2, "max_colname_length": 5}
    assert frame.glimpse(return_type="string", **limits) == (
        "Rows: 3\nColumns: 3\n"
        "$ größ…       <f64> 1.5, null\n"
        "$ k           <str> \"it's\", 'b'\n"
        "$ l     <list[i64]> [1], [1]\n"
    )
    assert frame.glimpse(return_type="frame", **limits).row(0) == ("größ…", "f64", ["1.5", None])
