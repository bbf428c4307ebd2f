"""What each rewrite does to a plan, as `explain` shows it."""

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once


@pytest.fixture
def facts():
    ids = pl.int_range(50_000, eager=True)
    return pl.LazyFrame({"id": ids, "shop": ids % 100, "day": ids % 365})


@pytest.fixture
def shops():
    return pl.LazyFrame({"shop": range(100), "size": [n % 7 for n in range(100)]})


def lines_with(query, word):
    return [line.strip() for line in query.explain().splitlines() if word in line]


def test_filters_reach_both_scans_of_a_join(facts, shops):
    query = facts.join(shops, on="shop").filter(col("shop") < 5, col("size") == 1)
    assert all('col("shop") < 5' in scan for scan in lines_with(query, "SCAN"))
    assert not lines_with(query, "FILTER [")


def test_a_filter_that_can_fail_stays_above_a_join(facts, shops):
    query = facts.join(shops, on="shop").filter(col("id").cast(pl.Int8) > 0)
    assert query.explain().startswith("FILTER")


def test_an_equality_turns_a_cross_join_into_a_hash_join(facts, shops):
    query = facts.join(shops, how="cross").filter(col("shop") == col("shop_right"))
    assert lines_with(query, "INNER JOIN ON")
    assert query.collect().height == 50_000


def test_an_or_implies_a_filter_on_each_side(facts, shops):
    either = (col("day") == 1) & (col("size") == 2) | (col("day") == 3) & (col("size") == 4)
    assert len(lines_with(facts.join(shops, on="shop").filter(either), "WHERE")) == 2


def test_the_smaller_side_builds_and_filters_the_other(facts, shops):
    query = shops.filter(col("size") == 0).join(facts, on="shop")
    assert lines_with(query, "building left")
    assert "50000" in lines_with(query, "FILTERED BY JOIN")[0]


def test_the_most_selective_join_runs_first(facts, shops):
    days = pl.LazyFrame({"day": [3]})
    query = facts.join(shops, on="shop").join(days, on="day")
    assert "[day = day]" in lines_with(query, "JOIN ON [")[1]


def test_only_the_columns_that_are_read_are_scanned(facts):
    assert facts.with_columns(unused=col("day") + 1).select("id").explain().endswith("[id]")


def test_a_slice_moves_into_a_scan_or_a_sort(facts):
    assert "SLICE offset 49997, length 3" in lines_with(facts.tail(3), "SCAN")[0]
    assert lines_with(facts.sort("day").head(3), "TOP 3 BY [day]")


def test_order_is_kept_only_where_it_is_read(facts, shops):
    joined = facts.sort("day").join(shops, on="shop", how="left")
    assert lines_with(joined, "in order")
    total = joined.select(col("size").sum())
    assert not lines_with(total, "in order")
    assert not lines_with(total, "SORT")


def test_a_costly_step_that_is_read_twice_runs_once(facts):
    counts = facts.group_by("day").len()
    assert len(lines_with(counts.join(counts, on="len"), "AGGREGATE")) == 1


@pytest.mark.parametrize("form", ["series", "list series", "imploded literal", "array"])
def test_membership_in_a_series_moves_into_the_scan(form):
    ids = pl.Series([3, 1, 7])
    candidates = {
        "series": ids,
        "list series": ids.implode(),
        "imploded literal": pl.lit(ids).implode(),
        "array": ids.to_numpy(),
    }[form]
    query = pl.LazyFrame({"id": [1, 2, None, 3]}).filter(pl.col("id").is_in(candidates))
    assert "WINDOW" not in query.explain()
    assert query.collect()["id"].to_list() == [1, 3]


@pytest.mark.parametrize("bounds", [(0, 10**6), (2 * 10**6, 0, -2)])
def test_a_join_does_not_build_on_a_long_int_range(shops, bounds):
    numbers = pl.LazyFrame().select(shop=pl.int_range(*bounds) + 1)
    query = shops.join(numbers, on="shop")
    assert lines_with(query, "SELECT")[0].endswith("~1000000 rows")
    assert lines_with(query, "building left")
