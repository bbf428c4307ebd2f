"""Moments, products and sketches give one answer, however the rows are ordered or cut."""

import math
import random
from fractions import Fraction

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

ROWS = 3000
chance = random.Random(11)
SHAPES = {
    "timestamps": [1.7e9 + chance.randrange(10**6) / 3e5 for _ in range(ROWS)],
    "nanoseconds": [1.7e18 + 256 * chance.randrange(9) for _ in range(ROWS)],
    "outlier": [1e12, *(chance.gauss(0, 1) for _ in range(ROWS - 1))],
    "symmetric": [(-1) ** i * (i // 2) / 10 for i in range(ROWS)],
}
x, y = col("x"), col("y")
STATISTICS = {
    "var": x.var(),
    "std": x.std(ddof=0),
    "skew": x.skew(),
    "kurtosis": x.kurtosis(),
    "cov": pl.cov(x, y),
    "corr": pl.corr(x, y),
    "slope": pl.sql_expr("regr_slope(y, x)"),
    "intercept": pl.sql_expr("regr_intercept(y, x)"),
    "product": pl.sql_expr("product(1 + y / 1000)"),
    "distinct": (x + y).approx_n_unique(),
}


def frame_of(shape):
    others = random.Random(3)
    values = SHAPES[shape]
    return pl.DataFrame(
        {
            "x": values,
            "y": [others.random() for _ in values],
            "g": [i // 2 % 3 for i in range(ROWS)],
        }
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_order_batches_and_threads_change_no_bit(shape):
    def answers(frame):
        groups = frame.group_by("g").agg(**STATISTICS).sort("g")
        return frame.select(**STATISTICS).rows(), groups.rows()

    frame = frame_of(shape)
    expected = answers(frame)
    for seed, rows in enumerate([1, 7, 100, 16384]):
        shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
        with pl.Config(streaming_chunk_size=rows, max_threads=1 + seed):
            assert answers(shuffled) == expected


@pytest.mark.parametrize("shape", SHAPES)
def test_moments_are_those_of_exact_arithmetic(shape):
    frame = frame_of(shape)

    def distances(name):
        values = [Fraction(value) for value in frame[name]]
        mean = sum(values) / ROWS
        return [value - mean for value in values]

    across, up = distances("x"), distances("y")
    second, third, fourth = (sum(one**power for one in across) / ROWS for power in (2, 3, 4))
    products = sum(a * b for a, b in zip(across, up, strict=True))
    got = frame.select(**STATISTICS).row(0, named=True)
    assert got["var"] == pytest.approx(float(second * ROWS / (ROWS - 1)), rel=4e-16, abs=0)
    assert got["cov"] == pytest.approx(float(products / (ROWS - 1)), rel=4e-16, abs=0)
    assert got["skew"] == pytest.approx(float(third) / float(second) ** 1.5, rel=2e-15, abs=0)
    assert got["kurtosis"] + 3 == pytest.approx(float(fourth / second**2), rel=2e-15)


def test_extreme_values_have_a_spread():
    def variance(*values):
        return pl.Series(values).var()

    assert variance(1e308, 1e308, 1e308) == 0
    assert variance(1e200, -1e200) == math.inf
    assert math.isnan(variance(1.0, math.inf))
    assert math.isnan(variance(math.nan, 1.0))


@pytest.mark.parametrize("count", [0, 1, 1023, 1024, 5000, 300_000])
def test_distinct_values_are_counted_exactly_while_few_and_else_closely(count):
    frame = pl.select(n=pl.int_range(2 * count) // 2)
    estimates = frame.select(
        col("n").approx_n_unique(), text=pl.format("visitor-{}", "n").approx_n_unique()
    )
    assert estimates.row(0) == pytest.approx((count, count), rel=0 if count <= 1024 else 0.025)


def test_null_is_a_distinct_value_but_not_in_sql():
    frame = pl.DataFrame({"n": [1, None, 1, None]})
    assert frame.select(col("n").approx_n_unique()).item() == 2
    assert frame.sql("SELECT approx_count_distinct(n) FROM self").item() == 1
