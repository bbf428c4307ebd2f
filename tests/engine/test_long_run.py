"""A process that runs thousands of queries does not grow."""

import contextlib
import gc
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

import frazil as pl
from bench.resident import anonymous_bytes

c = pl.col


def growth_over_many_queries(tmp_path):
    rows = pl.LazyFrame({"k": [n % 7 for n in range(300)], "s": [f"{n:020}" for n in range(300)]})
    for file_format in ("parquet", "csv"):
        getattr(rows, f"sink_{file_format}")(tmp_path / file_format)

    def spilled():
        with pl.Config(force_spill=True):
            rows.sort("s").collect()

    def failed():
        with contextlib.suppress(pl.exceptions.InvalidOperationError):
            rows.select(c("s").cast(pl.Int8)).collect()

    def on_threads():
        with pl.Config(streaming_chunk_size=16):
            rows.group_by("k").agg(c("s").cast(pl.Categorical).n_unique()).collect()

    queries = [
        lambda: pl.scan_parquet(tmp_path / "parquet").join(rows, on="s").collect(),
        lambda: pl.scan_csv(tmp_path / "csv").unique("k").collect(),
        lambda: rows.select(c("s").str.extract(r"(\d)$").shift().over("k")).collect().rows(),
        lambda: rows.select(c("k").map_batches(lambda values: values, pl.Int64)).collect(),
        lambda: next(rows.collect_batches(chunk_size=10)),
        lambda: rows.collect().write_ipc(None),
        lambda: pl.LazyFrame.deserialize(rows.head(3).serialize()).collect().to_arrow(),
        spilled,
        failed,
        on_threads,
    ]

    def run(rounds):
        for query in queries * rounds:
            query()
        gc.collect()
        counts = [len(os.listdir(f"/proc/self/{kind}")) for kind in ("task", "fd")]
        return *counts, sys.getallocatedblocks(), anonymous_bytes(os.getpid())

    return [late - early for early, late in zip(run(200), run(800))]


@pytest.mark.once
def test_ten_thousand_queries_leave_nothing_behind(tmp_path):
    # In a new process, since the libraries that other tests load have threads and heaps too.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        threads, files, objects, memory = pool.submit(growth_over_many_queries, tmp_path).result()
    # A dropped stream's thread may still be on its way out.
    assert threads <= 2 and files <= 0 and objects < 500
    # Sanitizers hold freed memory back.
    assert memory < 4e6 or "LD_PRELOAD" in os.environ
