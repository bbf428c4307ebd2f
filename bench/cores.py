"""How much faster more threads are: measured for two, and estimated for more than the machine has.

For an estimate, a job runs with that many threads on one core, while frazil logs each task's
processor time, the loop that it belongs to, and its time under each lock. The tasks are then dealt
out to that many cores. It leaves out what cores share, above all the memory's speed.
"""

import argparse
import heapq
import importlib
import os
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench import harness, jobs
from bench.tpch import data, queries, sessions

ESTIMATED_CORES = (16, 64)
# Assumed, for waking a loop's threads and hearing that they are done.
_NANOSECONDS_FOR_LOOP = 20_000
_SUITES = ("tpch", "tpch-in-memory", "h2o", "everyday")


class Task(NamedTuple):
    """Times are in nanoseconds. A loop is its most threads, and the numbers of its tasks."""

    time: int
    time_under_locks: dict[int, int]
    loops: list[tuple[int, list[int]]]


def time_on(cores: int, log: Sequence[Task], number: int = 0) -> float:
    """How long a task takes with its loops, each of which it waits for."""
    total: float = log[number].time
    for most_threads, tasks in log[number].loops:
        threads = max(1, min(cores, most_threads, len(tasks)))
        free_at = [0.0] * threads
        for task in tasks:
            heapq.heapreplace(free_at, free_at[0] + time_on(cores // threads, log, task))
        busiest_lock = max(_time_under_locks(log, tasks).values(), default=0)
        total += max(*free_at, busiest_lock) + (_NANOSECONDS_FOR_LOOP if threads > 1 else 0)
    return total


def _time_under_locks(log: Sequence[Task], tasks: Sequence[int]) -> Counter[int]:
    totals: Counter[int] = Counter()
    for task in tasks:
        totals.update(log[task].time_under_locks)
        for _, inner in log[task].loops:
            totals.update(_time_under_locks(log, inner))
    return totals


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--suites", nargs="+", choices=_SUITES, default=_SUITES)
    parser.add_argument("--scale", type=float, default=1.0, help="scale factor (default: 1)")
    parser.add_argument("--repeats", type=int, default=3, help="the best counts (default: 3)")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "data")
    parser.set_defaults(run=_run)


def _open(suite: str, root: Path, scale: float) -> tuple[harness.Session, list[str]]:
    if suite.startswith("tpch"):
        folder = data.prepare(root, scale, data.VARIANTS[0])
        session = sessions.open_session(harness.SUBJECT, folder, scale, suite != "tpch")
        return session, list(queries.QUERIES)
    own = jobs.Suite(f"bench.{suite}")
    return jobs.Session(harness.SUBJECT, own, own.prepare(root, scale)), list(own.jobs)


def _set_cores(cores: set[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


@contextmanager
def _on_one_core() -> Iterator[None]:
    """Threads on two cores would slow each other, and so seem to do more work."""
    cores = os.sched_getaffinity(0)
    _set_cores({min(cores)})
    try:
        yield
    finally:
        _set_cores(cores)


def _measured(run: Callable[[], object], _: int) -> float:
    start = time.perf_counter()
    result = run()
    seconds = time.perf_counter() - start
    del result
    return seconds


def _estimated(run: Callable[[], object], cores: int) -> float:
    core = importlib.import_module("frazil._core")
    with _on_one_core():
        core.start_task_log()
        result = run()
        log = [Task(*task) for task in core.finish_task_log()]
    del result
    return time_on(cores, log) / 1e9


def _best(
    seconds: Callable[[Callable[[], object], int], float],
    run: Callable[[], object],
    threads: int,
    repeats: int,
) -> float:
    with importlib.import_module("frazil").Config(max_threads=threads):
        run()
        return min(seconds(run, threads) for _ in range(repeats))


def _print(label: str, cells: Sequence[str]) -> None:
    print(f"{label:<28}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


def _run(arguments: argparse.Namespace) -> bool:
    _print(
        "times as fast as one thread",
        ["2, measured", *(f"{n}, estimated" for n in ESTIMATED_CORES)],
    )
    for suite in arguments.suites:
        session, names = _open(suite, arguments.data, arguments.scale)
        runs = [partial(session.run, name) for name in names]
        # These come first, since threads stay on one core for a while after an estimate.
        measured = [[_best(_measured, run, n, arguments.repeats) for n in (1, 2)] for run in runs]
        rows = []
        for name, run, (alone, two) in zip(names, runs, measured, strict=True):
            more = [_best(_estimated, run, n, arguments.repeats) for n in ESTIMATED_CORES]
            rows.append([alone / seconds for seconds in (two, *more)])
            _print(f"  {name}", [f"{speedup:.2f}" for speedup in rows[-1]])
        _print(
            suite,
            [f"{statistics.geometric_mean(column):.2f}" for column in zip(*rows, strict=True)],
        )
        del session, runs
    return True
