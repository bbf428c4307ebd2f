"""explode, beside Polars."""

import polars
import pytest

import frazil

LISTS = {
    "id": [1, 2, 3, 4, 5],
    "a": [[1, None, 3], [], None, [4], list(range(9))],
    "b": [["x", "y", None], [], None, ["z"], list("abcdefghi")],
    "uneven": [[1], [], None, [4], []],
}


def agree(run):
    def outcome(pl):
        try:
            frame = run(pl).collect()
        except pl.exceptions.PolarsError as error:
            return type(error).__name__
        return str(frame.dtypes), frame.columns, frame.rows()

    assert outcome(frazil) == outcome(polars)


@pytest.mark.parametrize("empty_as_null", [False, True])
@pytest.mark.parametrize("keep_nulls", [False, True])
@pytest.mark.parametrize("columns", [["a"], ["b", "a"], ["a", "uneven"], ["id"], ["missing"]])
def test_explode(mode, columns, empty_as_null, keep_nulls):
    options = {"empty_as_null": empty_as_null, "keep_nulls": keep_nulls}
    agree(lambda pl: pl.LazyFrame(LISTS).explode(columns, **options))


def test_explode_arrays_and_unread_lists(mode):
    agree(lambda pl: pl.LazyFrame(LISTS).explode("a").filter(pl.col("id") > 1).select("id"))
    agree(lambda pl: pl.LazyFrame(LISTS).slice(1, 2).explode("b", empty_as_null=True))
    agree(lambda pl: pl.LazyFrame({"a": [[1, 2], None]}, {"a": pl.Array(pl.Int8, 2)}).explode("a"))
