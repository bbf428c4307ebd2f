"""The queries on each engine."""

import importlib
import weakref
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from bench.answers import Answer
from bench.harness import HYPER, Session
from bench.tpch.data import TABLES
from bench.tpch.naive import NAIVE_QUERIES
from bench.tpch.queries import QUERIES

# Each naive form is a job of its own, beside the query that it stands for.
JOBS = QUERIES | {f"{name}-naive": query for name, query in NAIVE_QUERIES.items()}


def open_session(engine: str, folder: Path, scale: float, in_memory: bool = False) -> Session:
    """Import an engine, and load the tables if they are to be in memory."""
    paths = {table: str(folder / f"{table}.parquet") for table in TABLES}
    if engine == "duckdb":
        return _SqlSession(paths, scale, in_memory)
    if engine == HYPER:
        return _HyperSession(paths, scale, in_memory)
    return _FrameSession(engine, paths, scale, in_memory)


class _FrameSession:
    def __init__(self, engine: str, paths: dict[str, str], scale: float, in_memory: bool) -> None:
        module, _, mode = engine.partition("-")
        self._pl = importlib.import_module(module)
        self._mode = mode or "auto"
        self._paths = paths
        self._scale = scale
        self._loaded = (
            {table: self._pl.scan_parquet(path).collect() for table, path in paths.items()}
            if in_memory
            else None
        )

    def run(self, job: str) -> Any:
        # New scans for each run, since a LazyFrame may remember a file's footer.
        tables = {
            table: self._loaded[table].lazy() if self._loaded else self._pl.scan_parquet(path)
            for table, path in self._paths.items()
        }
        query = JOBS[job](self._pl, SimpleNamespace(scale=self._scale, **tables))
        return query.collect(engine=self._mode)

    def answer(self, result: Any) -> Answer:
        return Answer(result.columns, result.rows())


def statements(scale: float) -> dict[str, str]:
    """The SQL of each query."""
    text = Path(__file__).with_name("queries.sql").read_text().format(scale=scale)
    return dict(zip(QUERIES, text.split(";")[:-1], strict=True))


class _HyperSession:
    """Its engine is a process of its own, whose memory is not counted."""

    def __init__(self, paths: dict[str, str], scale: float, in_memory: bool) -> None:
        hyper = importlib.import_module("tableauhyperapi")
        no_telemetry = hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU
        self._process = hyper.HyperProcess(no_telemetry, parameters={"log_config": ""})
        self._connection = hyper.Connection(self._process.endpoint)
        weakref.finalize(self, self._process.close)
        weakref.finalize(self, self._connection.close)
        for table, path in paths.items():
            file = hyper.escape_string_literal(path)
            self._connection.execute_command(
                f"create temp table {table} as select * from external({file})"
                if in_memory
                else f"create temp external table {table} for {file}"
            )
        self._statements = statements(scale)

    def run(self, job: str) -> Any:
        with self._connection.execute_query(self._statements[job.partition("-")[0]]) as result:
            return Answer(
                [c.name.unescaped for c in result.schema.columns], list(map(tuple, result))
            )

    def answer(self, result: Any) -> Answer:
        rows = [tuple(v.to_date() if hasattr(v, "to_date") else v for v in r) for r in result.rows]
        return Answer(result.columns, rows)


class _SqlSession:
    def __init__(self, paths: dict[str, str], scale: float, in_memory: bool) -> None:
        self._connection = importlib.import_module("duckdb").connect()
        self._connection.execute("set enable_progress_bar = false")
        for table, path in paths.items():
            scan = self._connection.read_parquet(path)
            (scan.to_table if in_memory else scan.create_view)(table)
        self._statements = statements(scale)

    def run(self, job: str) -> Any:
        return self._connection.sql(self._statements[job.partition("-")[0]]).to_arrow_table()

    def answer(self, result: Any) -> Answer:
        columns = [column.to_pylist() for column in result.columns]
        return Answer(result.column_names, list(zip(*columns, strict=True)))
