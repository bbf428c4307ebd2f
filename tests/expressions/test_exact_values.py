"""No digit is lost to a Decimal's scale, to Float64 or to a coarser unit."""

import datetime as dt
import itertools
import math
import operator
from decimal import Decimal

import pytest

import frazil as pl
from frazil import col
from frazil.exceptions import ComputeError, SchemaError

COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
NOW = 1_700_000_000_000_000_001


def decimals(*texts, scale=2):
    return pl.Series("m", [text and Decimal(text) for text in texts], pl.Decimal(38, scale))


def instants(*ticks):
    return pl.Series("at", ticks).cast(pl.Datetime("ns"))


def test_a_product_of_decimals_is_exact():
    prices = decimals("1.25", "0.05", "-123456789012345.67")
    assert (prices * prices).to_list()[:2] == [Decimal("1.5625"), Decimal("0.0025")]
    assert (
        str((prices * prices)[2])
        == f"{12345678901234567**2 // 10**4}.{12345678901234567**2 % 10**4}"
    )
    assert decimals("0.05", "0.05", None).product() == Decimal("0.0025")


@pytest.mark.parametrize(
    ("left", "right", "product", "quotient"),
    [
        (2, 2, 4, 8),
        (2, 0, 2, 8),
        (0, 10, 10, 10),
        (10, 10, 18, 16),
        (15, 1, 16, 18),
        (20, 3, 20, 20),
    ],
)
def test_the_scale_of_a_result(left, right, product, quotient):
    a, b = decimals("6", scale=left), decimals("3", scale=right)
    assert ((a * b).dtype.scale, (a * b).item()) == (product, 18)
    assert ((a / b).dtype.scale, (a / b).item()) == (quotient, 2)


def test_equal_weights_add_up_to_about_one():
    weights = decimals(*["1.00"] * 300).to_frame().select(col("m") / col("m").sum())
    assert weights["m"].sum() == 300 * Decimal("0.00333333")


@pytest.mark.parametrize(
    ("name", "expected"),
    [("sum", Decimal("3.30")), ("min", Decimal("1.10")), ("max", Decimal("2.20")), ("mean", 1.65)],
)
def test_rolling_functions_take_decimals(name, expected):
    rows = decimals("1.10", "2.20").to_frame().with_columns(i=pl.int_range(2))
    results = rows.select(
        fixed=getattr(col("m"), f"rolling_{name}")(2),
        by=getattr(col("m"), f"rolling_{name}_by")("i", "2i"),
        each=getattr(col("m"), name)().rolling("i", period="2i"),
    )
    assert results.row(1) == (pytest.approx(expected),) * 3
    assert {type(value) for value in results.row(1)} == {type(expected)}


def test_a_rolling_sum_of_decimals_beyond_38_digits_is_an_error():
    with pytest.raises(ComputeError, match="overflow"):
        decimals("6e37", "6e37", scale=0).rolling_sum(2)


@pytest.mark.parametrize("compare", COMPARISONS)
@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt64, pl.Int128], ids=str)
def test_integers_and_floats_compare_exactly(compare, dtype):
    wholes = [0, 2**53, 2**53 + 1, 2**63 - 1, pl.select(dtype.max()).item()]
    floats = [0.5, 2.0**53, 2.0**53 + 2, 2.0**63, 2.0**64, 2.0**127, float("inf")]
    left, right = pl.DataFrame({"n": wholes}, {"n": dtype}), pl.DataFrame({"x": floats})
    pairs = [*itertools.product(wholes, floats)]
    both = left.join(right, how="cross")
    assert both.select(compare(col("n"), col("x")))["n"].to_list() == [
        compare(*pair) for pair in pairs
    ]
    assert both.select(compare(col("x"), col("n")))["x"].to_list() == [
        compare(x, n) for n, x in pairs
    ]
    joined = both.lazy().filter(compare(col("n"), col("x"))).collect()
    assert sorted(joined.rows()) == sorted(pair for pair in pairs if compare(*pair))
    for n, x in pairs:
        assert compare(left["n"], x).to_list() == [compare(whole, x) for whole in wholes]
        assert compare(right["x"], n).to_list() == [compare(number, n) for number in floats]


def test_a_null_beside_a_tie_stays_null():
    rows = pl.DataFrame({"n": [2**53 + 1, None, None], "x": [2.0**53, 0.0, None]})
    assert rows.select(col("n") > col("x"))["n"].to_list() == [True, None, None]
    assert rows.select(col("n").eq_missing(col("x")))["n"].to_list() == [False, False, True]


def test_searches_tell_large_integers_apart():
    ids = pl.Series([2**53 + 1, 2**53])
    assert ids.index_of(2.0**53) == 1
    with pytest.raises(pl.exceptions.InvalidOperationError, match="losslessly"):
        pl.Series([2.0**53]).index_of(2**53 + 1)
    with pytest.raises(pl.exceptions.SchemaError, match="cast one side"):
        ids.to_frame("n").join_where(pl.DataFrame({"x": [2.0**53]}), col("n") <= col("x"))
    with pytest.raises(ComputeError, match="lose digits"):
        ids.sort().search_sorted(2.0**53, side="right")


def test_interpolation_by_nanoseconds_is_proportional():
    rows = pl.DataFrame({"at": instants(NOW, NOW + 100, NOW + 400), "volts": [0.0, None, 4.0]})
    assert rows.select(col("volts").interpolate_by("at"))["volts"].to_list() == [0, 1, 4]


@pytest.mark.parametrize(
    ("expr", "offsets"),
    [
        (col("at").median(), [10]),
        (col("at").quantile(0.25, "linear"), [5]),
        (col("at").mean(), [20]),
        (col("at").rolling_mean(2).drop_nulls(), [5, 30]),
        (col("at").rolling_median(2).drop_nulls(), [5, 30]),
        (col("at").rolling_quantile(1.0, window_size=2).drop_nulls(), [10, 50]),
        (pl.linear_space(col("at").min(), col("at").max(), 3), [0, 25, 50]),
    ],
)
def test_statistics_keep_nanoseconds(expr, offsets):
    result = instants(NOW, NOW + 10, NOW + 50).to_frame().select(expr).to_series()
    assert (result.dtype, (result.cast(pl.Int64) - NOW).to_list()) == (pl.Datetime("ns"), offsets)


@pytest.mark.parametrize(
    "mix",
    [
        lambda rows: rows.select(col("at") + dt.timedelta(1)),
        lambda rows: rows.select(col("at") - col("coarse")),
        lambda rows: (rows["at"] - rows["coarse"]).to_frame(),
        lambda rows: rows.select(col("at").fill_null(col("coarse"))),
        lambda rows: rows.select(pl.max_horizontal("at", "coarse")),
        lambda rows: pl.concat(
            [rows.select("at"), rows.select(at="coarse")], how="vertical_relaxed"
        ),
    ],
)
def test_mixed_units_meet_in_the_coarser_only_if_that_loses_nothing(mix):
    coarse = pl.lit(dt.datetime(2020, 1, 1))
    assert mix(instants(NOW - 1).to_frame().with_columns(coarse=coarse)).dtypes[0].time_unit == "us"
    with pytest.raises(ComputeError, match="lose digits"):
        mix(instants(NOW).to_frame().with_columns(coarse=coarse))


def test_a_quotient_of_durations_is_in_the_finer_unit():
    whole, part = pl.Series([3]).cast(pl.Duration("ms")), pl.Series([1500]).cast(pl.Duration("us"))
    assert (whole / part).item() == 2


def test_a_null_part_of_replace_keeps_the_nanoseconds():
    kept = col("at").dt.replace(microsecond=pl.lit(None, pl.Int32)).cast(pl.Int64)
    assert instants(5_000_004_321).to_frame().select(kept).item() == 5_000_004_321


def test_the_smallest_floats_round():
    tiny = pl.Series([7.68e-315])
    assert (tiny.round(315).item(), tiny.round_sig_figs(2).item()) == (8e-315, 7.7e-315)


@pytest.mark.parametrize(
    ("seconds", "milliseconds"), [(0.0078125, 7), (-0.0079, -7), (1.001, 1001)]
)
def test_a_duration_cuts_off_a_fraction_that_was_written(seconds, milliseconds):
    span = pl.select(pl.duration(seconds=seconds, time_unit="ms")).item()
    assert span == dt.timedelta(milliseconds=milliseconds)


@pytest.mark.parametrize("nest", [lambda n: n, lambda n: pl.concat_list(n), lambda n: pl.struct(n)])
def test_an_unvalidated_result_is_not_cut_to_the_planned_type(nest):
    def halved(*values):
        rows = pl.LazyFrame({"n": values}).select(nest(col("n")))
        return rows.map_batches(lambda frame: frame / 2, validate_output_schema=False).collect()

    assert halved(4).equals(pl.DataFrame({"n": [2]}).select(nest(col("n"))))
    with pytest.raises(SchemaError, match="cannot hold"):
        halved(4, 5)


@pytest.mark.parametrize(
    "put",
    [
        lambda n, x: n.clip(x),
        lambda n, x: n.scatter(0, x),
        lambda n, x: n.set(n == 1, x),
        lambda n, x: n.extend_constant(x, 1).tail(1),
        lambda n, x: n.rolling_map(lambda _: x, 1),
        lambda n, x: n.to_frame().unstack(step=2, fill_values=x).to_series().tail(1),
        lambda n, x: n.to_frame().select(pl.fold(0, lambda _, one: one * x, "n")).to_series(),
        lambda n, x: (
            n.to_frame().select(pl.cum_fold(0, lambda _, one: one * x, "n").struct[0]).to_series()
        ),
    ],
)
def test_a_fraction_is_not_cut_off_to_fit_a_column_of_integers(put):
    assert put(pl.Series("n", [1]), 2.0).to_list() == [2]
    with pytest.raises(ComputeError, match="lose digits"):
        put(pl.Series("n", [1]), 2.5)


def test_a_fraction_that_replaces_an_integer_widens_the_column():
    assert pl.Series([1, 2]).replace(1, 2.5).to_list() == [2.5, 2.0]


def test_a_bound_that_replaces_nothing_may_have_a_fraction():
    assert pl.Series([1, 2]).clip(0.5, 2.5).to_list() == [1, 2]


@pytest.mark.parametrize(
    "merge",
    [
        lambda rows: rows.select(pl.coalesce("id", "x")),
        lambda rows: rows.select(pl.when(col("x") > 0).then("id").otherwise("x")),
        lambda rows: rows.select(pl.concat_list("id", "x").list.first()),
        lambda rows: rows.select(col("id").append(col("x"))),
        lambda rows: rows.unpivot().select("value"),
        lambda rows: rows.lazy().unpivot().select("value").collect(),
        lambda rows: rows.transpose(),
        lambda rows: pl.concat([rows.select("id"), rows.select(id="x")], how="vertical_relaxed"),
    ],
)
def test_an_id_is_not_rounded_to_share_a_column_with_floats(merge):
    assert merge(pl.DataFrame({"id": [2**60], "x": [0.5]})).item(0, 0) == 2**60
    with pytest.raises(ComputeError, match="lose digits"):
        merge(pl.DataFrame({"id": [2**60 + 1], "x": [0.5]}))


@pytest.mark.filterwarnings("ignore:Detected the pattern")
def test_a_bare_fraction_is_read_as_decimals():
    times = pl.Series(["10:00:00.5", "10:00:00.250000"]).str.to_time("%T.%f")
    assert times.dt.millisecond().to_list() == [500, 250]


def test_a_time_keeps_its_fraction_as_text():
    times = pl.Series([dt.time(1, 2, 3), dt.time(1, 2, 3, 5)])
    assert times.cast(pl.String).to_list() == ["01:02:03", "01:02:03.000005"]


def test_significant_digits_of_decimals_break_ties_as_polars_does():
    values = pl.Series(["25.00", "-45.00", "0.25", "35.00"]).cast(pl.Decimal(10, 2))
    assert values.round_sig_figs(1).cast(pl.Float64).to_list() == [30, -50, 0.2, 40]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (1e17, 7.0),
        (-1e17, 7.0),
        (1e17, -1_000_000_007.0),
        (1e15, 0.3),
        (1e308, 1e-10),
        (5.0, math.inf),
        (-5.0, math.inf),
        (5.0, -math.inf),
        (0.0, math.inf),
        (-1e-300, 1e300),
    ],
)
def test_floats_divide_as_in_python_where_rounding_would_show(left, right):
    frame = pl.DataFrame({"a": [7.5, left, None], "b": [2.0, right, right]})
    for divide in (operator.mod, operator.floordiv):
        expected = divide(left, right)
        found = frame.select(divide(col("a"), col("b"))).to_series()
        assert found.to_list() == [divide(7.5, 2.0), expected, None]
        assert divide(frame["a"], right)[1] == divide(left, frame["b"])[1] == expected


def test_narrow_floats_leave_exact_remainders():
    assert (pl.Series([2.0**40, 1e9], dtype=pl.Float32) % 7).to_list() == [2**40 % 7, 10**9 % 7]


def test_ordinary_floats_divide_by_their_rounded_quotient():
    values = pl.Series([1.0, 1.7])
    assert (values // 0.1).to_list() == [10, 17]
    assert (values % 0.1).to_list() == [0, 0]
    assert (pl.Series([-1.0, 1.0]) // 0.0).to_list() == [-math.inf, math.inf]
    assert (pl.Series([math.inf]) // 2).to_list() == [math.inf]
    assert (pl.Series([1.0, math.inf]) % pl.Series([0.0, 2.0])).is_nan().all()


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_truncate_keeps_the_decimals_that_a_float_stands_for(dtype):
    thousandths = range(-3000, 3000)
    frame = pl.DataFrame({"x": [count / 1000 for count in thousandths]}).cast(dtype)
    expected = pl.Series([int(count / 10) / 100 for count in thousandths]).cast(dtype).to_list()
    assert frame["x"].truncate(2).to_list() == expected
    by_row = frame.with_columns(decimals=2).sql("SELECT trunc(x, decimals) FROM self")
    assert by_row.to_series().to_list() == expected


def test_truncate_never_rounds_up():
    values = pl.Series([math.nextafter(0.05, 0), 1e300, -math.inf])
    assert values.truncate(2).to_list() == [0.04, 1e300, -math.inf]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("edge", "dtype"),
    [
        (2**53, pl.Int64),
        (NOW, pl.Int64),
        (-NOW, pl.Int64),
        (2**64 - 2, pl.UInt64),
        (2**127 - 2, pl.Int128),
        (2**128 - 2, pl.UInt128),
    ],
)
def test_cut_tells_large_integers_apart(edge, dtype):
    values = pl.Series([edge - 1, edge, edge + 1, None], dtype=dtype)
    breaks = pl.Series([edge], dtype=dtype)
    low, high = f"(-inf, {edge}]", f"({edge}, inf]"
    assert values.cut(breaks).to_list() == [low, low, high, None]
    closed = values.cut(breaks, labels=["a", "b"], left_closed=True)
    assert closed.to_list() == ["a", "b", "b", None]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_cut_compares_large_integers_with_floats():
    labels = ["a", "b"]
    assert pl.Series([2**53, 2**53 + 1]).cut([2.0**53], labels=labels).to_list() == labels
    assert pl.Series([2.0**53, 2.0**53 + 4]).cut([2**53 + 3], labels=labels).to_list() == labels
    with pytest.raises(ComputeError, match="lose digits"):
        pl.Series([1]).cut([NOW], include_breaks=True)


def test_a_long_duration_is_scaled_to_the_tick():
    spans = pl.Series([NOW, -NOW, 10, None]).cast(pl.Duration("ns"))
    for scaled, top, bottom in [
        (spans * 1.0, 1, 1),
        (spans / 1.0, 1, 1),
        (spans * 1.5, 3, 2),
        (spans * 0.3, 3, 10),
        (spans / 0.4, 5, 2),
    ]:
        long = NOW * top // bottom
        assert scaled.cast(pl.Int64).to_list() == [long, -long, 10 * top // bottom, None]
    assert (spans / 0.0).null_count() == 4
    with pytest.raises(pl.exceptions.InvalidOperationError, match="out of range"):
        spans * 10.0


def test_an_as_of_tolerance_is_rounded_as_its_keys_are():
    left = pl.DataFrame({"at": [0.1, 0.11]}, {"at": pl.Float32})
    right = pl.DataFrame({"at": [0.0]}, {"at": pl.Float32}).with_row_index()
    assert left.join_asof(right, on="at", tolerance=0.1)["index"].to_list() == [0, None]
