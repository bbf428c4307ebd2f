"""`LazyFrame.sample`, `summary`, `compare`, a recursive `unnest`, and how a LazyFrame prints."""

import collections
import datetime
import json
import random

import pytest

import frazil as pl
from frazil.exceptions import ColumnNotFoundError, ComputeError
from sample_columns import TYPES, sample

ROWS = pl.select(a=pl.int_range(1000)).with_columns(b=pl.col("a") * 2).lazy()


@pytest.mark.parametrize("with_replacement", [False, True])
@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("size", [{"n": 250}, {"fraction": 0.25}])
def test_a_sample_has_whole_rows_from_all_over(size, shuffle, with_replacement):
    def draw(seed):
        query = ROWS.sample(**size, shuffle=shuffle, with_replacement=with_replacement, seed=seed)
        return query.collect()

    drawn = draw(1)
    assert drawn.height == 250 and (drawn["b"] == drawn["a"] * 2).all()
    assert drawn["a"].is_sorted() != shuffle
    assert drawn["a"].is_unique().all() != with_replacement
    assert 420 < drawn["a"].mean() < 580
    with pl.Config(batch_rows=7):
        assert draw(1).equals(drawn)
    assert not draw(2).equals(drawn)


def test_sizes_of_samples():
    assert ROWS.sample(5000).collect().height == 1000
    assert ROWS.sample(fraction=1.5, with_replacement=True).collect().height == 1500
    assert ROWS.sample().collect().height == 1
    for with_replacement in (False, True):
        assert ROWS.clear().sample(3, with_replacement=with_replacement).collect().shape == (0, 2)
    unseeded = ROWS.sample(10)
    assert unseeded.filter(pl.col("a") >= 0).collect().equals(unseeded.collect())
    for wrong in ({"n": 1, "fraction": 0.5}, {"fraction": 1.5}, {"fraction": float("nan")}):
        with pytest.raises(ValueError, match="fraction"):
            ROWS.sample(**wrong)


def test_summary():
    day = datetime.date(2024, 1, 2)
    frame = pl.DataFrame({"^n$": [1, 2, 3, None], "day": [day] * 4, "lists": [[1], None, [], []]})
    assert frame.summary().rows() == [
        ("^n$", "Int64", 3, 1, 3, "1", "3", 2.0, 1.0, 1.5, 2.0, 2.5),
        ("day", "Date", 4, 0, 1, "2024-01-02", "2024-01-02", *[None] * 5),
        ("lists", "List(Int64)", 3, 1, 2, *[None] * 7),
    ]
    assert frame.lazy().clear().summary().collect()["count"].to_list() == [0, 0, 0]
    assert pl.DataFrame().summary().shape == (0, 12)


@pytest.mark.parametrize("name", TYPES)
def test_every_type_can_be_summarised_and_compared(name):
    frame = sample(pl, name).to_frame()
    assert frame.summary()["count"].item() == frame["x"].count()
    keyed = frame.with_row_index()
    assert frame.compare(frame.reverse()).is_empty()
    assert keyed.compare(keyed.reverse(), on="index").is_empty()
    emptied = keyed.with_columns(frame.clear(frame.height)["x"])
    changes = keyed.compare(emptied, on="index")
    assert changes.height == changes["left"].count() == frame["x"].count()
    assert frame.compare(frame.clear())["change"].to_list() == ["removed"] * frame.height


@pytest.mark.parametrize("seed", range(4))
def test_compare_against_a_model(seed):
    draw = random.Random(seed)

    def side():
        keys = draw.sample([None, *range(30)], 22)
        return [(key, draw.choice([1, 2, None]), draw.choice("ab")) for key in keys]

    old, new = side(), side()
    left, right = (pl.DataFrame(rows, ["k", "x", "y"], orient="row") for rows in (old, new))
    before, after = ({key: cells for key, *cells in rows} for rows in (old, new))
    expected = {("removed", key, None) for key in before.keys() - after}
    expected |= {("added", key, None) for key in after.keys() - before}
    for key in before.keys() & after:
        cells = zip("xy", before[key], after[key])
        expected |= {("changed", key, name) for name, first, second in cells if first != second}
    found = left.compare(right, on="k").select("change", "k", "column").rows()
    assert (len(found), set(found)) == (len(expected), expected)

    surplus = collections.Counter(row[1:] for row in new)
    surplus.subtract(row[1:] for row in old)
    for change, _, first, second in left.drop("k").compare(right.drop("k")).rows():
        surplus[tuple(json.loads(first or second).values())] -= 1 if change == "added" else -1
    assert set(surplus.values()) == {0}


def test_compare_across_types_and_names():
    left = pl.DataFrame({"left": [1, 2], "n": [2**53 + 1, 1], "t": [5, 6], "gone": [0, 0]})
    right = pl.DataFrame({"left": ["1", "2"], "n": [2.0**53, 1.0], "t": ["5", "six"]})
    found = left.lazy().compare(right, on="left").collect()
    assert found.columns == ["change", "left", "column", "_left", "right"]
    assert found.rows() == [
        ("type changed", None, "left", "Int64", "String"),
        ("type changed", None, "n", "Int64", "Float64"),
        ("type changed", None, "t", "Int64", "String"),
        ("column removed", None, "gone", "Int64", None),
        ("changed", "1", "n", "9007199254740993", "9007199254740992.0"),
        ("changed", "2", "t", "6", "six"),
    ]
    nans = pl.DataFrame({"k": [1], "x": [float("nan")]})
    assert nans.compare(nans, on="k").is_empty()
    with pytest.raises(ComputeError, match="gone=0"):
        left.compare(left, on="gone")
    with pytest.raises(ColumnNotFoundError):
        left.compare(right, on="gone")


def test_unnest_recurses():
    frame = pl.DataFrame({"s": [{"a": {"b": {"c": 1}}, "d": [{"e": 2}]}, None]})
    flat = frame.unnest(separator=".", recursive=True)
    assert flat.to_dict(as_series=False) == {"s.a.b.c": [1, None], "s.d": [[{"e": 2}], None]}
    assert frame.unnest("s", recursive=True).columns == ["c", "d"]


def test_a_lazy_frame_prints_its_schema_and_plan():
    query = pl.LazyFrame({"a\x1b": [1], "b": ["x"]}).filter(pl.col("b") == "x")
    lines = repr(query).splitlines()
    assert lines[:3] == ["LazyFrame with 2 columns", "  a\\u001b: Int64", "  b: String"]
    assert lines[4].startswith("FILTER") and "\x1b" not in str(query)
    assert "ColumnNotFoundError" in repr(query.select("c"))
