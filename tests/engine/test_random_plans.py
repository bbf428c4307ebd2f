"""Random queries give Polars' answer, whatever the settings."""

import functools

import polars
import pytest
from hunt import report
from random_plans import answer, build, random_query

import frazil

pytestmark = pytest.mark.once


@functools.cache
def expected(seed):
    query = build(polars, random_query(seed))
    return answer(query.collect(engine="in-memory", optimizations=polars.QueryOptFlags.none()))


@pytest.mark.parametrize("first_seed", range(0, 300, 50))
def test_random_plans_agree_with_polars(mode, first_seed):
    for seed in range(first_seed, first_seed + 50):
        source = random_query(seed)
        assert answer(build(frazil, source).collect()) == expected(seed), f"{seed=}\n{source}"


@pytest.mark.parametrize("first_seed", range(0, 300, 100))
def test_plans_over_many_types_have_one_answer(first_seed):
    assert [*filter(None, map(report, range(first_seed, first_seed + 100)))] == []
