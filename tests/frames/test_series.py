"""A Series' own methods and operators, and those that it takes from expressions."""

import ast
import inspect
from pathlib import Path

import pandas as pd
import pytest
from parity import assert_parity, cases

import frazil as pl

SETUP = """
s = pl.Series("s", [3, None, 1, 3])
f = pl.Series("f", [0.5, 2.0, None, 4.0])
t = pl.Series("t", ["b", None, "Ab", "b"])
nested = pl.Series("n", [[1, 2], None, []])
pairs = pl.Series("p", [{"a": 1, "b": "x"}])
"""

CASES = """
s.name, s.shape, s.len(), s.count(), s.null_count(), s.has_nulls(), s.is_empty(), s.n_chunks()
s[0], s[-2], s[1], s[1:], s[::-2], s[[0, 2]], s.item(2), nested[0], pairs[0]
s[4]
s.item()
s[[True, False, True, False]]
list(s), list(nested), list(reversed(s)), 3 in s, 7 in s, None in s
s.head(-1), s.tail(2), s.slice(1, 2), s.limit(1), s.new_from_index(0, 2), s.clear(1)
s[0] = 9; s[[1, 2]] = [7, 8]; s[s == 3] = None; s
s.scatter([0, -1], 5), s.set(s == 1, 0)
s.clone().append(s), s.alias("z"), s.rename("z"), s.to_frame("z"), s
s.append(t)
s + 1, 1 - s, s * f, s / 2, 6 // s, s % 2, s**2, 2.0**s, -s, abs(s), t + "x", ("x" + t).to_list()
s + pl.Series([1]), s + np.arange(4), f @ f
s + pl.Series([1, 2])
s == 3, s != f, s > 1, s <= [1, 2, 3, 4], t == "b", s.eq_missing(3), s.ge(3)
(s > 1) & (f > 1), (s > 1) | True, ~(s > 1), s ^ 1
nested == [1, 2]
bool(s)
s.sum(), s.mean(), s.min(), t.max(), s.median(), s.std(), s.n_unique(), s.first(), s.last()
(s > 1).any(), (s > 1).all(), s.clear().sum(), s.clear().max(), s.arg_max(), s.product()
s.quantile(0.5), s.quantile([0.0, 1.0]), s.dot(f), s.implode(), s.is_sorted()
s.sort(), s.sort(descending=True, nulls_last=True), s.unique(maintain_order=True), s.reverse()
s.filter(s > 1), s.filter([True, False, False, True]), s.drop_nulls(), s.gather([2, 0])
s.cast(pl.String), s.is_null(), s.fill_null(0), s.is_in([1]), s.is_between(1, 2), f.round()
t.cast(pl.Int64)
s.cum_sum(), s.shift(1), s.rank(), s.diff(), f.rolling_mean(2), s.clip(2, 3)
s.equals(s.cast(pl.Float64)), s.equals(s.cast(pl.Float64), check_dtypes=True), s.equals(f)
s.describe(), t.describe(), s.value_counts(sort=True).head(1), t.to_dummies()
s.sort().search_sorted(3, "left"), s.sort().search_sorted(pl.Series("s", [1, 3]), "right")
s.zip_with(f > 1, pl.Series([9, 9, 9, 9])), s.shrink_dtype(), (s * 1000).shrink_dtype()
f.shrink_dtype(), s.cast(pl.UInt64).shrink_dtype(), t.shrink_dtype()
s.map_elements(lambda v: v / 2), s.map_elements(str, pl.String, skip_nulls=False)
nested.map_elements(lambda v: v.sum(), pl.Int64)
s.map_elements(lambda v: 1 // 0)
pl.Series(['{"a": [1]}', None, '{"a": [], "b": "x"}']).str.json_decode()
pl.Series(["1.5", None, "-20.125"]).str.to_decimal(scale=3)
pl.select(a=pl.Int8.max(), b=pl.UInt64().min(), c=pl.Float32.max())
pl.select(pl.lit(1).cast(pl.Int8().to_dtype_expr()), b=pl.lit(1).cast(pl.Int16.to_dtype_expr()))
t.str.to_uppercase(), t.str.contains("A"), nested.list.len(), nested.list[0:1].len()
pairs.struct.fields, str(pairs.struct.schema), pairs.struct.unnest(), pairs.struct["b"]
d = pl.Series([date(2020, 1, 2), date(2021, 3, 4)]); d.dt.year(), d.dt.max(), d - d[0], d > d[0]
"""


@pytest.mark.parametrize("source", cases(CASES))
def test_agrees_with_polars(source):
    assert_parity(source, SETUP)


def test_editors_can_see_every_method():
    stub = Path(inspect.getfile(pl.Series)).with_name("expression_methods.pyi")
    nodes = ast.walk(ast.parse(stub.read_text(encoding="utf-8")))
    declared = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own = [base for base in pl.Series.__mro__ if base.__name__ != "ExpressionMethods"]
    written = {name for base in own for name in vars(base)}
    assert {name for name in dir(pl.Series) if name[0] != "_"} <= declared | written
    assert "strict" in inspect.signature(pl.Series.cast).parameters


def test_a_decimal_scale_is_inferred_from_all_the_first_values():
    decimals = pl.Series(["1.5", None, "-20.125", "x"]).str.to_decimal()
    assert decimals.cast(pl.String).to_list() == ["1.500", None, "-20.125", None]


def test_pandas_missing_values_are_null():
    assert pl.Series([pd.NaT, pd.Timestamp("2020-01-01")]).null_count() == 1
    assert pl.Series([pd.NA, 1]).to_list() == [None, 1]


def test_cells_of_a_long_column_are_set_and_found():
    values = [str(i) * (i % 7) for i in range(5000)]
    series = pl.Series(values)
    for row in range(0, 5000, 37):
        series[row] = values[row] = None if row % 2 else f"a long text for row {row}"
        assert series[[row, None, -1]].to_list() == [values[row], None, values[-1]]
    assert series.to_list() == values
    assert series.n_chunks() < 100


def test_bounds_of_a_decimal():
    bounds = pl.select(pl.Decimal(5, 2).max(), least=pl.Decimal(2, 0).min())
    assert list(map(str, bounds.row(0))) == ["999.99", "-99"]
