"""A process ends cleanly beside running queries, and a query that waits on a pipe can be stopped."""

import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import frazil as pl

pytestmark = pytest.mark.once

PRELUDE = """
import os, threading, time
import frazil as pl
side = pl.select(a=pl.int_range(1_000_000)).lazy()
endless = side.join(side, how="cross")
begun = threading.Event()
def note(values):
    begun.set()
    time.sleep(0.001)
    return values
calling = endless.select(pl.col("a").map_batches(note, pl.Int64, is_elementwise=True))
def leave_beside(work):
    def repeat():
        while True:
            work()
    threading.Thread(target=repeat, daemon=True).start()
    begun.wait(0.2)
class Slow:
    "Draws out the interpreter's shutdown."
    def __del__(self, sleep=time.sleep):
        sleep(0.05)
slow = Slow()
"""


def run(source, **environment):
    path = str(Path(pl.__file__).parent.parent)
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(source)],
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    return done.returncode, done.stdout, done.stderr


def test_the_process_ends_cleanly_whatever_its_other_threads_are_doing():
    endings = [
        "leave_beside(side.sum().collect)",
        "leave_beside(endless.sum().collect)",
        "leave_beside(calling.sum().collect)",
        "leave_beside(lambda: endless.sink_parquet(os.devnull))",
        "leave_beside(lambda: endless.sink_csv(open(os.devnull, 'wb')))",
        "leave_beside(lambda: endless.sink_batches(lambda part: note(None)))",
        "leave_beside(lambda: list(map(len, calling.collect_batches())))",
        "leave_beside(lambda: pl.Series(note(i) for i in range(10**9)))",
        "parts = calling.collect_batches(chunk_size=10**6); next(parts)",
        "parts = endless.collect_batches(); next(parts)",
    ]
    with ThreadPoolExecutor(4) as pool:
        outcomes = dict(zip(endings, pool.map(run, endings), strict=True))
    assert outcomes == dict.fromkeys(endings, (0, "", ""))


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_sink_to_a_full_pipe_times_out(kind):
    ends = os.pipe()
    query = pl.select(a=pl.int_range(1_000_000).hash()).lazy()
    with pytest.raises(TimeoutError):
        getattr(query, f"sink_{kind}")(f"/dev/fd/{ends[1]}", timeout=0.1)
    with open(ends[1], "wb") as file, pytest.raises(TimeoutError):
        getattr(query, f"sink_{kind}")(file, timeout=0.1)
    os.close(ends[0])


def test_rows_follow_what_was_printed_to_a_pipe():
    source = "import sys; print('é'); pl.DataFrame({'a': ['ü']}).write_csv(sys.stdout); print('.')"
    assert run(source) == (0, "é\na\nü\n.\n", "")


@pytest.mark.skipif(not os.path.isdir("/dev/shm"), reason="needs a file system in memory")
def test_the_default_spill_directory_is_on_a_disk():
    source = "print(pl._core.Config.spill_directory())"
    kinds = subprocess.check_output(["stat", "-f", "-c", "%T", "/var/tmp"], text=True)
    expected = "/dev/shm\n" if kinds == "tmpfs\n" else "/var/tmp\n"
    assert run(source, TMPDIR="/dev/shm", FRAZIL_PORTABLE="0") == (0, expected, "")


def test_a_named_pipe_waits_for_its_other_end_until_the_timeout(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    frame = pl.select(a=pl.int_range(100_000))
    with pytest.raises(TimeoutError):
        frame.lazy().sink_csv(pipe, timeout=0.05)
    with pytest.raises(TimeoutError):
        pl.scan_csv(pipe).collect(timeout=0.05)
    with ThreadPoolExecutor(1) as pool:
        written = pool.submit(frame.write_csv, pipe)
        assert pl.read_csv(pipe).equals(frame)
        written.result()


@pytest.mark.skipif(
    "san" in os.environ.get("LD_PRELOAD", ""), reason="sanitizers reserve terabytes"
)
@pytest.mark.skipif(not os.path.exists("/proc/self/statm"), reason="needs the process's size")
def test_near_an_address_cap_a_query_finishes_or_raises():
    source = """
        import resource
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        query = side.select((pl.col("a") * 7 % 1_000_000).sort().last())
        for room in (0, 2, 10, 20, 40, 80, 600):
            resource.setrlimit(resource.RLIMIT_AS, (used + (room << 20), resource.RLIM_INFINITY))
            try:
                print(query.collect().item())
            except (MemoryError, pl.exceptions.MemoryLimitError):
                print("refused")
    """
    status, printed, errors = run(source, FRAZIL_MAX_THREADS="64")
    assert (status, errors) == (0, "")
    assert set(printed.split()) == {"refused", "999999"}
    assert printed.endswith("999999\n")
