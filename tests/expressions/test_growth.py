"""Work that would take rows times rows, were it done the plain way, fits in little memory."""

import numpy as np
import polars
import pytest

import frazil as pl

pytestmark = pytest.mark.once

ROWS = 6000
DATA = {"i": np.arange(ROWS) * 7 % 1500, "j": np.arange(ROWS) % 1900, "g": np.arange(ROWS) % 3}
i, j = pl.col("i"), pl.col("j")
WITH_A_LONG_LIST = {
    "is_in": lambda long: j.is_in(long),
    "get": lambda long: long.list.get(j),
    "contains": lambda long: long.list.contains(j),
    "count_matches": lambda long: long.list.count_matches(j),
    "slice": lambda long: long.list.slice(j, 1),
    "intersection": lambda long: pl.concat_list(j).list.set_intersection(long),
}


def within_a_limit(expr, data=DATA):
    return pl.LazyFrame(data).select(expr.alias("v")).collect(memory_limit="48MB").to_series()


@pytest.mark.parametrize("name", WITH_A_LONG_LIST)
def test_a_long_list_is_not_copied_for_each_row(name):
    use = WITH_A_LONG_LIST[name]
    by_group = within_a_limit(use(i.implode()).over("g"))
    first_group = {key: values[::3] for key, values in DATA.items()}
    assert within_a_limit(use(i.implode()), first_group).equals(by_group[::3])
    copied = pl.DataFrame({"l": [first_group["i"].tolist()] * 40, "j": first_group["j"][::50]})
    assert copied.select(v=use(pl.col("l"))).to_series().equals(by_group[::150])


def test_long_lists_that_a_join_repeats_keep_their_nulls():
    lists = pl.LazyFrame({"g": [0, 1], "l": [list(range(1000)), None]})
    joined = pl.LazyFrame(DATA).join(lists, on="g", how="left")
    found = joined.select(j.is_in(pl.col("l"))).collect().to_series()
    assert found.to_list() == [j < 1000 if g == 0 else None for j, g in zip(DATA["j"], DATA["g"])]


@pytest.mark.parametrize("min_samples", [1, 3])
@pytest.mark.parametrize("source", ["e.max() - e.first()", "e.sum()", "e.n_unique()", "e.len()"])
def test_cumulative_eval_does_not_hold_every_window(source, min_samples):
    def running(module):
        values = module.when(module.col("j") % 5 > 0).then("i")
        return values.cumulative_eval(
            eval(source, {"e": module.element()}), min_samples=min_samples
        )

    for over in (lambda expr: expr, lambda expr: expr.over("g")):
        expected = polars.DataFrame(DATA).select(over(running(polars))).to_series()
        assert within_a_limit(over(running(pl))).to_list() == expected.to_list()


@pytest.mark.parametrize("window", [3, 700, 2500])
def test_order_statistics_of_wide_windows(window):
    random = np.random.default_rng(0)
    values = np.concatenate([random.integers(0, 40, 3000), np.arange(3000), random.random(3000)])
    values[::97] = np.nan

    def statistics(module):
        x = module.when(module.int_range(module.len()) % 11 > 0).then("x")
        options = {"window_size": window, "min_samples": 1}
        ranks = {m: x.rolling_rank(method=m, **options) for m in ("min", "max", "dense")}
        quantile = x.rolling_quantile(0.3, "lower", **options)
        return module.DataFrame({"x": values}).select(quantile, **ranks).rows()

    assert statistics(pl) == statistics(polars)


def test_many_quantiles_agree_with_each_alone():
    values, shares = (
        pl.Series("x", [*np.random.default_rng(0).random(500), None]),
        np.arange(41) / 40,
    )
    many = values.to_frame().select(pl.col("x").quantile(shares.tolist(), "linear")).item()
    assert many.to_list() == [values.quantile(share, "linear") for share in shares]


@pytest.mark.parametrize("function", ["bin_ranks", "bin_quantiles"])
@pytest.mark.parametrize("bins", [5, 200])
def test_many_bins_and_their_edges(function, bins):
    def binned(module):
        expr = getattr(module.col("i"), function)(bins, labels=False, include_intervals=True)
        return module.DataFrame(DATA).select(expr).to_series().to_list()

    assert binned(pl) == binned(polars)


@pytest.mark.parametrize("function", ["bin_ranks", "bin_quantiles", "bin_intervals"])
def test_many_bins_in_groups_are_those_of_each_group_alone(function):
    expr = getattr(i, function)(200, labels=False, include_intervals=True)
    frame = pl.DataFrame(DATA)
    alone = frame.filter(g=1).select(expr).to_series()
    assert frame.select(expr.over("g")).to_series()[1::3].equals(alone)


def test_a_plan_does_not_grow_with_its_bins():
    def plan(bins):
        return pl.LazyFrame(DATA).select(i.bin_quantiles(bins, labels=False)).explain()

    assert plan(5000).count("floordiv") == plan(50).count("floordiv")
