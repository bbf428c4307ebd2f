"""The log of tasks, and the estimate for many cores that the benchmarks make from it."""

import pytest

import frazil as pl
from bench.cores import Task, time_on
from frazil import _core

pytestmark = pytest.mark.once

SECOND = 10**9


def seconds(cores, log):
    return round(time_on(cores, log) / SECOND, 2)


def test_tasks_share_the_cores_and_wait_for_a_lock():
    root = Task(SECOND, {}, [(64, list(range(1, 9)))])
    free = [root, *[Task(2 * SECOND, {}, [])] * 8]
    assert [seconds(cores, free) for cores in (1, 3, 8, 64)] == [17, 7, 3, 3]
    locked = [root, *[Task(2 * SECOND, {1: SECOND}, [])] * 8]
    assert seconds(64, locked) == 9


def test_the_log_of_a_query_is_one_tree():
    rows = pl.select(n=pl.int_range(2_000_000))
    with pl.Config(max_threads=8):
        _core.start_task_log()
        groups = rows.group_by(pl.col("n") % 1000).len()
        log = [Task(*task) for task in _core.finish_task_log()]
    assert groups.height == 1000
    children = [number for task in log for _, tasks in task.loops for number in tasks]
    assert len(log) > 8
    assert sorted(children) == list(range(1, len(log)))
