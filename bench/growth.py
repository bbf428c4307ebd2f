"""How each job's time grows when it is given ten times the rows, on one engine."""

import argparse
import importlib
import multiprocessing
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from bench import files, h2o, harness, jobs, sql_sessions
from bench.tpcds import inputs as tpcds
from bench.tpch import data, queries, sessions

_SUITES = ("tpch", "tpcds", "h2o", "everyday", "files")
_GROWTH = 10
_STEEP_GROWTH = 18
# Shorter jobs are mostly planning and noise, so they count as this long.
_LEAST_SECONDS = 0.002

_Runs = dict[str, Callable[[], object]]


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--suites", nargs="+", choices=_SUITES, default=_SUITES)
    parser.add_argument("--only", default="", help="a pattern that the jobs' names must have")
    parser.add_argument("--engine", choices=harness.ENGINES[:-1], default=harness.SUBJECT)
    parser.add_argument("--scale", type=float, default=1.0, help="the smaller one (default: 1)")
    parser.add_argument("--repeats", type=int, default=3, help="the best counts (default: 3)")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "data")
    parser.set_defaults(run=_run)


def _streamed_h2o(engine: str, root: Path, scale: float) -> _Runs:
    """From Parquet to batches that are dropped, since the larger tables do not fit in memory."""
    pl = importlib.import_module(engine.partition("-")[0])
    folder = jobs.Suite(h2o.__name__).prepare(root, scale)

    def run(job: jobs.Job) -> None:
        scans = {path.stem: pl.scan_parquet(path) for path in folder.glob("*.parquet")}
        job.query(pl, SimpleNamespace(**scans)).sink_batches(lambda _: None)

    return {name: partial(run, job) for name, job in h2o.JOBS.items()}


def _open(suite: str, engine: str, root: Path, scale: float, scratch: Path) -> _Runs:
    session: harness.Session
    if suite == "h2o":
        return _streamed_h2o(engine, root, scale)
    if suite == "tpch":
        session = sessions.open_session(engine, data.prepare(root, scale), scale)
        names = list(queries.QUERIES)
    elif suite == "tpcds":
        texts = tpcds.statements(root)
        session = sql_sessions.open_session(engine, tpcds.table_paths(root, scale), texts)
        names = list(texts)
    elif suite == "files":
        session = files.Session(engine, files.prepare_inputs(root, scale, files.JOBS), scratch)
        names = list(files.JOBS)
    else:
        own = jobs.Suite(f"bench.{suite}")
        session = jobs.Session(engine, own, own.prepare(root, scale))
        names = list(own.jobs)
    return {name: partial(session.run, name) for name in names}


def _seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = run()
    seconds = time.perf_counter() - start
    del result
    return seconds


def _time_suite(suite: str, scale: float, arguments: argparse.Namespace) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=arguments.data) as scratch:
        runs = _open(suite, arguments.engine, arguments.data, scale, Path(scratch))
        return {
            name: min(_seconds(run) for _ in range(arguments.repeats))
            for name, run in runs.items()
            if re.search(arguments.only, name)
        }


def _run(arguments: argparse.Namespace) -> bool:
    arguments.data.mkdir(parents=True, exist_ok=True)
    context = multiprocessing.get_context("spawn")
    print(f"{'ms':<24}{'smaller':>10}{'larger':>10}{'growth':>8}")
    for suite in arguments.suites:
        times = []
        for scale in (arguments.scale, arguments.scale * _GROWTH):
            with ProcessPoolExecutor(1, context) as pool:
                times.append(pool.submit(_time_suite, suite, scale, arguments).result())
        growths = {}
        for name, smaller in times[0].items():
            larger = times[1][name]
            growths[name] = larger / max(smaller, _LEAST_SECONDS)
            print(f"{name:<24}{smaller * 1000:10.1f}{larger * 1000:10.1f}{growths[name]:8.1f}")
        steep = [f"{name} {times:.0f}" for name, times in growths.items() if times > _STEEP_GROWTH]
        print(
            f"{suite}: median {statistics.median(growths.values() or [0]):.1f}; "
            f"above {_STEEP_GROWTH}: {', '.join(steep) or 'none'}\n",
            flush=True,
        )
    return True
