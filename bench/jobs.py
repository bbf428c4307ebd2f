"""Suites whose jobs run on generated tables in memory, and may have large results."""

import argparse
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bench import harness
from bench.answers import Answer, digest


@dataclass(frozen=True)
class Job:
    """`query` takes the module and a namespace of LazyFrames. Without `sql`, DuckDB sits out."""

    query: Callable[[Any, Any], Any]
    sql: str | None
    is_ordered: bool = False


@dataclass(frozen=True)
class Suite:
    """`module` has JOBS, and `generate(scale)`, which yields names and pyarrow tables."""

    module: str

    @property
    def jobs(self) -> Mapping[str, Job]:
        """By name."""
        jobs: Mapping[str, Job] = importlib.import_module(self.module).JOBS
        return jobs

    def configure(self, parser: argparse.ArgumentParser) -> None:
        """Add the suite's options to its parser."""
        parser.add_argument("--jobs", nargs="+", choices=self.jobs, metavar="JOB")
        harness.add_options(parser)
        parser.set_defaults(run=self._run)

    def prepare(self, root: Path, scale: float) -> Path:
        """Write the tables unless they are there, and return their folder."""
        folder = root / f"{self.module.rpartition('.')[2]}-{scale:g}"
        if not (folder / "complete").exists():
            folder.mkdir(parents=True, exist_ok=True)
            parquet = importlib.import_module("pyarrow.parquet")
            for name, table in importlib.import_module(self.module).generate(scale):
                parquet.write_table(table, folder / f"{name}.parquet", row_group_size=250_000)
            (folder / "complete").touch()
        return folder

    def _run(self, arguments: argparse.Namespace) -> bool:
        opener = partial(Session, suite=self, folder=self.prepare(arguments.data, arguments.scale))
        return harness.compare(opener, arguments, arguments.jobs or list(self.jobs))


class Session:
    """A suite on one engine."""

    def __init__(self, engine: str, suite: Suite, folder: Path) -> None:
        name, _, mode = engine.partition("-")
        self._module = importlib.import_module(name)
        self._mode = mode or "auto"
        self._jobs = suite.jobs
        self._last = ""
        paths = {path.stem: str(path) for path in folder.glob("*.parquet")}
        self._sql = self._module.connect() if name == "duckdb" else None
        if self._sql:
            self._sql.execute("set enable_progress_bar = false")
            for table, path in paths.items():
                self._sql.read_parquet(path).to_table(table)
        else:
            self._tables = {table: self._module.read_parquet(path) for table, path in paths.items()}

    def run(self, job: str) -> Any:
        """The job's result, in memory."""
        self._last = job
        if self._sql:
            sql = self._jobs[job].sql
            return self._sql.sql(sql).to_arrow_table() if sql else None
        tables = SimpleNamespace(**{name: table.lazy() for name, table in self._tables.items()})
        return self._jobs[job].query(self._module, tables).collect(engine=self._mode)

    def answer(self, result: Any) -> Answer:
        """A digest of all rows."""
        return digest(result, self._jobs[self._last].is_ordered)
