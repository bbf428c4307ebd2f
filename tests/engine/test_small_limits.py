"""Operators share a small limit, whatever the width of their state or the number of threads."""

import threading

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once


def test_stored_rows_make_way_for_a_result():
    # The shared rows wait in a store, and take a third of the limit at first.
    shared = (
        pl.LazyFrame()
        .select(n=pl.int_range(1200))
        .join(pl.LazyFrame().select(m=pl.int_range(1000)), how="cross")
        .select((col("n") * 1000 + col("m")).cum_sum())
        .cache()
    )
    query = pl.concat([shared.select(col("n") + i) for i in range(3)])
    assert query.collect(memory_limit="36MB")["n"].equals(query.collect()["n"])


@pytest.mark.parametrize("extra", [pl.len(), col("x").n_unique()], ids=["hashed", "distinct"])
def test_groups_with_hundreds_of_reductions(extra):
    rows = pl.select(k=pl.int_range(17_000).reverse(), x=pl.lit(1.0)).lazy()
    sums = [(col("x") + i).sum().alias(f"s{i}") for i in range(200)]
    totals = rows.group_by("k").agg(*sums, n=extra).drop("k").sum().collect(memory_limit="32MB")
    assert totals.row(0) == (*(17_000 * (i + 1) for i in range(200)), 17_000)


def test_a_query_takes_no_more_workers_than_its_limit_can_feed():
    threads = set()

    def note(values):
        threads.add(threading.get_ident())
        return values

    rows = pl.select(n=pl.int_range(100_000)).lazy()
    query = rows.select(col("n").map_batches(note, pl.Int64, is_elementwise=True).sum())
    with pl.Config(streaming_chunk_size=20):
        query.collect(memory_limit="160MB", n_threads=64)
    assert len(threads) <= 3


@pytest.mark.parametrize("how", ["semi", "left"])
def test_an_ordered_join_on_long_lists(how):
    rows = pl.LazyFrame().select(n=pl.int_range(40_000))
    lists = rows.with_columns(key=pl.int_ranges("n", col("n") + 150))
    joined = lists.join(lists.filter(col("n") % 4 > 0), on="key", how=how, maintain_order="left")
    last = joined.select(pl.nth(-1 if how == "left" else 0).alias("n")).drop_nulls()
    found = last.collect(memory_limit="48MB")["n"]
    assert found.to_list() == [n for n in range(40_000) if n % 4]
