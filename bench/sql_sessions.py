"""Runs the same SQL texts on each engine, over Parquet files or tables in memory."""

import importlib
import re
from typing import Any

from bench.answers import Answer, Row
from bench.harness import Session


def open_session(
    engine: str,
    paths: dict[str, str],
    statements: dict[str, str],
    in_memory: bool = False,
    memory_limit: str | None = None,
) -> Session:
    """Import an engine, and load the tables if they are to be in memory."""
    if engine == "duckdb":
        return _DuckDbSession(paths, statements, in_memory, memory_limit)
    return _ContextSession(engine, paths, statements, in_memory, memory_limit)


def _answer(statement: str, width: int, rows: list[Row]) -> Answer:
    """Columns go by position, since dialects name those without an alias differently."""
    if not re.search(r"order\s+by", statement, re.IGNORECASE):
        rows = sorted(rows, key=lambda row: [(value is None, value) for value in row])
    return Answer([str(position) for position in range(width)], rows)


class _ContextSession:
    def __init__(
        self,
        engine: str,
        paths: dict[str, str],
        statements: dict[str, str],
        in_memory: bool,
        memory_limit: str | None,
    ) -> None:
        module, _, mode = engine.partition("-")
        self._pl = importlib.import_module(module)
        self._options: dict[str, Any] = {"engine": mode or "auto"}
        if memory_limit and module == "frazil":
            self._options["memory_limit"] = memory_limit
        self._paths = paths
        self._statements = statements
        self._loaded = {t: self._pl.read_parquet(p) for t, p in paths.items()} if in_memory else {}

    def run(self, job: str) -> Any:
        text = self._statements[job]
        words = set(re.findall(r"\w+", text.lower()))
        # New scans for each run, since a LazyFrame may remember a file's footer.
        scans = {t: self._pl.scan_parquet(path) for t, path in self._paths.items() if t in words}
        return text, self._pl.SQLContext(self._loaded or scans).execute(text).collect(
            **self._options
        )

    def answer(self, result: Any) -> Answer:
        text, frame = result
        return _answer(text, frame.width, frame.rows())


class _DuckDbSession:
    def __init__(
        self,
        paths: dict[str, str],
        statements: dict[str, str],
        in_memory: bool,
        memory_limit: str | None,
    ) -> None:
        self._connection = importlib.import_module("duckdb").connect()
        self._connection.execute("set enable_progress_bar = false")
        self._connection.execute("set default_null_order = 'nulls_last_on_asc_first_on_desc'")
        if memory_limit:
            self._connection.execute("set memory_limit = ?", [memory_limit])
        for table, path in paths.items():
            scan = self._connection.read_parquet(path)
            (scan.to_table if in_memory else scan.create_view)(table)
        self._statements = statements

    def run(self, job: str) -> Any:
        text = self._statements[job]
        return text, self._connection.sql(text).to_arrow_table()

    def answer(self, result: Any) -> Answer:
        text, table = result
        columns = [column.to_pylist() for column in table.columns]
        return _answer(text, len(columns), list(zip(*columns, strict=True)))
