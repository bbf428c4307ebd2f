"""The methods of DataFrame, LazyFrame and their groups."""

import pickle

import pytest
from parity import assert_parity, cases

import frazil as pl

SETUP = """
df = pl.DataFrame({
    "k": ["a", "b", "a", None], "x": ["p", "q", "q", None], "v": [1, 2, None, 4],
    "w": [1.5, float("nan"), 3.0, None],
})
lf = df.lazy()
mixed = pl.DataFrame({
    "u": pl.Series([1, None, 2], dtype=pl.UInt8), "f": pl.Series([1, None, 2], dtype=pl.Float32),
    "s": ["a", None, "b"], "b": [True, None, False], "n": [None] * 3,
    "d": [date(2020, 1, 1), None, date(2020, 1, 4)], "o": [time(1), None, time(2)],
    "t": [timedelta(-1), None, timedelta(2, 0, 8)], "m": [Decimal("1.5"), None, Decimal("2")],
})
nested = pl.DataFrame({"a": [1, 2], "s": [{"x": 1, "y": "p"}, None], "z": [3, 4]})
"""

ACCESS = """
df.shape, df.columns, len(df), "k" in df, "z" in df, df.is_empty(), str(df.dtypes)
lf.collect_schema().names(), str(df.schema), "k" in lf
df["v"], df[1], df[-1], df[1:3], df[::-1], df[[0, -1]], df[range(2)], df[np.array([1])], df[[]]
df[["v", "k"]], df["k", "v"], df[:, 1], df[:, "x":"v"], df[1, "v"], df[0, 0], df[[1], [0, 2]]
df[:, [True, False, True, False]], df[1:, ::2], df[[2, 0], "k"]
df["nope"]
df[9]
df[[9]]
df[1.5]
df.row(1), df.row(-1, named=True), df.row(by_predicate=pl.col("v") == 2)
df.row(by_predicate=pl.col("v") > 0)
df.row(by_predicate=pl.col("v") > 9)
df.row(9)
df.item(0, "v"), df.item(-1, 2), df.select("v").head(1).item()
df.item()
df.rows(), df.to_dicts(), list(df.iter_rows(buffer_size=3)), list(df.iter_slices(3)), list(df)
df.to_dict(), df.to_dict(as_series=False), df.to_struct("s"), df.to_series(-1)
df.rows_by_key("k"), df.rows_by_key(["k", "x"], named=True, include_key=True, unique=True)
df.get_column("nope", default=None), df.get_column_index("v")
df.head(-1), df.tail(-1), df.tail(0), df.tail(9), df.slice(-2), df.slice(1, -1), df.slice(-9, 6)
lf[1:3], lf[::2], lf[::-1], lf[-2:], lf.first(), lf.last(), lf.clear(1)
df.gather([3, -4]), lf.gather([0, 9], null_on_oob=True), df.gather_every(2, 1)
df.gather([9])
df[0, "v"] = 9; df[[1, 2], "k"] = "z"; df
df[["v", "new"]] = np.eye(4)[:, :2]; df
df["v"] = [1, 2, 3, 4]; df
df.columns = ["a", "b", "c", "d"]; df
df.columns = ["a"]; df
df.insert_column(1, pl.Series("n", range(4))), df.insert_column(-1, (pl.col("v") * 2).alias("d"))
df.replace_column(0, pl.Series("n", range(4))), df.drop_in_place("x"), df
df.vstack(df), df.hstack([pl.Series("n", range(4))]), df.clone().extend(df), df
df.vstack(df.drop("k"))
bool(df)
df.glimpse(return_type="string"), mixed.glimpse(return_type="string", max_items_per_column=2)
"""

QUERIES = """
df.select("k", pl.col("v") + 1, z=1), df.select(["k", "v"]), df.select(), pl.select(a=1, b=2)
df.with_columns(pl.col("v") * 2, z=pl.lit("x")), df.with_row_index("i", 5)
df.drop("k", ["x"]), df.drop("nope", strict=False), df.drop(pl.col(pl.String))
df.drop("nope")
df.rename({"k": "x", "x": "k"}), df.rename(str.upper), df.rename({"nope": "a"}, strict=False)
df.cast({"v": pl.Float32}), df.cast(pl.String), df.cast({pl.String: pl.Categorical})
df.filter(pl.col("v") > 1, k="b"), df.filter([True, False, True, False]), df.remove(k="a")
df.filter(df["v"] > 1), df.filter(True), df.filter(False)
df.drop_nulls(), df.drop_nulls("k"), df.drop_nans(), df.drop_nans(["v"])
df.unique("k", keep="last", maintain_order=True), df.n_unique(), df.n_unique("k")
df.sort("k", "v", descending=[True, False], nulls_last=True), df.top_k(2, by="v"), df.reverse()
df.bottom_k(2, by="v"), df.is_sorted("v"), df.drop_nulls().is_sorted("k", "v")
df.select("k").is_duplicated(), df.is_unique()
df.fill_null(0), df.fill_null("z"), df.fill_nan(None), df.fill_null(strategy="forward")
mixed.fill_null(0), mixed.fill_null(True), mixed.fill_null(date(2000, 1, 1))
mixed.fill_null(0, matches_supertype=False), df.select("v").fill_null(pl.col("v").max())
df.fill_null()
df.shift(), df.select("v", "w").shift(-2, fill_value=0), df.interpolate()
df.sum(), df.mean(), df.min(), df.max(), df.count(), df.null_count(), df.std(), df.var(0)
df.median(), df.quantile(0.3, "linear"), df.select("v", "w").product()
mixed.sum(), mixed.mean(), mixed.max()
df.describe(), mixed.describe(), lf.describe([0.555, 0.1], interpolation="linear")
df.select("v", "w").sum_horizontal(), df.select("v", "w").mean_horizontal(ignore_nulls=False)
df.select("v", "w").min_horizontal(), df.select("k", "x").fold(lambda a, b: a + b)
df.select("w") * 2, df.select("v", "w") + df.select("w", "v"), df.select("v") / df["v"]
df == df, df.select("v", "w") > 1, df.equals(df), df.equals(df, null_equal=False)
df.map_rows(lambda row: (row[0], 1)), df.map_rows(lambda row: row[2])
df.map_columns("v", lambda column: column * 2), df.pipe(lambda frame, n: frame.head(n), 1)
df.sample(2, seed=1).shape, df.sample(fraction=2, with_replacement=True).shape
df.sample(9)
df.hash_rows().n_unique(), df.drop_nulls().select("v", z=pl.col("v") * -2).corr(label="of")
pl.concat([df, df.select("v", z=1)], how="diagonal"), pl.concat([df["v"], df["v"]])
pl.concat([df.select("k"), df.select("v")], how="horizontal")
pl.concat([df.select("v", "k"), df.select("v", "x")[:2]], how="align")
pl.align_frames(df.select("v", "k"), df.select("x", "v")[::-2], on="v", descending=True)
pl.from_repr(str(mixed)), pl.from_repr(str(df)), pl.from_repr(str(df["k"]))
pl.json_normalize([{"a": {"b": {"c": 1}, "d": [1]}, "e": 2}], max_level=1)
pl.concat([1, 2])
pl.concat([])
pl.collect_all([lf.head(1), lf.tail(1)])
df.join([1], on="k")
df.update(pl.DataFrame({"v": [None, 9.5], "z": [1, 2]}))
df.update(pl.DataFrame({"k": ["b", "z"], "v": [None, 9]}), on="k", how="full", include_nulls=True)
df.update(pl.DataFrame({"j": ["b"], "v": [7]}), left_on="k", right_on="j", how="inner")
"""

RESHAPING = """
df.unpivot(index="k"), df.unpivot(["v", "w"], variable_name="a", value_name="b")
df.unpivot([], index="k"), df.clear().unpivot(index="k")
df.pivot("x", index="k", values="v"), df.pivot("x", index="k", aggregate_function="sum")
df[:3].pivot(["x", "k"], index="v", values="w", aggregate_function="len")
df.drop_nulls("x").pivot("x", values="v", column_naming="combine", sort_columns=True)
df.pivot("k", ["b", "z"], index="x", values="v", aggregate_function=pl.element().max() + 1)
df.pivot("x", index=[], values="v", aggregate_function="mean")
df.vstack(df).pivot("x", index="k", values="v")
lf.pivot("x", ["q", "p"], index="k", values="v", aggregate_function="sum", maintain_order=True)
nested.unnest("s"), nested.unnest(separator="."), nested.lazy().unnest("s").select("y")
nested.unnest("a")
df.to_dummies("x"), df.to_dummies(["k", "v"], drop_first=True, drop_nulls=True, separator=":")
df.transpose(include_header=True), df.head(2).transpose(column_names="k")
df.select("v", "w").transpose(column_names=(name for name in "abcdefg"))
df.transpose(column_names=["a"])
df.unstack(step=3, columns="v", fill_values=0), df.unstack(step=3, how="horizontal")
df.unstack(step=10, columns="v", how="horizontal")
df.partition_by("k"), df.partition_by("k", "x", as_dict=True, include_key=False)
df.clear().partition_by("k")
df.match_to_schema({"w": float, "z": pl.Int8}, missing_columns="insert", extra_columns="ignore")
df.select("v").match_to_schema({"v": pl.Int128}, integer_cast="upcast")
df.select("v").match_to_schema({"v": pl.Int64, "z": pl.Int64}, missing_columns={"z": pl.col("v")})
df.match_to_schema({"v": pl.Int64})
df.select("v").match_to_schema({"v": pl.Int8}, integer_cast="upcast")
"""

GROUPS = """
g = df.group_by("k", maintain_order=True); g.len(), g.len("n"), g.all(), g.first(), g.last()
g = df.drop("x").group_by("k", maintain_order=True); g.sum(), g.mean(), g.min(), g.n_unique()
g = df.select("k", "v").group_by("k", maintain_order=True); g.median(), g.quantile(0.5, "linear")
df.group_by("k").sum()
g = lf.group_by("x", maintain_order=True); g.head(1), g.tail(2)
df.group_by(big=pl.col("v") > 1, maintain_order=True).agg(pl.col("v").sum(), n=pl.len())
df.group_by("k", maintain_order=True).having(pl.len() > 1).agg("v")
list(df.group_by("k", "x", maintain_order=True))
list(df.group_by(pl.col("v") % 2, maintain_order=True))
df.group_by("k", maintain_order=True).map_groups(lambda rows: rows.head(1))
"""


@pytest.mark.parametrize(
    "source", cases(ACCESS) + cases(QUERIES) + cases(RESHAPING) + cases(GROUPS)
)
def test_agrees_with_polars(source):
    assert_parity(source, SETUP)


def test_a_frame_without_columns_keeps_its_height_when_pickled():
    assert pickle.loads(pickle.dumps(pl.DataFrame(height=3))).shape == (3, 0)


def test_a_damaged_or_newer_pickle_is_refused():
    version, name, dtype, (rows, validity, values) = pl.Series([1, 2]).__getstate__()
    with pytest.raises(pl.exceptions.ComputeError, match="damaged"):
        pl.Series().__setstate__((version, name, dtype, (rows + 1, validity, values)))
    with pytest.raises(pl.exceptions.ComputeError, match="newer"):
        pl.Series().__setstate__((version + 1, name, dtype, (rows, validity, values)))


def test_a_change_in_place_reaches_no_other_frame():
    frame = pl.DataFrame({"a": [1, 2]})
    copy, query, column = frame.clone(), frame.lazy(), frame["a"]
    frame[0, "a"] = 9
    assert frame["a"].to_list() == [9, 2]
    assert copy["a"].to_list() == query.collect()["a"].to_list() == column.to_list() == [1, 2]


def test_names_that_read_as_patterns_stay_names():
    frame = pl.DataFrame({"^a.*$": [1, None], "ab": [3, 4], "*": [5, 6]})
    assert frame.fill_null(0).row(1) == (0, 4, 6)
    assert frame.sum().row(0) == (1, 7, 11)
    assert (frame["*"] + 1).to_list() == [6, 7]
    assert frame.drop_in_place("*").to_list() == [5, 6]
    assert frame.columns == ["^a.*$", "ab"]


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: pl.sql_expr("abs(a) + 1"), {"a": [3]}),
        (lambda: pl.col("a").map_elements(lambda a: sum([a, a]), pl.Int64), {"a": [-4]}),
        (lambda: pl.col("a").name.map(str.upper), {"A": [-2]}),
    ],
)
def test_an_expression_with_a_function_is_pickled(make, expected):
    restored = pickle.loads(pickle.dumps(make()))
    assert pl.DataFrame({"a": [-2]}).select(restored).to_dict(as_series=False) == expected
