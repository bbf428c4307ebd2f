"""Rows of many columns, which are packed while they are dealt to partitions."""

import pytest

import frazil as pl
from frazil import col
from frazil.testing import assert_frame_equal
from sample_columns import TYPES, sample

pytestmark = pytest.mark.once

QUERIES = {
    "groups": lambda rows: rows.group_by("key", maintain_order=True).last(),
    "ascending groups": lambda rows: rows.group_by(col("row") // 7, maintain_order=True).last(),
    "lists": lambda rows: rows.group_by("key", maintain_order=True).agg(pl.all()),
    "over": lambda rows: rows.select(pl.all().shift().over("key")),
    "join": lambda rows: rows.join(rows, left_on="key", right_on="row").sort("row"),
}


@pytest.mark.parametrize("name", QUERIES)
def test_every_type_survives_partitioning(name):
    samples = pl.DataFrame([sample(pl, source, source) for source in TYPES])
    rows = (
        samples[[i * i % 5 if i % 2 else i % 5 for i in range(300)]]
        .with_row_index("row")
        .with_columns(key=col("row") * 7 % 41)
    )
    query = QUERIES[name](rows.lazy())
    expected = query.collect()
    with pl.Config(force_spill=True, streaming_chunk_size=16):
        assert_frame_equal(query.collect(), expected)


def test_ascending_groups_of_many_columns_fit_a_small_limit():
    rows = pl.LazyFrame().select(n=pl.int_range(24_000))
    wide = rows.with_columns((col("n") + i).alias(f"c{i}") for i in range(300))
    totals = (
        wide.group_by(pair=col("n") // 2)
        .last()
        .select(col("c299").sum(), col("^c.*$").min().name.suffix("_"))
    )
    assert totals.collect(memory_limit="24MB")["c299"].item() == 12_000**2 + 299 * 12_000


def test_reversing_many_columns_fits_a_small_limit():
    rows = pl.LazyFrame().select(n=pl.int_range(30_000))
    wide = rows.with_columns((col("n") + i).alias(f"c{i}") for i in range(500))
    firsts = wide.reverse().select(pl.all().first())
    assert firsts.collect(memory_limit="32MB").row(0) == (29_999, *range(29_999, 30_499))
