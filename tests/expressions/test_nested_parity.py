"""Lists, arrays, maps and structs; names and selectors, compared with Polars."""

import pytest
from expression_parity import assert_parity, cases

LISTS = r"""
l.list.len() ;; l.list.sum() ;; l.list.mean() ;; l.list.median() ;; l.list.min() ;; ls.list.max()
l.list.std()
l.list.arg_max() ;; l.list.n_unique() ;; l.list.first() ;; ls.list.last()
l.list.get(j, null_on_oob=True)
l.list.sort(descending=True) ;; l.list.reverse() ;; l.list.unique(maintain_order=True)
l.list.drop_nulls()
l.list.slice(1, 2) ;; l.list.slice(j) ;; l.list.head(2) ;; l.list.tail(k) ;; l.list.shift(j)
l.list.diff()
l.list.head(-1) ;; l.list.tail(-1) ;; l.list.head(j) ;; l.list.gather([0, -2], null_on_oob=True)
l.list.gather_every(2)
l.list.gather(n, null_on_oob=True) ;; l.list.contains(2) ;; l.list.contains(i)
l.list.contains(None, nulls_equal=False)
l.list.count_matches(2) ;; ls.list.join("-") ;; ls.list.join(p, ignore_nulls=False)
l.list.explode() ;; l.explode(empty_as_null=True)
l.list.set_union(n).list.sort() ;; l.list.set_intersection(n).list.sort()
l.list.set_difference([2]).list.sort()
l.list.set_symmetric_difference(n).list.sort() ;; l.list.concat(n) ;; l.list.concat([7, 8])
l.list.to_struct(["v", "w"])
l.list.eval(el * 2) ;; l.list.eval(el.rank()) ;; l.list.eval(el - el.mean())
l.list.eval(el.sum()) ;; l.list.eval(el + k)
l.list.agg(el.sum() + k) ;; l.list.agg(el.drop_nulls()) ;; l.list.filter(el > 1)
l.list.eval(el > 2).list.any()
ls.list.eval(el.str.split(" ").list.eval(el.str.len_chars()).list.sum())
l.list.sample(fraction=1.0).list.sort()
pl.concat_list(i, x) ;; pl.concat_list(l, 0) ;; pl.concat_list(a, a) ;; pl.list(l, n)
s.repeat_by(g) ;; l + 1 ;; 6 / l ;; l * i ;; l - l
"""

ARRAYS_AND_STRUCTS = r"""
a.arr.sum() ;; a.arr.len() ;; a.arr.get(-1) ;; a.arr.sort() ;; a.arr.shift() ;; a.arr.contains(5)
a.arr.to_list()
a.drop_nulls().arr.head(1, as_array=True) ;; a.arr.slice(-1) ;; a.arr.to_struct()
a.arr.eval(el.cum_sum()) ;; a.arr.explode()
a.arr.dot(a) ;; a * a ;; a + 0.5 ;; pl.concat_arr(a, i) ;; a.arr.to_list().list.to_array(2)
a.arr.agg(el.max())
pl.struct(i, s, flag=b) ;; pl.struct(cs.float()) ;; pl.struct(schema={"i": pl.Float32})
r.struct.field("w") ;; r.struct[0]
r.struct.unnest() ;; r.struct.field("w", "v").is_null() ;; r.struct.field("^v$").name.suffix("!")
r.struct.rename_fields(["a", "b"])
r.struct.with_fields(pl.field("v") + k, more=pl.field("w")) ;; r.struct.eval(pl.field("w"), one=1)
r.struct.drop(["v"])
pl.struct(i, x) * 2 ;; pl.struct(i, x) + pl.struct(k, y) ;; r.name.prefix_fields("_")
r.name.map_fields(str.upper)
pl.list(pl.struct(key=g, value=s), pl.struct(key=pl.lit(1, pl.Int64), value=p)).list.to_map().map.values()
pl.list(pl.struct(key=g, value=s)).list.to_map().map.get(1)
pl.list(pl.struct(key=g, value=s)).list.to_map().map.contains_key(2)
"""

NAMES = r"""
i.alias("a").name.keep() ;; pl.col("i", "j").name.map(str.upper) ;; raw.name.replace("[rw]", "_")
raw.name.strip_prefix("r")
(1 + i).name.to_uppercase() ;; cs.numeric() ;; cs.integer() - cs.by_name("g")
cs.float() | cs.first() ;; ~cs.nested() & cs.matches("a")
cs.by_name("y", "x") ;; cs.by_name("y", "x") & cs.float() ;; cs.by_name("y", "x", "g") - cs.first()
cs.temporal() ^ cs.by_index(-1, 0)
cs.datetime(time_zone="*") ;; cs.datetime("us", None) ;; cs.duration("ms") ;; cs.list(cs.string())
cs.array(width=2)
cs.string(include_categorical=True) ;; cs.starts_with("r", "c") ;; cs.ends_with("s")
cs.contains("a") ;; cs.exclude(cs.alpha())
pl.when(b).then(0).otherwise(cs.float()).name.keep() ;; cs.float() + 1 ;; cs.boolean() & b
cs.float().exclude("x") ;; pl.all().exclude(pl.Int64, pl.String) ;; cs.by_dtype(pl.List)
"""

REFUSED = r"""
i.list.len() ;; a.list.len() ;; l.arr.len() ;; l.list.get(1) ;; l.list.gather([1])
l.list.to_array(2) ;; l.list.join("")
l + l.list.head(1) ;; i.struct.field("v") ;; r.struct.field("none") ;; pl.struct(i, i)
a.arr.eval(el.sum()) ;; cs.by_name("none")
"""


@pytest.mark.parametrize("source", cases(LISTS))
def test_lists(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(ARRAYS_AND_STRUCTS))
def test_arrays_and_structs(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(NAMES))
def test_names(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(REFUSED))
def test_refused(source):
    assert_parity(source)
