"""Queries on three Ray nodes, on loopback."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pytest
from random_plans import answer, build, random_query
from spec_tables import DeltaLog, IcebergLog, delta_field, iceberg_field, table_of, with_id
from web_server import serving

import frazil as pl
from bench.nodes import local_nodes
from bench.tpch.data import TABLES, prepare
from bench.tpch.queries import QUERIES
from frazil.exceptions import InvalidOperationError, MemoryLimitError, QueryTimeoutError
from frazil.testing import assert_frame_equal

pytestmark = pytest.mark.once
c = pl.col
ROWS = pl.LazyFrame({"k": [n * 7 % 5 for n in range(3000)], "n": range(3000)})


@pytest.fixture(scope="module", autouse=True)
def cluster():
    with local_nodes(3, memory=10**9, store=10**8) as started:
        yield started


@pytest.fixture(autouse=True)
def _many_morsels():
    with pl.Config(streaming_chunk_size=16):
        yield


def touching(function):
    return ROWS.with_columns(c("n").map_batches(function, pl.Int64, is_elementwise=True))


def test_nodes_keep_to_this_machine(cluster):
    assert {node.node_ip_address for node in cluster.list_all_nodes()} == {"127.0.0.1"}
    assert "dashboard" not in cluster.head_node.all_processes


def test_tpch(tmp_path):
    folder = prepare(tmp_path, 0.01, "pyarrow")
    tables = {}
    for name in TABLES:
        pl.scan_parquet(folder / f"{name}.parquet").sink_parquet(
            tmp_path / name, row_group_size=999
        )
        tables[name] = pl.scan_parquet(tmp_path / name)
    for make in QUERIES.values():
        query = make(pl, SimpleNamespace(scale=0.01, **tables))
        assert_frame_equal(query.collect(engine="ray"), query.collect())


def test_random_plans():
    for seed in range(1000, 1040):
        query = build(pl, random_query(seed))
        with pl.Config(streaming_chunk_size=2, maintain_order=True):
            result, expected = query.collect(engine=pl.RayEngine(partitions=3)), query.collect()
        assert answer(result) == answer(expected) and result.equals(expected), seed


def test_categoricals_meet_by_their_labels():
    # Each worker meets the labels in another order.
    labels = ROWS.select("n", label=(c("n") // 7 % 61).cast(pl.String).cast(pl.Categorical))
    query = labels.group_by("label", pl.concat_list("label").alias("list")).agg(
        c("n").sum(), least=c("label").min(), most=c("label").max()
    )
    assert_frame_equal(query.sort("label").collect(engine="ray"), query.sort("label").collect())


def test_tasks_run_on_all_nodes_within_their_share(tmp_path):
    def where(values):
        import ray

        mark = tmp_path / ray.get_runtime_context().get_node_id()
        if not mark.exists():
            # The share binds the task's query and those within it, but is not the worker's setting.
            with pytest.raises(MemoryLimitError, match=f"limit of {10**9} bytes"):
                pl.DataFrame({"n": [1]}).clear(2 * 10**8).rechunk()
        mark.touch()
        while len(os.listdir(tmp_path)) < 3:
            time.sleep(0.01)
        assert pl._core.Config.memory_limit() > 10**9
        return values

    assert touching(where).collect(engine="ray", timeout=60).height == 3000
    with pytest.raises(MemoryLimitError):
        huge = ROWS.join(ROWS, how="cross").select(c("n").implode().list.unique())
        with pl.Config(streaming_chunk_size=16384):
            huge.collect(engine="ray", memory_limit="5MB")


def dying_once(marker, at):
    def function(values):
        if at in values and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return values

    return function


def test_a_killed_worker_changes_no_answer(tmp_path):
    query = touching(dying_once(tmp_path / "died", 2500)).group_by("k").agg(c("n").sum()).sort("k")
    result = query.collect(engine="ray")
    assert (tmp_path / "died").exists()
    assert_frame_equal(result, query.collect())


def test_a_lost_node_changes_no_answer(cluster, tmp_path):
    def waiting(values):
        (tmp_path / "started").touch()
        while not (tmp_path / "removed").exists():
            time.sleep(0.01)
        return values

    def remove():
        while not (tmp_path / "started").exists():
            time.sleep(0.01)
        cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=True)
        (tmp_path / "removed").touch()

    # Long enough for its pieces to lie in the nodes' stores, which Ray then has to make again.
    wide = ROWS.with_columns(text=c("n").cast(pl.String).str.zfill(2000))
    shuffled = wide.with_columns(c("text").shift().over("k"))
    query = shuffled.with_columns(c("n").map_batches(waiting, pl.Int64, is_elementwise=True))
    threading.Thread(target=remove, daemon=True).start()
    assert_frame_equal(query.collect(engine=pl.RayEngine(partitions=6)), shuffled.collect())


@pytest.mark.parametrize(
    "partitions", [None, {"max_rows_per_file": 100}, {"key": "k", "mode": "append"}]
)
def test_a_worker_killed_in_a_sink_leaves_each_row_once(tmp_path, partitions):
    rows = ROWS.sort("k") if partitions and "key" in partitions else ROWS
    die = dying_once(tmp_path / "died", 1234)
    query = rows.with_columns(c("n").map_batches(die, pl.Int64, is_elementwise=True))
    out = tmp_path / "out"
    target = pl.PartitionBy(out, **partitions) if partitions else out
    seen = []
    # With one partition, the task that dies is the one that writes the one file.
    engine = pl.RayEngine(partitions=3 if partitions else 1)
    query.sink_parquet(target, engine=engine, sinked_paths_callback=seen.append)
    assert sorted(os.listdir(tmp_path)) == ["died", "out"]
    assert_frame_equal(pl.read_parquet(out), rows.collect())
    assert sum(file.num_rows for file in seen[0].paths) == 3000


@pytest.mark.parametrize("is_folder", [False, True])
def test_a_failed_sink_publishes_nothing(tmp_path, is_folder):
    target = (
        pl.PartitionBy(tmp_path / "out", max_rows_per_file=9) if is_folder else tmp_path / "out"
    )
    with pytest.raises(InvalidOperationError):
        ROWS.with_columns((c("n") // 23).cast(pl.Int8)).sink_csv(target, engine="ray")
    assert os.listdir(tmp_path) == []


def test_the_ways_to_sink(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.sink_csv("a.csv", separator=";", engine="ray")
    assert_frame_equal(pl.scan_csv("a.csv", separator=";").collect(engine="ray"), ROWS.collect())
    later = ROWS.sink_ipc("b.ipc", engine="ray", lazy=True)
    assert not os.path.exists("b.ipc")
    later.collect()
    assert pl.read_ipc("b.ipc").height == 3000
    for _ in range(2):
        once = pl.PartitionBy("c", key="k", mode="append", commit_id="one")
        ROWS.sink_parquet(once, engine="ray")
    assert pl.read_parquet("c").height == 3000
    named = pl.PartitionBy(
        "d", key="k", file_path_provider=lambda at: f"{at.partition_keys.item()}.x"
    )
    ROWS.sink_ndjson(named, engine="ray")
    assert sorted(os.listdir("d")) == [f"{k}.x" for k in range(5)]
    ROWS.clear().sink_parquet(pl.PartitionBy("e", max_rows_per_file=5), engine="ray")
    assert pl.read_parquet("e").schema == ROWS.collect_schema()
    with pytest.raises(ValueError, match="all nodes see"):
        ROWS.sink_csv(io.BytesIO(), engine="ray")


def test_s3(bucket, s3_options):
    url = f"s3://{bucket.name}/rows"
    target = pl.PartitionBy(url, key="k", mode="append")
    ROWS.sink_parquet(target, storage_options=s3_options, engine="ray")
    query = pl.scan_parquet(url, storage_options=s3_options).sort("n")
    assert_frame_equal(query.collect(engine="ray"), ROWS.collect())


def test_tasks_get_secrets_apart_from_the_plan(s3_options, monkeypatch):
    jobs, make_job = [], pl._core.make_job
    monkeypatch.setattr(pl._core, "make_job", lambda *a: jobs.append(make_job(*a)) or jobs[-1])
    with serving() as web:
        web.refuse = lambda sent: "sesame" not in f"{sent.path} {sent.headers}" and 403
        keys = {"aws_access_key_id": "sesame", "aws_endpoint_url": web.url}
        query = pl.concat(
            [
                pl.scan_csv("s3://data/a", storage_options=s3_options | keys),
                pl.scan_csv(f"{web.url}/a?token=sesame"),
                pl.scan_csv(f"{web.url}/a", storage_options={"headers": {"Key": "sesame"}}),
            ]
        )
        assert query.collect(engine="ray")["n"].to_list() == [1, 1, 1]
    assert b"sesame" not in bytes(jobs[0])


@pytest.mark.parametrize("provider", [None, lambda file: "month=01/new.parquet"])
def test_a_folder_is_updated_as_it_is_locally(tmp_path, provider):
    def late(values):
        pl.DataFrame({"n": [2]}).write_parquet(tmp_path / "month=01/late.parquet")
        return values

    pl.DataFrame({"n": [1]}).write_parquet(tmp_path / "month=01/part.parquet", mkdir=True)
    options = {"include_key": False, "mode": "overwrite_partitions", "file_path_provider": provider}
    target, rows = pl.PartitionBy(tmp_path, key="month", **options), pl.scan_parquet(tmp_path)
    rows.with_columns(c("n") * 10).sink_parquet(target, engine="ray")
    assert pl.read_parquet(tmp_path).rows() == [(10, 1)]
    with pytest.raises(pl.exceptions.ComputeError, match="conflict|planned this query differently"):
        rows.with_columns(c("n").map_batches(late, pl.Int64)).sink_parquet(target, engine="ray")
    assert sorted(pl.read_parquet(tmp_path)["n"]) == [2, 10]


def test_workers_that_lack_the_callers_folders(tmp_path, monkeypatch):
    # This leads each process to its own working directory, so to a worker it is another folder.
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(FileNotFoundError, match="all nodes share"):
        patch.setattr(os, "getcwd", lambda: "/proc/self/cwd")
        ROWS.sink_csv("a.csv", engine="ray")
    assert os.listdir() == []
    ROWS.sink_csv("a.csv")
    monkeypatch.setattr(os, "getcwd", lambda: str(tmp_path / "only here"))
    assert pl.scan_csv(tmp_path / "a.csv").collect(engine="ray").height == 3000
    with pytest.raises(FileNotFoundError) as caught:
        pl.scan_csv("a.csv").collect(engine="ray")
    assert "lacks the caller's working directory" in caught.value.__notes__[0]


def test_an_address_may_be_given_again_in_any_spelling(cluster):
    port = cluster.address.rpartition(":")[2]
    for address in (cluster.address, f"localhost:{port}", f"localhost:{port}"):
        assert ROWS.collect(engine=pl.RayEngine(address)).height == 3000
    with pytest.raises(ValueError, match="is connected to"):
        ROWS.collect(engine=pl.RayEngine("127.0.0.1:1"))


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="it holds code of Python 3.11")
def test_a_sink_that_the_first_release_stored(tmp_path, monkeypatch):
    archive = Path(__file__).parent.parent / "stored/frazil-0.1.0.zip"
    stored = zipfile.Path(archive, "later/sink.plan").read_bytes()
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        pl.LazyFrame.deserialize(stored, allow_functions=True).collect()
    assert pl.read_parquet("sunk")["n"].to_list() == [3, None, 1]


def test_errors_and_warnings_keep_their_type():
    with pytest.raises(InvalidOperationError, match="128") as raised:
        ROWS.head(129).select(c("n").cast(pl.Int8)).collect(engine="ray")
    assert type(raised.value) is InvalidOperationError
    assert (raised.value.column, raised.value.file) == ("n", __file__)
    with pytest.raises(ZeroDivisionError, match="^division by zero$"):
        touching(lambda values: 1 / 0).collect(engine="ray")
    with pl.Config(integer_overflow="warn"), pytest.warns(UserWarning, match="overflow"):
        ROWS.select((c("n") + 2**62).sum()).collect(engine="ray")


@pytest.mark.parametrize("stop", [KeyboardInterrupt, QueryTimeoutError])
def test_stopping_cancels_the_tasks(tmp_path, stop):
    def slow(values):
        (tmp_path / str(values[0])).touch()
        time.sleep(0.2)
        return values

    def interrupt():
        while not os.listdir(tmp_path):
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    if stop is KeyboardInterrupt:
        threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(stop):
        touching(slow).collect(engine="ray", timeout=1 if stop is QueryTimeoutError else None)
    # This waits for every node, so any task that was left would have run to its end.
    assert ROWS.collect(engine=pl.RayEngine(partitions=9)).height == 3000
    batches = len(os.listdir(tmp_path))
    time.sleep(0.5)
    assert batches == len(os.listdir(tmp_path)) < 100


def test_watching_a_query():
    query, fractions = ROWS.group_by("k").len().sort("k"), []
    assert query.collect(engine="ray", progress=fractions.append).height == 5
    assert fractions == sorted(fractions) and fractions[-1] == 1
    result, stages = query.profile(engine="ray")
    assert stages["rows"][-1] == result.height and stages["sent_bytes"].min() > 0
    assert " rows, sent " in query.explain(engine="ray", analyze=True)
    assert query.collect(engine="ray", background=True).fetch_blocking().equals(result)
    assert pl.collect_all([query], engine="ray")[0].equals(result)


def test_a_local_cluster_starts_when_there_is_none(tmp_path_factory):
    script = """
import frazil as pl
print(pl.LazyFrame({"n": [1, 2]}).sum().collect(engine="ray").item())
import ray
print(ray.nodes()[0]["NodeManagerAddress"])
"""
    environment = os.environ | {"RAY_TMPDIR": str(tmp_path_factory.mktemp("r"))}
    del environment["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"]
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.split() == ["3", "127.0.0.1"]


def test_delta_and_iceberg_scans_split_into_tasks_that_see_one_snapshot(tmp_path):
    delta = DeltaLog(tmp_path / "delta", [delta_field("n", "long")], ["deletionVectors"])
    iceberg = IcebergLog(tmp_path / "iceberg", [iceberg_field(1, "n", "long")])
    parts = [table_of((with_id("n", pa.int64(), 1), range(n, n + 200))) for n in (0, 200, 400)]
    for part in parts:
        delta.delete(delta.append(part), [7])
        iceberg.commit(file := iceberg.data(part), iceberg.positions([(file, 7)]))
    scans = [pl.scan_delta(delta.folder), pl.scan_iceberg(iceberg.path)]
    delta.append(parts[0])
    for scan in scans:
        assert "1 task" not in scan.explain(engine="ray").partition("\n")[0]
        assert_frame_equal(rows := scan.collect(engine="ray"), scan.collect())
        assert sorted(rows["n"]) == [n for n in range(600) if n % 200 != 7]
