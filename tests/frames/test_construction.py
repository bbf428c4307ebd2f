"""Every form that the constructors take, and the ways out to other libraries."""

import dataclasses
import typing

import numpy as np
import pytest
from parity import assert_parity, cases

import frazil as pl

CONSTRUCTORS = """
pl.DataFrame()
pl.DataFrame(height=3)
pl.DataFrame({"a": [1]}, height=3)
pl.DataFrame(schema={"a": pl.Int8, "b": str})
pl.DataFrame(schema=["a", "b"])
pl.DataFrame([], schema=[("a", float)])
pl.DataFrame({"a": [1, None], "b": ("x", "y"), "c": range(2), "d": iter([True, None])})
pl.DataFrame({"a": [1, 2], "b": 3, "c": "x", "d": None, "e": 1.5, "f": date(2020, 1, 1)})
pl.DataFrame({"a": 1, "b": "x"})
pl.DataFrame({"a": [1, 2], "b": [3]})
pl.DataFrame({"a": [1], "b": [2]}, schema={"b": pl.Float32, "a": pl.UInt8})
pl.DataFrame({"a": [1], "b": [2]}, schema=["x", "y"])
pl.DataFrame({"a": [1], "b": [2]}, schema=["x"])
pl.DataFrame({"a": [1], "b": [2]}, schema_overrides={"b": pl.Int16})
pl.DataFrame({"a": [1, "x"]})
pl.DataFrame({"a": [1, "x", 2.5]}, strict=False)
pl.DataFrame({"a": [1, "x", 300]}, schema={"a": pl.Int8}, strict=False)
pl.DataFrame({"s": {"a": [1, 2], "b": ["x", "y"]}})
pl.DataFrame({"s": {"a": 1}, "n": [1, 2]}).shape
pl.DataFrame({"a": pl.Series("other", [1])})
pl.DataFrame([1, 2, 3])
pl.DataFrame([[1, 2], [3, 4], [5, 6]])
pl.DataFrame([[1, 2], [3, 4]], schema=["a", "b"])
pl.DataFrame([(1, "x"), (2, None), (3, "z")], schema=["a", "b"])
pl.DataFrame([(1, "x"), (2.5, None)], orient="row")
pl.DataFrame([(1, "2")], schema={"a": pl.Float32, "b": pl.String}, orient="row")
pl.DataFrame([(1, 2), (3,)], orient="row", schema=["a", "b"]).height > 5
pl.DataFrame([{"a": 1}, {"b": "x", "a": 2}, {}])
pl.DataFrame([{"a": 1, "b": 2}], schema=["b", "c"])
pl.DataFrame([{"a": {"b": [1]}}, {"a": None}])
pl.DataFrame([pl.Series("a", [1]), pl.Series([2])])
pl.DataFrame([pl.Series("a", [1]), pl.Series("a", [2])])
pl.DataFrame(pl.Series("a", [1]), schema={"b": pl.Float64})
pl.DataFrame(pl.DataFrame({"a": [1]}), schema_overrides={"a": pl.Int8})
pl.DataFrame(({"n": n} for n in range(3)))
pl.DataFrame(5)
pl.DataFrame(np.arange(6).reshape(3, 2))
pl.DataFrame(np.arange(6).reshape(2, 3), schema=["a", "b"])
pl.DataFrame(np.arange(4).reshape(2, 2), schema=["a", "b"])
pl.DataFrame(np.arange(6).reshape(2, 3), orient="col")
pl.DataFrame(np.array([1.0, np.nan]), nan_to_null=True)
pl.DataFrame(np.array([(1, "x")], dtype=[("a", "i2"), ("b", "U3")]))
pl.DataFrame(np.zeros((1, 1, 1)))
pl.DataFrame(pd.DataFrame({"a": [1.0, np.nan], 2: ["x", None], "c": pd.Categorical(["p", None])}))
pl.DataFrame(pd.DataFrame({"a": pd.array([1, None]), "t": pd.to_datetime(["2020-01-01", None])}))
pl.DataFrame(pa.table({"a": [1], "b": ["x"]}), schema=["x", "y"])
pl.DataFrame(pa.record_batch({"a": [[1]]}))
pl.LazyFrame({"a": [1]}, schema={"a": pl.Int8})
pl.Series()
pl.Series([1, 2])
pl.Series("a", [1, 2.5])
pl.Series("a", [2.5, 1])
pl.Series("a", [300], pl.Int8).len() > 5
pl.Series("a", dtype=pl.List(pl.Int8))
pl.Series("a", range(9, 0, -4), dtype=pl.UInt8)
pl.Series("a", ["2020-01-31"], dtype=pl.Date)
pl.Series("a", [[1], [2.5], None], strict=False)
pl.Series("a", [pl.Series([1]), None, pl.Series([2, 3])])
pl.Series("a", [Decimal("1.5"), Decimal("2.25")])
pl.Series("a", [datetime(2020, 1, 1, tzinfo=timezone.utc)])
pl.Series("a", 5)
pl.Series(pl.Series("kept", [1]))
pl.Series(pd.Series([1, 2], name="n"))
pl.Series("a", np.arange(10, dtype="u2")[::3])
pl.Series("a", np.array([True, False]))
pl.Series("a", np.array(["x", "yz"]))
pl.Series("a", np.array(["2020-01-02", "NaT"], dtype="M8[D]"))
pl.Series("a", np.array([5, "NaT"], dtype="m8[ms]"))
pl.Series("a", np.arange(12.0).reshape(2, 3, 2))
pl.Series("a", [np.float32(1.5), None])
pl.Series("a", pa.chunked_array([[1], [None, 3]]))
pl.from_dict({"a": [1]}, schema={"a": pl.Int8})
pl.from_dicts([{"a": 1}], schema_overrides={"a": pl.Int8})
pl.from_dicts([])
pl.from_records([[1, 2], [3, 4]], schema=["a", "b"], orient="row")
pl.from_numpy(np.eye(2), schema=["a", "b"], orient="col")
pl.from_arrow(pa.array([1, None]))
pl.from_arrow([pa.record_batch({"a": [1]}), pa.record_batch({"a": [2]})])
pl.from_pandas(pd.Series([1.0, np.nan], name="n"), nan_to_null=False)
pl.from_pandas(pd.DataFrame({"a": [1]}, index=pd.Index(["r"], name="k")), include_index=True)
pl.from_pandas(pd.DataFrame({"a": [1]}), include_index=True)
pl.from_pandas(pd.Series([7], pd.Index(["oak"], name="tree"), name="age"), include_index=True)
pl.from_pandas(pd.Series([7]), include_index=True)
pl.from_pandas(pd.DataFrame({"na": [pd.NA], "none": [None], "nat": pd.Series([pd.NaT], dtype=object)}))
pl.from_pandas(pd.Series([[1.0, np.nan]])), pl.from_pandas(pd.Series([np.array([np.nan])]))
pl.from_pandas(pd.Series([[1.0, np.nan]]), nan_to_null=False)
pl.from_pandas(pd.Series([{"nick": "jo"}, {"nick": np.nan}]))
pl.from_pandas(pd.Series([1.0, np.nan], dtype=object), nan_to_null=False)
pl.DataFrame({"pin": ["u", "v"], "at": {"x": [4, 6], "y": 0}})
pl.DataFrame({"pin": ["u", "v"], "at": {"x": [4, 6, 7]}})
pl.DataFrame({"n": [1, 2], "at": {"x": [4]}}, schema_overrides={"at": pl.Struct({"x": pl.List(pl.Int8)})})
pl.Series(pl.DataFrame({"a": [1]})), pl.Series("n", pl.DataFrame({"a": [1]}), pl.Int8)
pl.Series(pl.DataFrame({"a": [1], "b": [2]})), pl.DataFrame({"z": pl.DataFrame({"a": [1]})})
pl.Series(pl.DataFrame())
pl.DataFrame(pl.DataFrame({"a": [1], "b": [2]}), ["x", "y"], schema_overrides={"a": pl.Int8})
pl.DataFrame({"a": [1], "b": [2]}, ["x", "y"], schema_overrides={"a": pl.Int8})
pl.DataFrame({"id": [1], "old": [2]}, schema=[("id", pl.Int8), ("new", pl.Int8)])
pl.DataFrame({"id": [1], "old": [2]}, schema={"id": pl.Int8, "new": pl.Int8})
pl.Series([[3, 4], "pear", 5], strict=False), pl.Series([[3, 4]], dtype=pl.String, strict=False)
pl.Series([{"a": 1}, [5]], strict=False)
pl.DataFrame([{"id": 2**63, "ids": [2**63]}]), pl.Series([{"id": 2**63}]), pl.Series([2**63])
pl.from_numpy(np.zeros(0, "u2"), schema=["n"])
pl.DataFrame(np.arange(5), schema=[])
pl.DataFrame(np.arange(5), schema=["a", "b"])
pl.Series([{"v": np.ones(2, "i2"), "m": np.ones((1, 2), "i2")}]), pl.Series([[np.ones(2)]])
pl.Series(np.eye(2), dtype=pl.List), pl.Series(np.zeros((1, 2, 2)), dtype=pl.List)
pl.Series([{"on": 1, "n": "2"}], dtype=pl.Struct({"on": pl.Boolean, "n": pl.Int8}))
import enum; pl.select(pl.lit(enum.Enum("Gear", {"LOW": 4}).LOW))
pl.DataFrame({"a": [1.5]}).select(a=pl.lit(None, pl.dtype_of("a")), b=pl.lit(3, pl.dtype_of("a")))
[pl.Series([pd.Timestamp(0).as_unit(unit)]) for unit in ("s", "us", "ns")]
pl.select(pl.lit(pd.Timestamp(1000))), pl.Series([pd.Timedelta(1)]).to_physical()
pl.Series([1, 2])[np.array(1)], pl.DataFrame({"a": [1, 2]})[np.array(1), "a"]
[pl.Schema({"a": pl.List(pl.Duration("us"))}) == {"a": t} for t in (pl.List, pl.List(pl.Duration), pl.List(pl.Duration("us")))]
pl.Schema({"a": pl.Int8}) == {"a": pl.Int8}, pl.Schema({"a": pl.Duration("ms")}) != {"a": pl.Duration}
"""

EXPORTS = """
pl.Series([1, 2], dtype=pl.Int8).to_numpy()
pl.Series([1, None], dtype=pl.Int8).to_numpy()
pl.Series([1, None]).to_numpy()
pl.Series([1, None]).to_numpy(allow_copy=False)
pl.Series([1, None]).to_numpy(masked=True)
pl.Series([1.5]).to_numpy().flags.writeable
pl.Series([1.5]).to_numpy(writable=True).flags.writeable
pl.Series([True, False]).to_numpy(), pl.Series([True, None]).to_numpy()
pl.Series(["a", None]).to_numpy(), np.asarray(pl.Series(["a", "bc"]))
pl.Series([date(2020, 1, 1), None]).to_numpy()
pl.Series([datetime(2020, 1, 1), None]).to_numpy()
pl.Series([timedelta(1)]).to_numpy(), pl.Series([time(1)]).to_numpy()
pl.Series([[1], None, [2, 3]]).to_numpy()
pl.Series([[1, 2], [3, 4]], dtype=pl.Array(pl.Int32, 2))[1:].to_numpy()
pl.Series([{"a": 1, "b": 2.5}]).to_numpy()
pl.Series([None]).to_numpy()
pl.DataFrame({"a": [1, 2], "b": [0.5, None]}).to_numpy()
pl.DataFrame({"a": [1, 2], "b": ["x", None]}).to_numpy()
pl.DataFrame({"a": [1, 2], "b": [3, 4]}).to_numpy(order="c").flags.c_contiguous
pl.DataFrame({"a": [1, 2], "b": ["x", "yz"]}).to_numpy(structured=True)
np.asarray(pl.DataFrame({"a": [1, 2]}), dtype="f4")
np.exp(pl.Series("a", [0, None, 1]))
np.add(np.array([1, 2]), pl.Series("a", [1.5, None]))
np.sum(pl.Series([1, 2]).to_numpy()), np.array([1, 2]) * pl.Series("a", [3, 4])
pl.Series(["a", None]).to_arrow(), pl.Series([["a"]]).to_arrow()
pl.DataFrame({"a": [1], "b": [{"c": "x"}]}).to_arrow()
pl.DataFrame({"a": ["x"]}).to_arrow(compat_level=pl.CompatLevel.newest())
pl.DataFrame({"a": [1, None], "b": ["x", None], "d": [date(2020, 1, 1), None]}).to_pandas()
pl.DataFrame({"a": [1, None]}).to_pandas(use_pyarrow_extension_array=True)
pl.Series("a", ["x", None], dtype=pl.Categorical).to_pandas().tolist()
pl.Series("a", [1, 2]).to_pandas()
list(pl.Series([], dtype=pl.Enum(["lo", "hi"])).to_pandas().cat.categories)
pl.Series([], dtype=pl.Enum(["lo", "hi"])).to_arrow().dictionary
pa.table(pl.DataFrame(schema={"a": pl.Enum(["lo", "hi"])}))["a"].chunk(0).dictionary
pl.Series(["a"], dtype=pl.Categorical).to_pandas(use_pyarrow_extension_array=True)
pl.DataFrame({"a": [1], "b": [[1.5]], "c": [{"x": "y"}]}).to_init_repr()
"""


@pytest.mark.parametrize("source", cases(CONSTRUCTORS) + cases(EXPORTS))
def test_agrees_with_polars(source):
    assert_parity(source)


def test_rows_widen_however_late_the_wider_value_comes():
    rows = [{"x": 1}] * 500 + [{"x": 2.5, "late": True}]
    assert pl.DataFrame(rows).row(-1) == (2.5, True)


def test_objects_with_fields_are_rows():
    @dataclasses.dataclass
    class Point:
        x: int
        y: float | None

    @dataclasses.dataclass
    class Pin:
        label: str
        at: Point

    class Pair(typing.NamedTuple):
        left: int
        right: str

    points = pl.DataFrame([Point(1, None), Point(2, None)])
    assert points.schema == {"x": pl.Int64, "y": pl.Float64}
    assert pl.DataFrame([Point(1, 2.0)], schema=["a", "b"]).to_dicts() == [{"a": 1, "b": 2.0}]
    assert pl.DataFrame([Pin("a", Point(1, 2.0))]).rows() == [("a", {"x": 1, "y": 2.0})]
    assert pl.DataFrame([Pair(1, "x")]).to_dicts() == [{"left": 1, "right": "x"}]
    assert pl.Series([Point(1, 2.0), None]).to_list() == [{"x": 1, "y": 2.0}, None]


def test_large_numpy_arrays_pass_both_ways_without_a_copy():
    array = np.arange(100_000)
    assert np.shares_memory(pl.Series(array).to_numpy(allow_copy=False), array)


def test_a_masked_array_brings_its_nulls():
    assert pl.Series(np.ma.array([1, 2, 3], mask=[0, 1, 0])).to_list() == [1, None, 3]


@pytest.mark.parametrize(
    "array",
    [
        np.array([[1, 2], [3, 4]]),
        np.asfortranarray([[1, 2], [3, 4]]),
        np.array([[1, 2, 0], [3, 4, 0]])[:, :2],
        pl.DataFrame({"a": [1, 3], "b": [2, 4]}).to_numpy(),
    ],
    ids=["by row", "by column", "sliced", "from a frame"],
)
def test_a_square_array_keeps_its_rows_whatever_its_layout_in_memory(array):
    for build in (pl.DataFrame, pl.from_numpy):
        assert build(array, schema=["a", "b"]).rows() == [(1, 2), (3, 4)]
        assert build(array, schema=["a", "b"], orient="col").rows() == [(1, 3), (2, 4)]
