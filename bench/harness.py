"""Times the same jobs on several engines, each in its own process, and prints the ratios."""

import argparse
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from bench.answers import Answer, difference
from bench.resident import SAMPLE_SECONDS, anonymous_bytes

SUBJECT = "frazil"
ENGINES = (SUBJECT, "polars-streaming", "polars-in-memory", "duckdb")
# It runs only TPC-H, and only if it is asked for: pip install tableauhyperapi.
HYPER = "hyper"


class Session(Protocol):
    """A suite's jobs on one engine. It lives in that engine's process."""

    def run(self, job: str) -> Any:
        """Do the work that is timed. None says that this engine has no such job."""

    def answer(self, result: Any) -> Answer:
        """Convert what run() returned."""


@dataclass(frozen=True)
class Measurement:
    """One job on one engine."""

    seconds: float
    peak_bytes: int
    answer: Answer


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that all suites have."""
    parser.add_argument("--scale", type=float, default=1.0, help="scale factor (default: 1)")
    parser.add_argument(
        "--engines",
        type=_engines,
        default=ENGINES,
        help=f"some of {','.join(ENGINES)} (default: all), or for TPC-H {HYPER}",
    )
    parser.add_argument("--threads", type=_count, help="for frazil alone (default: all)")
    parser.add_argument("--repeats", type=_count, default=5, help="timed runs (default: 5)")
    parser.add_argument(
        "--data",
        type=Path,
        default=Path(__file__).parent / "data",
        help="where generated tables are kept (default: bench/data)",
    )


def _engines(text: str) -> list[str]:
    names = list(dict.fromkeys(text.split(",")))
    if not set(names) <= {*ENGINES, HYPER}:
        raise argparse.ArgumentTypeError(f"the engines are {', '.join(ENGINES)}")
    return names


def _count(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError("it must be a whole number above 0")
    return int(text)


def compare(
    open_session: Callable[[str], Session],
    arguments: argparse.Namespace,
    jobs: Sequence[str],
    unchecked: Sequence[str] = (),
) -> bool:
    """Print a table of times, and return whether every job ran and all answers agree.

    The engines in `unchecked` are timed, but their answers are not compared.
    """
    report = _Report(arguments.engines, max(map(len, jobs)), unchecked)
    if arguments.threads:
        os.environ["FRAZIL_MAX_THREADS"] = str(arguments.threads)
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        workers = {}
        for engine in arguments.engines:
            pool = stack.enter_context(ProcessPoolExecutor(1, context))
            workers[engine] = pool, pool.submit(_open, open_session, engine).result()
        # Engines take turns on each job, so that a change in the machine's load meets them all.
        for job in jobs:
            results = {}
            for engine, (pool, process) in workers.items():
                try:
                    if measured := _measure(pool, process, job, arguments.repeats):
                        results[engine] = measured
                except Exception as error:
                    report.faults.append(f"{job}: {engine} failed: {error!r}")
            report.add(job, results)
    report.finish()
    return not report.faults


def _measure(pool: Executor, process: int, job: str, repeats: int) -> Measurement | None:
    """Memory is sampled on the first run, which is not timed."""
    first = pool.submit(_run_once, job)
    peak = anonymous_bytes(process)
    while not wait([first], SAMPLE_SECONDS).done:
        peak = max(peak, anonymous_bytes(process))
    if not first.result():
        return None
    seconds, answer = pool.submit(_time, job, repeats).result()
    return Measurement(seconds, peak, answer)


# In an engine's process: its session, and the result of a first run.
_held: dict[str, Any] = {}


def _open(open_session: Callable[[str], Session], engine: str) -> int:
    _held["session"] = open_session(engine)
    return os.getpid()


def _run_once(job: str) -> bool:
    _held["result"] = _held["session"].run(job)
    return _held["result"] is not None


def _time(job: str, repeats: int) -> tuple[float, Answer]:
    session = _held["session"]
    answer = session.answer(_held.pop("result"))
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        session.run(job)
        times.append(time.perf_counter() - start)
    return statistics.median(times), answer


class _Report:
    def __init__(self, engines: Sequence[str], label_width: int, unchecked: Sequence[str]) -> None:
        self._unchecked = unchecked
        self._label_width = max(label_width, len("total"))
        self.faults: list[str] = []
        self._totals = dict.fromkeys(engines, 0.0)
        self._ratios: dict[str, float] = {}
        self._peaks: dict[str, list[int]] = {engine: [] for engine in engines}
        self._print("ms", list(engines), "ratio")

    def add(self, job: str, results: dict[str, Measurement]) -> None:
        peers = [engine for engine in results if engine != SUBJECT]
        if peers and SUBJECT in results:
            fastest = min(results[peer].seconds for peer in peers)
            self._ratios[job] = results[SUBJECT].seconds / fastest
        for engine, result in results.items():
            self._totals[engine] += result.seconds
            self._peaks[engine].append(result.peak_bytes)
        checked = [engine for engine in results if engine not in self._unchecked]
        for engine in checked[:-1]:
            if fault := difference(results[engine].answer, results[checked[-1]].answer):
                self.faults.append(f"{job}: {engine} differs from {checked[-1]}: {fault}")
        cells = [
            f"{results[engine].seconds * 1000:.1f}" if engine in results else "-"
            for engine in self._totals
        ]
        self._print(job, cells, f"{self._ratios[job]:.2f}" if job in self._ratios else "")

    def finish(self) -> None:
        self._print("total", [f"{seconds * 1000:.1f}" for seconds in self._totals.values()], "")
        peaks = [f"{statistics.mean(peaks or [0]) / 1e6:.0f}" for peaks in self._peaks.values()]
        self._print("MB", peaks, "")
        if self._ratios:
            worst = max(self._ratios, key=self._ratios.__getitem__)
            print(
                f"\n{SUBJECT} / fastest peer: geometric mean "
                f"{statistics.geometric_mean(self._ratios.values()):.2f} over {len(self._ratios)}, "
                f"worst {self._ratios[worst]:.2f} ({worst})"
            )
        for fault in self.faults:
            print(fault)
        if not self.faults and len(self._totals) > 1:
            print("All answers agree.")

    def _print(self, label: str, cells: Sequence[str], ratio: str) -> None:
        times = "".join(f"{cell:>18}" for cell in cells)
        print(f"{label:<{self._label_width}}{times}{ratio:>8}", flush=True)
