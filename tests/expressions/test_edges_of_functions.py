"""Inputs at the edges of what functions take: extreme values, odd options and spilling."""

import datetime as dt
import math
from decimal import Decimal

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


@pytest.mark.parametrize(
    ("low", "high", "middle"),
    [(-math.inf, 1.0, -math.inf), (math.inf, math.inf, math.inf), (-1.7e308, 1.7e308, 0.0)],
)
def test_the_middle_of_floats_whose_distance_is_not_finite(low, high, middle):
    values = pl.Series([low, high])
    assert values.median() == middle
    assert values.quantile(0.5, "linear") == values.quantile(0.5, "midpoint") == middle
    assert values.rolling_median(2)[1] == values.implode().list.median()[0] == middle
    assert pl.Series([low, None, high]).interpolate()[1] == middle


@pytest.mark.parametrize("unit", [1e80, 1e-90])
def test_a_correlation_does_not_depend_on_the_unit(unit):
    frame = pl.DataFrame({"a": [1.0, 2.0, 3.0], "b": [1.0, 3.0, 2.0]}) * unit
    assert frame.select(pl.corr("a", "b")).item() == pytest.approx(0.5)
    rolling = frame.select(pl.rolling_corr("a", "b", window_size=3))
    assert rolling.to_series()[2] == pytest.approx(0.5)


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
@pytest.mark.parametrize(
    ("every", "start", "end"),
    [
        ("1mo", dt.datetime(2021, 1, 1), dt.datetime(2021, 2, 1)),
        ("1mo", dt.datetime(1968, 2, 1), dt.datetime(1968, 3, 1)),
        ("1q", dt.datetime(2021, 7, 1), dt.datetime(2021, 10, 1)),
        ("1y", dt.datetime(2021, 1, 1), dt.datetime(2022, 1, 1)),
    ],
)
def test_rounding_to_months_goes_to_the_nearer_end(zone, every, start, end):
    middle = start + (end - start) / 2
    times = pl.Series([start, middle - dt.timedelta(microseconds=1), middle])
    rounded = times.dt.replace_time_zone(zone).dt.round(every)
    assert rounded.dt.replace_time_zone(None).to_list() == [start, start, end]
    days = pl.Series([middle.date() + dt.timedelta(shift) for shift in (-1, 1)])
    assert days.dt.round(every).to_list() == [start.date(), end.date()]


@pytest.mark.parametrize(
    "spelling",
    ["%Y %G-W%V-%u", "%G-W%V-%u %d", "%F %j", "%F %q %U %W %V", "%C%y-%m %j %a", "%F %G-%V-%u"],
)
def test_a_date_with_more_parts_than_it_needs_reads_back(spelling):
    days = pl.date_range(dt.date(2019, 12, 1), dt.date(2025, 2, 1), eager=True)
    assert days.dt.to_string(spelling).str.to_date(spelling).equals(days)


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("2021-01-02 100", "%F %j"),
        ("2021-03 100", "%Y-%m %j"),
        ("2021-01-02 3", "%F %q"),
        ("2021-01-02 20", "%F %V"),
        ("2021-01-02 20", "%F %U"),
        ("2021 100 Mon", "%Y %j %a"),
        ("20 03", "%C %m"),
    ],
)
def test_parts_that_name_no_one_day_are_no_date(text, spelling):
    assert pl.Series([text]).str.to_date(spelling, strict=False).to_list() == [None]


def test_hashes_of_nested_categoricals_do_not_depend_on_their_codes():
    labels = pl.Series("k", range(20_000)).cast(pl.String)
    results = []
    for name, order in [("forwards", labels), ("backwards", labels.reverse())]:
        dtype = order.cast(pl.Categorical(pl.Categories(name))).dtype
        maps = pl.Series([{"1": 2}], dtype=pl.Map(pl.String, pl.Int64))
        structs = labels.cast(dtype).to_frame().to_struct()
        lists = structs.struct.unnest().select(pl.concat_list("k")).to_series()
        map_hash = maps.cast(pl.Map(dtype, pl.Int64)).hash().item()
        assert map_hash == maps.hash().item()
        results.append((structs.approx_n_unique(), lists.approx_n_unique()))
    assert results[0] == results[1]


def test_a_struct_that_holds_an_extension_type_has_a_hash():
    values = pl.Series("a", [1, 2, 1]).ext.to(pl.Extension("test.id", pl.Int64))
    first, second, third = values.to_frame().to_struct().hash()
    assert first == third != second


@pytest.mark.parametrize("right_closed", [False, True])
@pytest.mark.parametrize(
    ("values", "breaks"),
    [
        ([1, 2], [1.5]),
        ([-2, -1], [-1.5]),
        ([Decimal("1.2"), Decimal("1.3")], [Decimal("1.24")]),
        ([dt.date(2020, 1, 1), dt.date(2020, 1, 2)], [dt.datetime(2020, 1, 1, 12)]),
        (range(41), [step + 0.5 for step in range(40)]),
    ],
)
def test_a_breakpoint_between_two_values_is_not_rounded(values, breaks, right_closed):
    bins = pl.Series(values).bin_intervals(breaks, labels=False, right_closed=right_closed)
    assert bins.to_list() == list(range(len(values)))


@pytest.mark.parametrize(
    ("smoothed", "expected"),
    [
        (pl.col("x").ewm_mean(alpha=0.5), [1, math.inf, math.inf]),
        (pl.col("x").ewm_mean(alpha=0.5, adjust=False), [1, math.inf, math.inf]),
        (pl.col("x").ewm_mean(alpha=1), [1, math.inf, 2]),
        (pl.col("x").ewm_sum(alpha=1), [1, math.inf, 2]),
        (pl.col("x").ewm_mean_by("at", half_life="1i"), [1, 1, 1.5]),
        (pl.col("far").ewm_mean(alpha=0.5, adjust=False), [-1.5e308, 0, 2]),
    ],
)
def test_a_weighted_mean_beside_an_infinity_or_the_largest_floats_is_not_nan(smoothed, expected):
    rows = pl.DataFrame({"x": [1.0, math.inf, 2], "far": [-1.5e308, 1.5e308, 4], "at": [0, 0, 1]})
    assert rows.select(smoothed).to_series().to_list() == expected
