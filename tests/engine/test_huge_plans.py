"""Plans that programs build in loops neither overflow the stack nor stall."""

import os
import threading

import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

STEPS = 10_000


def on_small_stack(work):
    results = []
    # A sanitizer makes frames larger, and keeps its own state on each thread's stack.
    usual = threading.stack_size((8192 if "LD_PRELOAD" in os.environ else 512) * 1024)
    thread = threading.Thread(target=lambda: results.append(work()))
    thread.start()
    threading.stack_size(usual)
    thread.join()
    return results[0]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda q, i: q.with_columns(x=col("x") + 1), STEPS + 1),
        (lambda q, i: q.with_columns((col("x") + i).alias(f"c{i}")), 1),
        (lambda q, i: q.filter(col("x") > -i), 1),
        (lambda q, i: q.with_columns(x=col("x") + 1).filter(col("x") > 0), STEPS + 1),
        (lambda q, i: q.with_columns(x=col("x") + 1).head(5), STEPS + 1),
        (lambda q, i: q.sort("x"), 1),
        (lambda q, i: q.group_by("x").agg(), 1),
        (lambda q, i: q.join(pl.LazyFrame({"x": [1]}), on="x"), 1),
        (lambda q, i: q.with_columns(x=col("x") + col("x").count()), STEPS + 1),
        (lambda q, i: pl.concat([q, pl.LazyFrame({"x": [1]})]), STEPS + 1),
    ],
)
def test_a_long_chain_of_steps(step, expected):
    def work():
        query = pl.LazyFrame({"x": [1]})
        for i in range(STEPS):
            query = step(query, i)
        return query.collect()["x"].sum()

    assert on_small_stack(work) == expected


def test_a_sum_of_many_columns_built_in_a_loop():
    def work():
        total = pl.lit(0)
        for name in frame.columns[:5000]:
            total = total + col(name)
        return frame.lazy().select(total).collect().item(1, 0)

    frame = pl.DataFrame({f"c{i}": [i, 1] for i in range(STEPS)})
    assert on_small_stack(work) == 5000


def test_a_frame_of_many_columns():
    wide = pl.LazyFrame({f"c{i}": [i, 1] for i in range(STEPS)})
    query = wide.with_columns(pl.all() * 2).join(wide, on="c0").sort("c7").unique("c0")
    assert query.select(pl.all().sum()).collect().row(0)[STEPS - 1] == 2 * (STEPS - 1)


def test_a_concat_of_many_frames():
    frames = [pl.LazyFrame({"x": [i]}) for i in range(STEPS)]
    assert pl.concat(frames).collect()["x"].to_list() == list(range(STEPS))


def test_a_frame_that_doubles_at_each_step_is_planned_once():
    query = pl.LazyFrame({"x": [1]})
    for _ in range(200):
        query = pl.concat([query, query]).unique()
    assert query.collect().rows() == [(1,)]


def test_nesting_past_a_limit_is_refused():
    window = col("x")
    for _ in range(100):
        window = window.reverse().over("x")
    with pytest.raises(pl.exceptions.InvalidOperationError, match="at most 64 deep"):
        pl.LazyFrame({"x": [1]}).select(window).collect()
    dtype = pl.Int8
    for _ in range(200):
        dtype = pl.List(dtype)
    with pytest.raises(pl.exceptions.InvalidOperationError, match="128"):
        pl.Series([], dtype=dtype)
    inner = pl.element()
    with pytest.raises(pl.exceptions.InvalidOperationError, match="at most 256 deep"):
        for _ in range(300):
            inner = pl.element().implode().list.eval(inner)
