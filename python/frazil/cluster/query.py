"""A query with `engine="ray"`. It has the methods by which the engine's own plan is run."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from frazil import _core
from frazil.cluster.connection import capacity, connect
from frazil.cluster.run import ClusterRun
from frazil.cluster.task import Write
from frazil.dataframe import DataFrame
from frazil.datatypes import String, UInt64
from frazil.lazyframe.running import Run
from frazil.storage.secrets import SentOptions, withholding

if TYPE_CHECKING:
    from frazil.engines import RayEngine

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
        secrets: list[Any] = []
        with withholding(secrets):
            job = _core.make_job(self._plan, partitions, run.optimize, has_one_writer)
            return ClusterRun(ray, job, secrets, run._replace(n_threads=threads), check)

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
        with withholding([]):
            job = _core.make_job(self._plan, partitions, optimize, False)
            query = _core.DistributedQuery(job, None)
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
        expected = _core.state_before(self._plan, place, keywords)
        keywords = keywords | {"expected_state": expected}
        sent = {name: value for name, value in keywords.items() if name not in _CALLERS_KEYWORDS}
        sent["storage_options"] = SentOptions(keywords["storage_options"])
        is_folder = isinstance(place, dict)
        path = _core.resolve_path(place["base_path"] if is_folder else place)
        folder = None
        if is_folder and _core.is_local_path(path) and not place["file_path_provider"]:
            files = {"format": file_format, "row_schema": rows.collect_schema()}
            folder = _core.FolderOfParts(place, keywords | files)
            sent["expected_state"] = None
        elif is_folder and not place["commit_id"]:
            # The one writer may die after it has published, and run again.
            if place["mode"] in ("append", "error") or expected is not None:
                place = place | {"commit_id": os.urandom(16).hex()}
        # A worker's home may be another one.
        if not is_folder and place.startswith("~"):
            place = path
        elif is_folder and place["base_path"].startswith("~"):
            place = place | {"base_path": path}
        try:
            run = RayQuery(rows, self._engine)._prepare(how, has_one_writer=folder is None)
            scratch = folder.scratch() if folder else None
            with contextlib.nullcontext(scratch) if scratch else _witness_near(path) as witness:
                run.execute(Write(file_format, place, sent, scratch, witness))
            last = run.tasks(run.query.stage_count() - 1)
            written = [file for task in last for file in run.reports[task].written]
            if folder:
                folder.publish(written)
            elif on_published := keywords.get("on_published"):
                on_published(written)
        finally:
            # A traceback keeps this frame, and would keep the unpublished files with it.
            del folder


@contextlib.contextmanager
def _witness_near(path: str) -> Iterator[str | None]:
    """A new file on the way to `path`, which a worker sees only if it shares that folder."""
    is_device = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    folder = os.path.abspath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    if not _core.is_local_path(path) or is_device or not os.access(folder, os.W_OK):
        yield None
        return
    descriptor, witness = tempfile.mkstemp(".tmp", ".frazil-", folder)
    os.close(descriptor)
    try:
        yield witness
    finally:
        # A write that replaces the folder removes it too.
        with contextlib.suppress(FileNotFoundError):
            os.remove(witness)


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
