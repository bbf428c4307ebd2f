"""A query with `engine="ray"`. It has the methods by which the engine's own plan is run."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.cluster.connection import capacity, connect
from frazil.cluster.run import ClusterRun
from frazil.cluster.task import Write
from frazil.dataframe import DataFrame
from frazil.datatypes import String, UInt64
from frazil.lazyframe.running import Run

if TYPE_CHECKING:
    from frazil.lazyframe.engine import RayEngine

# The arguments of a sink that stay with its caller.
_CALLERS_KEYWORDS = (
    "self", "path", "file", "engine", "progress", "on_published", "sinked_paths_callback",
)  # fmt: skip


class RayQuery:
    """Each method plans the query anew."""

    def __init__(self, plan: _core.Plan, engine: RayEngine) -> None:
        self._plan = plan
        self._engine = engine

    def _prepare(
        self, how: Any, check: Callable[[], None] = lambda: None, has_one_writer: bool = False
    ) -> ClusterRun:
        run = how if isinstance(how, Run) else Run(how, None, None, None, None)
        ray = connect(self._engine.address)
        threads, slots = capacity(ray, run.n_threads)
        partitions = self._engine.partitions or slots
        job = _core.make_job(self._plan, partitions, run.optimize, has_one_writer)
        return ClusterRun(ray, job, run._replace(n_threads=threads), check)

    def collect(self, how: Any) -> _core.DataFrame:
        """The result, in this process."""
        return self.collect_checking(how, lambda: None)

    def collect_checking(self, how: Any, check: Callable[[], None]) -> _core.DataFrame:
        """Likewise; `check` is called now and then, and stops the query by raising."""
        run = self._prepare(how, check)
        return run.query.assemble(run.execute())

    def explain(self, optimize: bool) -> str:
        """The stages. With `partitions` given, that needs no cluster."""
        partitions = self._engine.partitions or capacity(connect(self._engine.address), None).slots
        query = _core.DistributedQuery(
            _core.make_job(self._plan, partitions, optimize, False), None
        )
        return "".join(map(query.explain, range(query.stage_count()))).rstrip()

    def profile(self, how: Any) -> tuple[_core.DataFrame, _core.DataFrame]:
        """The result, and a row for each stage."""
        run = self._prepare(how)
        result = run.query.assemble(run.execute())
        counts = dict.fromkeys(("start", "end", "rows", "sent_bytes"), UInt64)
        return result, DataFrame(_figures(run), {"node": String} | counts, orient="row")._frame

    def analyze(self, how: Any) -> str:
        """The stages, each with its figures."""
        run = self._prepare(how)
        run.execute()
        return "".join(
            run.query.explain(stage).replace(
                "\n",
                f"  ({start / 1e3:.1f} to {end / 1e3:.1f} ms, {rows} rows, "
                f"sent {size / 1e6:.1f} MB)\n",
                1,
            )
            for stage, (_, start, end, rows, size) in enumerate(_figures(run))
        ).rstrip()

    def sink(self, file_format: str, place: Any, keywords: dict[str, Any], how: Any) -> None:
        """Write the rows. Nothing is published unless all tasks succeed."""
        rows = _core.rows_to_write(self._plan, file_format, place, keywords)
        if rows is None:
            return
        sent = {name: value for name, value in keywords.items() if name not in _CALLERS_KEYWORDS}
        is_folder = isinstance(place, dict)
        folder = None
        if is_folder and "://" not in place["base_path"] and not place["file_path_provider"]:
            folder = _core.FolderOfParts(place, keywords)
        elif is_folder and place["mode"] in ("append", "error") and not place["commit_id"]:
            # The one writer may die after it has published, and run again.
            place = place | {"commit_id": os.urandom(16).hex()}
        try:
            run = RayQuery(rows, self._engine)._prepare(how, has_one_writer=folder is None)
            run.execute(Write(file_format, place, sent, folder.scratch() if folder else None))
            last = run.tasks(run.query.stage_count() - 1)
            written = [file for task in last for file in run.reports[task].written]
            if folder:
                folder.publish(written)
            elif on_published := keywords.get("on_published"):
                on_published(written)
        finally:
            # A traceback keeps this frame, and would keep the unpublished files with it.
            del folder


def _figures(run: ClusterRun) -> list[tuple[str, int, int, int, int]]:
    figures = []
    for stage in range(run.query.stage_count()):
        tasks = run.tasks(stage)
        start = min(run.ends[task] - run.reports[task].seconds for task in tasks)
        figures.append(
            (
                run.query.explain(stage).partition("\n")[0],
                int(max(start, 0) * 1e6),
                int(max(run.ends[task] for task in tasks) * 1e6),
                sum(run.reports[task].rows for task in tasks),
                sum(run.reports[task].size for task in tasks),
            )
        )
    return figures
