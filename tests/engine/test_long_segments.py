"""A column or a group that is too long to load gives what it gives whole, bit for bit."""

import random

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

ROWS = 700
chance = random.Random(5)
FRAME = pl.DataFrame(
    {
        "x": [chance.choice([None, chance.random(), chance.random() * 1e6]) for _ in range(ROWS)],
        "n": chance.choices([None, *range(20)], k=ROWS),
        "text": chance.choices([None, "b", "a", "a text that lives in a heap"], k=ROWS),
        "t": sorted(chance.choices(range(2000), k=ROWS)),
        "g": chance.choices([0, 0, 0, 0, 1, None], k=ROWS),
    }
)
x, n, text = col("x"), col("n"), col("text")
EXPRESSIONS = [
    *(text.shift(distance, fill_value="none") for distance in (0, 1, -3, 130, -9999)),
    n.diff().abs().cum_sum() - n.mean(),
    x.cum_sum(),
    x.cum_max(reverse=True),
    text.cum_min(),
    text.forward_fill(),
    x.backward_fill(),
    x.forward_fill(limit=1),
    x.ewm_mean(alpha=0.2),
    x.ewm_var(span=4, ignore_nulls=True),
    *(x.rolling_sum(size, min_samples=1, center=True) for size in (1, 2, 7, 150, 5000)),
    x.rolling_mean(9, min_samples=3),
    n.rolling_min(30, min_samples=1),
    x.rolling_median(5, min_samples=1),
    x.rolling_sum_by("t", "40i"),
    n.rolling_max_by("t", "900i"),
    n.rolling_sum_by(col("t") % 97, "3i"),
    text.last().rolling("t", period="9i", offset="-4i"),
    n.rolling("t", period="9i"),
    *(n.rank(method) for method in ("average", "min", "max", "dense", "ordinal")),
    text.rank("max", descending=True),
    x.reverse(),
    text.sort(descending=True, nulls_last=True),
    x.sort_by("n", "text", descending=[True, False]),
    x.interpolate(),
    n.diff().median(),
    n.filter(n > 3).n_unique(),
    n.shift().over("text"),
]
CONTEXTS = {
    "column": lambda value: FRAME.with_columns(result=value),
    "over": lambda value: FRAME.with_columns(result=value.over("g")),
    "ordered": lambda value: FRAME.with_columns(result=value.over("g", order_by="n")),
    "agg": lambda value: FRAME.group_by("g", maintain_order=True).agg(result=value),
}


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize("value", EXPRESSIONS, ids=str)
def test_pieces_give_the_same_values(context, value):
    with pl.Config(force_spill=False, streaming_chunk_size=16384):
        whole = CONTEXTS[context](value)
    for spills in (False, True):
        with pl.Config(force_spill=spills, streaming_chunk_size=3):
            assert CONTEXTS[context](value).rows() == whole.rows()


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("name", ["sum", "min", "max", "mean"])
def test_fixed_windows_of_every_size(name, center):
    values = [chance.choice([None, *range(50)]) for _ in range(13)]
    for size in range(1, 30):
        after = (size - 1) // 2 if center else 0
        windows = [values[max(0, i + after + 1 - size) : i + after + 1] for i in range(13)]
        expected = [
            getattr(pl.Series(window), name)() if set(window) - {None} else None
            for window in windows
        ]
        rolled = getattr(pl.Series(values), f"rolling_{name}")(size, min_samples=1, center=center)
        assert rolled.to_list() == expected, size
