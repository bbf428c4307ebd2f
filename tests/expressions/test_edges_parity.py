"""Arguments at the edge of what a function takes, and the class of error beyond it."""

import pickle
import random

import polars
import pytest
from expression_parity import FRAMES, assert_parity, cases

import frazil as pl

EDGES = r"""
pl.from_epoch("i") ;; pl.from_epoch(j, "d") ;; pl.from_epoch(x, "ms") ;; pl.from_epoch(u, "ns")
pl.from_epoch(f) ;; pl.lit(pl.from_epoch([1, 2], "us")) ;; pl.duration(seconds=f)
pl.datetime_range(datetime(2020, 1, 1), datetime(2020, 1, 1), "1ns") ;; pl.date_range(1, 3)
pl.date_range(date(2020, 1, 3), date(2020, 1, 1), "-1d") ;; pl.time_range(interval="1d")
pl.date_range(date(2020, 1, 1), date(2020, 1, 3), "-1d") ;; pl.datetime_range(z.min(), t.min())
z.dt.replace_time_zone("Europe/Berlin") ;; t.dt.convert_time_zone("utc") ;; t.dt.combine(1)
t.dt.convert_time_zone("-03:00") ;; t.dt.convert_time_zone(None) ;; t.dt.offset_by(1) ;; h + w
S(" 2020-01-02").str.to_date() ;; S("2020-01-02 03:04:05 UTC").str.to_datetime("%+")
S("2020").str.to_time("%Y") ;; S("2020-01-02 03").str.to_date("%F %H")
pl.lit(pl.Series(["2020-01-02T03:04:05+01:00"]).str.to_datetime())
pl.lit(pl.Series(["2020-01-02T03:04:05Z"]).str.strptime(pl.Datetime("ms")))
pl.lit(pl.Series(["1.50", "-12.3", "x"]).str.to_decimal())
s.str.slice(y, 2.0) ;; l.list.head(y) ;; l.list.get(y, null_on_oob=True) ;; s.str.contains(cat)
s.str.replace_all("a", i) ;; s.str.split(i) ;; s.str.splitn(",", -1) ;; x.round(-1) ;; x.std(-1)
x.rolling_sum(2.0) ;; x.shift(g) ;; x.index_of(y) ;; pl.repeat(g, 2) ;; pl.repeat(1, 2.0)
z.index_of(datetime(2024, 1, 31, tzinfo=timezone.utc)) ;; g.filter(i) ;; g.sort_by([]) ;; g.get([0])
g.sort_by("x", "y", descending=[True]) ;; g.top_k_by(["x", "y"], reverse=[True]) ;; pl.field("v")
pl.all_horizontal("^none$") ;; pl.sum_horizontal() ;; pl.struct() ;; pl.zeros(2, pl.Date)
pl.col("^k$", "g") ;; pl.col(pl.Datetime("us", "*")) ;; pl.col(pl.Series(["k", "g"]))
a.reshape((-1,)) ;; l.truncdiv(2) ;; l.list.to_struct([]) ;; a.arr.to_struct(["v"]) ;; r.struct[5]
r.struct.rename_fields(["a"]) ;; l.list.sample(2, with_replacement=True).list.len()
g.qcut(5, labels=list("abcde"), allow_duplicates=True) ;; x.cut([float("inf")]) ;; b.cut([0.5])
pl.struct(pl.list(pl.struct(key=g.cast(str), value="x")).list.to_map()).struct.json_encode()
S("true", "2").str.json_decode(pl.List(pl.Int8)) ;; j.map_elements(lambda v: v, pl.self_dtype())
y.sum().rolling(i.sort(), period="1i")
y.rolling_sum_by(i, "4i") ;; y.rolling_mean_by(t, "1y").over(g)
r.sort(descending=True) ;; l.sort(nulls_last=True) ;; l.list.eval(pl.lit(1)) ;; x.cut([1e20])
t.shift(1, fill_value=0)
s.str.zfill(20) ;; S("ﬁx ßa ǆa").str.to_titlecase() ;; s.str.extract_many(["a", None])
y.interpolate_by(f.fill_null(0)) ;; l.list.gather_every(1, u) ;; e.implode().list.set_union(["lo"])
pl.dtype_of("i") == pl.dtype_of("k") ;; l.list.concat([pl.Series([[1]] * 8), pl.Series([[2]] * 8)])
pl.fold(g, lambda a, b: 1 / 0, [k]) ;; y.rolling_map(lambda v: v.sum(), 3, [1, 2, 4], min_samples=1)
"""

JSON_PATHS = cases("""
$ ;; $.a[1:] ;; $.a[:1] ;; $.a[-2:] ;; $.a[2,0] ;; $.a[-1].b ;; $.a[9] ;; $..b ;; $['c d'] ;; $.*
$.a[?(@.b>1)].b ;; $.a[?(@.b=="x")] ;; $.a[?(@.b)] ;; a ;; $.a[
$.a[?(@.b>1 && @.b<2)]
""")


@pytest.mark.parametrize("source", cases(EDGES))
def test_edges(source):
    assert_parity(source)


@pytest.mark.once
@pytest.mark.parametrize("path", JSON_PATHS)
def test_json_paths(path):
    text = '{"a": [1, {"b": 2}, {"b": "x"}], "c d": "e"}'
    assert_parity(f"S({text!r}).str.json_path_match({path!r})")


@pytest.mark.once
def test_random_patterns_match_as_in_polars():
    draw = random.Random(6)
    pieces = r"""
    \b \b \B \w \w+ \W \s \d . (a|ñ) ß? [a-z&&[^a]] [\w--\d]+ (?i:[a-z--A]) [^\W\d]* (?m:^) $
    \x61{1,2}
    """
    texts = ["".join(draw.choices("añß1 \n—中_b", k=draw.randrange(9))) for _ in range(40)]
    for _ in range(15):
        pattern = "".join(draw.choices(pieces.split(), k=draw.randrange(1, 4)))
        ours, theirs = (
            module.Series(texts).str.replace_all(pattern, "<$0|$1>").to_list()
            for module in (pl, polars)
        )
        assert ours == theirs, pattern


@pytest.mark.once
@pytest.mark.parametrize(
    "expr",
    [
        pl.col("x").sum().over("g") + pl.lit(pl.Series(range(8))),
        pl.when(pl.col("b")).then(1).when(pl.col("e") == "hi").then(2.5),
        pl.col("l").list.eval(pl.element() * pl.col("g")).cast(pl.List(pl.Int8)),
        ~pl.selectors.numeric(),
    ],
    ids=str,
)
def test_expressions_survive_pickling(expr):
    restored = pickle.loads(pickle.dumps(expr))
    assert type(restored) is type(expr)
    assert restored.meta.eq(expr)
    assert FRAMES[pl].select(restored).equals(FRAMES[pl].select(expr))
