"""A query that runs apart from its caller, or has run."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.dataframe import DataFrame
from frazil.exceptions import CancelledError

if TYPE_CHECKING:
    from frazil.cluster.query import RayQuery
    from frazil.lazyframe.frame import LazyFrame

_HEAD_ROWS = 10


def run_on_thread(work: Callable[[], Any], gevent: bool) -> Any:
    """Start `work` in the running event loop's threads, and return that loop's kind of future."""
    if gevent:
        return importlib.import_module("gevent").get_hub().threadpool.spawn(work)
    import asyncio

    return asyncio.get_running_loop().run_in_executor(None, work)


class InProcessQuery:
    """A query on a thread of its own, from `collect(background=True)`."""

    def __init__(self, query: _core.Plan | RayQuery, how: object) -> None:
        import threading  # noqa: PLC0415 (slow to import)
        from concurrent.futures import ThreadPoolExecutor

        self._cancelled = cancelled = threading.Event()

        def check() -> None:
            if cancelled.is_set():
                raise CancelledError("the query was cancelled")

        executor = ThreadPoolExecutor(1)
        self._result = executor.submit(query.collect_checking, how, check)
        executor.shutdown(wait=False)

    def cancel(self) -> None:
        """Stop the query. Unless it had ended, fetching then raises CancelledError."""
        self._cancelled.set()

    def fetch(self) -> DataFrame | None:
        """The result, or None while the query runs."""
        return self.fetch_blocking() if self._result.done() else None

    def fetch_blocking(self) -> DataFrame:
        """Wait for the result."""
        return DataFrame._wrap(self._result.result())

    def __del__(self) -> None:
        # Nobody is left to fetch the result.
        self._cancelled.set()


class QueryResult:
    """The rows that `execute` computed."""

    def __init__(self, rows: DataFrame) -> None:
        self._rows = rows

    @property
    def head(self) -> DataFrame:
        """The first rows."""
        return self._rows.head(_HEAD_ROWS)

    @property
    def n_rows_total(self) -> int:
        """The number of rows."""
        return self._rows.height

    def lazy(self) -> LazyFrame:
        """A query that starts from these rows."""
        return self._rows.lazy()

    def __repr__(self) -> str:
        return f"QueryResult; head:\n{self.head}"
