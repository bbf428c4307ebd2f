"""Random statements agree with DuckDB."""

import pytest
from random_sql import faults_among

SEEDS_IN_A_TEST = 100


@pytest.mark.parametrize("first", range(0, 400, SEEDS_IN_A_TEST))
def test_random_statements_agree_with_duckdb(first):
    faults, unanswered = faults_among(range(first, first + SEEDS_IN_A_TEST))
    assert not faults, min(faults, key=len)
    assert unanswered < SEEDS_IN_A_TEST // 4
