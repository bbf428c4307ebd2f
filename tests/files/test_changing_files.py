"""A scan finishes on the version of a local file that it began with, or else says why not."""

import os
import shutil

import pytest

import frazil as pl

pytestmark = pytest.mark.once

OLD = pl.select(n=pl.int_range(30_000) + 100_000)
NEW = pl.select(n=pl.int_range(40_000) + 500_000)


def collect_while(query, change):
    """Calls `change` when the first rows have been read."""
    pending = [change]

    def watch(values):
        if pending:
            pending.pop()()
        return values

    with pl.Config(streaming_chunk_size=200):
        watched = pl.col("n").map_batches(watch, pl.Int64, is_elementwise=True)
        return query.select(watched).collect(n_threads=1)


def open_descriptors():
    return len(os.listdir("/dev/fd"))


@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson"])
@pytest.mark.parametrize("removes", [False, True])
def test_files_that_are_replaced_or_removed(file_format, removes, tmp_path):
    def store(frame):
        for name in "abc":
            getattr(frame, f"write_{file_format}")(tmp_path / name)

    store(OLD)
    before = open_descriptors()
    query = getattr(pl, f"scan_{file_format}")(tmp_path)
    found = collect_while(query, lambda: shutil.rmtree(tmp_path) if removes else store(NEW))
    assert found.equals(pl.concat([OLD] * 3))
    assert open_descriptors() == before


def test_folder_that_is_overwritten(tmp_path):
    def store(frame):
        parts = frame.with_columns(k=pl.col("n") % 5)
        parts.write_parquet(tmp_path / "lake", partition_by="k", mode="overwrite")

    store(OLD)
    assert (
        collect_while(pl.scan_parquet(tmp_path / "lake"), lambda: store(NEW)).sort("n").equals(OLD)
    )


@pytest.mark.parametrize(("file_format", "line"), [("csv", b"7\n"), ("ndjson", b'{"n":7}\n')])
def test_text_that_is_appended_to(file_format, line, tmp_path):
    getattr(OLD, f"write_{file_format}")(path := tmp_path / "log")
    query = getattr(pl, f"scan_{file_format}")(path)
    with path.open("ab", buffering=0) as log:
        assert collect_while(query, lambda: log.write(line)).equals(OLD)
    assert query.collect().tail(1).item() == 7


@pytest.mark.parametrize("rows", [10, 30_000, 40_000])
def test_text_that_is_rewritten_in_place_is_an_error(rows, tmp_path):
    OLD.write_csv(path := tmp_path / "a")
    os.utime(path, (1, 1))
    with pytest.raises(OSError, match="changed while"):
        collect_while(pl.scan_csv(path), lambda: path.write_text(NEW.head(rows).write_csv()))


def test_more_files_than_can_be_kept_open(run_child):
    printed = run_child("""
        import os, resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        names = [f"{i:03}" for i in range(80)]
        def store(n):
            for name in names:
                pl.DataFrame({"n": [n]}).write_parquet(name)
        store(1)
        print(pl.scan_parquet(names).sum().collect().item())
        pending = [2]
        def watch(values):
            if pending:
                store(pending.pop())
            return values
        watched = pl.col("n").map_batches(watch, pl.Int64, is_elementwise=True)
        try:
            pl.scan_parquet(names).select(watched).collect(n_threads=1)
        except OSError as error:
            print(error)
    """)
    assert printed.startswith("80\n")
    assert "changed while the query ran" in printed
    assert "ulimit -n" in printed
