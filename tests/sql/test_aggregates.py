"""Aggregate functions, against DuckDB for values and Polars for names and types."""

import math
from decimal import Decimal

import polars
import pytest
from mixed_rows import ROWS, assert_same_rows, check, query
from staged import collect_in_stages

import frazil as pl

REGRESSIONS = ["count", "avgx", "avgy", "sxx", "syy", "sxy", "slope", "intercept", "r2"]
STREAMING = [
    "count(i)", "sum(i)", "sum(id)", "sum(f)", "sum(m)", "sum(m::DECIMAL(30, 2))", "sum(i > 0)",
    "avg(i)", "avg(f)", "avg(m)", "fsum(m)", "product(f)", "min(s)", "max(d)", "max(f)",
    "weighted_avg(f, n + 1)", "bool_and(i > -3)", "bool_or(i > 6)", "bit_and(i)", "bit_or(i)",
    "bit_xor(i)", "var_pop(i)", "var_samp(m)", "stddev_pop(f)", "stddev(i)", "sem(f)",
    "geomean(n + 1)", "skewness(f)", "kurtosis(f)", "kurtosis_pop(i)", "corr(i, f)",
    "covar_pop(i, f)", "covar_samp(i, m)", "sum(i ORDER BY s)", "sum(m) FILTER (WHERE i > 6)",
    *(f"regr_{name}(f, i)" for name in REGRESSIONS),
]  # fmt: skip
OF_WHOLE_GROUPS = [
    "median(i)", "median(s)", "mad(f)", "entropy(s)", "mode(i ORDER BY id) FILTER (WHERE i = 1)",
    "quantile_cont(f, 0.3)", "quantile_cont(i, [0.1, 0.5])", "quantile_disc(i, 0.3)",
    "quantile_disc(s, -0.3)", "quantile(d, [0.25, 1])",
    "percentile_cont(0.3) WITHIN GROUP (ORDER BY f DESC)",
    "percentile_disc(0.3) WITHIN GROUP (ORDER BY i DESC)", "first(s ORDER BY id DESC)",
    "last(i ORDER BY id)", "any_value(s ORDER BY id)", "arg_min(n, -id)", "arg_max(n, id::TEXT)",
    "arg_max(n, f ORDER BY id)", "arg_min(n, m ORDER BY id DESC)", "max_by(n, d ORDER BY id)",
    "arg_max(n, id, 2)",
    "max(i, 3)", "min([n, id])", "string_agg(s, '|' ORDER BY id DESC)", "string_agg(i ORDER BY id)",
    "list(i ORDER BY id) FILTER (WHERE n = 1)", "list(DISTINCT i ORDER BY i NULLS FIRST)",
]  # fmt: skip
DISTINCT = [
    "count(DISTINCT s)",
    "count(DISTINCT g), count(*)",
    "sum(DISTINCT i), avg(DISTINCT i), max(i), avg(f), count(*)",
    "count(DISTINCT s), sum(DISTINCT m), count(DISTINCT i + n) FILTER (WHERE n > 0)",
    "count(DISTINCT f), count(DISTINCT d), count(*), min(d), sum(m), first(s), last(i)",
]
GROUPINGS = ["", "GROUP BY g", "WHERE id < 0", "GROUP BY ROLLUP (g)"]


@pytest.mark.parametrize("rest", GROUPINGS)
@pytest.mark.parametrize("calls", [STREAMING, OF_WHOLE_GROUPS], ids=["streaming", "whole"])
def test_values(calls, rest):
    check(f"SELECT {', '.join(calls)} FROM t {rest}")


@pytest.mark.parametrize("rest", GROUPINGS)
@pytest.mark.parametrize("calls", DISTINCT)
def test_distinct(calls, rest):
    check(f"SELECT {calls} FROM t {rest}")


@pytest.mark.parametrize("calls", [", ".join(STREAMING), *DISTINCT[2:]], ids=range(4))
def test_in_stages(calls):
    groups = query(f"SELECT {calls} FROM t GROUP BY g")
    assert_same_rows(collect_in_stages(groups, 3).rows(), groups.collect().rows())


@pytest.mark.once
def test_distinct_counts_keep_no_rows():
    rows = "SELECT range % 3 k, range % 50 x, range % 4 y FROM range(1500000)"
    calls = "count(DISTINCT x), sum(DISTINCT y), count(*)"
    groups = pl.sql(f"SELECT k, {calls} FROM ({rows}) GROUP BY k ORDER BY k")
    result, figures = groups.profile(memory_limit="20MB", n_threads=2)
    assert result.rows() == [(k, 50, 6, 500_000) for k in range(3)]
    assert figures["spilled_bytes"].sum() == 0


@pytest.mark.once
def test_distinct_values_of_one_group_spill():
    count = 1_500_000
    totals = pl.sql(
        f"SELECT count(DISTINCT range), sum(DISTINCT range - range % 2) FROM range({count})"
    )
    assert totals.collect(memory_limit="20MB", n_threads=2).row(0) == (
        count,
        sum(range(0, count, 2)),
    )


def test_a_null_literal_gives_null():
    functions = "sum avg min max median mode mad stddev var_pop skewness product bool_and bit_or "
    functions += "first any_value string_agg"
    calls = [f"{name}(NULL)" for name in functions.split()]
    calls += [
        "corr(NULL, i)",
        "regr_slope(i, NULL)",
        "arg_max(i, NULL)",
        "quantile_cont(NULL, 0.5)",
    ]
    calls += ["string_agg(s, NULL)"]
    found = query(f"SELECT count(NULL), count(DISTINCT NULL), {', '.join(calls)} FROM t").collect()
    assert found.row(0) == (0, 0) + (None,) * len(calls)


@pytest.mark.parametrize("dtype", [pl.Int32, pl.UInt64, pl.Float64, pl.Decimal(7, 2), pl.Int128])
def test_a_sum_of_zeros_is_not_a_sum_of_nothing(dtype):
    frame = pl.DataFrame({"k": [0, 1] * 300, "x": [0, None] * 300}).cast({"x": dtype})
    assert frame.sql("SELECT sum(x) FROM self GROUP BY k ORDER BY k").rows() == [(0,), (None,)]
    assert frame.sql("SELECT sum(x) FROM self WHERE k = 0 GROUP BY k").rows() == [(0,)]


def test_sums_of_narrow_decimals_pass_64_bits():
    largest = Decimal("9" * 16 + ".99")
    frame = pl.DataFrame({"x": pl.Series([-largest, None] * 50, dtype=pl.Decimal(18, 2))})
    assert frame.sql("SELECT sum(x) FROM self").item() == frame["x"].sum() == -50 * largest


def test_nan_is_the_greatest():
    frame = pl.DataFrame({"x": [1.0, math.nan, None, 2.0]})
    least, greatest = frame.sql("SELECT min(x), max(x) FROM self").row(0)
    assert least == 1
    assert math.isnan(greatest)
    assert frame.sql("SELECT 5.0::FLOAT < ANY (SELECT x FROM self)").item() is True


@pytest.mark.parametrize(
    "call",
    [
        "count(DISTINCT s)", "count_if(i > 0)", "sum(f::REAL)", "sum(m)", "total(i)", "avg(m)",
        "avg(d)", "median(m)", "variance(i)", "covar(i, f)", "first(i)", "any_value(s)",
        "arg_max(s, id)", "array_agg(i ORDER BY id DESC LIMIT 2)", "listagg(i, '-')",
        "every(i > 0)", "quantile_disc(m, 0.3)", "quantile_disc(d, 0.3)", "quantile_cont(i, 0.3)",
        "percentile_disc(0.5) WITHIN GROUP (ORDER BY i)", "approx_count_distinct(s)",
        "approx_quantile(n, 0.5, 0.01)",
    ],
)  # fmt: skip
def test_names_and_types_are_those_of_polars(call):
    found = query(f"SELECT {call} FROM t").collect()
    expected = polars.from_arrow(ROWS.to_arrow()).sql(f"SELECT {call} FROM self")
    assert (found.columns, str(found.dtypes)) == (expected.columns, str(expected.dtypes))
    assert_same_rows(found.rows(), expected.rows())


def test_arg_max_takes_the_first_of_equal_keys_and_keeps_nulls():
    frame = pl.DataFrame({"x": [1, None, 3, 4, 5], "key": [None, math.nan, -0.0, 0.0, math.nan]})
    calls = "arg_min(x, key), arg_max(x, key), arg_max(x, key IGNORE NULLS)"
    assert frame.sql(f"SELECT {calls} FROM self").row(0) == (3, None, 5)


def test_histogram():
    found = pl.DataFrame({"x": [3, None, 1, 3]}).sql("SELECT histogram(x) FROM self")
    assert found.item() == {1: 1, 3: 2}


def test_summarize():
    summary = query("SUMMARIZE SELECT i FROM t").collect().row(0, named=True)
    assert summary["approx_unique"] == ROWS["i"].drop_nulls().n_unique()
    assert float(summary["q50"]) == ROWS["i"].median()


def test_regression_in_the_frame_api():
    calls = [getattr(pl, f"regr_{name}")("f", "i").alias(name) for name in REGRESSIONS]
    statement = f"SELECT {', '.join(f'regr_{name}(f, i)' for name in REGRESSIONS)} FROM t"
    assert_same_rows(ROWS.select(calls).rows(), query(statement).collect().rows())
    line = pl.DataFrame({"x": [1, 2, None], "y": [5, 7, 9]})
    assert line.select(a=pl.regr_slope("y", "x"), b=pl.regr_intercept("y", "x")).row(0) == (2, 3)
    assert line.head(1).select(pl.regr_slope("y", "x")).item() is None
