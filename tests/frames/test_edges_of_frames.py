"""Arguments and names that the Python layer must pass on unharmed."""

import datetime as dt
import io
import subprocess
import sys

import numpy as np
import pytest

import frazil as pl


@pytest.mark.parametrize(
    "call",
    [
        lambda s, yes, half: s.arg_sort(descending=yes),
        lambda s, yes, half: s.ewm_mean(alpha=half),
        lambda s, yes, half: s.rolling_quantile(half, center=yes),
        lambda s, yes, half: s.rolling_mean(2, weights=[half, half]),
        lambda s, yes, half: s.to_frame().unique(maintain_order=yes).to_series(),
    ],
)
def test_numpy_scalars_serve_as_options(call):
    values = pl.Series([1.0, 3.0, 2.0, 3.0])
    assert call(values, np.True_, np.float32(0.5)).equals(call(values, True, 0.5))


def test_a_numpy_tolerance_is_exact():
    left, right = pl.DataFrame({"a": [2**60 + 1]}), pl.DataFrame({"a": [0], "b": [7]})
    assert left.join_asof(right, on="a", tolerance=np.int64(2**60 + 1))["b"].item() == 7


def test_percentiles_may_be_an_array():
    frame = pl.DataFrame({"a": [1, 2, 3]})
    assert frame.describe(np.array([0.1, 0.9])).equals(frame.describe([0.1, 0.9]))


def test_units_below_a_nanosecond_keep_their_nanoseconds():
    assert pl.Series(np.array([2000], "m8[ps]")).dt.total_nanoseconds().item() == 2


@pytest.mark.parametrize(
    "series",
    [
        pl.Series(["a (B)"], dtype=pl.Enum(["a (B)", "x: Y", "it's", "'\"(Z"])),
        pl.Series([{"Net (USD)": 1}]),
        pl.Series([{"a": 1}], dtype=pl.Map(pl.String, pl.Int8)),
        pl.Series(["a"], dtype=pl.Categorical(pl.Categories("Own", physical=pl.UInt8))),
        pl.Series([[None]], dtype=pl.List(pl.Datetime("ms"))),
    ],
    ids=lambda series: series.dtype.base_type().__name__,
)
def test_init_repr_builds_the_same_series(series):
    assert eval(series.to_init_repr()).equals(series, check_dtypes=True)


def test_a_range_across_zero_picks_the_same_rows_of_a_frame_as_of_a_series():
    frame = pl.DataFrame({"a": range(5)})
    assert frame[range(-2, 2)]["a"].to_list() == frame["a"][range(-2, 2)].to_list() == [3, 4, 0, 1]


def test_an_eager_range_broadcasts_a_series_of_one_value():
    days = [dt.date(2020, 1, 1), dt.date(2020, 1, 2)]
    ranges = pl.date_ranges(pl.Series("a", days), pl.Series("b", days[1:]), eager=True)
    assert ranges.to_list() == [days, days[1:]]


def test_n_chunks_refuses_an_unknown_strategy():
    with pytest.raises(ValueError, match="strategy"):
        pl.DataFrame({"a": [1]}).n_chunks("each")


@pytest.mark.parametrize("build", [pl.DataFrame, pl.LazyFrame, pl.from_records])
def test_the_orientation_warning_names_the_users_file(build):
    with pytest.warns(pl.exceptions.DataOrientationWarning) as caught:
        build([(1, 2), (3, 4), (5, 6)], ["a", "b"])
    assert caught[0].filename == __file__


def test_text_that_holds_the_line_terminator_is_quoted():
    frame = pl.DataFrame({"a": ["x;y", "a longer text; with one", "z"], "b": [1, 2, 3]})
    text = frame.write_csv(line_terminator=";")
    assert pl.read_csv(text.encode(), eol_char=";").equals(frame)


@pytest.mark.parametrize(
    "keywords",
    [
        {"decryption": object()},
        {"credential_provider": print},
        {"missing_columns": "insert"},
        {"extra_columns": "ignore"},
        {"schema_mode": "merge"},
    ],
    ids=lambda keywords: next(iter(keywords)),
)
def test_reading_through_pyarrow_refuses_what_it_would_ignore(keywords):
    file = io.BytesIO()
    pl.DataFrame({"a": [1]}).write_parquet(file)
    with pytest.raises(NotImplementedError, match=next(iter(keywords))):
        pl.read_parquet(file, use_pyarrow=True, **keywords)


def test_reading_through_pyarrow_can_leave_partitions_out(tmp_path):
    (tmp_path / "key=1").mkdir()
    pl.DataFrame({"a": [1]}).write_parquet(tmp_path / "key=1/rows.parquet")
    assert pl.read_parquet(tmp_path, use_pyarrow=True, hive_partitioning=False).columns == ["a"]


def test_readers_that_load_on_first_use_are_not_loaded_at_import():
    script = "import sys, frazil; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {f"frazil.io.{module}" for module in pl.io.ON_FIRST_USE.values()} & set(loaded)


def test_a_mask_hides_single_elements_and_fields():
    matrix = np.ma.array([[1, 2], [3, 4]], mask=[[0, 1], [0, 0]])
    assert pl.Series(matrix).to_list() == [[1, None], [3, 4]]
    records = np.ma.array([(1, 2)], mask=[(0, 1)], dtype=[("a", "i8"), ("b", "i8")])
    assert pl.Series(records).to_list() == [{"a": 1, "b": None}]


@pytest.mark.parametrize("count", [1_000_000_001, -1])
def test_pandas_scalars_keep_their_nanoseconds(count):
    import pandas as pd

    for make, dtype in ((pd.Timestamp, pl.Datetime("ns")), (pd.Timedelta, pl.Duration("ns"))):
        assert pl.Series([make(count)], dtype=dtype).to_physical().item() == count


def test_a_mask_to_set_by_must_fit_the_series():
    values = pl.Series([1, 2, 3])
    assert values.set(pl.Series([True]), 0).to_list() == [0, 0, 0]
    with pytest.raises(pl.exceptions.ShapeError):
        values.set(pl.Series([True, False]), 0)
    with pytest.raises(pl.exceptions.ShapeError):
        values[[True, False]] = 0


def test_a_seed_may_be_a_numpy_integer():
    values = pl.Series(range(20))
    assert values.shuffle(np.int64(1)).equals(values.shuffle(1))
    assert values.hash(np.int64(1)).equals(values.hash(1))


def test_map_columns_takes_any_name():
    assert pl.DataFrame({"self": [1]}).map_columns("self", lambda s: s * 2).item() == 2
