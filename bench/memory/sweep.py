"""python -m bench memory-sweep: every operator and function, on data of four times a small limit.

Each query runs in a process of its own, into a file. It holds if its peak is within the slack, its
answer is the one that it gives without a limit, and a second run stops promptly when asked.
"""

import argparse
import contextlib
import importlib
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bench.memory.shapes import SHAPES, write_table
from bench.memory.watched import watch

SLACK = 1.15
STOP_SECONDS = 0.2
_DATA_OVER_LIMIT = 4
_FAMILIES = {"operators": "bench.memory.operator_calls", "functions": "bench.memory.function_calls"}
_OPEN_ORDER = re.compile(r"JOIN(?!.*in order)|AGGREGATE.* BY ")


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--limit", type=int, default=64, help="in MB (default: 64)")
    parser.add_argument("--families", nargs="+", choices=_FAMILIES, default=list(_FAMILIES))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--only", default="", help="a pattern that the queries' names must have")
    parser.add_argument("--peaks-only", action="store_true", help="skip the other two checks")
    parser.add_argument("--data", type=Path, default=Path(__file__).parent.parent / "data")
    parser.set_defaults(run=_run)


def _table(root: Path, shape: str, limit: int) -> Path:
    path = root / f"sweep-{shape}-{limit}.parquet"
    if not path.exists():
        root.mkdir(parents=True, exist_ok=True)
        # In another process, since this one's memory would be every query's.
        writer = multiprocessing.get_context("spawn").Process(
            target=write_table, args=(path, shape, _DATA_OVER_LIMIT * limit)
        )
        writer.start()
        writer.join()
    return path


def _sink(query: Any, output: Path, limit: int) -> Callable[[], object]:
    importlib.import_module("frazil").Config.set_memory_limit(limit)
    return partial(query.sink_ipc, output)


def _lateness(query: Any, output: Path, limit: int, timeout: float) -> float:
    start = time.perf_counter()
    with contextlib.suppress(TimeoutError):
        query.sink_ipc(output, memory_limit=limit, timeout=timeout)
    return time.perf_counter() - start - timeout


def _check(query: Any, output: Path, limit: int, seconds: float) -> None:
    """Raise an AssertionError if the answer is wrong, or the query is slow to stop."""
    pl = importlib.import_module("frazil")
    found, expected = pl.read_ipc(output), query.collect()
    if not found.equals(expected):
        importlib.import_module("frazil.testing").assert_frame_equal(
            found, expected, check_row_order=not _OPEN_ORDER.search(query.explain()), rel_tol=1e-9
        )
    del found, expected
    if seconds < STOP_SECONDS:
        return
    late = _lateness(query, output.with_name("stopped"), limit, seconds / 2)
    if late >= STOP_SECONDS:  # The machine may have been busy.
        late = _lateness(query, output.with_name("stopped"), limit, seconds / 2)
    assert late < STOP_SECONDS, f"it took {late:.2f} s to stop"


def _fault(query: Any, limit: int, peaks_only: bool) -> tuple[float, float, str]:
    """The seconds, the peak over the limit, and what is wrong."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "result.arrow")
        outcome = watch(partial(_sink, query, output, limit), "fork")
        fault = outcome.error and f"{outcome.error}: {outcome.message}"
        if not fault and not peaks_only:
            checked = watch(lambda: partial(_check, query, output, limit, outcome.seconds), "fork")
            fault = checked.message or checked.error
    peak = outcome.peak / limit
    return outcome.seconds, peak, fault or ("passed the limit" if peak > SLACK else "")


def _run(arguments: argparse.Namespace) -> bool:
    pl = importlib.import_module("frazil")
    limit = arguments.limit * 10**6
    peaks, faults = [], 0
    for family in arguments.families:
        cases = importlib.import_module(_FAMILIES[family]).CASES
        # A function reads only its own columns, so the others' number is nothing to it.
        for shape in [s for s in arguments.shapes if (family, s) != ("functions", "wide")]:
            table = _table(arguments.data, shape, limit)
            for name in filter(re.compile(arguments.only).search, cases):
                try:
                    query = cases[name](pl.scan_parquet(table))
                    query.collect_schema()
                except pl.exceptions.PolarsError:
                    continue  # It is not for this type of payload.
                seconds, peak, fault = _fault(query, limit, arguments.peaks_only)
                print(f"{name:<44}{shape:<8}{seconds:6.2f} s{peak:6.2f}  {fault}", flush=True)
                peaks.append(peak)
                faults += bool(fault)
    print(f"{len(peaks) - faults} of {len(peaks)} held; highest peak / limit: {max(peaks):.2f}")
    return faults == 0
