"""Casts, supertypes and literals, for every pair of types."""

import itertools

import pytest
from expression_parity import assert_parity, cases, outcome, polars

import frazil

NUMBERS = [
    "pl.lit(None)",
    "b",
    "j",
    "i",
    "u",
    "u.cast(pl.UInt64)",
    "i.cast(pl.Int128)",
    "f",
    "x",
    "m",
]
OTHERS = ["s", "raw", "d", "t", "z", "t.dt.cast_time_unit('ms')", "w", "h", "e", "cat", "l", "a"]
TARGETS = cases("""
pl.Null ;; pl.Boolean ;; pl.Int8 ;; pl.Int64 ;; pl.UInt32 ;; pl.Float32 ;; pl.Decimal(10, 1)
pl.Decimal ;; pl.Binary ;; pl.Date ;; pl.Datetime("ms") ;; pl.Datetime("us", "+01:00") ;; pl.Time
pl.Duration("ms") ;; pl.Categorical ;; pl.Enum(["lo", "z"]) ;; pl.List ;; pl.List(pl.String)
pl.Struct({"v": pl.Int8, "w": pl.String})
""")

LITERALS = """
l.cast(pl.List(pl.Int8)).fill_null([1]) ;; l.cast(pl.List(pl.Float32)).fill_null([1.5])
l.cast(pl.List(pl.Int8)).list.set_union([1]) ;; pl.concat_list(j, 1) ;; pl.concat_list(l, [1])
pl.lit(date(2020, 1, 2), pl.Datetime("ms", "Asia/Tokyo")) ;; d.fill_null(1) ;; l.fill_null(1)
pl.lit(datetime(2020, 1, 2, 3, tzinfo=timezone(timedelta(hours=9))), pl.Date)
pl.sum_horizontal(u, u) ;; pl.sum_horizontal(m) ;; pl.max_horizontal(i, s) ;; b / m ;; i & d
t.cast(pl.Int8, wrap_numerical=True) ;; t.cast(pl.Datetime("us", "nowhere")) ;; i.cast(pl.Unknown)
pl.when(b).then(1).otherwise(0) * u
pl.when(b).then(1).otherwise(0) * f ;; pl.when(b).then(1.5) * f
pl.mean_horizontal(f, 1)
pl.when(b).then(pl.lit(1) // 0).otherwise(1) ;; t + np.timedelta64(1, "D")
e.is_in([None]) ;; l.is_in([3, 1, 2]) ;; z.is_in([datetime(2020, 1, 1)]) ;; r + None ;; g & "k"
l.replace([3, 1, 2], [0]) ;; r.replace({"v": 1, "w": "a"}, None) ;; cat.replace(None, "z")
e.replace("no", "lo") ;; pl.lit(None, pl.Int8).replace_strict({}) ;; pl.lit(None).median()
"""


@pytest.mark.once
@pytest.mark.parametrize("target", TARGETS)
def test_casts(target):
    for value, strict in itertools.product(NUMBERS + OTHERS, (True, False)):
        source = f"{value}.cast({target}, strict={strict})"
        # Polars has a lenient cast to Null for some types only.
        if (target != "pl.Null" or strict) and outcome(polars, source, "select")[
            0
        ] != "PanicException":
            assert_parity(source)


@pytest.mark.once
@pytest.mark.parametrize("form", ["pl.coalesce({}, {})", "{}.append({})", "pl.concat_list({}, {})"])
def test_supertypes(form):
    for left, right in itertools.product(NUMBERS + OTHERS, repeat=2):
        # Polars starts a date in UTC whatever zone it meets, and cuts digits off times.
        if {left, right} not in ({"d", "z"}, {"t", "t.dt.cast_time_unit('ms')"}, {"h", "s"}):
            assert_parity(form.format(left, right))


@pytest.mark.parametrize("source", cases(LITERALS))
def test_literals_and_mixed_types(source):
    assert_parity(source)


def test_a_list_literal_that_does_not_fit_widens_the_column():
    lists = frazil.Series([[1], None], dtype=frazil.List(frazil.Int8))
    assert lists.fill_null([1000]).to_list() == [[1], [1000]]
    assert lists.fill_null([1.5]).to_list() == [[1.0], [1.5]]
