"""python -m bench cluster: TPC-H on one-core Ray nodes, beside the local engine on those cores."""

import argparse
import importlib
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bench.answers import Answer, difference
from bench.tpch.data import TABLES, VARIANTS, prepare
from bench.tpch.queries import QUERIES

_NODE_MEMORY = 4 * 10**9
_NODE_STORE = 2 * 10**9


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--scale", type=float, default=10.0, help="scale factor (default: 10)")
    parser.add_argument("--nodes", type=int, default=2, help="(default: 2)")
    parser.add_argument("--partitions", type=int, help="(default: one for each node)")
    parser.add_argument("--queries", nargs="+", choices=QUERIES, default=list(QUERIES), metavar="Q")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs (default: 3)")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "data")
    parser.set_defaults(run=_run)


def _seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _run(arguments: argparse.Namespace) -> bool:
    pl: Any = importlib.import_module("frazil")
    local_nodes = importlib.import_module("bench.nodes").local_nodes
    folder = prepare(arguments.data, arguments.scale, VARIANTS[0])
    tables = {table: pl.scan_parquet(folder / f"{table}.parquet") for table in TABLES}
    engine = pl.RayEngine(partitions=arguments.partitions)
    ratios, faults = [], []
    print(f"{'':<6}{'local ms':>10}{'ray ms':>10}{'ratio':>8}{'stages':>8}{'sent MB':>10}")
    with local_nodes(arguments.nodes, _NODE_MEMORY, _NODE_STORE):
        for name in arguments.queries:
            query = QUERIES[name](pl, SimpleNamespace(scale=arguments.scale, **tables))
            run_here = partial(query.collect, n_threads=arguments.nodes)
            expected = run_here()
            result, stages = query.profile(engine=engine)
            answers = (Answer(frame.columns, frame.rows()) for frame in (result, expected))
            if fault := difference(*answers):
                faults.append(f"{name}: {fault}")
            local = _seconds(run_here, arguments.repeats)
            remote = _seconds(partial(query.collect, engine=engine), arguments.repeats)
            ratios.append(remote / local)
            print(
                f"{name:<6}{local * 1e3:>10.0f}{remote * 1e3:>10.0f}{ratios[-1]:>8.2f}"
                f"{stages.height:>8}{stages['sent_bytes'].sum() / 1e6:>10.2f}",
                flush=True,
            )
    print(f"\nray / local: geometric mean {statistics.geometric_mean(ratios):.2f}")
    print("\n".join(faults) or "All answers agree.")
    return not faults
