"""What runs in Ray's workers."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import pickle
import tempfile
import time
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from frazil import _core
from frazil.cluster.connection import memory_share
from frazil.exceptions import ComputeError
from frazil.lazyframe.running import Run
from frazil.storage.secrets import withholding

# A job with rows in it is planned by each task, since a kept plan would keep those in memory.
_LARGEST_KEPT_JOB = 1 << 20


class Write(NamedTuple):
    """The sink that the tasks of the last stage write to."""

    format: str
    place: Any
    keywords: dict[str, Any]
    # If set, each attempt writes a folder of its own within this one.
    scratch: str | None
    # If set, a path that the caller has just made, and that a task must see before it writes.
    witness: str | None


class Order(NamedTuple):
    """What a task is to do."""

    run: str  # Names one run of one query.
    fingerprint: int
    stage: int
    task: int
    summaries: list[bytes]
    how: Run
    folder: str  # The caller's working directory.
    secrets: list[Any]  # What the plan leaves out.
    write: Write | None


class Report(NamedTuple):
    """What a task returns after its pieces."""

    note: bytes
    rows: int
    size: int
    seconds: float
    warnings: list[Warning]
    written: list[tuple[str, int, int]]


_kept: dict[str, _core.DistributedQuery] = {}


def _planned(order: Order, job: Any) -> _core.DistributedQuery:
    query = _kept.get(order.run)
    if query is None:
        _kept.clear()
        # The caller has had the warnings of planning.
        with warnings.catch_warnings(action="ignore"), withholding(order.secrets):
            is_small = len(job) <= _LARGEST_KEPT_JOB
            query = _core.DistributedQuery(bytes(job) if is_small else job, order.fingerprint)
        if is_small:
            _kept[order.run] = query
    return query


@functools.cache
def _share(threads: int) -> int:
    return memory_share(importlib.import_module("ray"), threads)


@contextlib.contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """Without the caller's folder, relative paths must fail rather than lead to other files."""
    if os.path.isdir(folder):
        with contextlib.chdir(folder):
            yield
        return
    nowhere = tempfile.mkdtemp(prefix="frazil-")
    with contextlib.chdir(nowhere):
        os.rmdir(nowhere)
        try:
            yield
        except (OSError, ComputeError) as error:
            error.add_note(f"This worker lacks the caller's working directory, {folder!r}.")
            raise


@contextlib.contextmanager
def _set_up(order: Order) -> Iterator[None]:
    try:
        with _working_in(order.folder):
            yield
    finally:
        _core.release_free_memory()


def _sink(write: Write, written: list[tuple[str, int, int]]) -> tuple[str, Any, dict[str, Any]]:
    place = write.place
    if write.witness and not os.path.exists(write.witness):
        raise FileNotFoundError(
            f"a worker does not see the caller's folder {os.path.dirname(write.witness)!r}, so its "
            "rows would stay on that node; write to a folder that all nodes share, or to S3"
        )
    if write.scratch:
        attempt = os.path.join(write.scratch, os.urandom(8).hex())
        place = place | {"base_path": attempt, "mode": None, "commit_id": None}
    return write.format, place, write.keywords | {"on_published": written.extend}


def run_task(order: Order, job: Any, *inputs: list[Any]) -> Iterator[Any]:
    """Yield the pieces, which Ray stores one at a time, and then a report."""
    start = time.perf_counter()
    written: list[tuple[str, int, int]] = []
    size = 0
    with _set_up(order):
        query = _planned(order, memoryview(job))
        sink = order.write and _sink(order.write, written)
        share = _share(order.how.n_threads or 1)
        with warnings.catch_warnings(record=True, action="always") as caught:
            output = query.run(
                order.stage, order.task, inputs, order.summaries, order.how, sink, share
            )
        for piece in range(query.piece_count(order.stage)):
            chunks = [] if sink else output.take_piece(piece)
            size += sum(map(len, chunks))
            yield list(map(pickle.PickleBuffer, chunks))
            del chunks
    given = [each.message for each in caught if isinstance(each.message, Warning)]
    seconds = time.perf_counter() - start
    yield Report(bytes(output.note()), output.rows(), size, seconds, given, written)
