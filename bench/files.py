"""Reading and writing each file format, on TPC-H's tables."""

import argparse
import importlib
import os
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bench import harness
from bench.answers import Answer
from bench.tpch.data import prepare

# A job is an action and a file, and perhaps a variant.
JOBS = (
    "read-csv", "read-csv-quoted", "read-csv-floats", "read-ndjson", "read-parquet",
    "write-csv", "write-csv-floats", "write-parquet", "write-parquet-snappy",
)  # fmt: skip

# What each job's rows are, in SQL over the folder of tables.
_ROWS = {
    "": "from '{folder}/lineitem.parquet' where l_orderkey % 3 = 0",
    "quoted": "from '{folder}/orders.parquet'",
    "floats": "select o_orderkey, sqrt(o_totalprice) a, sin(o_custkey) b, ln(o_totalprice) c, "
    "1 / o_totalprice d from '{folder}/orders.parquet'",
}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS, metavar="JOB")
    harness.add_options(parser)
    parser.set_defaults(run=_run)


def prepare_inputs(root: Path, scale: float, jobs: Sequence[str]) -> Path:
    """Write the files that the jobs read unless they are there, and return their folder."""
    folder = prepare(root, scale)
    for job in jobs:
        _prepare_input(folder, job)
    return folder


def _run(arguments: argparse.Namespace) -> bool:
    folder = prepare_inputs(arguments.data, arguments.scale, arguments.jobs)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        opener = partial(Session, folder=folder, scratch=Path(scratch))
        return harness.compare(opener, arguments, arguments.jobs)


def _parts(job: str) -> tuple[str, str, str]:
    action, file_format, *variant = job.split("-")
    return action, file_format, "".join(variant)


def _input(folder: Path, job: str) -> Path:
    action, file_format, variant = _parts(job)
    name = variant if variant and variant in _ROWS else "plain"
    return folder / "files" / f"{name}.{file_format if action == 'read' else 'parquet'}"


def _prepare_input(folder: Path, job: str) -> None:
    path = _input(folder, job)
    if path.exists():
        return
    path.parent.mkdir(exist_ok=True)
    options = {".csv": "format csv", ".ndjson": "format json", ".parquet": "format parquet"}
    quoting = ", force_quote *" if path.name == "quoted.csv" else ""
    rows = _ROWS.get(path.stem, _ROWS[""]).format(folder=folder)
    unfinished = path.with_suffix(".part")
    connection = importlib.import_module("duckdb").connect()
    connection.execute("set enable_progress_bar = false")
    connection.execute(f"copy ({rows}) to '{unfinished}' ({options[path.suffix]}{quoting})")
    unfinished.rename(path)


class Session:
    """The jobs on one engine. It writes into `scratch`."""

    def __init__(self, engine: str, folder: Path, scratch: Path) -> None:
        name, _, mode = engine.partition("-")
        self._module = importlib.import_module(name)
        self._mode = mode or "auto"
        self._sql = self._module.connect() if name == "duckdb" else None
        if self._sql:
            self._sql.execute("set enable_progress_bar = false")
        self._folder = folder
        self._output = scratch / engine
        self._loaded: tuple[Path, Any] | None = None

    def run(self, job: str) -> Any:
        """The rows that were read, or the name of the format that was written."""
        action, file_format, variant = _parts(job)
        if action == "read":
            return self._read(_input(self._folder, job), file_format)
        rows = self._rows(_input(self._folder, job))
        keywords = {"compression": variant or "zstd"} if file_format == "parquet" else {}
        if self._sql:
            getattr(rows, f"write_{file_format}")(str(self._output), **keywords)
        else:
            getattr(rows.lazy(), f"sink_{file_format}")(self._output, engine=self._mode, **keywords)
        # frazil always syncs what it writes, so every engine's time includes that.
        with open(self._output, "rb") as file:
            os.fsync(file.fileno())
        return file_format

    def _read(self, path: Path, file_format: str) -> Any:
        if self._sql:
            reader = "read_json" if file_format == "ndjson" else f"read_{file_format}"
            return getattr(self._sql, reader)(str(path)).to_arrow_table()
        keywords = {"try_parse_dates": True} if file_format == "csv" else {}
        query = getattr(self._module, f"scan_{file_format}")(path, **keywords)
        return query.collect(engine=self._mode)

    def _rows(self, path: Path) -> Any:
        """The rows to write, which the run before the timed ones loads."""
        if self._loaded is None or self._loaded[0] != path:
            if self._sql:
                self._sql.execute(f"create or replace table loaded as from '{path}'")
            rows = self._sql.table("loaded") if self._sql else self._module.read_parquet(path)
            self._loaded = path, rows
        return self._loaded[1]

    def answer(self, result: Any) -> Answer:
        """The count of rows, and a thousand of them, as Polars sees them."""
        polars = importlib.import_module("polars")
        if isinstance(result, str):
            frame = getattr(polars, f"read_{result}")(self._output)
        else:
            frame = polars.DataFrame(result)
        sample = frame.gather_every(frame.height // 1000 + 1).cast({polars.Date: polars.String})
        return Answer([*frame.columns, str(frame.height)], sample.rows())
