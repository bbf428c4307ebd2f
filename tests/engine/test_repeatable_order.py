"""Where nothing spills, even an order that is left open is the same at any number of threads."""

import uuid

import pytest
from random_plans import build, random_query

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

ROWS = 40_000
N = pl.int_range(ROWS)
KEYS = {
    "few": N.hash(1) % 7,
    "some": N.hash(1) % 90,
    "hundreds": N.hash(1) % 700,
    "many": N.hash(1) % 9000,
    "a long cycle": N * 7 % 4001,
    "distinct": N.hash(1),
    "growing": N // 20 + (N.hash(1) % 30).cast(pl.Int64),
    "ascending": N // 3,
    "long runs": N // 5000,
    "one descent": (N + 7000) % ROWS // 3,
    "a late descent": pl.when(N == ROWS - 1).then(0).otherwise(N // 400),
    "nulls": pl.when(N % 1000 > 0).then(N // 3),
    "text": pl.format("a key that is long, {}", N.hash(1) % 3000),
}
QUERIES = {
    "sum": lambda rows: rows.group_by("k").agg(col("n").sum(), last=col("n").last()),
    "two keys": lambda rows: rows.group_by("k", col("n") % 2).len(),
    "median": lambda rows: rows.group_by("k").agg(col("n").median()),
    "n_unique": lambda rows: rows.group_by("k").agg((col("n") % 3).n_unique(), pl.len()),
    "unique": lambda rows: rows.unique("k"),
    "filtered": lambda rows: rows.filter(col("n") % 97 < 2).group_by("k").agg("n"),
    "join": lambda rows: rows.group_by("k").len().join(rows.unique("k"), on="k", how="full"),
}


def answers(query, batch_rows):
    with pl.Config(streaming_chunk_size=batch_rows):
        return [query().collect(n_threads=threads) for threads in (1, 2, 3, 16)]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("key", KEYS)
def test_groups_come_in_one_order(key, query):
    rows = pl.select(k=KEYS[key], n=N).lazy()
    first, *others = answers(lambda: QUERIES[query](rows), 200)
    assert [other.equals(first) for other in others] == [True] * 3
    assert first.sort(pl.all()).equals(QUERIES[query](rows).collect().sort(pl.all()))


@pytest.mark.parametrize("key", ["few", "ascending", "long runs"])
def test_few_or_ascending_groups_come_as_they_first_appear(key):
    rows = pl.select(k=KEYS[key])
    for groups in answers(lambda: rows.lazy().group_by("k").len(), 200):
        assert groups["k"].to_list() == list(dict.fromkeys(rows["k"]))


def test_the_codes_of_a_categorical_do_not_decide_the_order():
    rows = pl.select(KEYS["text"].alias("k")).lazy()

    def query():
        labels = pl.Categorical(pl.Categories(uuid.uuid4().hex))
        return rows.group_by(col("k").cast(labels)).len().cast({"k": pl.String})

    first, *others = answers(query, 200)
    assert [other.equals(first) for other in others] == [True] * 3


def test_random_plans_give_their_rows_in_one_order():
    for seed in range(150):
        source = random_query(seed)
        first, *others = answers(lambda source=source: build(pl, source), 2)
        assert all(other.equals(first) for other in others), source


def test_a_table_is_sampled_at_the_same_rows_by_any_number_of_threads():
    n = pl.int_range(1_200_000)
    # Which side is smaller after its filter seems to depend on where one looks.
    left = pl.select(key=n, stretch=n // 16_384 % 8).lazy()
    right = pl.select(key=pl.int_range(100_000)).lazy()
    for stretch in range(8):
        query = left.filter(col("stretch") == stretch).join(right, on="key")
        plans = set()
        for threads in (1, 2, 64):
            with pl.Config(max_threads=threads):
                plans.add(query.explain())
        assert len(plans) == 1
