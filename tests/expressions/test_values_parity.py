"""Arithmetic, casts and other functions of each value, compared with Polars."""

import pytest
from expression_parity import assert_parity, cases

ARITHMETIC = r"""
i + j ;; j + 100 ;; u - j ;; j * 1000 ;; i / j ;; i // j ;; i % j ;; x // y ;; x % -2 ;; f * 2
f + i
m + m ;; m * 3 ;; m - 1 ;; m + x ;; b + b ;; s + p ;; -j ;; j**2 ;; y**j ;; 2**k ;; i.abs()
i == j ;; f >= f ;; f.eq_missing(None) ;; s < p ;; e > "mid" ;; cat < "z" ;; m > 1.25 ;; l == n
r == r
b & (i > 0) ;; b | (i > 0) ;; b ^ True ;; ~b ;; u & 6 ;; i.is_between(0, 3, "left")
i.is_in([3, None]) ;; i.is_in([3, None], nulls_equal=True) ;; i.is_in(l) ;; e.is_in(["lo"])
s.is_in([""])
pl.when(b).then(i).otherwise(x) ;; pl.when(b).then(1).when(i > 0).then(j) ;; pl.coalesce(x, i, 0)
i.fill_null(0.5) ;; f.fill_nan(None) ;; e.fill_null("hi") ;; l.fill_null([0]) ;; f.is_finite()
i.truncdiv(j) ;; x.truncdiv(-0.4) ;; [v.sign() for v in (i, u, f, m)] ;; i.clip(0, 5)
f.clip(-1, 2)
i.clip(j) ;; x.clip(upper_bound=y) ;; d.clip(date(2000, 1, 1)) ;; x.round(1) ;; m.round(1)
f.floor()
x.truncate(1) ;; m.truncate(1) ;; [v.round_sig_figs(1) for v in (i, x, m)]
x.is_close(y, abs_tol=1)
[v.log() for v in (i, f, m)] ;; y.log(2) ;; y.log(k) ;; u.log10() ;; x.log1p() ;; f.exp()
k.x_log_y(i)
x.sin() ;; x.cot() ;; x.arccos() ;; i.arcsinh() ;; x.cbrt() ;; x.erf() ;; i.degrees()
pl.arctan2(x, i)
pl.max_horizontal(i, f) ;; pl.min_horizontal(f, x, 1) ;; pl.max_horizontal(s, p)
pl.sum_horizontal(i, b, j)
pl.mean_horizontal(i, x) ;; pl.mean_horizontal(i, j, ignore_nulls=False)
pl.cum_sum_horizontal(k, y)
pl.cum_reduce(lambda v, w: v + w, [i, k]) ;; pl.any_horizontal(b, i > 0)
pl.all_horizontal(b, i > 0)
"""

CONVERSIONS = r"""
[v.cast(pl.String) for v in (i, x, f, m, b, d, t, z, e)] ;; i.cast(pl.UInt8, strict=False)
f.cast(pl.Int8, strict=False) ;; i.cast(pl.UInt8, wrap_numerical=True) ;; x.cast(pl.Decimal(5, 1))
m.cast(pl.Int64) ;; t.cast(pl.Date) ;; z.cast(pl.Date) ;; z.cast(pl.Time)
d.cast(pl.Datetime("ms"))
l.cast(pl.List(pl.Float32)) ;; a.cast(pl.List(pl.Int8)) ;; i.cast(pl.dtype_of("f"))
i.cast(pl.Boolean)
[v.to_physical() for v in (d, m, w)] ;; j.reinterpret(signed=False) ;; y.reinterpret(dtype=pl.Int64)
j.bitwise_count_ones() ;; j.bitwise_leading_zeros() ;; i.bitwise_leading_ones()
u.bitwise_trailing_ones()
j.upper_bound() ;; f.lower_bound()
i.replace(3, 30) ;; i.replace({3: None, None: 0}) ;; s.replace(["", "x"], "none")
e.replace("lo", "hi")
i.replace_strict({3: "three"}, default="other") ;; i.replace_strict([3, 0], [1.5, 2.5], default=x)
g.replace_strict({1: 10, 2: 20, 3: 30}, return_dtype=pl.UInt8)
cat.replace_strict({"z": 1}, default=None)
b.replace_strict({True: "y", False: "n"}) ;; i.replace({}) ;; x.replace(1.5, nan)
i.replace(k.max(), 1)
x.cut([0, 1.5]) ;; i.cut([3, 0], labels=["a", "b", "c"], left_closed=True)
f.cut([1], include_breaks=True)
y.qcut(4) ;; y.qcut([0.3], labels=["a", "b"], include_breaks=True)
g.qcut(5, allow_duplicates=True)
y.hist(bin_count=3, include_category=True, include_breakpoint=True) ;; i.hist([0, 3, 9]) ;; k.hist()
i.bin_intervals([0, 3], labels=False, include_intervals=True)
y.bin_intervals(2, labels=["a", "b"])
i.bin_quantiles(3, labels=False, right_closed=True) ;; y.bin_quantiles([0.2, 0.6], labels=False)
i.bin_ranks(4, labels=False, include_intervals=True)
y.bin_ranks([0.3, 0.7], labels=False) ;; i.bin_intervals(4, labels=False, include_intervals=True)
"""

USER_FUNCTIONS = r"""
i.map_elements(lambda v: v * 2, pl.Int64) ;; s.map_elements(len) ;; l.map_elements(len, pl.Int64)
i.map_elements(str, pl.String, skip_nulls=False) ;; r.map_elements(lambda v: v["v"], pl.Int64)
i.map_batches(lambda v: v.cum_sum())
i.map_batches(lambda v: v.len(), pl.Int64, returns_scalar=True)
y.map_batches(lambda v: v.to_numpy() * 2, pl.self_dtype()) ;; np.sqrt(y) ;; np.maximum(y, k)
pl.map_batches([i, k], lambda v: v[0] + v[1], pl.Int64) ;; y.rolling_map(lambda v: v.max(), 2)
pl.fold(0, lambda v, w: v + w, [i, k]) ;; pl.reduce(lambda v, w: v * w, [i, y])
i.pipe_with_dtype(lambda v, t: v.alias(str(t)))
"""

REFUSED = r"""
s + 1 ;; s.abs() ;; s > 1 ;; i.cast(pl.UInt8) ;; s.cast(pl.Int64) ;; s.log() ;; s.clip(1)
u.clip(-1)
i.replace_strict({3: 1}) ;; i.replace([1, 1], [2, 3]) ;; i.replace([1, 2], [1, 2, 3])
i.replace(1, "x")
x.cut([1, 1]) ;; x.cut([1], labels=["a"]) ;; g.qcut(5) ;; i.map_elements(lambda v: 1 / 0, pl.Int64)
i.map_elements(str, pl.Int64) ;; i.map_batches(lambda v: v, pl.String)
"""


@pytest.mark.parametrize("source", cases(ARITHMETIC))
def test_arithmetic(source):
    assert_parity(source, "select", "empty")


@pytest.mark.parametrize("source", cases(CONVERSIONS))
def test_conversions(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(USER_FUNCTIONS))
def test_user_functions(source):
    assert_parity(source, "select", "agg")


@pytest.mark.parametrize("source", cases(REFUSED))
def test_refused(source):
    assert_parity(source)
