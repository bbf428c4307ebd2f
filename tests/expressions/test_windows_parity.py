"""Aggregations, and functions that read other rows, compared with Polars."""

import pytest
from expression_parity import assert_parity, cases

AGGREGATIONS = r"""
[v.sum() for v in (i, u, f, m, b, w)] ;; [v.mean() for v in (i, f, m, b, d, w)] ;; i.median()
x.std()
[v.max() for v in (i, f, s, e, cat, b, z, l)] ;; [v.first() for v in (i, s, l, r)]
x.last(ignore_nulls=True)
[v.n_unique() for v in (i, f, s, l)] ;; b.any() ;; b.all(ignore_nulls=False) ;; i.null_count()
i.implode()
[v.product() for v in (i, u, x, b)] ;; f.nan_max() ;; x.nan_min() ;; u.bitwise_and()
j.bitwise_xor()
[i.quantile(0.3, how).alias(how) for how in ("nearest", "lower", "higher", "midpoint", "linear", "equiprobable")]
f.quantile(0.5) ;; t.quantile(0.5) ;; b.bitwise_or()
[v.arg_max() for v in (i, f, p, b, e)] ;; [v.arg_min() for v in (i, f, s, d)] ;; s.max_by(y)
k.min_by(x)
y.skew() ;; y.skew(bias=False) ;; y.kurtosis() ;; y.kurtosis(fisher=False, bias=False)
u.entropy(2)
y.entropy(normalize=False) ;; pl.corr(y, k) ;; pl.corr(x, k, method="spearman") ;; pl.cov(i, y)
i.dot(y)
i.index_of(3) ;; i.index_of(None) ;; k.is_sorted() ;; (-k).is_sorted(descending=None)
i.get(9, null_on_oob=True)
"""

NEIGHBOURS = r"""
[v.shift() for v in (i, s, l, r)] ;; i.shift(-2, fill_value=0) ;; i.shift(99)
x.shift(1, fill_value=y.max())
[v.diff() for v in (i, u, x, d, t, h, m)] ;; i.diff(-1) ;; k.diff(2, "drop") ;; i.pct_change()
f.pct_change(2)
[x.fill_null(strategy=how).alias(how) for how in ("forward", "backward", "min", "mean", "zero", "one")]
x.forward_fill(1) ;; s.backward_fill() ;; i.fill_null(strategy="mean")
s.fill_null(strategy="zero")
[v.interpolate() for v in (i, x, d, t, m)] ;; x.interpolate("nearest") ;; x.interpolate_by(y)
y.peak_max() ;; y.peak_min() ;; i.peak_max() ;; (-y).peak_max() ;; (-y).peak_min() ;; b.rle()
x.rle_id()
[v.cum_sum() for v in (i, u, f, m, b, w)] ;; x.cum_sum(reverse=True) ;; j.cum_prod()
i.cum_count(reverse=True)
[v.cum_max() for v in (i, f, s, b, d)] ;; f.cum_min(reverse=True)
k.cumulative_eval(el.sum() - el.first())
"""

ROWS = r"""
i.slice(1, 2) ;; i.slice(-2) ;; s.head(2) ;; s.tail(2) ;; i.head(pl.len() // 2) ;; i.tail(0)
i.gather_every(2, 1)
i.gather([0, -1, 5], null_on_oob=True) ;; i.gather(y.arg_sort()) ;; i.filter(b) ;; f.drop_nans()
f.drop_nulls()
i.append(x) ;; i.extend_constant(1, 2) ;; b.arg_true() ;; i.reverse()
f.sort(descending=True, nulls_last=True)
i.sort_by(y) ;; k.sort_by(b, y, descending=[True, False], nulls_last=True) ;; s.arg_sort()
pl.arg_sort_by(b, y)
i.top_k(2).sort() ;; x.bottom_k(2).sort() ;; k.top_k_by(y, 2).sort()
k.bottom_k_by([g, y], 2, reverse=[True, False]).sort()
[i.rank(how).alias(how) for how in ("average", "min", "max", "dense", "ordinal")]
f.rank(descending=True) ;; s.rank() ;; l.rank()
[v.is_unique() for v in (i, f, s)] ;; i.is_duplicated() ;; l.is_first_distinct()
b.is_last_distinct()
i.unique(maintain_order=True) ;; i.arg_unique() ;; i.unique_counts() ;; i.mode().sort()
b.value_counts().sort()
g.value_counts(sort=True, normalize=True, name="share") ;; k.search_sorted(y)
pl.int_range(pl.len()) ;; pl.repeat("a", pl.len()) ;; pl.row_index()
"""

ROLLING = r"""
[v.rolling_sum(2) for v in (i, u, x, f, b)] ;; x.rolling_mean(3, min_samples=1)
y.rolling_mean(4, center=True)
[v.rolling_max(3, min_samples=1) for v in (i, f, d)] ;; x.rolling_min(3, min_samples=2, center=True)
y.rolling_std(3) ;; x.rolling_var(4, min_samples=1) ;; y.rolling_var(2, ddof=0) ;; y.rolling_skew(3)
y.rolling_kurtosis(4)
i.rolling_median(3, min_samples=1) ;; y.rolling_quantile(0.3, "linear", 4)
y.rolling_quantile(0.6, window_size=3)
y.rolling_sum(2, [0.25, 2]) ;; k.rolling_mean(3, [1, 2, 3], min_samples=1)
y.rolling_max(2, [3, 1]) ;; y.rolling_var(3, [1, 2, 3])
y.rolling_median(3, [1, 2, 3]) ;; y.rolling_quantile(0.25, "linear", 4, [0.2, 0.4, 0.4, 0.2])
g.rolling_rank(3) ;; i.rolling_rank(3, "dense", min_samples=1)
pl.rolling_corr(y, k, window_size=3) ;; pl.rolling_cov(y, k, window_size=3)
i.rolling_sum_by(k, "3i") ;; x.rolling_mean_by(k, "2i", closed="both")
y.rolling_max_by(k, "3i", closed="left")
y.rolling_std_by(k.cast(pl.Date), "1w") ;; y.rolling_median_by(u.fill_null(9).cast(pl.Int32), "5i")
y.rolling_rank_by(k, "4i")
x.ewm_mean(alpha=0.3) ;; x.ewm_mean(span=3, adjust=False)
x.ewm_mean(com=1, ignore_nulls=True, min_samples=2)
x.ewm_var(half_life=2) ;; y.ewm_std(alpha=0.4, adjust=False) ;; x.ewm_var(alpha=0.4, bias=True)
x.ewm_sum(alpha=0.5)
x.ewm_mean_by(k, half_life="2i") ;; x.ewm_sum_by(k.cast(pl.Date), half_life="3d")
"""

OVER = r"""
i.sum().over(g) ;; i.cum_sum().over(g, order_by=y) ;; s.shift().over(g, b) ;; y.rank().over(g)
pl.row_index().over(g)
i.sort().over(g, mapping_strategy="join") ;; y.rolling_mean(2).over(g)
x.fill_null(strategy="forward").over(g)
y.sum().rolling(k, period="3i")
(y - i.mean()).rolling("k", period="2i", offset="0i", closed="left")
pl.len().rolling(k, period="2i")
pl.int_range(5, 0, -2, dtype=pl.Int8) ;; pl.int_ranges(j, 3)
pl.linear_space(0, 1, 4, closed="left") ;; pl.linear_spaces(0, y, 3)
x.quantile([0.1, 0.9], "linear") ;; k.search_sorted(4, "right") ;; i.sort().search_sorted(3, "left")
pl.ones(2, pl.Int8) ;; pl.zeros(2) ;; k.reshape((-1, 2)) ;; k.reshape((2, 2, 2))
a.drop_nulls().reshape((-1,))
k.shuffle(1).sort() ;; k.sample(fraction=1.0, shuffle=False)
k.sample(20, with_replacement=True).len() ;; k.approx_n_unique()
"""

REFUSED = r"""
s.cum_sum() ;; s.diff() ;; i.gather([8]) ;; i.get(-9) ;; i.item() ;; i.shift(None) ;; i.quantile(2)
i.sample(9)
y.rolling_sum(2, min_samples=3) ;; y.ewm_mean() ;; y.ewm_mean(alpha=2) ;; i.rank("best")
y.rolling_sum_by(k, "1d")
k.reshape((3, -1)) ;; pl.int_range(0, 5, 0) ;; i.sort_by(y.head(2))
i.sort_by(y, descending=[True, False])
"""


@pytest.mark.parametrize("source", cases(AGGREGATIONS))
def test_aggregations(source):
    assert_parity(source, "select", "agg", "empty")


@pytest.mark.parametrize("source", cases(NEIGHBOURS))
def test_neighbours(source):
    assert_parity(source, "select", "agg", "empty")


@pytest.mark.parametrize("source", cases(ROWS))
def test_rows(source):
    assert_parity(source, "select", "agg", "empty")


@pytest.mark.parametrize("source", cases(ROLLING))
def test_rolling(source):
    assert_parity(source, "select", "agg")


@pytest.mark.parametrize("source", cases(OVER))
def test_over(source):
    assert_parity(source)


@pytest.mark.parametrize("source", cases(REFUSED))
def test_refused(source):
    assert_parity(source)
