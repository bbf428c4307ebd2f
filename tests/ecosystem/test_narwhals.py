"""The Narwhals plugin, compared with Narwhals' Polars back end."""

from datetime import datetime

import narwhals as nw
import narwhals.selectors as ncs
import narwhals.stable.v1
import narwhals.stable.v2
import polars
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal

pytestmark = pytest.mark.usefixtures("narwhals_plugin")

DATA = {
    "i": [3, 1, 0, 2],
    "a": [1, None, 3, 3],
    "x": [0.5, -1.5, None, 4.0],
    "g": ["p", "q", "p", None],
    "s": [" ab a", "12", None, "Éa-b"],
    "b": [True, None, False, True],
    "t": [datetime(2024, 2, 29, 1, 2, 3, 4000), None, datetime(1999, 1, 1), datetime(2025, 6, 1)],
    "l": [[2, 1, 1], [], None, [5]],
    "r": [{"u": 1}, {"u": 2}, {"u": None}, {"u": 4}],
}

# On a column `c`, as an expression and as a Series.
COLUMN_CALLS = {
    "a": """c + 1; 2 - c; c * c; 7 // c; c % 2; 2 ** c; 1 / c; -c; c == 3; c != c; c >= 2; c.cast(nw.String);
        c.sum(); c.mean(); c.std(ddof=0); c.n_unique(); c.count(); c.len(); c.null_count(); c.first(); c.last();
        c.quantile(0.3, "linear"); c.median(); c.skew(); c.kurtosis(); c.any_value(ignore_nulls=True);
        c.mode(keep="any"); c.is_in([1]); c.is_between(1, 3, "left"); c.clip(2); c.clip(None, 2); c.clip(2, 2);
        c.fill_null(0); c.fill_null(strategy="forward", limit=1); c.is_null(); c.is_unique(); c.is_duplicated();
        c.is_first_distinct(); c.cum_sum(reverse=True); c.cum_count(); c.diff(); c.shift(-1); c.drop_nulls();
        c.rank("dense", descending=True); c.rolling_mean(2, min_samples=1); c.rolling_std(3, min_samples=2);
        c.ewm_mean(com=1); c.replace_strict({1: "x", 3: "y"}); c.replace_strict([1], [5], default=0);
        c.is_close(3.0); c.filter(c > 1); c.bin_intervals([2], labels=["low", "high"])""",
    "x": "c.round(0); c.abs().sqrt(); c.floor(); c.exp(); c.abs().log(2); c.is_nan(); c.is_finite(); c.fill_nan(0)",
    "b": "~c; c & True; (False | c).alias('b'); c.any(); c.all()",
    "g": "c.cast(nw.Enum(['q', 'p'])); c.cast(nw.Categorical)",
    "s": """c.str.len_chars(); c.str.replace("a", "_"); c.str.replace("a", "_", n=-1); c.str.replace_all("-", "", literal=True);
        c.str.strip_chars(); c.str.starts_with("1"); c.str.contains("a.b"); c.str.head(2); c.str.tail(2); c.str.split("a");
        c.str.to_uppercase(); c.str.zfill(4); c.str.pad_start(5, "*")""",
    "t": """c.dt.date(); c.dt.weekday(); c.dt.millisecond(); c.dt.to_string("%Y-%m-%d").str.to_date("%Y-%m-%d");
        c.dt.replace_time_zone("Asia/Tokyo").dt.convert_time_zone("UTC"); c.dt.timestamp("ms"); c.dt.truncate("1mo");
        c.dt.offset_by("1y"); (c - c.min()).dt.total_minutes(); c.cast(nw.Datetime("ms"))""",
    "l": "c.list.len(); c.list.contains(1); c.list.sum(); c.list.sort(descending=True); c.list.unique(maintain_order=True)",
    "r": "c.struct.field('u')",
}

# On a frame `f`, eager and lazy.
FRAME_CALLS = """f.select("a", "x"); f.select(nw.all().null_count()); f.select(nw.nth(0, 2), nw.len()); f.select(nw.exclude("l", "r"));
    f.select(ncs.numeric() - ncs.matches("a")); f.select(~ncs.by_dtype(nw.Datetime, nw.String)); f.select(ncs.datetime() | ncs.boolean());
    f.select(nw.col("a", "x").name.suffix("!")); f.with_columns(k=nw.lit(1, nw.Int8), m=nw.col("x") - nw.col("x").mean());
    f.select(nw.when(nw.col("b")).then("a").otherwise(0)); f.select(nw.when(nw.col("b")).then("x"));
    f.select(nw.sum_horizontal("a", "x"), m=nw.max_horizontal("a", "i"), c=nw.coalesce("a", "i"));
    f.select(nw.all_horizontal("b", nw.col("a") > 0, ignore_nulls=True), o=nw.any_horizontal("b", ignore_nulls=False));
    f.select(nw.concat_str("g", "s", separator="-", ignore_nulls=True)); f.select(nw.struct("a", "g")); f.select(nw.corr("a", "x"));
    f.select(nw.col("a").sum().over("g"), c=nw.col("a").cum_sum().over(order_by="i"), d=nw.col("x").shift(1).over("g", order_by="i"));
    f.select(nw.col("x").last(order_by="i")); f.filter(nw.col("a") > 1, g="p"); f.drop_nulls("a"); f.drop("a", "z", strict=False);
    f.rename({"a": "A"}).head(2); f.sort("g", "i", descending=[True, False], nulls_last=True); f.top_k(2, by="i", reverse=True).sort("i");
    f.unique("g", keep="first", order_by="i").sort("i"); f.with_row_index("n", order_by="i"); f.cast({"a": nw.Float32});
    f.group_by("g").agg(nw.col("a", "x").sum(), nw.len()).sort("g"); f.group_by("g", drop_null_keys=True).agg(nw.col("x").max()).sort("g");
    f.group_by(nw.col("i") % 2).agg(nw.col("x").mean()).sort("i"); f.join(f.select("g", "i"), on="g", how="left").sort("i", "i_right");
    f.join(f.select("a"), left_on="i", right_on="a", how="full").sort("i", "a_right"); f.join(f, left_on="i", right_on="a", how="anti").sort("i");
    f.select("i").join(f.select("g"), how="cross").sort("i", "g"); f.unpivot(["a", "x"], index="i").sort("i", "variable"); f.explode("l");
    nw.concat([f, f]); nw.concat([f.select("a"), f.select("x")], how="diagonal"); f.collect_schema(); f.columns"""

EAGER_CALLS = """f.shape; len(f); f.row(1); f.rows(named=True); list(f.iter_rows()); f.item(0, "a"); f[1:3]; f[[0, 2], "a":"g"];
    f[1]; f[:, [0, 1]]; f[f["i"]]; f["a"][::2]; f["a"][0]; 3 in f["a"]; list(f["g"]); f.to_dict(as_series=False); f.to_dict()["a"];
    [c.name for c in f.iter_columns()]; f.null_count(); f.select("g").is_unique(); f.tail(1); f.clone(); f.filter([True, False] * 2);
    f.with_row_index(); f.with_columns(n=f["i"] * 2); f.select("i", "x").to_numpy().shape; f.to_arrow().num_rows; f.to_pandas().shape;
    f["x"].to_pandas().name; f["i"].to_numpy().tolist(); f.select("a", "g").write_csv();
    f.drop_nulls("g").pivot("g", index="i", values="x"); sorted((k, len(v)) for k, v in f.group_by("g", drop_null_keys=True));
    f["a"].value_counts(sort=True).head(1); f["a"].unique(maintain_order=True); f["i"].sort(descending=True); f["i"].arg_max();
    f["a"].scatter([0], [9]); f["a"].zip_with(f["i"] > 1, f["i"]); f["g"].drop_nulls().to_dummies(); f["i"].hist([0, 1, 3]);
    f["i"].hist(bin_count=2, include_breakpoint=False); f["i"].is_sorted(); f["i"].is_in(f["a"]); len(f.sample(2, seed=1));
    f["g"].cast(nw.Enum(["q", "p"])).cat.get_categories(); f.lazy().collect("pyarrow").to_native().num_rows;
    nw.from_dict({"k": f["a"]}, {"k": nw.Int8}, backend=backend); nw.from_dicts([{"k": 1}], backend=backend);
    nw.from_numpy(f.select("i").to_numpy(), backend=backend); nw.from_arrow(f.to_arrow(), backend=backend);
    nw.new_series("n", [1], nw.UInt8, backend=backend)"""


def calls(text):
    return [call.strip() for call in text.split(";")]


def compare(call, names):
    """Evaluates the call on both back ends, with the names that `names` makes of a frame."""
    results = []
    for library in (pl, polars):
        frame = nw.from_native(library.DataFrame(DATA))
        result = eval(call, {"nw": nw, "ncs": ncs, "backend": library.__name__, **names(frame)})
        result = frame.select(result) if isinstance(result, nw.Expr) else result
        result = result.collect() if isinstance(result, nw.LazyFrame) else result
        result = result.to_frame() if isinstance(result, nw.Series) else result
        if isinstance(result, nw.DataFrame):
            assert isinstance(result.to_native(), library.DataFrame)
        results.append(result)
    ours, theirs = results
    if isinstance(theirs, nw.DataFrame):
        assert ours.schema == theirs.schema
        assert_frame_equal(ours.to_native(), pl.DataFrame(theirs.to_native()))
    else:
        assert ours == (pytest.approx(theirs) if isinstance(theirs, float) else theirs)


@pytest.mark.parametrize(
    ("name", "call"), [(n, c) for n, text in COLUMN_CALLS.items() for c in calls(text)]
)
def test_expressions_and_series(name, call):
    compare(call, lambda _: {"c": nw.col(name)})
    compare(call, lambda frame: {"c": frame[name]})


@pytest.mark.parametrize("call", calls(FRAME_CALLS))
def test_eager_and_lazy_frames(call):
    compare(call, lambda frame: {"f": frame})
    compare(call, lambda frame: {"f": frame.lazy()})


@pytest.mark.parametrize("call", calls(EAGER_CALLS))
def test_eager_frames(call):
    compare(call, lambda frame: {"f": frame})


@pytest.mark.parametrize("api", [nw, narwhals.stable.v1, narwhals.stable.v2])
def test_native_objects_come_back(api, tmp_path):
    @api.narwhalify
    def total(frame):
        assert frame.collect_schema()["t"] == api.Datetime("us")
        return frame.select(api.col("a").sum())

    assert total(pl.DataFrame(DATA)).item() == total(pl.LazyFrame(DATA)).collect().item() == 7
    assert api.get_native_namespace(pl.DataFrame(DATA)) is pl
    api.from_native(pl.LazyFrame(DATA)).sink_parquet(tmp_path / "a.parquet")
    assert isinstance(
        api.scan_parquet(tmp_path / "a.parquet", backend="frazil").to_native(), pl.LazyFrame
    )
    with pytest.raises(nw.exceptions.ColumnNotFoundError):
        total(pl.DataFrame(DATA).drop("a"))


def test_altair_takes_a_frame_as_it_is():
    import altair

    chart = altair.Chart(pl.DataFrame(DATA).select("i", "t")).mark_line().encode(x="t", y="i")
    assert chart.to_dict()["encoding"]["x"]["type"] == "temporal"


def test_to_polars_names_the_way_that_needs_no_import():
    frame = nw.from_native(pl.DataFrame({"a": [1]}))
    for wrapped in (frame, frame["a"]):
        with pytest.raises(NotImplementedError, match="to_native"):
            wrapped.to_polars()
