"""Holds a scan of a table against the rows that it should have."""

import pickle

from staged import collect_in_stages

import frazil as pl
from frazil.testing import assert_frame_equal


def check_scan(scan, expected, key="n"):
    """Also under slices, filters and joins on the integer `key`, in small batches and in tasks."""
    assert_frame_equal(scan.collect(), expected)
    n, height = pl.col(key), expected.height
    middle = expected[key].drop_nulls().median() or 0
    wanted = pl.LazyFrame({key: expected[key].gather_every(7).unique()})
    queries = [
        lambda rows: rows,
        lambda rows: rows.select(pl.len()),
        lambda rows: rows.head(5),
        lambda rows: rows.tail(height // 3),
        lambda rows: rows.slice(height // 3, height // 2),
        lambda rows: rows.with_row_index().filter(n % 3 == 0),
        lambda rows: rows.filter(n >= int(middle)).select(pl.last()),
        lambda rows: rows.filter(n.is_null()).select(pl.len()),
        lambda rows: rows.join(wanted, on=key, how="semi", maintain_order="left"),
    ]
    for batch_rows in (None, max(height // 100, 1)):
        with pl.Config(streaming_chunk_size=batch_rows):
            for query in queries:
                assert_frame_equal(query(scan).collect(), query(expected.lazy()).collect())
            assert_frame_equal(collect_in_stages(scan, 3), expected)
    assert_frame_equal(pickle.loads(pickle.dumps(scan)).collect(), expected)
    assert_frame_equal(scan.collect(optimizations=pl.QueryOptFlags.none()), expected)


def comparisons(column, values):
    """Every test of a column against each of some values."""
    x = pl.col(column)
    tests = [test for v in values for test in (x == v, x != v, x < v, x <= v, x > v, x >= v)]
    return [*tests, x.is_null(), x.is_not_null(), x.is_in(values[1:])]
