"""Warnings about expressions that work, but are probably not what was meant."""

import math
import warnings

import numpy as np
import pytest

import frazil as pl
from frazil.exceptions import ChronoFormatWarning, PolarsInefficientMapWarning

pytestmark = pytest.mark.once
FRAME = pl.DataFrame({"n": [1, 2, 4], "s": ["ab ", "c", "a"]})
NAMES = {1: "one", 2: "two", 4: "four"}


@pytest.mark.parametrize(
    ("column", "function"),
    [
        ("n", lambda v: (v + 1) * -v),
        ("n", lambda v: 3 - v % 2 == 2),
        ("n", lambda v: float(abs(v)) / math.sqrt(v)),
        ("n", lambda v: v not in (1, 2)),
        ("n", lambda v: NAMES[v]),
        ("n", str),
        ("n", np.sqrt),
        ("s", lambda v: v.strip().upper() + "!"),
        ("s", lambda v: v.startswith("a")),
    ],
)
def test_the_suggested_expression_does_what_the_function_does(column, function):
    with pytest.warns(PolarsInefficientMapWarning) as caught:
        pl.col(column).map_elements(function)
    assert caught[0].filename == __file__
    suggested = eval(str(caught[0].message).partition("  + ")[2])
    assert FRAME.select(suggested).to_series().to_list() == list(map(function, FRAME[column]))


@pytest.mark.parametrize(
    "function",
    [lambda v: v, lambda v: 1, lambda v: v["a"] + 1, lambda v: v if v else 0, lambda v: [v], len],
)
def test_nothing_is_suggested_for_other_functions(function):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pl.col("n").map_elements(function)


def test_other_warnings():
    with pytest.warns(UserWarning, match="Comparisons with None"):
        pl.col("n").eq(None)
    with pytest.warns(ChronoFormatWarning):
        pl.col("s").str.strptime(pl.Time, "%T.%f")
    with pytest.warns(DeprecationWarning, match="bin_intervals"):
        FRAME["n"].cut([2])
