"""One run of a query: hands its tasks to Ray, and waits for them."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from frazil import _core
from frazil.cluster.task import Order, Report, Write, run_task
from frazil.exceptions import ComputeError, QueryTimeoutError
from frazil.lazyframe.running import Run

# How often a task is run again if its worker dies. One that raises an error is not.
_RETRIES = 3
_POLL_SECONDS = 0.05
_CANCEL_SECONDS = 1.0


@functools.cache
def _remote(ray: Any) -> Any:
    return ray.remote(max_retries=_RETRIES)(run_task)


class ClusterRun:
    """After `execute`, `reports` and `ends` have an entry for each task of each stage."""

    def __init__(
        self, ray: Any, job: memoryview, secrets: list[Any], how: Run, check: Callable[[], None]
    ) -> None:
        self._ray = ray
        self._job = job
        self._secrets = secrets
        self._how = how
        self._check = check
        self._start = time.perf_counter()
        self.query = _core.DistributedQuery(job, None)
        self._stages = range(self.query.stage_count())
        self.reports: dict[tuple[int, int], Report] = {}
        self.ends: dict[tuple[int, int], float] = {}
        self._pending: dict[Any, tuple[int, int]] = {}
        self._show: Callable[[float], object] = lambda fraction: None

    def tasks(self, stage: int) -> list[tuple[int, int]]:
        """The names of a stage's tasks."""
        return [(stage, task) for task in range(self.query.task_count(stage))]

    def execute(self, write: Write | None = None) -> list[Any]:
        """Run all stages, and return the chunks that each task of the last one made."""
        try:
            with self._showing_progress():
                results = self._submit(write)
                self._wait_for(self._stages[-1])
                pieces: list[Any] = self._ray.get(results)
                # A stage's pieces can be ready a moment before its reports.
                for stage in self._stages:
                    self._wait_for(stage)
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error
        except self._ray.exceptions.RayError as error:
            raise ComputeError(f"the cluster could not finish the query: {error}") from error
        finally:
            self._cancel()
        given = {str(each): each for report in self.reports.values() for each in report.warnings}
        for warning in given.values():
            warnings.warn(warning, stacklevel=5)
        return pieces

    def _submit(self, write: Write | None) -> list[Any]:
        query, name, folder = self.query, os.urandom(16).hex(), os.getcwd()
        job = self._ray.put(pickle.PickleBuffer(self._job))
        how = self._how._replace(timeout=None, progress=False)
        last_readers = {source: s for s in self._stages for source in query.sources_of(s)}
        pieces: dict[int, list[list[Any]]] = {}
        summarise = functools.cache(self._summarise)
        for stage in self._stages:
            summaries = list(map(summarise, query.summaries_for(stage)))
            sink = write if stage == self._stages[-1] else None
            remote = _remote(self._ray).options(
                name=f"frazil stage {stage}",
                num_cpus=how.n_threads,
                num_returns=query.piece_count(stage) + 1,
            )
            pieces[stage] = []
            for task in self.tasks(stage):
                order = Order(
                    name, query.fingerprint(), *task, summaries, how, folder, self._secrets, sink
                )
                inputs = [pieces[s][t][p] for s, t, p in query.inputs_for(*task, summaries)]
                *made, report = remote.remote(order, job, *inputs)
                pieces[stage].append(made)
                self._pending[report] = task
            # Ray frees a piece once only finished tasks refer to it.
            pieces = {s: made for s, made in pieces.items() if last_readers.get(s) != stage}
        return [made[0] for made in pieces[self._stages[-1]]]

    def _summarise(self, stage: int) -> bytes:
        self._wait_for(stage)
        notes = [self.reports[task].note for task in self.tasks(stage)]
        return bytes(self.query.summarise(stage, notes))

    def _wait_for(self, stage: int) -> None:
        total = sum(map(self.query.task_count, self._stages))
        for task in self.tasks(stage):
            while task not in self.reports:
                self._check()
                if self._how.timeout is not None and self._elapsed() > self._how.timeout:
                    raise QueryTimeoutError(f"the query ran past its {self._how.timeout:g} seconds")
                ready, _ = self._ray.wait(list(self._pending), timeout=_POLL_SECONDS)
                for report in ready:
                    done = self._pending.pop(report)
                    self.reports[done], self.ends[done] = self._ray.get(report), self._elapsed()
                self._show(len(self.reports) / total)

    def _elapsed(self) -> float:
        return time.perf_counter() - self._start

    def _cancel(self) -> None:
        """Waits a little, so that no task writes once its caller has gone on."""
        running, deadline = list(self._pending), time.perf_counter() + _CANCEL_SECONDS
        # Ray's cancellation is a best effort, and can miss a task that is just starting.
        while running and time.perf_counter() < deadline:
            for report in reversed(running):
                self._ray.cancel(report)
            _, running = self._ray.wait(
                running, num_returns=len(running), timeout=5 * _POLL_SECONDS
            )

    @contextlib.contextmanager
    def _showing_progress(self) -> Iterator[None]:
        progress = self._how.progress
        bar = _core.ProgressBar(progress is True)
        if progress is not False:
            self._show = progress if callable(progress) else bar.show
        try:
            yield
        finally:
            bar.clear()
