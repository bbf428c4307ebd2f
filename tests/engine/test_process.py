"""The memory limit, spill files, interrupts, threads and forks: what a process can rely on."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import frazil as pl
from frazil import col

pytestmark = pytest.mark.once

# Far more rows than could ever be visited.
ENDLESS = """
side = pl.LazyFrame({"a": pl.int_range(3_000_000, eager=True)})
endless = side.join(side, how="cross")
"""


def start(source, **environment):
    path = str(Path(pl.__file__).parent.parent)
    return subprocess.Popen(
        [sys.executable, "-c", f"import frazil as pl\n{ENDLESS}{textwrap.dedent(source)}"],
        env=os.environ | {"PYTHONPATH": path} | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def numbers(rows):
    """Many rows that take next to no memory until they are read."""
    thousand = pl.LazyFrame({"low": range(1000)})
    pairs = pl.LazyFrame({"high": range(rows // 1000)}).join(thousand, how="cross")
    return pairs.select(n=col("high") * 1000 + col("low"))


ROWS = 3_000_000
# It leaves room for the frames that other test modules hold.
BELOW_ALL_NUMBERS = ROWS * 8 * 9 // 10
SCATTERED = (col("n") * 7919 % ROWS).alias("key")


@pytest.mark.parametrize(
    "job",
    [
        lambda q: q.sort("key").with_row_index().filter(col("index") == col("key")),
        lambda q: q.join(q.select(key="n"), on="key", how="left").with_row_index(),
        lambda q: q.join(q.select(key=pl.lit(0, pl.Int64), m="n"), on="key"),
        lambda q: q.group_by("key", maintain_order=True).agg(col("n").sum()).with_row_index(),
        lambda q: q.group_by("key").agg(col("n").median()).filter(col("n") >= 0),
        lambda q: q.unique("key"),
        lambda q: q.filter(col("n") == col("n").reverse().over("key")),
        lambda q: q.filter(col("n") < col("key").n_unique()),
        lambda q: q.filter(col("n") >= col("key").median() - ROWS),
        lambda q: q.select(col("key").unique().sort()),
        lambda q: q.filter(col("key").rank() == col("key") + 1),
        lambda q: q.filter(col("key").shift(-1).cum_sum().rolling_max(3).fill_null(0) >= 0),
        lambda q: q.filter(col("key").rank("dense").over(col("n") % 2, order_by="key") > 0),
        lambda q: q.rolling("n", period="3i").agg(col("key").last()).filter(col("key") >= 0),
        lambda q: q.group_by_dynamic("n", every="1i", group_by="key").len(),
        lambda q: q.join_asof(q, on="n").filter(col("key") == col("key_right")),
        lambda q: q.join_asof(q.with_columns(m="n"), on="n", by="key").filter(col("m") >= 0),
    ],
)
def test_operators_work_within_a_limit_far_below_their_input(job):
    query = job(numbers(ROWS).with_columns(SCATTERED)).select(pl.len())
    with pl.Config(memory_limit="20MB", max_threads=2):
        assert query.collect().item() == ROWS


def test_groups_that_keep_long_strings_stay_within_the_limit():
    rows = numbers(15_000).with_columns(text=col("n").cast(pl.String).str.pad_end(4000))
    query = rows.unique("n").select(col("text").str.len_bytes().sum())
    with pl.Config(memory_limit="40MB", max_threads=2, streaming_chunk_size=250):
        assert query.collect().item() == 60_000_000


@pytest.mark.parametrize("kind", ["parquet", "ipc", "csv", "ndjson"])
def test_files_of_long_strings_are_read_within_the_limit(kind, tmp_path):
    rows = numbers(3000).select(text=col("n").cast(pl.String).str.pad_end(30_000, "x"))
    with pl.Config(streaming_chunk_size=20):
        options = {"ipc": {"record_batch_size": 20}}.get(kind, {})
        getattr(rows, f"sink_{kind}")(tmp_path / "long", **options)
    query = getattr(pl, f"scan_{kind}")(tmp_path / "long").select(col("text").str.to_uppercase())
    with pl.Config(memory_limit="60MB", max_threads=2):
        assert query.select(col("text").str.len_bytes().sum()).collect().item() == 90_000_000


def test_a_result_above_the_limit_names_the_operator_the_limit_and_the_remedy():
    with pl.Config(memory_limit=BELOW_ALL_NUMBERS):
        with pytest.raises(pl.exceptions.MemoryLimitError) as caught:
            numbers(ROWS).collect()
        assert numbers(1000).collect().height == 1000
    for word in ("collect", str(BELOW_ALL_NUMBERS), "sink", "set_memory_limit"):
        assert word in str(caught.value)


def test_batches_are_made_only_as_they_are_taken():
    with pl.Config(memory_limit=BELOW_ALL_NUMBERS):
        assert sum(batch.height for batch in numbers(ROWS).collect_batches()) == ROWS
        reader = pa.RecordBatchReader.from_stream(numbers(ROWS).collect_batches())
        assert sum(batch.num_rows for batch in reader) == ROWS


def test_a_stream_that_is_left_open_holds_up_nothing():
    source = """
        doubled = pl.col("a").map_batches(lambda part: part * 2, pl.Int64, is_elementwise=True)
        streams = [endless.select(doubled).collect_batches(chunk_size=5) for _ in range(3)]
        print([next(stream).height for stream in streams], side.sort("a").collect().height)
        del streams[1:]
    """
    with start(source) as child:
        assert child.communicate(timeout=120)[0] == "[5, 5, 5] 3000000\n"
    assert child.returncode == 0


@pytest.mark.parametrize("method", ["nearest", "lower", "higher", "midpoint", "linear"])
def test_a_group_too_large_to_load_has_the_same_quantiles(method):
    values = pl.LazyFrame({"x": [None if n % 9 == 0 else n * n % 83 for n in range(200)]})
    query = values.select(
        col("x").quantile(share, method).alias(str(share)) for share in (0, 0.26, 0.5, 0.999, 1)
    )
    expected = query.collect().rows()
    with pl.Config(force_spill=True, streaming_chunk_size=4):
        assert query.collect().rows() == expected


def test_a_spill_directory_that_cannot_be_written_is_a_clear_error(tmp_path):
    (tmp_path / "gone").mkdir()
    with pl.Config(force_spill=True, spill_directory=tmp_path / "gone"):
        (tmp_path / "gone").rmdir()
        with pytest.raises(OSError, match="spill file in .*gone"):
            numbers(1000).sort("n").collect()


def test_spill_files_have_no_name_and_go_with_a_killed_process(tmp_path):
    source = """
        def report(batch):
            print("spilling", flush=True)
            return batch
        ranked = side.sort("a", descending=True).join(side, how="cross")
        seen = pl.col("a").map_batches(report, pl.Int64, is_elementwise=True)
        ranked.select(seen.max()).collect()
    """
    with start(source, FRAZIL_FORCE_SPILL="1", FRAZIL_SPILL_DIRECTORY=str(tmp_path)) as child:
        assert child.stdout.readline() == "spilling\n"
        files = [os.readlink(link) for link in Path(f"/proc/{child.pid}/fd").iterdir()]
        child.kill()
    assert any(file.startswith(str(tmp_path)) and "deleted" in file for file in files)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "query",
    [
        "endless.select(pl.col('a').sum())",
        "endless.filter(pl.col('a') + pl.col('a_right') < 0).head(1)",
        "endless.with_row_index().slice(4_000_000_000, 1)",
        "endless.top_k(5, by='a')",
    ],
)
def test_ctrl_c_stops_a_query_and_leaves_the_engine_working(query):
    source = f"""
        import os, signal, threading
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            {query}.collect()
        except KeyboardInterrupt:
            print("stopped", side.select(pl.len()).collect().item())
    """
    with start(source) as child:
        assert child.communicate(timeout=120)[0] == "stopped 3000000\n"


@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="sanitizers hold freed memory back")
def test_a_dropped_frame_goes_back_to_the_system_without_another_query():
    source = """
        import os, time
        from bench.resident import anonymous_bytes
        kept, dropped = (pl.int_range(rows, eager=True) + 1 for rows in (80_000_000, 30_000_000))
        before = anonymous_bytes(os.getpid())
        del dropped
        while anonymous_bytes(os.getpid()) > before - 150e6:
            time.sleep(0.05)
    """
    with start(source) as child:
        try:
            assert child.wait(timeout=20) == 0
        finally:
            child.kill()


def test_many_threads_query_at_once():
    def groups(count):
        return numbers(400_000).group_by(col("n") % count).len().collect().height

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(groups, range(1, 33))) == list(range(1, 33))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_can_query():
    query = pl.LazyFrame({"n": pl.int_range(500_000, eager=True)}).sort("n", descending=True)
    assert query.collect().item(0, 0) == 499_999
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        os._exit(0 if query.collect().item(0, 0) == 499_999 else 1)
    assert os.waitpid(child, 0)[1] == 0


def test_frames_that_the_program_holds_do_not_make_a_small_query_spill():
    process = start("""
        pl.Config.set_memory_limit("400MB")
        held = pl.select(n=pl.int_range(22_000_000))
        query = held.lazy().head(500_000).select(-pl.col("n")).sort("n")
        print(query.profile()[1]["spilled_bytes"].sum())
    """)
    assert process.communicate()[0] == "0\n"


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="the system does not count writes")
@pytest.mark.parametrize(
    "job",
    [
        lambda rows: rows.sort("key").select(col("n").last()),
        lambda rows: rows.select(col("n").shift().over(col("key") % 50_000).last()),
    ],
    ids=["sort", "over"],
)
def test_spilled_pieces_do_not_grow_as_the_square_of_the_input(job):
    def writes():
        return int(Path("/proc/self/io").read_text().split("syscw:")[1].split()[0])

    def pieces(rows):
        query = job(numbers(rows).with_columns(key=col("n") * 7919 % 1_000_003))
        before = writes()
        spilled = query.collect(memory_limit="8MB", n_threads=2)
        count = writes() - before
        assert spilled.equals(query.collect())
        return count

    # The square would be 9. Partitions that are too large split more ways as they grow, up to 64.
    assert pieces(9_000_000) < 6 * pieces(3_000_000)


@pytest.mark.parametrize("resource", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_the_default_limit_fits_under_ulimit(tmp_path, resource):
    if "libasan" in os.environ.get("LD_PRELOAD", "") or "libtsan" in os.environ.get(
        "LD_PRELOAD", ""
    ):
        pytest.skip("sanitizers reserve terabytes")
    pl.DataFrame({"n": [1]}).write_parquet(tmp_path / "a")
    source = f"""
        import resource
        resource.setrlimit(resource.{resource}, (1_500_000_000,) * 2)
        import frazil as pl
        pl.read_parquet({str(tmp_path / "a")!r})
        limit = pl._core.Config.memory_limit()
        room = bytes(limit)  # Takes address space, but no pages.
        print(limit)
    """
    environment = os.environ | {"PYTHONPATH": str(Path(pl.__file__).parent.parent)}
    environment.pop("FRAZIL_MEMORY_LIMIT", None)
    command = [sys.executable, "-c", textwrap.dedent(source)]
    assert 10**8 < int(subprocess.check_output(command, env=environment)) < 6 * 10**8
