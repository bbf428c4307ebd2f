"""Writes appear whole or not at all."""

import io
import os
import signal
from datetime import datetime

import polars
import pytest

import frazil as pl
from frazil.exceptions import ComputeError, InvalidOperationError

FORMATS = ["parquet", "ipc", "csv", "ndjson"]
FRAME = pl.DataFrame({"k": ["a", "b", "a"], "n": [1, 2, 3]})


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def rows_in(folder):
    return sorted(pl.read_parquet(folder).rows())


@pytest.mark.parametrize("file_format", FORMATS)
def test_sink_onto_the_file_that_it_scans(tmp_path, file_format):
    path, link = tmp_path / "data", tmp_path / "link"
    scan = getattr(pl, f"scan_{file_format}")
    getattr(FRAME, f"write_{file_format}")(path)
    path.chmod(0o640)
    link.symlink_to(path)
    getattr(scan(path).filter(pl.col("n") > 1), f"sink_{file_format}")(link)
    assert scan(path).collect().rows() == [("b", 2), ("a", 3)]
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize(
    "target", ["'out/k=0/00000000'", "pl.PartitionBy('out', key='k', mode='overwrite')"]
)
@pytest.mark.parametrize("fault", ["error", "full disk", "kill"])
def test_failed_write_leaves_the_old_data(tmp_path, run_child, file_format, target, fault):
    (tmp_path / "out/k=0").mkdir(parents=True)
    (tmp_path / "out/k=0/00000000").write_bytes(b"old")
    # A limit on the size of files fails a write as a full disk does, or kills the writer.
    code = f"""
        import resource, signal
        rows = pl.DataFrame({{"n": range(300_000)}}).lazy().with_columns(k=0, f=pl.col("n").sqrt())
        if {fault == "error"}:
            rows = rows.with_columns((pl.col("n") // 2000).cast(pl.Int8))
        else:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        if {fault == "kill"}:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        try:
            rows.sink_{file_format}({target})
        except (OSError, pl.exceptions.InvalidOperationError) as error:
            print(type(error).__name__)
    """
    printed = run_child(code, -signal.SIGXFSZ if fault == "kill" else 0, FRAZIL_FORCE_SPILL="0")
    assert printed == {"error": "InvalidOperationError", "full disk": "OSError", "kill": ""}[fault]
    if fault == "kill" and "PartitionBy" not in target and os.environ.get("FRAZIL_PORTABLE") == "1":
        # POSIX has no unnamed files, so the unfinished one stays, under a name that scans skip.
        [unfinished] = (tmp_path / "out/k=0").glob(".frazil-*.tmp")
        unfinished.unlink()
    assert contents(tmp_path / "out") == {"k=0/00000000": b"old"}
    assert fault == "kill" or os.listdir(tmp_path) == ["out"]


def test_kill_9_between_two_partitions_changes_nothing(tmp_path, run_child):
    FRAME.write_parquet(tmp_path / "out", partition_by="k")
    before = contents(tmp_path / "out")
    code = """
        import os
        def name(file):
            if file.index_in_partition == 20:
                os.kill(os.getpid(), 9)
            return f"k=a/{file.index_in_partition}.parquet"
        target = pl.PartitionBy(
            "out", key="k", file_path_provider=name, max_rows_per_file=1000, mode="overwrite"
        )
        pl.DataFrame({"n": range(30_000)}).lazy().with_columns(k=pl.lit("a")).sink_parquet(target)
    """
    run_child(code, -signal.SIGKILL)
    assert contents(tmp_path / "out") == before
    (staging,) = tmp_path.glob(".frazil-staging-*")
    os.utime(staging, (0, 0))
    FRAME.write_parquet(tmp_path / "out", partition_by="k")
    assert os.listdir(tmp_path) == ["out"]


def test_full_device_is_an_error():
    with pytest.raises(OSError, match="No space left"):
        FRAME.write_csv("/dev/full")


def test_streams_are_written_directly(run_child):
    text = io.StringIO()
    FRAME.lazy().sink_csv(text)
    assert text.getvalue() == FRAME.write_csv() == "k,n\na,1\nb,2\na,3\n"
    assert run_child('pl.DataFrame({"a": [1]}).write_csv("/dev/stdout")') == "a\n1"
    assert pl.read_ipc(FRAME.write_ipc(None)).equals(FRAME)
    text.close()
    with pytest.raises(ValueError, match="closed file"):
        FRAME.write_csv(text)


def test_lazy_sink_writes_when_it_is_collected(tmp_path):
    written = []
    query = FRAME.lazy().sink_parquet(
        tmp_path / "a", lazy=True, sinked_paths_callback=written.append
    )
    query.explain()
    assert os.listdir(tmp_path) == []
    pl.collect_all([query])
    (file,) = written[0].paths
    assert (file.path, file.num_rows) == (str(tmp_path / "a"), 3)
    assert file.num_bytes == (tmp_path / "a").stat().st_size


def test_name_must_fit_the_compression(tmp_path):
    with pytest.raises(InvalidOperationError, match="check_extension"):
        FRAME.write_csv(tmp_path / "a.csv.gz")
    FRAME.write_csv(tmp_path / "a.csv", compression="gzip", check_extension=False)
    assert pl.read_csv(tmp_path / "a.csv").equals(FRAME)


def test_partitions_are_laid_out_as_polars_lays_them_out(tmp_path):
    columns = {
        "k": ["../b c=%é:", None, "", "x"],
        "t": [datetime(2020, 1, 2, 3)] * 4,
        "n": range(4),
    }
    for module in (pl, polars):
        module.DataFrame(columns).write_parquet(tmp_path / module.__name__, partition_by=["k", "t"])
    assert list(contents(tmp_path / "frazil")) == list(contents(tmp_path / "polars"))
    for module in (pl, polars):
        back = module.read_parquet(tmp_path / "frazil").sort("n")
        assert back.rows() == pl.DataFrame(columns).rows()


def test_partition_keywords(tmp_path):
    rows = pl.DataFrame({"n": range(10)}).lazy()
    odd = {"odd": pl.col("n") % 2}
    rows.sink_csv(pl.PartitionBy(tmp_path / "a", key=odd, include_key=False, max_rows_per_file=3))
    assert contents(tmp_path / "a") == {
        "odd=0/00000000.csv": b"n\n0\n2\n4\n",
        "odd=0/00000001.csv": b"n\n6\n8\n",
        "odd=1/00000000.csv": b"n\n1\n3\n5\n",
        "odd=1/00000001.csv": b"n\n7\n9\n",
    }
    rows.sink_ipc(pl.PartitionBy(tmp_path / "b", approximate_bytes_per_file=40))
    assert len(contents(tmp_path / "b")) > 1
    assert pl.read_ipc(tmp_path / "b").equals(rows.collect())
    for name, message in [("../escaped", "within"), ("same", "two files")]:
        target = pl.PartitionBy(tmp_path / "c", key=odd, file_path_provider=lambda _, n=name: n)
        with pytest.raises(ComputeError, match=message):
            rows.sink_csv(target)
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("overwrite_partitions", [("a", 9), ("b", 2), ("c", 8)]),
        ("append", [("a", 1), ("a", 3), ("a", 9), ("b", 2), ("c", 8)]),
        ("overwrite", [("a", 9), ("c", 8)]),
    ],
)
def test_modes(tmp_path, mode, expected):
    folder = tmp_path / "out"
    FRAME.lazy().sink_parquet(pl.PartitionBy(folder, key="k", max_rows_per_file=1, mode="error"))
    new = pl.DataFrame({"k": ["a", "c"], "n": [9, 8]})
    with pytest.raises(FileExistsError, match="mode"):
        new.write_parquet(folder, partition_by="k", mode="error")
    new.write_parquet(folder, partition_by="k", mode=mode)
    assert pl.read_parquet(folder).rows() == expected
    assert os.listdir(tmp_path) == ["out"]


def test_repeated_commit_does_nothing(tmp_path):
    for commit_id in ["day/1", "day/1", "day/2"]:
        FRAME.write_parquet(tmp_path, partition_by="k", mode="append", commit_id=commit_id)
    assert (
        rows_in(tmp_path)
        == sorted(polars.read_parquet(tmp_path).rows())
        == sorted(FRAME.rows() * 2)
    )
    # As if the second had been killed while it published.
    (tmp_path / "_frazil_commit_v1_day%2F2").unlink()
    FRAME.write_parquet(tmp_path, partition_by="k", mode="append", commit_id="day/2")
    assert rows_in(tmp_path) == sorted(FRAME.rows() * 2)


def test_folder_may_be_overwritten_from_its_own_scan(tmp_path):
    FRAME.write_parquet(tmp_path / "out", partition_by="k")
    query = pl.scan_parquet(tmp_path / "out").filter(pl.col("n") < 2)
    query.sink_parquet(pl.PartitionBy(tmp_path / "out", key="k", mode="overwrite"))
    assert rows_in(tmp_path / "out") == [("a", 1)]


def test_thousands_of_partitions_within_the_limits(run_child):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        rows = pl.DataFrame({"n": range(200_000)}).with_columns(k=pl.col("n") % 2000)
        rows.write_parquet("out", partition_by="k")
        print(pl.scan_parquet("out").select(pl.col("k").max(), pl.len()).collect().row(0))
    """
    assert run_child(code, FRAZIL_MEMORY_LIMIT="64MB") == "(1999, 200000)"


@pytest.mark.once
def test_file_system_that_is_really_full(tmp_path, run_child):
    code = """
        import ctypes, errno, os, pathlib, sys
        # A tiny file system, which only this process sees. It may not have threads yet.
        libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
        try:
            assert libc.unshare(0x10000000 | 0x20000) == 0  # CLONE_NEWUSER | CLONE_NEWNS
            for name, text in {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}.items():
                pathlib.Path("/proc/self", name).write_text(text)
            os.mkdir("small")
            assert libc.mount(b"tmpfs", b"small", b"tmpfs", 0, b"size=256k") == 0
        except (AssertionError, OSError):
            sys.exit(print("cannot mount"))
        import frazil as pl
        old = pl.LazyFrame({"k": [0], "n": [1]})
        new = pl.LazyFrame().select(k=pl.int_range(200_000) % 2, n=pl.int_range(200_000).hash())
        for name in ("parquet", "ipc", "csv", "ndjson"):
            for path in (f"small/a.{name}", f"small/{name}"):
                target = path if "." in path else pl.PartitionBy(path, key="k", mode="overwrite")
                getattr(old, f"sink_{name}")(target)
                try:
                    getattr(new, f"sink_{name}")(target)
                except OSError as error:
                    assert error.errno == errno.ENOSPC and path in str(error), error
                assert getattr(pl, f"scan_{name}")(path).collect().rows() == [(0, 1)]
        print(len(os.listdir("small")))
    """
    printed = run_child(code, imports=False)
    if printed == "cannot mount":
        pytest.skip("this system has no user namespaces")
    assert printed == "8"
