"""An integer result is exact, or an error. Python's own integers are the oracle."""

import datetime as dt
import itertools
import math
import operator
import random
import warnings

import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import ComputeError

SIGNED = [pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.Int128]
INTEGERS = [*SIGNED, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64, pl.UInt128]


def limits(dtype):
    return pl.select(least=dtype.min(), most=dtype.max()).row(0)


def edges(dtype):
    least, most = limits(dtype)
    root = math.isqrt(most)
    values = {least, least + 1, least // 2, -root - 1, -1, 0, 1, 2, root, root + 1, most // 2 + 1}
    return sorted(value for value in values | {most} if value >= least)


def wrapped(value, dtype):
    least, most = limits(dtype)
    return value if value is None else (value - least) % (most - least + 1) + least


def assert_exact_or_refused(query, exact):
    """And that the other two modes wrap, with a warning just where a result overflows."""
    dtype = query.collect_schema().dtypes()[0]
    fitted = [wrapped(value, dtype) for value in exact]
    if fitted == exact:
        assert query.collect().to_series().to_list() == exact
    else:
        with pytest.raises(ComputeError, match="integer overflow"):
            query.collect()
    for mode in ("wrap", "warn"):
        with warnings.catch_warnings(record=True, action="always") as caught:
            with pl.Config(integer_overflow=mode):
                assert query.collect().to_series().to_list() == fitted
        assert bool(caught) == (mode == "warn" and fitted != exact)


@pytest.mark.once
@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@pytest.mark.parametrize("combine", [operator.add, operator.sub, operator.mul, operator.floordiv])
def test_every_pair_of_edges(dtype, combine):
    for a, b in itertools.product(edges(dtype), repeat=2):
        exact = [None if combine is operator.floordiv and b == 0 else combine(a, b)]
        rows = pl.LazyFrame({"a": [a], "b": [b]}, {"a": dtype, "b": dtype})
        left, right = [
            (col("a"), col("b")),
            (pl.lit(a, dtype), col("b")),
            (col("a"), pl.lit(b, dtype)),
        ][(a + b) % 3]
        assert_exact_or_refused(rows.select(combine(left, right)), exact)


@pytest.mark.parametrize("dtype", SIGNED, ids=str)
@pytest.mark.parametrize("change", [operator.neg, abs, lambda n: n**2, lambda n: n**7])
def test_functions_of_one_value(dtype, change):
    for value in [*edges(dtype), -2]:
        rows = pl.LazyFrame({"n": [value, None]}, {"n": dtype})
        assert_exact_or_refused(rows.select(change(col("n"))), [change(value), None])


def windows(values):
    return [sum(values[max(0, i - 2) : i + 1]) for i in range(len(values))]


TOTALS = {
    "sum": (col("n").sum(), lambda values: [sum(values)]),
    "sum_over": (col("n").sum().over("g").first(), lambda values: [sum(values)]),
    "list_sum": (col("n").implode().list.sum(), lambda values: [sum(values)]),
    "product": (col("n").product(), lambda values: [math.prod(values)]),
    "cum_sum": (col("n").cum_sum(), lambda values: [*itertools.accumulate(values)]),
    "cum_prod": (col("n").cum_prod(), lambda values: [*itertools.accumulate(values, operator.mul)]),
    "rolling_sum": (col("n").rolling_sum(3, min_samples=1), windows),
    "rolling_sum_by": (col("n").rolling_sum_by("i", "3i"), windows),
    "rolling": (col("n").sum().rolling("i", period="3i"), windows),
    "diff": (
        col("n").diff(null_behavior="drop"),
        lambda values: [b - a for a, b in itertools.pairwise(values)],
    ),
}


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
@pytest.mark.parametrize("name", TOTALS)
def test_totals(dtype, name):
    expr, compute = TOTALS[name]
    chance = random.Random(f"{dtype} {name}")
    for _ in range(6):
        values = chance.choices(edges(dtype), k=chance.randint(2, 5))
        rows = pl.LazyFrame({"n": values}, {"n": dtype}).with_columns(g=0, i=pl.int_range(pl.len()))
        assert_exact_or_refused(rows.select(expr), compute(values))


@pytest.mark.parametrize("dtype", [pl.Int32, pl.Int64, pl.Int128], ids=str)
def test_only_the_total_of_a_window_or_a_group_must_fit(dtype):
    most = limits(dtype)[1]
    values = pl.Series("n", [most, most, -most, -most] * 5, dtype)
    assert values.sum() == 0
    assert values.rolling_sum(4).to_list() == [None] * 3 + [0] * 17


def test_a_clock_time_in_minutes_is_refused_with_the_cure():
    clock = col("at").dt
    rows = pl.DataFrame({"at": [dt.datetime(2024, 1, 1, 9, 30)]})
    with pytest.raises(ComputeError, match="`mul` does not fit in Int8; cast its input to Int64"):
        rows.select(clock.hour() * 60 + clock.minute())
    assert rows.select(clock.hour().cast(pl.Int64) * 60 + clock.minute()).item() == 570


def test_a_difference_of_counts_does_not_go_below_zero():
    rows = pl.DataFrame({"g": 1, "a": [1, None], "b": [1, 2]})
    with pytest.raises(ComputeError, match="integer overflow"):
        rows.group_by("g").agg(col("a").count() - col("b").count())


@pytest.mark.parametrize(
    "compute",
    [
        lambda n: n + n,
        lambda n: n.implode() * 2,
        lambda n: n.to_frame().to_struct() * 2,
        lambda n: n.dot(n),
        lambda n: n.round_sig_figs(1) + n,
        lambda n: n.to_frame().select(pl.sum_horizontal("n", col("n").alias("m"))),
        lambda n: n.to_frame().select(pl.cum_sum_horizontal("n", col("n").alias("m"))),
    ],
)
def test_what_is_built_on_arithmetic_is_checked_too(compute):
    with pytest.raises(ComputeError, match="integer overflow"):
        compute(pl.Series("n", [2**31 - 1], pl.Int32))


@pytest.mark.parametrize("name", ["sum", "cum_sum", "abs"])
def test_durations_never_wrap(name):
    spans = pl.Series([-(2**63), -1]).cast(pl.Duration("ns"))
    with pl.Config(integer_overflow="wrap"), pytest.raises(ComputeError, match="overflow"):
        getattr(spans, name)()


def test_rows_that_are_null_or_not_chosen_do_not_overflow():
    rows = pl.DataFrame({"n": pl.Series([0, 3, None], dtype=pl.UInt8)})
    lower = pl.when(col("n") > 0).then(col("n") - 1)
    assert rows.select(lower).to_series().to_list() == [None, 2, None]
    assert rows.filter(col("n") > 0, col("n") - 1 > 1).rows() == [(3,)]


@pytest.mark.parametrize("dtype", [pl.Int8, pl.UInt8, pl.Int64, pl.UInt64])
def test_division_by_a_constant_is_exact(dtype):
    least, most = pl.select(dtype.min().alias("least"), dtype.max()).row(0)
    values = [least, least + 1, least // 3, 0, 1, 6, 7, most - 1, most]
    for divisor in (1, 3, 7, 100, most // 2, most):
        by = pl.lit(divisor, dtype)
        rows = pl.DataFrame({"n": pl.Series(values, dtype=dtype)})
        results = rows.select(quotient=col("n") // by, remainder=col("n") % by)
        assert results.rows() == [divmod(value, divisor) for value in values]
