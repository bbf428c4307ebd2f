"""Scans of local Delta and Iceberg tables: beside Polars, and beside scan_parquet of their files.

A job is a table and a query. "many" tables have 10,000 small files, and so measure planning.
"""

import argparse
import copy
import importlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from bench import harness
from bench.answers import Answer
from bench.lake_upserts import run_upserts
from bench.memory.watched import watch

FORMATS = ("delta", "iceberg")
SCANS = ("count", "look-up", "partition", "filter", "aggregate", "copy")
PLANS = ("many-count", "many-look-up")
PARTS = ("polars", "parquet", "memory", "upserts")

_ROWS = 6_000_000
_REGIONS = 4
_APPENDS = 4
_MANY_FILES = 10_000
_LIMIT = 64 * 10**6
# As in the memory suites.
_ALLOWED_PEAK = 1.15
_SAME_FILES = "scan_parquet"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the suite's options to its parser."""
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART")
    harness.add_options(parser)
    parser.set_defaults(run=_run, repeats=3, engines=[harness.SUBJECT, "polars-streaming"])


def _run(arguments: argparse.Namespace) -> bool:
    folder = (arguments.data / f"lakes-{arguments.scale:g}").absolute()
    if set(arguments.parts) != {"upserts"}:
        _prepare(folder, int(_ROWS * arguments.scale))
    passed = []
    with tempfile.TemporaryDirectory() as scratch:

        def compare(engines: list[str], queries: tuple[str, ...], plans_once: bool) -> bool:
            chosen = copy.copy(arguments)
            chosen.engines = engines
            opener = partial(_Session, folder=folder, scratch=Path(scratch), plans_once=plans_once)
            return harness.compare(opener, chosen, [f"{f} {q}" for f in FORMATS for q in queries])

        if "polars" in arguments.parts:
            print("Beside Polars, with planning")
            engines = [engine for engine in arguments.engines if engine != "duckdb"]
            passed.append(compare(engines, SCANS + PLANS, plans_once=False))
        if "parquet" in arguments.parts:
            print("\nBeside frazil's scan of the same files, planning aside")
            passed.append(compare([harness.SUBJECT, _SAME_FILES], SCANS, plans_once=True))
        if "memory" in arguments.parts:
            print(f"\nA copy, limit {_LIMIT / 1e6:.0f} MB")
            passed += [_holds_limit(folder, Path(scratch), table) for table in FORMATS]
    if "upserts" in arguments.parts:
        print()
        passed.append(run_upserts(_LIMIT))
    return all(passed)


def _sales(first: int, end: int) -> Any:
    """As a table for pyarrow. Ids and days ascend, so each append has a range of its own."""
    pl = importlib.import_module("polars")
    key = pl.col("id")
    rows = pl.select(id=pl.int_range(first, end)).with_columns(
        account=(key.hash(1) % 10**6).cast(pl.Int64),
        amount=(key.hash(2) % 10**6).cast(pl.Float64) / 100,
        day=(19_000 + key // 10_000).cast(pl.Date),
        status=pl.format("status {}", key.hash(3) % 5),
        reference=(key.hash(4) % 10**12).cast(pl.String),
        region=pl.format("r{}", key.hash(5) % _REGIONS),
    )
    return rows.to_arrow(compat_level=pl.CompatLevel.oldest())


def _prepare(folder: Path, rows: int) -> None:
    """The formats' own libraries write the tables."""
    if (folder / "tables.json").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    deltalake = importlib.import_module("deltalake")
    catalog = importlib.import_module("pyiceberg.catalog.sql").SqlCatalog(
        "bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=folder.as_uri()
    )
    catalog.create_namespace("n")
    iceberg = catalog.create_table("n.sales", _sales(0, 0).schema)
    iceberg.update_spec().add_identity("region").commit()
    for append in range(_APPENDS):
        part = _sales(rows * append // _APPENDS, rows * (append + 1) // _APPENDS)
        deltalake.write_deltalake(folder / "delta", part, mode="append", partition_by="region")
        iceberg.append(part)
    many = _prepare_many(folder / "delta-many", catalog)
    tables = {
        "delta": str(folder / "delta"),
        "iceberg": iceberg.metadata_location,
        "delta files": deltalake.DeltaTable(folder / "delta").file_uris(),
        "iceberg files": [task.file.file_path for task in iceberg.scan().plan_files()],
        "delta many": str(folder / "delta-many"),
        "iceberg many": many.metadata_location,
        "rows": rows,
    }
    (folder / "tables.json").write_text(json.dumps(tables))


def _prepare_many(folder: Path, catalog: Any) -> Any:
    """Both tables have the same files, of ten rows each. Returns the Iceberg one."""
    rows = _sales(0, 10 * _MANY_FILES)
    folder.mkdir()
    paths = [str(folder / f"{file}.parquet") for file in range(_MANY_FILES)]
    for file, path in enumerate(paths):
        importlib.import_module("pyarrow.parquet").write_table(rows.slice(10 * file, 10), path)
    importlib.import_module("deltalake").convert_to_deltalake(folder)
    table = catalog.create_table("n.many", rows.schema)
    table.add_files(paths, check_duplicate_files=False)
    return table


def _scan(pl: Any, tables: dict[str, Any], table: str, is_many: bool = False) -> Any:
    return getattr(pl, f"scan_{table}")(tables[f"{table} many" if is_many else table])


def _query(pl: Any, name: str, rows: Any, height: int) -> Any:
    c = pl.col
    totals = [pl.len(), c("amount").sum()]
    queries = {
        "count": lambda: rows.select(pl.len()),
        "look-up": lambda: rows.filter(c("id") == height // 3),
        "partition": lambda: rows.filter(c("region") == "r1").select(totals),
        "filter": lambda: rows.filter(c("amount") < 10, c("day") > date(2022, 2, 1)).sort("id"),
        "aggregate": lambda: rows.group_by("region", "status").agg(totals).sort("region", "status"),
    }
    return queries[name]()


class _Session:
    def __init__(self, engine: str, folder: Path, scratch: Path, plans_once: bool) -> None:
        name, _, mode = engine.partition("-")
        self._reads_files = engine == _SAME_FILES
        self._pl = importlib.import_module(harness.SUBJECT if self._reads_files else name)
        self._mode, self._output = mode or "auto", scratch / f"{engine}.parquet"
        self._tables = json.loads((folder / "tables.json").read_text())
        self._plans_once = plans_once
        self._scans: dict[str, Any] = {}

    def _rows(self, table: str, is_many: bool) -> Any:
        if self._reads_files:
            files = self._tables[f"{table} files"]
            return self._pl.scan_parquet(files, hive_partitioning=True, glob=False)
        return _scan(self._pl, self._tables, table, is_many)

    def run(self, job: str) -> Any:
        table, name = job.split()
        is_many = name in PLANS
        if not self._plans_once or job not in self._scans:
            self._scans[job] = self._rows(table, is_many)
        rows = self._scans[job]
        if name != "copy":
            height = 10 * _MANY_FILES if is_many else self._tables["rows"]
            query = _query(self._pl, name.removeprefix("many-"), rows, height)
            return query.collect(engine=self._mode)
        limit = {"memory_limit": _LIMIT} if self._pl.__name__ == harness.SUBJECT else {}
        rows.sink_parquet(self._output, compression="snappy", engine=self._mode, **limit)
        # frazil always syncs what it writes, so every engine's time includes that.
        with open(self._output, "rb") as file:
            os.fsync(file.fileno())
        return self._output

    def answer(self, result: Any) -> Answer:
        """For a copy, its count of rows and a hash of them all."""
        if isinstance(result, Path):
            pl = importlib.import_module("polars")
            hashes = pl.struct(pl.all()).hash() % 2**32
            result = pl.scan_parquet(result).select(pl.len(), hashes.sum().alias("hash")).collect()
        return Answer(result.columns, result.rows())


def _copy(folder: Path, scratch: Path, table: str) -> Callable[[], object]:
    """The libraries are loaded before it is measured."""
    pl = importlib.import_module(harness.SUBJECT)
    tables = json.loads((folder / "tables.json").read_text())
    _scan(pl, tables, table).head(0).collect()
    output = scratch / "copy.parquet"
    return lambda: _scan(pl, tables, table).sink_parquet(output, memory_limit=_LIMIT)


def _holds_limit(folder: Path, scratch: Path, table: str) -> bool:
    outcome = watch(partial(_copy, folder, scratch, table), "spawn")
    print(
        f"{table:<8}", outcome.error or f"{outcome.seconds:.2f} s, peak {outcome.peak / 1e6:.0f} MB"
    )
    return not outcome.error and outcome.peak <= _ALLOWED_PEAK * _LIMIT
