"""Inputs at the edges of what functions take: extreme values, odd options and spilling."""

import datetime as dt
import math

import numpy as np
import pytest

import frazil as pl


@pytest.mark.parametrize("dtype", [pl.Float16, pl.Float32])
@pytest.mark.parametrize("function", ["cum_sum", "cum_prod"])
def test_running_totals_of_narrow_floats_do_not_depend_on_spilling(dtype, function):
    noise = (np.random.default_rng(0).random(300_000) - 0.5) / 100
    values = pl.Series("a", noise + (function == "cum_prod")).cast(dtype)
    query = values.to_frame().lazy().select(getattr(pl.col("a"), function)())
    whole = query.collect()
    with pl.Config(force_spill=True):
        in_pieces = query.collect()
    assert whole.schema == {"a": dtype}
    assert in_pieces.equals(whole)


@pytest.mark.parametrize(
    "step",
    [
        lambda frame: frame.group_by("k").agg(pl.col("v").sum()),
        lambda frame: frame.with_columns(pl.col("v").cum_sum(reverse=True).over("k")),
    ],
)
def test_a_filter_that_tells_zeros_apart_does_not_split_their_group(step):
    frame = pl.LazyFrame({"k": [0.0, -0.0], "v": [1, 2]})
    assert step(frame).filter(1 / pl.col("k") > 0).collect().rows() == [(0.0, 3)]


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_the_digits_count_in_whether_a_number_is_too_large_or_too_small(dtype):
    zeros = "0" * 400
    texts = [f"0.{zeros}1e5", f"1{zeros}e-5", f"-1{zeros}", f"0.{zeros}1", "1e400", "1e-400"]
    texts += [f"1e{'9' * 30}", f"1e-{'9' * 30}"]
    expected = [0, math.inf, -math.inf, 0, math.inf, 0, math.inf, 0]
    assert pl.Series(texts).cast(dtype).to_list() == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_interpolating_between_the_farthest_decimals(sign):
    end = sign * 9 * 10**37
    values = pl.Series([str(-end), None, None, str(end)]).cast(pl.Decimal(38, 0))
    assert values.interpolate().to_list() == [-end, -end // 3, end // 3, end]


def test_a_calendar_range_may_end_at_the_last_step_that_its_type_holds():
    years = [dt.datetime(year, 1, 1) for year in (2260, 2261, 2262)]
    found = pl.datetime_range(years[0], years[-1], "1y", time_unit="ns", eager=True)
    assert found.to_list() == years


@pytest.mark.parametrize("rows", [0, 2])
def test_hist_needs_one_list_of_bins(rows):
    frame = pl.DataFrame({"a": [1.0, 2.0], "bins": [[0.0, 1.0, 2.0], [5.0, 9.0]]}).head(rows)
    with pytest.raises(pl.exceptions.ShapeError, match="bins"):
        frame.select(pl.col("a").hist(pl.col("bins")))


def test_hist_refuses_a_null_edge():
    with pytest.raises(pl.exceptions.InvalidOperationError, match="null"):
        pl.DataFrame({"a": [-1.0, 2.0]}).select(pl.col("a").hist([-3.0, None, 3.0]))


def test_hist_refuses_an_edge_that_is_nan():
    with pytest.raises(pl.exceptions.ComputeError, match="increase"):
        pl.Series([1.0, 2.0]).hist([0.0, math.nan, 3.0])


@pytest.mark.parametrize(
    ("values", "breakpoints", "counts"),
    [([1e18, 1e18], [1e18, 1e18], [2, 0]), ([-1e308, 1e308], [0.0, 1e308], [1, 1])],
)
def test_hist_makes_its_own_bins_for_huge_values(values, breakpoints, counts):
    bins = pl.Series(values).hist(bin_count=2)
    assert (bins["breakpoint"].to_list(), bins["count"].to_list()) == (breakpoints, counts)


def test_hist_labels_a_huge_edge_with_its_value():
    assert pl.Series([1.0]).hist([0.0, 1e305]).rows() == [(1e305, "[0.0, 1e+305]", 1)]


def test_json_integers_beyond_64_bits_are_doubles():
    texts = pl.DataFrame({"j": [str(n) for n in (2**64 - 1, 2**64, -(2**63), -(2**63) - 1)]})
    types = texts.sql("SELECT json_type(j) FROM self").to_series()
    assert types.to_list() == ["UBIGINT", "DOUBLE", "BIGINT", "DOUBLE"]


@pytest.mark.parametrize("weights", [[1.0], [1.0, 10.0, 100.0]])
def test_rolling_map_needs_a_weight_for_each_row_of_its_window(weights):
    frame = pl.DataFrame({"a": [1.0, 2.0, 3.0, 4.0]})
    with pytest.raises(pl.exceptions.InvalidOperationError, match="weights"):
        frame.select(pl.col("a").rolling_map(lambda window: window.sum(), 2, weights=weights))


@pytest.mark.parametrize("code", "sbcdoxX")
def test_a_number_has_a_precision_only_in_a_format_for_floats(code):
    with pytest.raises(pl.exceptions.InvalidOperationError, match="precision"):
        pl.DataFrame({"a": [65]}).select(pl.format(f"{{:.2{code}}}", "a"))


def test_find_many_counts_characters_where_a_later_match_starts_earlier():
    found = pl.Series(["ñéañbé"]).str.find_many(["a", "éañb", "é"], overlapping=True)
    assert found.to_list() == [[1, 2, 1, 5]]


@pytest.mark.parametrize("function", ["min_by", "max_by"])
def test_extreme_by_needs_a_key_for_each_value(function):
    frame = pl.DataFrame({"a": [1, 2, 3, 4], "b": [4, 3, 1, 2], "g": [1, 1, 2, 2]})
    extreme = getattr(pl.col("a"), function)(pl.col("b").tail(1))
    with pytest.raises(pl.exceptions.ShapeError, match="4 values but 1 keys"):
        frame.select(extreme)
    with pytest.raises(pl.exceptions.ShapeError, match="2 values but 1 keys"):
        frame.group_by("g").agg(extreme)


def test_significant_figures_of_the_widest_integers():
    signed = pl.Series([10**38 + 5, -(165 * 10**36), 2**127 - 1, -(2**127), 0], dtype=pl.Int128)
    with pytest.raises(pl.exceptions.ComputeError, match="overflow"):
        signed.round_sig_figs(1)
    assert signed.round_sig_figs(2).to_list() == [10**38, *(n * 10**37 for n in (-17, 17, -17)), 0]
    assert signed.round_sig_figs(50).equals(signed)
    unsigned = pl.Series([2**128 - 1], dtype=pl.UInt128)
    assert unsigned.round_sig_figs(2).item() == 34 * 10**37
    with pytest.raises(pl.exceptions.ComputeError, match="overflow"):
        unsigned.round_sig_figs(4)


@pytest.mark.parametrize("right_closed", [False, True])
@pytest.mark.parametrize("dtype", [pl.Int16, pl.Float64, pl.Date])
def test_many_bins_are_searched(dtype, right_closed):
    numbers, breaks = [*range(-2, 300), None], range(0, 290, 3)
    values, edges = (pl.Series("v", given).cast(dtype) for given in (numbers, breaks))
    bins = values.bin_intervals(edges.to_list(), labels=False, right_closed=right_closed)
    passed = np.searchsorted(breaks, numbers[:-1], "left" if right_closed else "right")
    assert bins.to_list() == [*passed, None]


@pytest.mark.parametrize("function", ["bin_ranks", "bin_quantiles", "bin_intervals"])
def test_many_bins_differ_by_group(function):
    frame = pl.DataFrame({"g": [0, 1, 2] * 100, "v": range(300)}).with_columns(
        v=pl.when(pl.col("g") < 2).then(pl.col("v") * (pl.col("g") + 1.0))
    )
    binned = getattr(pl.col("v"), function)(50, labels=False)
    apart = pl.concat(part.select(binned) for part in frame.partition_by("g"))
    assert frame.with_columns(binned.over("g")).sort("g").select("v").equals(apart)
    assert apart["v"].n_unique() == 51 and apart["v"].null_count() == 100


@pytest.mark.parametrize(
    "keys",
    [(["shop"], "day"), ("shop", ["day"]), (["shop"], ["day"]), (None, "shop", "day")],
    ids=str,
)
def test_over_uses_every_key_however_they_are_passed(keys):
    sales = pl.DataFrame({"shop": ["a", "a", "b", "b"], "day": [1, 2, 2, 2], "n": [1, 2, 4, 8]})
    totals = sales.select(pl.col("n").sum().over(*keys, order_by="n"))
    assert totals["n"].to_list() == [1, 2, 12, 12]


@pytest.mark.parametrize(
    "keys", [(["shop"], "day"), ("shop", ["day"], []), (None, "shop", "day")], ids=str
)
def test_sorts_and_groups_use_every_key_however_they_are_passed(keys):
    sales = pl.DataFrame({"shop": ["b", "a", "b", "a"], "day": [2, 2, 1, 2], "n": [1, 2, 4, 8]})
    assert sales.sort(*keys)["n"].to_list() == [2, 8, 4, 1]
    assert sales.select(pl.col("n").sort_by(*keys))["n"].to_list() == [2, 8, 4, 1]
    assert sales.select(pl.arg_sort_by(*keys)).to_series().to_list() == [1, 3, 2, 0]
    for frame in (sales, sales.lazy()):
        totals = frame.group_by(*keys).agg(pl.col("n").sum()).lazy().collect()
        assert sorted(totals["n"]) == [1, 4, 10]


def test_a_filter_by_a_keyword_of_none_says_that_nothing_equals_it():
    with pytest.warns(UserWarning, match="is_null"):
        assert pl.DataFrame({"a": [1, None]}).filter(a=None).is_empty()
