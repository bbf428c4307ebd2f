"""No value changes on its way from or to Python, NumPy and pandas."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars
import pytest
from parity import plain

import frazil as pl
from frazil import testing
from frazil.exceptions import InvalidOperationError, PolarsError
from frazil.ml import tensors

ID = 2**53 + 1
TICK = pd.Timestamp("2024-05-06 09:30:00.000000250")


@pytest.mark.parametrize("dtype", [pl.Int64, pl.UInt64, pl.Int128])
def test_null_does_not_round_the_integers_beside_it(dtype):
    ids = pl.Series("id", [ID, None], dtype)
    assert ids.to_numpy().tolist() == np.asarray(ids).tolist() == [ID, None]
    assert ids.implode().to_numpy()[0].tolist() == [ID, None]
    assert ids.reshape((1, 2)).to_numpy().tolist() == [[ID, None]]
    assert ids.to_frame().to_numpy(structured=True)["id"].tolist() == [ID, None]
    assert ids.to_numpy(masked=True).tolist() == [ID, None]
    assert ids.to_pandas()[0] == ID and ids.to_pandas().isna().tolist() == [False, True]
    assert (ids - 1).to_numpy().dtype == np.float64


def test_pandas_keeps_large_integers_at_any_depth():
    frame = pl.DataFrame({"id": [ID, None], "n": [1, None], "ids": [[ID], [None]]})
    frame = frame.with_columns(s=pl.struct("id"))
    converted = frame.to_pandas()
    assert list(map(str, converted.dtypes)) == ["Int64", "float64", "object", "object"]
    assert (converted["ids"][0].tolist(), converted["s"][0]) == ([ID], {"id": ID})
    assert frame.to_pandas(types_mapper={}.get)["id"][0] == ID
    assert pl.from_pandas(converted)["id"].to_list() == [ID, None]


@pytest.mark.parametrize(
    "other",
    [[0.5, 1.5], [1, None], pl.Series([1, 2], dtype=pl.UInt64), pl.Series([1, 2], dtype=pl.Int128)],
    ids=["float", "null", "unsigned", "wide"],
)
def test_matrix_does_not_round_integers_for_its_other_columns(other):
    frame = pl.DataFrame({"id": [ID, 1], "other": other})
    assert frame.to_numpy()[:, 0].tolist() == [ID, 1]
    assert frame.select(pl.struct(pl.all())).to_series().to_numpy()[:, 0].tolist() == [ID, 1]
    assert frame.tail(1).to_numpy().dtype == np.float64


def test_nested_text_comes_back_from_pandas():
    frame = pl.DataFrame({"a": [[["x"], None], [[]]], "b": [{"tags": ["y"]}, {"tags": []}]})
    testing.assert_frame_equal(pl.from_pandas(frame.to_pandas()), frame)


def test_matrix_keeps_the_digits_of_decimals_and_times():
    amount = Decimal("12345678901234567.89")
    assert pl.DataFrame({"a": [amount], "b": [0.5]}).to_numpy()[0, 0] == amount
    assert pl.DataFrame({"a": [Decimal("1.10")], "b": [0.5]}).to_numpy().tolist() == [[1.1, 0.5]]
    times = pl.DataFrame({"a": [TICK], "b": [datetime(2024, 1, 1)]}).to_numpy()
    assert times[0, 0] == TICK.to_numpy()
    assert pl.DataFrame({"a": [TICK], "b": ["x"]}).to_numpy()[0, 0] == TICK.to_numpy()


def test_what_numpy_would_cut_off():
    assert np.asarray(pl.Series(["a\0"])).tolist() == ["a\0"]
    with pytest.raises(InvalidOperationError, match="00:00:00.000000001 of column 'at'"):
        pl.Series("at", [1]).cast(pl.Time).to_numpy()


@pytest.mark.parametrize(
    "columns",
    [
        {"a": pl.Series([1], dtype=pl.Int32), "b": pl.Series([2**31], dtype=pl.UInt32)},
        {"a": pl.Series([[2**31]], dtype=pl.Array(pl.Int64, 1))},
        {"a": [2**24 + 1], "b": [0.5]},
        {"a": [2**24 + 1, None]},
        {"a": [ID, None]},
        {"a": [1e300]},
    ],
)
def test_value_that_does_not_fit_in_32_bits_is_refused(columns):
    with pytest.raises(InvalidOperationError, match="cannot hold the value"):
        tensors.in_32_bits(pl.DataFrame(columns))
    assert tensors.in_32_bits(pl.DataFrame({"a": [2**24], "b": [0.1]})).dtype == np.float32


@pytest.mark.parametrize(
    "array",
    [
        np.array([2**63 - 1], "M8[s]"),
        np.array([2**62], "M8[D]"),
        np.array([[2**62]], "m8[h]"),
        np.array([1500], "m8[ps]"),
        np.array([1], "m8[M]"),
    ],
    ids=lambda array: str(array.dtype),
)
def test_numpy_time_that_no_unit_holds_is_refused(array):
    for values in (array, list(array.flat)):
        with pytest.raises((InvalidOperationError, OverflowError)):
            pl.Series(values)


@pytest.mark.parametrize("tick", [TICK, TICK.to_numpy()], ids=["pandas", "numpy"])
def test_nanoseconds_of_a_scalar_are_kept(tick):
    ticks = pl.from_pandas(pd.DataFrame({"at": [TICK, TICK + pd.Timedelta(1)]}))
    assert ticks.filter(pl.col("at") == tick).height == 1
    assert ticks.filter(pl.col("at").is_in([tick])).height == 1
    assert (ticks["at"] > tick).to_list() == [False, True]
    for first in (datetime(2024, 1, 1), np.datetime64("2024-01-01", "ms"), TICK.as_unit("s")):
        assert pl.Series([first, tick]).to_physical()[1] == TICK.value
        assert pl.DataFrame([(first,), (tick,)], orient="row").to_series().dtype.time_unit == "ns"
    assert pl.Series([tick], dtype=pl.Datetime("us")).item() == datetime(2024, 5, 6, 9, 30)
    assert pl.Series([{"at": [tick]}]).dtype == pl.Struct({"at": pl.List(pl.Datetime("ns"))})


def test_nanoseconds_of_zoned_scalars_and_of_spans_are_kept():
    zoned = TICK.tz_localize("Asia/Tokyo")
    assert pl.select(pl.lit(zoned).to_physical()).item() == zoned.value
    for span in (pd.Timedelta(-1500), np.timedelta64(-1500, "ns")):
        assert pl.Series([timedelta(1), span]).to_physical()[1] == -1500
        assert pl.select(pl.lit(span).to_physical()).item() == -1500


def test_nanoseconds_of_an_interval_are_kept():
    ticks = pl.datetime_range(pd.Timestamp(5), pd.Timestamp(3005), pd.Timedelta(1500), eager=True)
    assert ticks.to_physical().to_list() == [5, 1505, 3005]


def test_naive_literal_in_a_fixed_offset():
    at = pl.lit(datetime(1970, 1, 1, 5, 30), pl.Datetime("us", "+05:30"))
    assert pl.select(at.to_physical()).item() == 0


def test_missing_text_in_a_numpy_array_is_null():
    assert pl.Series(np.array(["a", np.nan], dtype=object)).to_list() == ["a", None]
    assert pl.Series(np.ma.array(["a", "b"], object, mask=[0, 1])).to_list() == ["a", None]


def test_first_numpy_scalar_does_not_narrow_the_others():
    assert pl.Series([np.float32(0.5), 0.1]).to_list() == [0.5, 0.1]
    days = [(np.datetime64("2024-01-01"),), (datetime(2024, 1, 1, 9),)]
    assert pl.DataFrame(days, orient="row").item(1, 0) == datetime(2024, 1, 1, 9)


@pytest.mark.parametrize(
    "build",
    [
        lambda: pl.Series([0.5, ID]),
        lambda: pl.Series([[0.5], [ID]]),
        lambda: pl.Series([np.array([0.5]), np.array([ID])]),
        lambda: pl.DataFrame([{"a": ID}, {"a": 0.5}]),
        lambda: pl.DataFrame([{"a": 0.5}, {"a": Decimal("12345678901234567.89")}]),
        lambda: pl.DataFrame([{"a": date(2024, 1, 1)}, {"a": 0}]),
        lambda: pl.DataFrame([{"a": {"x": 1}}, {"a": [1]}]),
        lambda: pl.Series([{"a": 1.5}], dtype=pl.Struct({"a": pl.Int8})),
        lambda: pl.Series([Decimal("1e-40")]),
        lambda: pl.Series([datetime(2024, 1, 1), TICK.tz_localize("Asia/Tokyo")]),
        lambda: pl.from_pandas(pd.Series([ID, 0.5], dtype=object)),
    ],
)
def test_constructor_refuses_a_value_that_it_would_change(build):
    with pytest.raises((PolarsError, TypeError)):
        build()


def test_floats_that_were_asked_for_may_round():
    assert pl.Series([0.5, ID], dtype=pl.Float64).to_list() == [0.5, 2.0**53]


def test_nan_beside_text_is_missing_even_where_nans_are_kept():
    cells = pd.DataFrame({"a": pd.Series(["x", np.nan], dtype=object)})
    cells["b"] = [{"nick": "jo"}, {"nick": np.nan}]
    assert pl.from_pandas(cells, nan_to_null=False).row(1) == (None, {"nick": None})


@pytest.mark.parametrize(
    "use",
    [
        lambda ours, theirs: ours.join(theirs, on="a"),
        lambda ours, theirs: ours.lazy().join(theirs.lazy(), on="a"),
        lambda ours, theirs: ours.vstack(theirs),
        lambda ours, theirs: ours.hstack(theirs.rename({"a": "b"})),
        lambda ours, theirs: ours.equals(theirs),
        lambda ours, theirs: ours.update(theirs),
        lambda ours, theirs: ours + theirs,
        lambda ours, theirs: pl.concat([ours, theirs]),
        lambda ours, theirs: pl.collect_all([theirs.lazy()]),
        lambda ours, theirs: pl.align_frames(ours, theirs, on="a"),
        lambda ours, theirs: ours.lazy().update(theirs.lazy()),
        lambda ours, theirs: ours.with_columns(theirs["a"]),
        lambda ours, theirs: ours["a"].append(theirs["a"]),
        lambda ours, theirs: ours.lazy().map_batches(lambda _: theirs).collect(),
        lambda ours, theirs: testing.assert_frame_equal(ours, theirs),
        lambda ours, theirs: testing.assert_series_equal(ours["a"], theirs["a"]),
    ],
)
def test_a_frame_of_polars_does_as_one_of_ours(use):
    results = (use(pl.DataFrame({"a": [1]}), one.DataFrame({"a": [1]})) for one in (pl, polars))
    assert plain(next(results)) == plain(next(results))


def test_another_object_of_polars_names_the_cure():
    rows = pl.DataFrame({"a": [1]})
    with pytest.raises(TypeError, match=r"polars\.Expr.*frazil\.install"):
        rows.select(polars.col("a"))
    with pytest.raises(TypeError, match=r"polars\."):
        rows.cast({"a": polars.Int8})
