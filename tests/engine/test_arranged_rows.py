"""Groups give the same answers however their rows are brought together."""

import random
import warnings

import polars
import pytest
from polars.testing import assert_frame_equal

import frazil as pl

pytestmark = pytest.mark.once

ROWS = 300_007
KEYS = {
    "ascending": lambda draw: [row // 37 for row in range(ROWS)],
    "three": lambda draw: draw.choices(["a", "a key that lives in a heap", None], k=ROWS),
    "hundreds": lambda draw: draw.choices([None, *range(300)], k=ROWS),
    "many": lambda draw: [draw.randrange(ROWS) * 7919 for _ in range(ROWS)],
    "few_then_many": lambda draw: [row % 5 if row < ROWS * 0.6 else -row for row in range(ROWS)],
    "skewed": lambda draw: [draw.choice([0, 0, 0, row]) for row in range(ROWS)],
}


@pytest.fixture(scope="module", params=KEYS)
def frames(request):
    draw = random.Random(8)
    theirs = polars.DataFrame(
        {
            "key": KEYS[request.param](draw),
            "n": draw.choices([None, *range(1000)], k=ROWS),
            "text": draw.choices([None, "b", "a text that lives in a heap"], k=ROWS),
        }
    ).with_columns(flag=polars.col("n") > 300, pair=polars.concat_list("n", 1))
    return {pl: pl.DataFrame(theirs), polars: theirs}


def windows(lib, rows):
    n = lib.col("n")
    return rows.select(
        lib.col("text", "flag", "pair").shift().over("key"),
        rank=n.rank("min").over("key"),
        total=n.cum_sum().over("key", "flag"),
    )


def whole_groups(lib, rows):
    n = lib.col("n")
    return rows.group_by("key", maintain_order=True).agg(
        lib.col("text").tail(2), middle=n.median(), steps=n.diff().abs().sum()
    )


def reductions(lib, rows):
    n = lib.col("n")
    groups = rows.filter(n != 7).group_by("key", maintain_order=True)
    return groups.agg(lib.len(), total=n.sum(), mean=(n * 0.5).mean(), most=n.max(), last=n.last())


@pytest.mark.parametrize("query", [windows, whole_groups, reductions])
def test_groups_in_memory_and_under_a_limit(frames, query, tmp_path):
    expected = query(polars, frames[polars])
    for settings in ({"max_threads": 1}, {"max_threads": 16}, {"memory_limit": "48MB"}):
        with pl.Config(**settings):
            query(pl, frames[pl].lazy()).sink_ipc(tmp_path / "result")
        assert_frame_equal(polars.read_ipc((tmp_path / "result").read_bytes()), expected)


def test_as_of_join_by_the_keys(frames):
    def query(rows):
        timed = rows.with_row_index("time")
        return timed.select("time", "key").join_asof(
            timed.filter("flag").select("time", "key", "n"), on="time", by="key"
        )

    with warnings.catch_warnings(action="ignore"):
        assert_frame_equal(polars.DataFrame(query(frames[pl])), query(frames[polars]))
