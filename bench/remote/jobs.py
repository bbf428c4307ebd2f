"""The suite's queries, as one engine's process runs them. Each run makes its scan anew."""

import importlib
import os
import time
from collections.abc import Callable
from typing import Any

from bench.answers import Answer

BUCKET = "bench"
LIMITED = "frazil-limited"
LIMIT_BYTES = 256_000_000


def _by_city(pl: Any, rows: Any) -> Any:
    revenue = (pl.col("price") * pl.col("quantity")).sum()
    return rows.group_by("city").agg(revenue, pl.len()).sort("city")


def _every_column(pl: Any, rows: Any) -> Any:
    return rows.select(pl.exclude("city").sum(), pl.col("city").n_unique())


# The object or folder that a job reads, and its query.
JOBS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "count": ("sales/", lambda pl, rows: rows.select(pl.len())),
    "head": ("large.parquet", lambda pl, rows: rows.head(10)),
    "look-up": ("large.parquet", lambda pl, rows: rows.filter(id=1_234_567)),
    "look-up-unsorted": ("sales/", lambda pl, rows: rows.filter(customer=31_415_926)),
    "aggregate": ("sales/", _by_city),
    "aggregate-partition": ("sales/", lambda pl, rows: _by_city(pl, rows.filter(week=7))),
    "large-file": ("large.parquet", _every_column),
    "small-files": ("small/", _by_city),
    "csv": ("sales.csv", _by_city),
    "ipc": ("sales.arrow", _by_city),
    "write": ("sales/", lambda pl, rows: rows.filter(pl.col("quantity") <= 25)),
}

_session: dict[str, Any] = {}


def start(engine: str, url: str, scratch: str) -> int:
    """Prepare this process, and return its id."""
    os.environ |= {
        # No client may look for credentials or a region anywhere else.
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        # Polars would otherwise keep whole files from one run to the next.
        "POLARS_FILE_CACHE_TTL": "0",
        "POLARS_TEMP_DIR": scratch,
    }
    name, _, mode = engine.partition("-")
    pl = importlib.import_module(name)
    if engine == LIMITED:
        pl.Config.set_memory_limit(LIMIT_BYTES)
    options = {
        "aws_endpoint_url": url,
        "aws_region": "us-east-1",
        "aws_access_key_id": "dummy",
        "aws_secret_access_key": "dummy",
        "aws_allow_http": "true",
    }
    _session.update(pl=pl, mode=mode if name == "polars" else "auto", options=options)
    return os.getpid()


def run(job: str) -> tuple[float, Answer | None]:
    """Its time, and its answer. That of a write is the object `written.parquet`."""
    pl, mode, options = _session["pl"], _session["mode"], _session["options"]
    source, query = JOBS[job]
    scan = {"csv": pl.scan_csv, "arrow": pl.scan_ipc}.get(source.partition(".")[2], pl.scan_parquet)
    began = time.perf_counter()
    rows = query(pl, scan(f"s3://{BUCKET}/{source}", storage_options=options))
    if job == "write":
        rows.sink_parquet(f"s3://{BUCKET}/written.parquet", storage_options=options, engine=mode)
        return time.perf_counter() - began, None
    result = rows.collect(engine=mode)
    return time.perf_counter() - began, Answer(result.columns, result.rows())
