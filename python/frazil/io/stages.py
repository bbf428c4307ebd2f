"""A write that runs several queries, under one memory limit, timeout and progress bar."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from frazil import _core
from frazil.dataframe import DataFrame
from frazil.exceptions import QueryTimeoutError
from frazil.lazyframe import LazyFrame
from frazil.lazyframe.running import Run, how_to_run


class Spool(NamedTuple):
    """A query's result in a spill file, which can be read many times."""

    rows: LazyFrame
    height: int


class Stages:
    """Each stage has a `share`, which is its part of the progress that is still to be made."""

    def __init__(self, how: Run, show: Callable[[float], object]) -> None:
        self._how, self._show = how, show
        self._start, self._done = time.monotonic(), 0.0

    def seconds_left(self) -> float | None:
        """Raises once there are none."""
        if self._how.timeout is None:
            return None
        left = self._how.timeout - (time.monotonic() - self._start)
        if left <= 0:
            raise QueryTimeoutError(
                f"the write did not end within its timeout of {self._how.timeout:g} s"
            ) from None
        return left

    def _reporter(self, share: float) -> Callable[[float], None]:
        first, span = self._done, (1 - self._done) * share

        def report(fraction: float) -> None:
            self._done = max(self._done, min(first + span * fraction, 1.0))
            self._show(self._done)

        return report

    @contextmanager
    def running(self, share: float) -> Iterator[Run]:
        """How the engine is to run the next query."""
        try:
            yield self._how._replace(timeout=self.seconds_left(), progress=self._reporter(share))
        except QueryTimeoutError:
            self.seconds_left()  # Its message has the whole timeout.
            raise

    def collect(self, query: LazyFrame, share: float) -> DataFrame:
        """The query's result."""
        with self.running(share) as how:
            return DataFrame._wrap(query._query().collect(how))

    def spool(self, query: LazyFrame, share: float) -> Spool:
        """Run the query, whose rows must hold no categories or objects."""
        with self.running(share) as how:
            plan, height = _core.spool(query._query(), how)
        return Spool(LazyFrame._from_plan(plan), height)

    def parts(self, spool: Spool, columns: list[str], share: float) -> Iterator[DataFrame]:
        """Its rows, in parts that suit the memory limit."""
        report, done = self._reporter(share), 0
        for index in itertools.count():
            self.seconds_left()
            part = _core.spooled_part(spool.rows._query(), index, columns)
            if part is None:
                return
            frame = DataFrame._wrap(part)
            yield frame
            done += frame.height
            report(done / spool.height)

    def finish(self) -> None:
        """The last chance to stop the write, so call it just before the commit."""
        self.seconds_left()
        self._done = 1.0
        self._show(1.0)


@contextmanager
def staged(keywords: Mapping[str, Any], optimize: bool = True) -> Iterator[Stages]:
    """For a method's `memory_limit`, `n_threads`, `timeout` and `progress`."""
    limit, threads, timeout, progress = map(
        keywords.get, ("memory_limit", "n_threads", "timeout", "progress")
    )
    how = how_to_run(optimize, limit, threads, timeout, False if progress is None else progress)
    assert isinstance(how, Run)
    if timeout is not None and not timeout > 0:
        raise ValueError(f"`timeout` must be above zero, got {timeout}")
    bar = _core.ProgressBar(progress is True)
    show = progress if callable(progress) else (lambda _: None) if progress is False else bar.show
    try:
        yield Stages(how, show)
    finally:
        bar.clear()
