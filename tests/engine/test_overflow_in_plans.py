"""Arithmetic that may overflow sees the rows that reach it as written, and costs no optimization."""

import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import ComputeError
from frazil.io.plugins import register_io_source

HUGE = 2**62
FACTS = pl.LazyFrame({"k": [1, 2, 3, 4], "n": [1, 5, HUGE, None]})
DOUBLED = [col("n") * 2 > 4, (col("n") * 2).fill_null(0) > 4, (col("n") + col("n")).is_in([10])]


def keys(*values):
    return pl.LazyFrame({"k": values})


@pytest.mark.parametrize("test", DOUBLED)
def test_a_row_that_a_join_drops_does_not_overflow_and_one_that_it_keeps_does(test):
    assert FACTS.join(keys(1, 2, 4), on="k").filter(test).collect().rows() == [(2, 5)]
    with pytest.raises(ComputeError, match="integer overflow"):
        FACTS.join(keys(2, 3), on="k").filter(test).collect()


@pytest.mark.once
@pytest.mark.parametrize("test", DOUBLED)
def test_the_filter_reaches_a_source_below_a_join(test):
    given = []

    def source(with_columns, predicate, n_rows, batch_size):
        given.append(FACTS.filter(predicate).collect())
        yield given[-1]

    facts = register_io_source(source, schema=FACTS.collect_schema())
    assert facts.join(keys(1, 2), on="k").filter(test).collect().rows() == [(2, 5)]
    assert given[0]["k"].to_list() == [2, 3]


@pytest.mark.once
def test_a_later_filter_still_skips_files(tmp_path):
    FACTS.head(2).collect().write_parquet(tmp_path, partition_by="k")
    (tmp_path / "k=9").mkdir()
    (tmp_path / "k=9" / "damaged.parquet").write_bytes(b"not Parquet")
    query = pl.scan_parquet(tmp_path).filter(col("n") * 2 > 4).filter(col("k") + 1 < 5)
    assert query.collect().rows() == [(2, 5)]


def test_a_filter_between_reordered_joins_sees_no_more_rows():
    rows = 30_000
    facts = pl.select(k=pl.int_range(rows)).with_columns(
        j=col("k") % 100, n=pl.when(k=7).then(HUGE).otherwise("k")
    )
    wide = facts.filter(col("k") != 7).select("k", factor=2)
    joined = facts.lazy().join(wide.lazy(), on="k").filter(col("n") * col("factor") < 1000)
    result = joined.join(pl.LazyFrame({"j": [7]}), on="j").collect()
    assert sorted(result["k"]) == [107, 207, 307, 407]


def test_a_joins_keys_pass_a_group_by_only_with_whole_groups():
    # A group that lost its first rows would have more ends than starts.
    rows = pl.select(k=pl.int_range(60_000) % 20, starts=pl.int_range(60_000) < 40_000)
    open_count = col("starts").sum() - (~col("starts")).sum()
    groups = rows.lazy().group_by("k").agg(open=open_count)
    result = groups.join(keys(*range(19)), on="k", build_side="force_right").collect()
    assert result["open"].to_list() == [1000] * 19


def test_join_where_computes_an_operand_only_for_rows_that_pass_its_guard():
    bounds = pl.LazyFrame({"low": [3]})
    pairs = FACTS.join_where(bounds, col("n") < 100, col("n") * 2 > col("low"))
    assert pairs.collect().rows() == [(2, 5, 3)]
