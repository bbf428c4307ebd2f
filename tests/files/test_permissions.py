"""A write changes a file's bytes, and never who may read or write it."""

import contextlib
import os
import struct
import tempfile
from pathlib import Path

import pytest

import frazil as pl

pytestmark = pytest.mark.once
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

NOBODY = 65534
ROW = pl.DataFrame({"k": ["a"], "n": [1]})
WRITERS = ["write_csv", "write_parquet", "write_avro", "write_excel", "serialize"]
MODES = [None, "overwrite_partitions", "overwrite"]
LIST = "system.posix_acl_access"


@pytest.fixture
def folder():
    """One that another user can reach, unlike pytest's."""
    before = os.umask(0o022)
    with tempfile.TemporaryDirectory() as path:
        os.chmod(path, 0o777)
        yield Path(path)
    os.umask(before)


@contextlib.contextmanager
def unprivileged():
    user, group = os.geteuid(), os.getegid()
    os.setegid(group or NOBODY)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        os.setegid(group)


def let_read(path, user, kind=LIST):
    """An access list, in the kernel's form, by which only the owner and `user` may read."""
    entries = [(1, 7, -1), (2, 5, user), (4, 0, -1), (16, 5, -1), (32, 0, -1)]
    try:
        os.setxattr(path, kind, b"\2\0\0\0" + b"".join(struct.pack("<HHi", *e) for e in entries))
    except OSError:
        pytest.skip("this file system has no access lists")


def access(path):
    status = os.stat(path)
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return oct(status.st_mode), status.st_uid, status.st_gid, attributes


def restrict(path, how):
    if how == "mode":
        path.chmod(0o700)
    elif how == "list":
        let_read(path, 4321)
    elif os.geteuid() == 0:
        os.chown(path, NOBODY, 4321)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("how", ["mode", "list", "owner"])
def test_a_rewritten_file_keeps_its_access(folder, writer, how):
    (path := folder / "a.out").write_text("old")
    restrict(path, how)
    before = access(path)
    let_read(folder, 1234, "system.posix_acl_default")
    getattr(ROW, writer)(path)
    assert access(path) == before and path.read_bytes() != b"old"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("how", ["mode", "list", "owner"])
def test_rewritten_partitions_keep_their_access(folder, mode, how):
    ROW.write_parquet(folder / "out", partition_by=["k", "n"])
    paths = [folder / "out", *(folder / "out").rglob("*")]
    for path in paths:
        restrict(path, how)
    before = list(map(access, paths))
    ROW.write_parquet(folder / "out", partition_by=["k", "n"], mode=mode)
    assert list(map(access, paths)) == before


@pytest.mark.parametrize("key", ["k", "n"])
def test_private_rows_stay_private_under_other_names(folder, key):
    ROW.write_parquet(folder / "out/k=a/part-7.parquet", mkdir=True)
    (folder / "out/k=a/part-7.parquet").chmod(0o600)
    rows = pl.scan_parquet(folder / "out")
    mode = "overwrite_partitions" if key == "k" else "overwrite"
    rows.sink_parquet(pl.PartitionBy(folder / "out", key=key, mode=mode))
    assert [access(file)[0] for file in folder.rglob("*.parquet")] == ["0o100600"]


def test_nothing_that_is_staged_is_open_to_others(folder):
    (folder / "a.csv").touch(0o600)
    modes = []

    def look(frame):
        modes.extend(path.stat().st_mode & 0o077 for path in folder.iterdir())
        return frame

    ROW.lazy().map_batches(look).sink_csv(folder / "a.csv")
    ROW.lazy().map_batches(look).sink_csv(pl.PartitionBy(folder / "out", key="k"))
    assert len(modes) >= 3 and not any(modes)


@needs_root
@pytest.mark.parametrize("mode", [*MODES, "append"])
def test_new_files_inherit_from_their_folder(folder, mode):
    (team := folder / "team").mkdir()
    os.chown(team, 0, NOBODY)
    team.chmod(0o2770)
    let_read(team, 1234, "system.posix_acl_default")
    ROW.write_parquet(team, partition_by="k", mode=mode)
    [written] = team.rglob("*.parquet")
    (team / "plain").mkdir()
    (team / "plain/file").touch()
    assert access(written) == access(team / "plain/file")
    assert access(written.parent) == access(team / "plain")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_read_only_file_is_not_replaced(folder, writer):
    getattr(ROW, writer)(folder / "loads the libraries")
    (path := folder / "a.out").write_text("old")
    path.chmod(0o444)
    with unprivileged(), pytest.raises(PermissionError):
        getattr(ROW, writer)(path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["k=b", "k=b/00000000.parquet"])
def test_a_read_only_partition_stops_the_whole_write(folder, mode, name):
    rows = pl.DataFrame({"k": ["a", "b"], "n": [1, 2]})
    rows.write_parquet(folder / "loads the modules", partition_by="k")
    with unprivileged():
        rows.write_parquet(folder / "out", partition_by="k")
        (folder / "out" / name).chmod(0o555)
        with pytest.raises(PermissionError, match="k=b"):
            rows.with_columns(pl.col("n") * 5).write_parquet(
                folder / "out", partition_by="k", mode=mode
            )
    assert pl.read_parquet(folder / "out").equals(rows)


@needs_root
@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("folder_mode", [0o777, 0o1777, 0o755])
def test_a_writable_file_of_another_user_stays_theirs(folder, writer, folder_mode):
    getattr(ROW, writer)(folder / "expected.out")
    (path := folder / "a.out").write_text("old" * 10_000)
    path.chmod(0o666)
    folder.chmod(folder_mode)
    before = access(path)
    with unprivileged():
        getattr(ROW, writer)(path)
    assert access(path) == before and sorted(os.listdir(folder)) == ["a.out", "expected.out"]
    assert abs(path.stat().st_size - (folder / "expected.out").stat().st_size) < 9


def test_mounted_files_and_folders_are_written(run_child):
    code = """
        import ctypes, os, pathlib, sys
        # Mounts that only this process sees. It may not have threads yet.
        libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
        for name in ("host", "out", "part", "lake/k=a"):
            os.makedirs(name)
        for name in ("host.csv", "a.csv", "host.avro", "a.avro"):
            pathlib.Path(name).write_text("old" * 999)
        try:
            assert libc.unshare(0x10000000 | 0x20000) == 0  # CLONE_NEWUSER | CLONE_NEWNS
            for name, text in {"setgroups": "deny", "uid_map": f"0 {user} 1", "gid_map": f"0 {group} 1"}.items():
                pathlib.Path("/proc/self", name).write_text(text)
            for source, place in [(b"host.csv", b"a.csv"), (b"host.avro", b"a.avro"), (b"host", b"out"), (b"part", b"lake/k=a")]:
                assert libc.mount(source, place, None, 0x1000, None) == 0  # MS_BIND
        except (AssertionError, OSError):
            sys.exit(print("cannot mount"))
        import frazil as pl
        for n in (1, 2):
            rows = pl.DataFrame({"k": ["a"], "n": [n]})
            rows.write_csv("a.csv"), rows.write_avro("a.avro")
            rows.write_parquet("out", partition_by="k", mode="overwrite")
            rows.write_parquet("lake", partition_by="k", mode="overwrite_partitions")
        read = [pl.read_csv("host.csv"), pl.read_avro("host.avro"), *map(pl.read_parquet, ["host", "part"])]
        print([frame.equals(rows) for frame in read])
    """
    printed = run_child(code, imports=False)
    if printed == "cannot mount":
        pytest.skip("this system has no user namespaces")
    assert printed == str([True] * 4)
