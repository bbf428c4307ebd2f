"""Sorts of many batches, whose rows are split by all threads and whose ties are fetched together."""

import random

import pytest

import frazil as pl

pytestmark = pytest.mark.once

ROWS = 6000
PREFIXES = {
    "none": lambda row: "",
    "short": lambda row: "id",
    "long": lambda row: "https://example.com/a/",
    "all but the last row": lambda row: "https://example.com/" if row < ROWS - 1 else "http",
    "two long ones": lambda row: "ab"[row % 2] * 30,
}


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("nulls", [0, 0.1])
@pytest.mark.parametrize("prefix", PREFIXES)
def test_texts_that_start_alike_and_their_ties(prefix, nulls, descending):
    chance = random.Random(prefix)
    words = ["", "a", "a\0", "seven b", "seven by", "é" * 9]
    texts = [PREFIXES[prefix](row) + "".join(chance.choices(words, k=3)) for row in range(ROWS)]
    rows = [
        (None if chance.random() < nulls else text, chance.choice([-1e300, 0.5, 1e300]), row)
        for row, text in enumerate(texts)
    ]
    frame = pl.DataFrame(rows, ["text", "tie", "row"], orient="row")
    expected = sorted(
        rows,
        key=lambda row: ((row[0] is None) != descending, (row[0] or "").encode(), row[1]),
        reverse=descending,
    )
    for batch_rows in (20, 1000):
        with pl.Config(streaming_chunk_size=batch_rows):
            found = frame.sort("text", "tie", descending=descending, nulls_last=True)
        assert found.rows() == expected


def test_skewed_numbers_are_split_again():
    chance = random.Random(1)
    rows = [(chance.random() ** 8, chance.getrandbits(63)) for _ in range(ROWS)]
    rows += [(rows[row % 50][0], chance.getrandbits(63)) for row in range(ROWS)]
    with pl.Config(streaming_chunk_size=10):
        assert pl.DataFrame(rows, ["a", "b"], orient="row").sort("a", "b").rows() == sorted(rows)
