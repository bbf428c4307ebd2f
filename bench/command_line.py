"""The `frazil` command: a preview's delay, and `convert` and `stats` beside DuckDB."""

import argparse
import os
import statistics
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import frazil as pl

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "bench/data/command"
LIMIT_MB = 256
ROWS_IN_A_GIGABYTE = 11_000_000
PARQUET_FILES = 100

# DuckDB's start-up, with Python's, is left out of its time.
DUCKDB = """
import sys, time, duckdb
duckdb.execute(f"SET threads = {sys.argv[2]}; SET enable_progress_bar = false")
start = time.perf_counter()
duckdb.execute(sys.argv[1]).fetchall()
print(time.perf_counter() - start)
"""


def orders(rows: int) -> pl.LazyFrame:
    """Ids, labels, free text, numbers and dates, with some nulls."""

    def draw(seed: int, count: int) -> pl.Expr:
        return (pl.col("id").hash(seed) % count).cast(pl.Int64)

    return pl.sql(f"SELECT i AS id FROM range({rows}) t(i)").with_columns(
        customer=draw(1, 1_000_000),
        city=pl.format("city {}", draw(2, 500)),
        day=(draw(3, 2000) + 18_000).cast(pl.Date),
        units=draw(4, 50),
        price=draw(5, 100_000) / 100,
        discount=pl.when(draw(6, 10) > 0).then(draw(7, 1000) / 1000),
        note=pl.format("order {} by way of shop {}", draw(8, 10**9), draw(9, 10**6)),
    )


def make_data(scale: float) -> tuple[Path, Path]:
    """A CSV file of `scale` GB, and a folder of ten times as much Parquet."""
    text, folder = FOLDER / f"orders-{scale}.csv", FOLDER / f"orders-{scale}"
    if not folder.exists():
        orders(int(scale * ROWS_IN_A_GIGABYTE)).sink_csv(text, mkdir=True)
        first = folder / "000.parquet"
        orders(int(scale * 1_450_000)).sink_parquet(first, compression="uncompressed", mkdir=True)
        # A preview reads only footers and the first rows, so links serve as well as copies.
        for number in range(1, PARQUET_FILES):
            os.link(first, folder / f"{number:03}.parquet")
    return text, folder


def measure(*command: str | Path) -> tuple[float, float]:
    """The seconds and the peak resident megabytes of a whole process."""
    start = time.perf_counter()
    # A small process starts it, since a child's peak begins at that of its parent.
    done = subprocess.run(
        ["/usr/bin/time", "--format=%M", *command], check=True, capture_output=True, text=True
    )
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def duckdb_seconds(statement: str) -> float:
    """The time of one statement, in a new process."""
    threads = str(len(os.sched_getaffinity(0)))
    return float(subprocess.check_output([sys.executable, "-c", DUCKDB, statement, threads]))


def run(arguments: argparse.Namespace) -> bool:
    """Print the figures, and return whether both converted files have the same rows."""
    text, folder = make_data(arguments.scale)
    program, repeats = arguments.program, range(arguments.repeats)
    size = sum(path.stat().st_size for path in folder.iterdir()) / 1e9
    preview = partial(subprocess.check_output, [program, folder, "--format", "table"])
    delay = statistics.median(timeit.repeat(preview, number=1, repeat=51))
    print(f"preview of {size:.1f} GB in {PARQUET_FILES} files: {delay * 1000:.0f} ms")

    ours, theirs = FOLDER / "frazil.parquet", FOLDER / "duckdb.parquet"
    jobs: dict[str, tuple[list[str | Path], str]] = {
        "convert": ([text, ours], f"COPY (FROM '{text}') TO '{theirs}' (COMPRESSION zstd)"),
        "stats": ([text], f"SUMMARIZE FROM '{text}'"),
    }
    for name, (paths, statement) in jobs.items():
        command = [program, name, *paths, "-o", "try_parse_dates=true"]
        peer = min(duckdb_seconds(statement) for _ in repeats)
        free = min(measure(*command)[0] for _ in repeats)
        limited = [measure(*command, "--memory-limit", f"{LIMIT_MB}MB") for _ in repeats]
        print(
            f"{name} of {text.stat().st_size / 1e9:.2f} GB: {free / peer:.2f} of DuckDB's "
            f"{peer:.1f} s; under {LIMIT_MB} MB {min(limited)[0] / peer:.2f}, with a peak of "
            f"{max(peak for _, peak in limited) / LIMIT_MB:.2f} of that"
        )
    return pl.scan(ours).compare(pl.scan(theirs), on="id").head(1).collect().is_empty()


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this suite's options."""
    parser.add_argument("--scale", type=float, default=1, help="gigabytes of CSV")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--program", default=ROOT / "build/dev/frazil")
    parser.set_defaults(run=run)
