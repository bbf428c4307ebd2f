"""Times the jobs on a loopback store that delays each answer, and counts their requests."""

import argparse
import importlib
import io
import multiprocessing
import statistics
import tempfile
from concurrent.futures import Executor, ProcessPoolExecutor, wait
from contextlib import ExitStack
from typing import NamedTuple

from bench.answers import Answer, difference, digest
from bench.remote import data, jobs
from bench.remote.server import Store, serving
from bench.resident import SAMPLE_SECONDS, anonymous_bytes

_PEERS = ("polars-streaming", "polars-in-memory")
_ENGINES = ("frazil", jobs.LIMITED, *_PEERS)
_HIGHEST_PEAK = 1.15  # Of the limit, as in the memory suites.


class _Result(NamedTuple):
    seconds: float
    requests: int
    sent_bytes: int
    peak_bytes: int
    answer: Answer


class _Worker(NamedTuple):
    pool: Executor
    process: int
    idle_bytes: int


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--jobs", nargs="+", choices=jobs.JOBS, default=jobs.JOBS, metavar="JOB")
    parser.add_argument("--scale", type=float, default=1.0, help="scale factor (default: 1)")
    parser.add_argument("--repeats", type=int, default=3, help="timed runs (default: 3)")
    parser.add_argument("--latency", type=float, default=30, help="in ms (default: 30)")
    parser.set_defaults(run=_run)


def _measure(store: Store, worker: _Worker, job: str, repeats: int) -> _Result:
    """Memory is sampled on the first run, which is not timed."""
    first, peak = worker.pool.submit(jobs.run, job), 0
    while not wait([first], SAMPLE_SECONDS).done:
        peak = max(peak, anonymous_bytes(worker.process) - worker.idle_bytes)
    if (answer := first.result()[1]) is None:
        written = io.BytesIO(store.objects.pop(f"{jobs.BUCKET}/written.parquet")[0])
        answer = digest(importlib.import_module("pyarrow.parquet").read_table(written), True)
    times = []
    for _ in range(repeats):
        store.requests.clear()
        times.append(worker.pool.submit(jobs.run, job).result()[0])
    sent = sum(request.sent_bytes for request in store.requests)
    return _Result(statistics.median(times), len(store.requests), sent, peak, answer)


def _print_row(label: str, *cells: str) -> None:
    print(f"{label:<20}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def _compare(store: Store, workers: dict[str, _Worker], arguments: argparse.Namespace) -> bool:
    _print_row("", "ms", "", "", "requests", "", "MB fetched", "", "at 256 MB", "")
    _print_row("job", "frazil", "Polars", "ratio", *("frazil", "Polars") * 2, "ratio", "peak/limit")
    faults, ratios, limited_ratios = [], [], []
    requests = peers_requests = 0
    for job in arguments.jobs:
        results = {
            e: _measure(store, worker, job, arguments.repeats) for e, worker in workers.items()
        }
        own, limited = results["frazil"], results[jobs.LIMITED]
        peer = min((results[name] for name in _PEERS), key=lambda result: result.seconds)
        ratios.append(own.seconds / peer.seconds)
        limited_ratios.append(limited.seconds / peer.seconds)
        peak = limited.peak_bytes / jobs.LIMIT_BYTES
        _print_row(
            job,
            *(f"{result.seconds * 1000:.0f}" for result in (own, peer)),
            f"{ratios[-1]:.2f}",
            *(str(result.requests) for result in (own, peer)),
            *(f"{result.sent_bytes / 1e6:.1f}" for result in (own, peer)),
            f"{limited_ratios[-1]:.2f}",
            f"{peak:.2f}",
        )
        for engine, result in results.items():
            if fault := difference(result.answer, peer.answer):
                faults.append(f"{job}: {engine} differs from the faster Polars engine: {fault}")
        requests += own.requests
        peers_requests += peer.requests
        if peak > _HIGHEST_PEAK:
            faults.append(f"{job}: frazil passed its memory limit")
    mean, limited_mean = map(statistics.geometric_mean, (ratios, limited_ratios))
    print(
        f"\nfrazil / the faster Polars engine: geometric mean {mean:.2f}, "
        f"and {limited_mean:.2f} under the limit; {requests} requests against {peers_requests}"
    )
    print("\n".join(faults) or "All answers agree.")
    return not faults


def _run(arguments: argparse.Namespace) -> bool:
    with ExitStack() as stack:
        store = stack.enter_context(serving(arguments.latency / 1000))
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        for key, content in data.objects(arguments.scale):
            store.put(f"{jobs.BUCKET}/{key}", content)
        workers = {}
        for engine in _ENGINES:
            pool = stack.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))
            process = pool.submit(jobs.start, engine, store.url, scratch).result()
            workers[engine] = _Worker(pool, process, anonymous_bytes(process))
        return _compare(store, workers, arguments)
