"""Paths that functions take only once they have seen many rows."""

import random
from datetime import datetime, timedelta

import polars
import pytest

import frazil

ATOMS = ["a", "b", "/", r"\d", r"\w", r"\s", ".", "[ab]", "[^a]", r"[\d/]", r"\."]
COUNTS = ["", "", "+", "*", "?", "{2}", "{1,3}", "{2,}"]


def both(data, make):
    ours, theirs = (pl.DataFrame(data).select(make(pl.col)).rows() for pl in (frazil, polars))
    return ours, theirs


def random_pattern(rng):
    parts = [rng.choice(ATOMS) + rng.choice(COUNTS) for _ in range(rng.randint(1, 5))]
    first, last = sorted(rng.randrange(len(parts)) for _ in range(2))
    parts[first] = "(" + parts[first]
    parts[last] += ")"
    return rng.choice(["", "", "^"]) + "".join(parts) + rng.choice(["", "", "$"])


@pytest.fixture(params=[True, False])
def _simd(request):
    with frazil.Config(simd=request.param):
        yield


@pytest.mark.once
@pytest.mark.usefixtures("_simd")
def test_rows_of_classes_match_as_in_polars():
    rng = random.Random(0)
    texts = [
        "".join(rng.choices("aaabb/12 .\né٣"[: rng.choice([10, 13])], k=rng.randrange(14)))
        for _ in range(300)
    ]
    texts += [("ab1/" * 20)[:size] for size in range(28, 68)] + [
        "a" * 63,
        "a" * 3000,
        "1" * 3000 + "b",
    ]
    for pattern in (random_pattern(rng) for _ in range(300)):
        ours, theirs = both(
            {"s": texts},
            lambda c, pattern=pattern: [
                c("s").str.contains(pattern).alias("has"),
                c("s").str.extract(pattern).alias("group"),
                c("s").str.extract_all(pattern).alias("all"),
            ],
        )
        assert ours == theirs, pattern


def test_split_finds_a_byte_at_every_place():
    rng = random.Random(1)
    texts = ["".join(rng.choices("/./0é", k=length % 27)) for length in range(200)]
    ours, theirs = both(
        {"s": texts}, lambda c: [c("s").str.split("/"), c("s").str.splitn("/", 3).alias("n")]
    )
    assert ours == theirs


def test_long_integers_round_to_the_nearest_float():
    rng = random.Random(2)
    values = [rng.randrange(-(2**bits), 2**bits) for bits in range(64) for _ in range(9)]
    values += [0, -(2**63), 2**63 - 1, 2**53 + 1, -(2**53) - 3]
    assert frazil.Series(values).cast(frazil.Float64).to_list() == list(map(float, values))


def test_months_in_and_out_of_order():
    hours = [*range(-2000, 3000, 7), *random.Random(3).sample(range(-9000, 9000), 300)]
    times = [datetime(1970, 1, 1) + timedelta(hours=hour) for hour in hours]
    ours, theirs = both(
        {"t": times}, lambda c: [c("t").dt.truncate(every).alias(every) for every in ("1mo", "3mo")]
    )
    assert ours == theirs
