"""Random queries give Polars' answer, whatever the settings."""

import functools

import polars
import pytest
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
