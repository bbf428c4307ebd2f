"""Corners where an operator's answer could come to depend on memory or on its way of working."""

import random
import subprocess
import sys
import threading

import polars
import pytest

import frazil as pl
from frazil import _core, col

pytestmark = pytest.mark.once

SORT_UNDER_LIMIT = """
import frazil as pl

for limit in (1, 10, 100):
    try:
        rows = pl.LazyFrame({"a": [3, 1, 2]}).sort("a").collect(memory_limit=limit).rows()
    except pl.exceptions.MemoryLimitError:
        continue
    assert rows == [(1,), (2,), (3,)]
"""


def test_a_sort_under_a_limit_of_a_few_bytes_does_not_end_the_process():
    assert subprocess.run([sys.executable, "-c", SORT_UNDER_LIMIT], check=False).returncode == 0


@pytest.mark.parametrize(
    "value",
    [
        pl.int_range(pl.len()),
        col("x").drop_nulls(),
        col("x").filter(col("x") >= 0).cum_sum(),
        col("x").gather(pl.int_range(pl.len())),
        col("x").head(1).item(),
    ],
    ids=str,
)
def test_an_ordered_window_of_a_long_group_goes_back_to_its_rows(value):
    chance = random.Random(1)
    frame = pl.DataFrame(
        {"g": [0, 0, 1] * 100, "x": range(300), "t": chance.sample(range(300), k=300)}
    )
    window = value.over("g", order_by="t").alias("result")
    with pl.Config(force_spill=False, streaming_chunk_size=16384):
        whole = frame.with_columns(window)
    with pl.Config(force_spill=True, streaming_chunk_size=3):
        assert frame.with_columns(window).rows() == whole.rows()


def test_rows_keep_their_order_within_groups_while_a_workers_share_changes():
    frame = pl.select(n=pl.int_range(200_000)).with_columns(g=col("n") % 2)
    query = frame.lazy().group_by("g").agg(col("n").diff().min())
    done = threading.Event()

    # Forced spilling shrinks the share at once, as another query's allocations would.
    def vary_share():
        while not done.is_set():
            _core.Config.set_force_spill(True)
            _core.Config.set_force_spill(False)

    with pl.Config(force_spill=False, streaming_chunk_size=64):
        thread = threading.Thread(target=vary_share)
        thread.start()
        try:
            steps = {step for _ in range(25) for step in query.collect(n_threads=1)["n"]}
        finally:
            done.set()
            thread.join()
    assert steps == {2}


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?x: a ) b",
        r"((?x) a ) b",
        r"(?P<name>(?x) a ) b",
        r"(?x) ( a ) \x20 b",
        r"(?x) (?-x:a ) b",
        r"(?-u:\w)\w",
        r"(?-u)\w(?u)\w",
        r"(?-u)(\w)\w",
        r"(?-u:a)\b",
        r"(?i:a)[[a-z]--B]",
    ],
)
def test_a_regex_flag_ends_with_its_group(pattern):
    texts = ["a b", "ab", "aé", "éa", "a", "aB"]
    expected = polars.Series(texts).str.contains(pattern).to_list()
    assert pl.Series(texts).str.contains(pattern).to_list() == expected


def test_enums_that_were_found_equal_still_differ_from_others():
    first, second, third = (pl.Series(["a"], dtype=pl.Enum(["a", "b"])) for _ in range(3))
    other = pl.Series(["a"], dtype=pl.Enum(["b", "a"]))
    assert pl.concat([first, second, third, first]).to_list() == ["a"] * 4
    with pytest.raises(pl.exceptions.SchemaError):
        pl.concat([second, other])


@pytest.mark.parametrize("keys", [1, 200, 1500])
def test_a_join_table_that_threads_build_keeps_its_rows_in_order(keys):
    values = [None if n % 11 == 0 else n * 7919 % keys for n in range(4000)]
    right = pl.LazyFrame({"k": values, "n": range(4000)})
    left = pl.LazyFrame({"k": [keys - 1, 0, keys // 2]})
    with pl.Config(streaming_chunk_size=8):
        joined = left.join(right, on="k", how="left", maintain_order="left_right").collect()
    wanted = left.collect()["k"]
    assert joined.rows() == [(k, n) for k in wanted for n, v in enumerate(values) if v == k]
