"""Joins whose build sides do not fit: chains of them, their order, and stopping them early."""

import random

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

SPILLING = {"streaming_chunk_size": 16, "force_spill": True}


def random_chain(seed):
    chance = random.Random(seed)

    def keys(count, spread):
        return chance.choices([None, *range(spread)], k=count)

    count = chance.choice([0, 1, 70, 300])
    query = pl.LazyFrame(
        {"a": keys(count, 150), "b": keys(count, 40), "last": keys(count, 150)},
        schema=dict.fromkeys(["a", "b", "last"], pl.Int64),
    )
    for i in range(chance.randint(1, 6)):
        # Some have one key with more rows than fit, and a key that only an earlier join gives.
        found = chance.choice([[], keys(90, 150), list(range(150)), [3] * 40 + keys(5, 40)])
        lookup = pl.LazyFrame({"k": found}, schema={"k": pl.Int64}).with_row_index(f"v{i}")
        how = chance.choice(["left"] * 5 + ["inner", "semi", "anti", "full"])
        query = query.join(
            lookup,
            left_on=chance.choice(["a", "a", "b", "last"]),
            right_on="k",
            how=how,
            nulls_equal=chance.random() < 0.2,
            coalesce=True if how == "full" else None,
        )
        if how == "left" and chance.random() < 0.3:
            query = query.with_columns(last=col(f"v{i}").cast(pl.Int64))
        if chance.random() < 0.3:
            query = query.filter(col("a").fill_null(0) % 5 != 1)
        if found.count(3) > 9:
            query = query.filter(
                pl.lit(True) if how != "left" else col(f"v{i}").fill_null(0) % 9 < 2
            )
    return query


@pytest.mark.parametrize("seed", range(60))
def test_a_chain_gives_what_it_gives_in_memory(seed):
    query = random_chain(seed)
    ordered = [query.with_row_index(), query.head(3), query.slice(2, 15)]
    expected = [each.collect() for each in ordered]
    with pl.Config(**SPILLING):
        assert query.collect().sort(pl.all()).equals(expected[0].drop("index").sort(pl.all()))
        for each, rows in zip(ordered, expected, strict=True):
            assert each.collect().equals(rows)


@pytest.mark.parametrize("key", [col("k"), col("k").cast(pl.String)], ids=["number", "text"])
def test_long_rows_are_looked_up_by_keys_that_fit(key):
    def numbers(count):
        return pl.select(n=pl.int_range(count)).lazy()

    facts = numbers(60_000).select(k=pl.when(col("n") % 50 > 0).then(col("n") * 7 % 9000))
    text = col("n").cast(pl.String).str.pad_start(1000)
    lookup = numbers(16_000).select(k=col("n") % 8000, text=text)
    joined = facts.select(key).join(lookup.with_columns(key), on="k", how="left")
    query = joined.select(col("text").map_batches(pl.Series.hash, pl.UInt64, is_elementwise=True))
    result, figures = query.with_row_index().profile(memory_limit="20MB")
    assert figures["spilled_bytes"].sum() > 0
    assert result.equals(query.with_row_index().collect())


def spilled_bytes(joins):
    query = pl.select(key=pl.int_range(20_000), other=pl.int_range(20_000) // 2).lazy()
    for i in range(joins):
        lookup = pl.select(k=pl.int_range(20_000)).with_columns(
            pl.format("some text of a fair length, {}", "k").alias(f"t{i}")
        )
        query = query.join(lookup.lazy(), left_on=["key", "other"][i % 2], right_on="k", how="left")
    with pl.Config(force_spill=True):
        return query.select(pl.all().max()).profile()[1]["spilled_bytes"].sum()


def test_a_chain_writes_in_proportion_to_its_length():
    assert spilled_bytes(16) < 5 * spilled_bytes(4)


@pytest.mark.parametrize("how", ["inner", "left"])
def test_head_stops_a_spilled_join(how):
    seen = []

    def note(values):
        seen.append(len(values))
        return values

    rows = pl.select(k=pl.int_range(50_000)).lazy()
    noted = rows.select(col("k").map_batches(note, pl.Int64, is_elementwise=True))
    joined = noted.join(rows.with_columns(v=-col("k")), on="k", how=how).filter(col("v") % 2 == 0)
    with pl.Config(streaming_chunk_size=100, force_spill=True):
        assert joined.head(3).collect(n_threads=2).rows() == [(0, 0), (2, -2), (4, -4)]
    assert sum(seen) < 5000
