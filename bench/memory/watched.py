"""Runs one job in a process of its own, whose memory is watched from outside."""

import importlib
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from bench.memory.jobs import JOBS
from bench.resident import SAMPLE_SECONDS, anonymous_bytes


@dataclass(frozen=True)
class Task:
    """A job on an engine. `limit` is in bytes."""

    engine: str
    job: str
    folder: Path
    output: Path
    limit: int | None
    threads: int | None


@dataclass(frozen=True)
class Outcome:
    """`peak` is anonymous memory in bytes, less the process's when it was idle."""

    seconds: float
    peak: int
    error: str
    message: str = ""


def run_watched(task: Task) -> Outcome:
    """Run the task in a new interpreter."""
    return watch(partial(_sql_job if task.engine == "duckdb" else _frame_job, task), "spawn")


def watch(prepare: Callable[[], Callable[[], object]], start_method: str) -> Outcome:
    """Run what `prepare` returns in another process, and sample its memory until it is done."""
    context: Any = multiprocessing.get_context(start_method)
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(prepare, theirs))
    process.start()
    theirs.close()
    ours.recv()
    idle = peak = anonymous_bytes(process.pid)
    ours.send("start")
    while not ours.poll(SAMPLE_SECONDS):
        peak = max(peak, anonymous_bytes(process.pid))
    try:
        seconds, error, message = ours.recv()
    except EOFError:
        seconds, error, message = 0.0, "the process died", ""
    process.join()
    return Outcome(seconds, peak - idle, error, message)


def _serve(prepare: Callable[[], Callable[[], object]], parent: Connection) -> None:
    run = prepare()
    parent.send("idle")
    parent.recv()
    start = time.perf_counter()
    try:
        run()
        parent.send((time.perf_counter() - start, "", ""))
    except Exception as error:
        parent.send((0.0, type(error).__name__, str(error).partition("\n")[0][:200]))


def _frame_job(task: Task) -> Callable[[], object]:
    pl = importlib.import_module(task.engine)
    if task.engine == "frazil":
        pl.Config.set_memory_limit(task.limit)
        pl.Config.set_max_threads(task.threads)
    tables = [pl.scan_parquet(task.folder / f"{name}.parquet") for name in ("events", "accounts")]
    query = JOBS[task.job].query(pl, *tables)
    return lambda: query.sink_parquet(task.output, compression="snappy")


def _sql_job(task: Task) -> Callable[[], object]:
    settings = {"temp_directory": str(task.output.parent), "memory_limit": f"{task.limit}B"}
    connection = importlib.import_module("duckdb").connect(config=settings)
    connection.execute("set enable_progress_bar = false")
    for name in ("events", "accounts"):
        connection.read_parquet(str(task.folder / f"{name}.parquet")).create_view(name)
    relation = connection.sql(JOBS[task.job].sql)
    return lambda: relation.to_parquet(str(task.output), compression="snappy")
