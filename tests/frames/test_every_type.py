"""Every data type through everything that moves rows without looking into them."""

import pickle

import polars
import pyarrow as pa
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal, assert_series_equal
from sample_columns import TYPES, VALUES, sample

pytestmark = pytest.mark.parametrize("dtype", TYPES)


def assert_rows(series, dtype, rows):
    assert series.dtype == sample(pl, dtype).dtype
    assert series.to_list() == [None if row is None else VALUES[dtype][row] for row in rows]


def numbered(dtype):
    return pl.DataFrame([sample(pl, dtype), pl.Series("row", range(5))])


def first_rows_of_each_value(dtype):
    return [VALUES[dtype].index(value) for value in VALUES[dtype]]


def test_is_built_from_python_values(dtype):
    series = sample(pl, dtype)
    assert_rows(series, dtype, range(5))
    assert str(series.dtype) == str(sample(polars, dtype).dtype)
    assert series.null_count() == VALUES[dtype].count(None)
    assert series.to_frame().rows() == [(value,) for value in VALUES[dtype]]


def test_prints_as_polars_does(dtype):
    assert str(sample(pl, dtype)) == str(sample(polars, dtype))
    assert str(sample(pl, dtype).to_frame()) == str(sample(polars, dtype).to_frame())
    assert str(sample(pl, dtype).to_frame().clear()) == str(
        sample(polars, dtype).to_frame().clear()
    )


def test_is_gathered_and_sliced(dtype):
    series = sample(pl, dtype)
    assert_rows(series[[3, -1, 1, None, 3]], dtype, [3, 4, 1, None, 3])
    assert_rows(series[2:][::-1], dtype, [4, 3, 2])
    assert_rows(series[[]], dtype, [])
    assert_rows(series.clear(2), dtype, [None, None])


def test_is_filtered(dtype):
    assert_rows(numbered(dtype).filter(pl.col("row") % 2 == 1)["x"], dtype, [1, 3])
    assert_rows(numbered(dtype).filter(pl.col("row") > 9)["x"], dtype, [])


def test_is_concatenated(dtype):
    frame = sample(pl, dtype).to_frame()
    parts = [frame[3:], frame.clear(), pl.DataFrame({"x": [None]}), frame[:3]]
    assert_rows(pl.concat(parts)["x"], dtype, [3, 4, None, 0, 1, 2])
    lazy = pl.concat([part.lazy() for part in parts]).collect()
    assert_rows(lazy["x"].rechunk(), dtype, [3, 4, None, 0, 1, 2])


def test_is_carried_by_a_join_and_a_sort(dtype):
    wanted = pl.DataFrame({"row": [3, 9, 0, 3]})
    assert_rows(wanted.join(numbered(dtype), on="row", how="left")["x"], dtype, [3, None, 0, 3])
    assert_rows(numbered(dtype).sort("row", descending=True)["x"], dtype, [4, 3, 2, 1, 0])


def test_is_a_key_of_groups(dtype):
    firsts = first_rows_of_each_value(dtype)
    distinct = sorted(set(firsts))
    groups = numbered(dtype).group_by("x", maintain_order=True).agg("row")
    assert_rows(groups["x"], dtype, distinct)
    assert groups["row"].to_list() == [[r for r in range(5) if firsts[r] == d] for d in distinct]
    assert_rows(sample(pl, dtype).unique(maintain_order=True), dtype, distinct)


@pytest.mark.parametrize("nulls_equal", [False, True])
def test_is_a_key_of_joins(dtype, nulls_equal):
    firsts = first_rows_of_each_value(dtype)
    rows = [row for row in range(5) if nulls_equal or VALUES[dtype][row] is not None]
    joined = numbered(dtype).join(numbered(dtype), on="x", nulls_equal=nulls_equal)
    expected = [(a, b) for a in rows for b in rows if firsts[a] == firsts[b]]
    assert sorted(joined.select("row", "row_right").rows()) == expected


def test_is_a_key_of_sorts(dtype):
    order = {"pl.Null": [0, 1, 2, 3, 4], "pl.Boolean": [1, 2, 0, 3, 4]}.get(dtype, [1, 2, 0, 4, 3])
    assert numbered(dtype).sort("x")["row"].to_list() == order


def test_passes_through_arrow(dtype):
    series = sample(pl, dtype)
    for frame in (series.to_frame(), series[2:].to_frame(), series.clear().to_frame()):
        peer = polars.DataFrame(frame)
        assert peer["x"].to_list() == frame["x"].to_list()
        assert str(peer["x"].dtype) == str(series.dtype)
        assert_frame_equal(pl.DataFrame(peer), frame)
    assert_series_equal(pl.Series("x", sample(polars, dtype)[1:]), series[1:])


def test_passes_through_pyarrow(dtype):
    frame = sample(pl, dtype).to_frame()
    if "128" in dtype:
        with pytest.raises(pa.ArrowInvalid):
            frame.to_arrow()
        return
    for table in (pa.table(frame), frame.to_arrow()):
        table.validate(full=True)
        assert_frame_equal(pl.from_arrow(table.slice(1)), frame[1:])


def test_is_pickled(dtype):
    series = sample(pl, dtype)
    for original in (series, series[2:], series.clear(), pl.concat([series, series])):
        assert_series_equal(pickle.loads(pickle.dumps(original)), original, check_exact=True)
