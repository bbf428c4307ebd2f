"""What Polars refuses, what it allows at the edges, and the classes of its errors."""

import pytest
from parity import assert_parity, cases

import frazil as pl
from frazil import col

SETUP = """
import io
cs, col, lit = pl.selectors, pl.col, pl.lit
df = pl.DataFrame({"bay": ["a", "b", "a", "c"], "n": [6, 2, 9, 4], "m": [1, 3, 5, 2]})
lf, n = df.lazy(), df["n"]
pairs = pl.Series("p", [[1.0, 2.0], [3.0, 5.0]], dtype=pl.Array(pl.Float64, 2))
lists = pairs.arr.to_list()
days = pl.Series("d", [date(2030, 1, 1), date(2030, 1, 5)])
labels = df["bay"].cast(pl.Categorical)

def parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()

def assigned(key, value):
    (target := df.clone())[key] = value
    return target
"""

LENGTHS = """
df.select("bay", col("n").filter(col("n") > 8))
df.select(col("n").head(1), col("m").head(2))
df.select("bay", pl.Series("z", [1]))
df.with_columns(z=col("n").top_k(1))
df.with_columns(pl.Series("z", [1]))
df.select(col("n").head(1).over("bay"))
df.select("bay", col("n").filter(col("n") > 8).first(), z=col("m") + col("n").head(1))
lf.with_columns(pl.Series("z", [1])), df.filter(pl.Series([True])), df.filter(col("n").head(1) > 0)
df.head(1).with_columns(z=col("n").unique()), df.group_by(pl.Series("z", [1])).len()
pl.concat([pl.DataFrame(height=3), df], how="horizontal")
pl.concat([pl.LazyFrame(height=3), pl.LazyFrame(height=5)], how="horizontal_extend")
df.select(col("n").cumulative_eval(pl.element() + 1))
df.join(df, left_on=col("n").shift(), right_on="m")
df.join(df, left_on=col("n") - col("n").min(), right_on="m")
df.join(df, left_on=col("bay").replace({"a": "b"}), right_on="bay").height
df.filter(cs.integer() > 2)
df.remove(cs.integer() > 2)
df.filter(cs.float() > 2)
df.select(pl.format("{n}", "m"))
"""

ARGUMENTS = """
df.select(col("n") - "m", a=col("n") * "m", b="m" / col("n"), c=col("n") % "m", d=col("n") // "m")
n ** "n", n ** lit(2)
1 - cs.integer()
df.select(cs.integer() + cs.integer())
df.sort(cs.integer(), "bay", descending=[True, False]), df.top_k(2, by=["bay", cs.integer()], reverse=[True, False])
[part for _, part in df.group_by(cs.string(), maintain_order=True)]
df["bay"].str.extract_many(pl.Series(["a", "b"]))
df["bay"].str.contains_any([1])
lists.list.gather(pl.Series([0, 0]))
lists.list.to_struct("xy")
labels.cat.ends_with(1)
n.all()
n.index_of(2.5)
n.index_of("2")
n.reshape((2, -1)), n.reshape((1, -3, 2)), n.reshape((-2,))
n.rolling_sum(0), n.rolling_min(0), n.rolling_median(0), n.rolling_rank(0)
df.select(col("n").rolling_rank_by("m", "2i", closed="none"))
n.gather(np.zeros(0)), df[np.zeros(0)]
n.clear(2).cast(pl.Categorical), pl.select(lit(None, pl.String).cast(pl.Boolean))
pl.Series([b"", b"x"]).bin.reinterpret(dtype=pl.Array(pl.UInt8, 0))
pl.Series([(5000).to_bytes(8, "little")]).bin.reinterpret(dtype=pl.Time)
df.clear().select(col("n") + lit("x").cast(pl.Int8))
pairs.clear().arr.get(-3)
df.select(pl.element())
lists.first(), lists.last(), df["bay"].clip()
df[0, {"n"}]
assigned(["x", "y"], [[1, 2, 3]] * 4)
assigned((n > 4, "m"), 0)
df.remove("missing")
cs.array(cs.first())
cs.datetime("hours")
"""

CLASSES = """
pl.int_ranges(n, n.head(2), eager=True)
days + pl.Series([time(1), time(2)])
days > days.diff()
days.cast(pl.Datetime) < datetime(2030, 1, 1, tzinfo=UTC)
lists < 4
pairs * pairs.arr.head(1, as_array=True)
pairs.arr.dot([1.0, 2.0, 3.0])
lists.list.gather_every(0)
n.implode().cast(pl.List(pl.Enum(["a"])))
labels.scatter(1, 3)
df.unpivot(variable_name="v", value_name="v")
pl.DataFrame([(1,)] * 200 + [([1],)], orient="row")
lf.map_batches(lambda rows: rows.lazy()).collect()
df.group_by("bay").map_groups(lambda rows: 1)
"""

FILES = """
pl.scan_parquet([parquet(df), parquet(df.cast({"m": pl.String})), parquet(df.drop("m"))]).select("n")
pl.scan_parquet([parquet(df), parquet(df.cast({"m": pl.String}))]).filter(col("m") > 1).select("n")
pl.scan_parquet([parquet(df), parquet(df.drop("m"))]).select("m")
pl.scan_csv([b"a\\n1\\n", b"b,a\\n2,3\\n"], missing_columns="insert")
pl.scan_csv(b"a\\n1,2\\n3\\n", schema={"a": pl.Int8, "b": pl.Int8}, missing_columns="insert")
pl.read_csv(b"\\n\\ntitle\\nnote\\na\\n1\\n", skip_rows=2)
pl.read_csv(b"a_duplicated_0,a,a\\n1,2,3\\n")
pl.read_csv(b"a\\n1\\n", truncate_ragged_lines=False, extra_columns="ignore")
df.write_ndjson(file := io.BytesIO(), compression="zstd", compression_level=0); pl.read_ndjson(file.getvalue())
"""


@pytest.mark.parametrize("source", cases(LENGTHS + ARGUMENTS[1:] + CLASSES[1:] + FILES[1:]))
def test_as_polars_does(source):
    assert_parity(source, SETUP)


ROWS = pl.DataFrame({"bay": ["a", "b", "a"], "n": [6, 2, 9]})


def test_an_error_that_polars_has_two_classes_for_is_caught_by_both():
    for caught in (pl.exceptions.ComputeError, pl.exceptions.OutOfBoundsError):
        with pytest.raises(caught, match="out of bounds"):
            ROWS.group_by("bay").agg(col("n").get(1))
    for caught in (TypeError, ValueError):
        with pytest.raises(caught, match="`descending`"):
            col("n").rank(descending="yes")


def test_a_guarded_bad_constant_is_no_error():
    guarded = pl.when(col("n") < 0).then(pl.lit("x").cast(pl.Int8))
    assert ROWS.select(guarded).to_series().to_list() == [None] * 3


def test_an_ignored_or_slow_request_warns():
    with pytest.warns(UserWarning, match="coalesced"):
        ROWS.join(ROWS, on=col("n") * 2, coalesce=True)
    with pytest.warns(pl.exceptions.PolarsInefficientMapWarning, match=r"s \* 2"):
        ROWS["n"].map_elements(lambda n: n * 2)


@pytest.mark.parametrize("lazy", [False, True])
def test_parts_go_to_open_files_and_to_any_paths(tmp_path, lazy):
    published = []
    with open(tmp_path / "first", "wb") as file:
        targets = {"a": file, "b": tmp_path / "second"}
        parts = pl.PartitionBy(
            "", key="bay", file_path_provider=lambda part: targets[part.partition_keys.item()]
        )
        query = ROWS.lazy().sink_parquet(parts, lazy=lazy, sinked_paths_callback=published.append)
        if lazy:
            query.collect()
    assert pl.read_parquet(tmp_path / "first").rows() == [("a", 6), ("a", 9)]
    assert pl.read_parquet(tmp_path / "second").rows() == [("b", 2)]
    assert [part.path for part in published[0].paths] == [str(tmp_path / "second")]


def test_a_partition_key_needs_a_value_for_each_row(tmp_path):
    with pytest.raises(pl.exceptions.InvalidOperationError, match="each row"):
        ROWS.lazy().sink_csv(pl.PartitionBy(tmp_path, key=col("n").sum().alias("total")))


def test_help_on_a_series_method_speaks_of_series():
    import pydoc

    for method in (pl.Series.abs, ROWS["bay"].str.to_uppercase):
        text = pydoc.plain(pydoc.render_doc(method))
        assert "-> 'Series'" in text and "Expr" not in text


@pytest.mark.parametrize("method", ["head", "limit", "tail"])
def test_a_negative_count_of_lazy_rows_is_named_as_it_was_passed(method):
    with pytest.raises(ValueError, match="`n` cannot be negative, but is -1"):
        getattr(ROWS.lazy(), method)(-1)
