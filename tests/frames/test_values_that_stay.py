"""The Python layer drops no digit, row or column that it was not asked to."""

import io
import operator
from collections import namedtuple
from dataclasses import InitVar, dataclass, make_dataclass
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import frazil as pl
import frazil.selectors as cs
from frazil.exceptions import ComputeError, DuplicateError, SchemaError

ID = 2**53 + 1


def decimals(*texts):
    return [text and Decimal(text) for text in texts]


def test_inferred_scale_holds_late_digits_and_exponents():
    late = pl.Series(["1.5"] * 100 + ["1.2345"]).str
    assert late.to_decimal()[-1] == Decimal("1.2345")
    assert late.to_decimal().dtype == pl.Decimal(38, 4)
    assert late.to_decimal(10)[-1] == Decimal("1.2")
    written = pl.Series(["1.5e-3", "1.25", "2.50E+2", "v1.234567", None]).str.to_decimal()
    assert written.to_list() == decimals("0.0015", "1.25", "250", None, None)
    assert written.dtype == pl.Decimal(38, 4)
    assert pl.Series(["1e3"]).str.to_decimal().to_list() == [1000]


def test_inferred_scale_makes_no_number_null():
    for texts in (["1e-30", "1e20"], ["1e-50"]):
        with pytest.raises(ComputeError, match="pass `scale`"):
            pl.Series(texts).str.to_decimal()
    assert pl.Series(["1e20", "1e40"], dtype=pl.Decimal, strict=False).to_list() == [10**20, None]


@pytest.mark.parametrize("given", [list, np.array, pl.Series])
@pytest.mark.parametrize("values", [[1e-7, 1.25], ["1e-7", "1.25"]])
def test_bare_decimal_takes_its_scale_from_a_column(given, values):
    assert pl.Series(given(values), dtype=pl.Decimal).to_list() == decimals("1e-7", "1.25")


@pytest.mark.parametrize("value", [1.25, "1.25"])
def test_bare_decimal_takes_its_scale_from_any_value(value):
    exact = Decimal("1.25")
    assert pl.Series([1, value], dtype=pl.Decimal).to_list() == [1, exact]
    assert pl.Series([Decimal("0.5"), value], dtype=pl.Decimal).to_list() == [0.5, exact]
    assert pl.Series([[value]], dtype=pl.List(pl.Decimal)).to_list() == [[exact]]
    assert pl.DataFrame([{"price": value}], schema={"price": pl.Decimal}).item() == exact
    assert pl.select(pl.lit(value, pl.Decimal)).item() == exact
    lenient = pl.Series([1, value, "many"], dtype=pl.Decimal, strict=False)
    assert lenient.to_list() == [1, exact, None]


def test_a_float_does_not_round_the_integer_beside_it():
    with pytest.raises(SchemaError, match="would round it"):
        pl.Series([1, 2]).scatter([0, 1], [ID, 1.0])
    with pytest.raises(SchemaError, match="would round it"):
        pl.Series([1, 2]).map_elements({1: ID, 2: 2.5}.get)
    assert pl.Series([1, 2]).map_elements({1: 7, 2: 2.5}.get).to_list() == [7.0, 2.5]


@pytest.mark.parametrize(
    "times",
    [
        pl.Series([1, 2], dtype=pl.Datetime("ns")),
        pl.datetime_range(
            datetime(2023, 10, 29),
            datetime(2023, 10, 29, 4),
            "1h",
            time_zone="Europe/Oslo",
            eager=True,
        ),
    ],
)
def test_times_that_python_takes_for_equal_do_not_share_a_key(times):
    frame = times.to_frame("at").with_row_index()
    with pytest.raises(ComputeError, match="equal in Python"):
        frame.partition_by("at", as_dict=True)
    with pytest.raises(ComputeError, match="equal in Python"):
        frame.rows_by_key("at", unique=True)
    assert list(frame[[0, 0]].rows_by_key("at").values()) == [[(0,), (0,)]]


@pytest.mark.parametrize(
    "record", [{"a.b": 1, "a": {"b": 2}}, {"a": {"b.c": 1, "b": {"c": 2}}}, {1: 1, "1": 2}]
)
def test_two_paths_of_keys_do_not_share_a_column(record):
    with pytest.raises(DuplicateError, match="`separator`"):
        pl.json_normalize(record)


@pytest.mark.parametrize("offset", [-10, -3, -2, 0, 1, 10])
@pytest.mark.parametrize("end", [-1, -2, -10])
def test_negative_length_is_an_end_as_in_a_list(offset, end):
    values = pl.Series([1, 2, 3])
    assert values.slice(offset, end).to_list() == [1, 2, 3][offset:end]
    assert values.to_frame().slice(offset, end).to_series().to_list() == [1, 2, 3][offset:end]


def test_slices_of_a_negative_size_are_refused():
    with pytest.raises(ValueError, match="`n_rows` cannot be negative"):
        list(pl.DataFrame({"a": [1]}).iter_slices(-1))


def test_a_backward_slice_of_names_includes_its_end():
    frame = pl.DataFrame({"a": [1], "b": [2], "c": [3]})
    assert frame[:, "c":"a":-1].columns == ["c", "b", "a"]
    assert frame[:, "c":"b":-1].columns == ["c", "b"]


@pytest.mark.parametrize("name", ["*", "^.*$"])
def test_a_name_like_a_pattern_takes_no_other_column_with_it(name):
    frame = pl.DataFrame({name: ["x"], "b": [2]})
    assert frame.rows_by_key(cs.first()) == {"x": [(2,)]}
    assert frame.transpose(column_names=name).to_dicts() == [{"x": 2}]


@pytest.mark.parametrize("selector", [cs.starts_with, cs.ends_with, cs.contains])
def test_no_name_has_any_of_no_texts(selector):
    frame = pl.DataFrame({"a": [1], "": [2]})
    assert frame.drop(selector()).columns == frame.drop(selector([])).columns == ["a", ""]


def test_a_time_is_found_within_text():
    found = pl.Series(["at 10:30"]).str.strptime(pl.Time, "%H:%M", exact=False)
    assert found.to_list() == [time(10, 30)]


def test_tuples_from_map_rows_take_the_return_type():
    frame = pl.DataFrame({"a": [1]})
    assert frame.map_rows(lambda row: (*row, 2), pl.Float64).dtypes == [pl.Float64, pl.Float64]
    assert frame.map_rows(lambda row: (*row, 2), pl.List(pl.Int8)).rows() == [([1, 2],)]


def test_a_path_that_is_not_utf8_prints():
    files = pl.DataFrame({"path": [Path("caf\udce9")]})
    assert "caf\\udce9" in repr(files)
    assert "caf\\udce9" in files.glimpse(return_type="string")


@pytest.mark.parametrize("value", [1.25, "1.25", Decimal("1.25")])
def test_bare_decimal_takes_the_scale_of_a_series(value):
    exact, flat, lists = Decimal("1.25"), pl.Series([value]), pl.List(pl.Decimal)
    assert pl.Series(pl.Series([[value]]), dtype=lists).to_list() == [[exact]]
    structs = pl.Series(
        pl.Series([{"a": [value], "b": 1}]), dtype=pl.Struct({"a": lists, "b": int})
    )
    assert structs.to_list() == [{"a": [exact], "b": 1}]
    assert pl.Series(pl.Series([ID]), dtype=pl.Decimal).to_list() == [ID]
    pl.DataFrame({"a": [value]}).write_excel(workbook := io.BytesIO())
    assert pl.read_excel(workbook, schema_overrides={"a": pl.Decimal}).item() == exact
    assert pl.select(pl.lit(flat, pl.Decimal)).item() == exact
    assert pl.select(pl.lit(ID, pl.Decimal)).item() == ID
    of_series = pl.Series([flat], dtype=lists)
    assert (of_series.dtype, of_series.to_list()) == (pl.List(pl.Decimal(38, 2)), [[exact]])


@pytest.mark.parametrize(
    "call",
    [
        lambda: pl.read_csv(b"a\n1.25\n", schema_overrides={"a": pl.Decimal}),
        lambda: pl.read_csv(b"a\n1.25\n", schema_overrides=[pl.Decimal]),
        lambda: pl.scan_csv(b"a\n1.25\n", schema={"a": pl.Decimal}),
        lambda: pl.read_ndjson(b'{"a": 1.25}', schema={"a": pl.Decimal}),
        lambda: pl.col("a").cast(pl.Decimal),
        lambda: pl.col("a").cast(Decimal),
        lambda: pl.Series([[1.25]]).cast(pl.List(pl.Decimal)),
        lambda: pl.col("a").cast(pl.Struct({"b": pl.Decimal})),
        lambda: pl.col("a").map_elements(abs, return_dtype=pl.Decimal),
    ],
)
def test_bare_decimal_is_refused_where_no_values_give_a_scale(call):
    with pytest.raises(TypeError, match="give a scale"):
        call()


@dataclass
class Order:
    tax: ClassVar[float] = 0.25
    price: int
    secret: InitVar[str]


def test_only_the_fields_of_a_dataclass_are_columns():
    order = Order(3, "x")
    assert pl.DataFrame([order]).to_dicts() == [{"price": 3}]
    assert pl.Series([order]).to_list() == [{"price": 3}]
    assert pl.DataFrame([{"order": order}]).item() == {"price": 3}


@pytest.mark.parametrize("make_first", [namedtuple, make_dataclass])
@pytest.mark.parametrize("make_second", [namedtuple, make_dataclass])
def test_records_of_several_classes_are_matched_by_name(make_first, make_second):
    rows = [make_first("A", ["x", "y"])(x=1, y=2), make_second("B", ["y", "x"])(x=3, y=4)]
    expected = [{"x": 1, "y": 2}, {"x": 3, "y": 4}]
    assert pl.DataFrame(rows).to_dicts() == expected
    assert pl.DataFrame(rows, schema=["y", "x"]).to_dicts() == expected
    assert pl.DataFrame(rows, schema=["p", "q"]).rows() == [(1, 2), (3, 4)]
    assert pl.Series(rows).to_list() == expected
    assert pl.Series([rows]).to_list() == [expected]
    assert pl.Series(rows, dtype=pl.Struct({"y": int, "x": int})).to_list() == expected


def test_named_tuples_that_share_some_fields_are_not_mixed_up():
    with pytest.raises(SchemaError, match="'y' in another place"):
        pl.DataFrame([namedtuple("A", "x y")(1, 2), namedtuple("B", "y z")(3, 4)])


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.mod])
@pytest.mark.parametrize("large", [ID, ID - 2, Decimal("12345678901234567.89")])
def test_a_float_column_rounds_no_other_in_arithmetic(operation, large):
    result = operation(pl.DataFrame({"id": [large], "n": [7], "x": [1.5]}), 6)
    assert result.row(0) == (operation(large, 6), operation(7, 6), operation(1.5, 6))
    assert result.dtypes[1:] == [pl.Float64, pl.Float64]
