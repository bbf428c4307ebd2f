"""A partitioned write leaves each row once, in a folder that can be read."""

import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

import frazil as pl
from frazil.exceptions import ComputeError, InvalidOperationError, SchemaError

c = pl.col


@pytest.fixture(params=["local", "s3"])
def lake(request, tmp_path):
    if request.param == "local":
        return f"{tmp_path}/lake"
    return f"s3://{request.getfixturevalue('bucket').name}/lake"


def put(path, **columns):
    pl.DataFrame(columns).write_parquet(path, mkdir=True)


def write(lake, rows, key="day", **options):
    rows = rows if isinstance(rows, pl.LazyFrame) else pl.LazyFrame(rows)
    rows.sink_parquet(pl.PartitionBy(lake, key=key, **options))


def values(lake, column="v"):
    return sorted(pl.read_parquet(lake)[column])


def paths(lake):
    found = pl.read_parquet(lake, include_file_paths="path")["path"]
    return sorted({path.removeprefix(f"{lake}/") for path in found})


@pytest.mark.parametrize(
    "folder",
    ["month=01", "city=New York", "t=2024-01-01%2009%3A00%3A00", "on=True", "x=1.50", "a%62=c"],
)
def test_a_partition_keeps_the_spelling_of_another_tool(lake, folder):
    put(f"{lake}/{folder}/part-0.parquet", v=[1])
    rows = pl.scan_parquet(lake)
    key = rows.collect_schema().names()[-1]
    write(lake, rows.with_columns(v=10), key, include_key=False, mode="overwrite_partitions")
    assert (values(lake), paths(lake)) == ([10], [f"{folder}/00000000.parquet"])
    write(lake, rows.with_columns(v=20), key, include_key=False, mode="append")
    assert values(lake) == [10, 20] and all(path.startswith(folder) for path in paths(lake))


def test_all_spellings_of_a_partition_are_replaced_and_no_other(lake):
    for number, folder in enumerate(["y=01/m=01", "y=1/m=1", "y=1/m=10", "y=01/m=1/deep"]):
        put(f"{lake}/{folder}/part.parquet", v=[number])
    rows = {"m": [1], "y": [1], "v": [9]}
    write(lake, rows, ["m", "y"], include_key=False, mode="overwrite_partitions")
    assert sorted(pl.read_parquet(lake, hive_partitioning=False)["v"]) == [2, 9]


def test_text_keys_that_look_like_one_number_stay_apart(lake):
    write(lake, {"day": ["01", "1"], "v": [1, 2]})
    write(lake, {"day": ["1"], "v": [3]}, mode="overwrite_partitions")
    assert values(lake) == [1, 3]


@pytest.mark.parametrize("mode", [None, "append", "overwrite_partitions"])
@pytest.mark.parametrize("key", ["y", "m", ["y", "m", "v"], None])
def test_other_keys_are_refused(tmp_path, mode, key):
    rows = pl.LazyFrame({"y": [2024, 2024], "m": [1, 2], "v": [1, 2]})
    write(tmp_path, rows, ["y", "m"])
    with pytest.raises(SchemaError, match="has the keys y=…/m=…; use the same keys"):
        write(tmp_path, rows.filter(m=2), key, max_rows_per_file=9, mode=mode)
    assert values(tmp_path) == [1, 2]
    write(tmp_path, rows, key, max_rows_per_file=9, mode="overwrite")
    assert values(tmp_path) == [1, 2]


@pytest.mark.parametrize("mode", [None, "append", "overwrite_partitions"])
@pytest.mark.parametrize(
    "rows",
    [
        {"day": [2], "v": ["text"]},
        {"day": [2], "v": [0.5]},
        {"day": [2], "v": ["text"], "more": [2]},
        {"day": ["monday"], "v": [2]},
        {"day": [date(2024, 1, 1)], "v": [2]},
    ],
)
def test_other_types_are_refused(tmp_path, mode, rows):
    write(tmp_path, {"day": [1], "v": [1]})
    for include_key in (True, False):
        with pytest.raises(SchemaError, match="day=1/00000000.parquet"):
            write(tmp_path, rows, mode=mode, include_key=include_key)
    assert pl.read_parquet(tmp_path).rows() == [(1, 1)]


def test_an_append_may_add_or_leave_out_columns(tmp_path):
    write(tmp_path, {"day": [1], "v": [1], "s": [{"a": 1}]})
    write(tmp_path, {"day": [2], "w": ["x"], "s": [{"b": 2}]}, mode="append")
    assert pl.read_parquet(tmp_path, schema_mode="merge").select("v", "w", "s").rows() == [
        (1, None, {"a": 1, "b": None}),
        (None, "x", {"a": None, "b": 2}),
    ]


def test_types_may_change_on_request_or_with_all_files(lake):
    write(lake, {"day": [1], "v": [1]})
    write(lake, {"v": [None], "day": [2]}, mode="append")
    wider = {"day": [1, 2], "v": [0.5, 1.5], "more": ["x", "y"]}
    with pytest.raises(SchemaError, match="schema_mode='merge'"):
        write(lake, wider, mode="append")
    write(lake, wider, mode="append", schema_mode="merge")
    assert pl.read_parquet(lake, schema_mode="merge").shape == (4, 3)
    write(lake, wider, mode="overwrite_partitions")
    assert pl.read_parquet(lake).to_dict(as_series=False) == wider


@pytest.mark.parametrize("name", ["old.parq", "old.pq", "old.PARQUET"])
def test_an_append_knows_a_format_by_any_of_its_extensions(tmp_path, name):
    put(tmp_path / "k=1" / name, v=[1])
    target = pl.PartitionBy(tmp_path, key="k", mode="append")
    with pytest.raises(SchemaError, match=r"this write is CSV, but .* is Parquet"):
        pl.LazyFrame({"k": [2], "v": [2]}).sink_csv(target)


@pytest.mark.parametrize("file_format", ["csv", "ndjson", "ipc"])
def test_appends_of_each_format_are_checked(tmp_path, file_format):
    def append(rows, name=file_format):
        target = pl.PartitionBy(tmp_path, key="k", mode="append")
        getattr(pl.LazyFrame(rows), f"sink_{name}")(target)

    append({"k": [1], "v": [1]})
    append({"k": [2], "v": [2]})
    with pytest.raises(SchemaError, match="this write is Parquet"):
        append({"k": [1], "v": [3]}, "parquet")
    assert getattr(pl, f"scan_{file_format}")(tmp_path).collect()["v"].to_list() == [1, 2]


def test_csv_without_a_header_can_be_appended(tmp_path):
    for number in (1, 2):
        target = pl.PartitionBy(tmp_path, max_rows_per_file=1, mode="append")
        pl.LazyFrame({"v": [number]}).sink_csv(target, include_header=False)
    assert pl.read_csv(tmp_path, has_header=False).rows() == [(1,), (2,)]


def test_without_a_mode_a_shorter_rerun_leaves_no_older_rows(lake):
    write(lake, {"day": [1, 1, 1, 2], "v": [1, 2, 3, 4]}, max_rows_per_file=1)
    write(lake, {"day": [1], "v": [9]}, max_rows_per_file=1)
    assert values(lake) == [4, 9]


@pytest.mark.parametrize("name", ["part-0", "deadbeef", "00000002", "deep/x"])
def test_without_a_mode_other_files_are_refused(tmp_path, name):
    write(tmp_path, {"day": [1], "v": [1]})
    put(tmp_path / f"day=1/{name}.parquet", day=[1], v=[2])
    with pytest.raises(FileExistsError, match=f"{name}.*overwrite_partitions.*append"):
        write(tmp_path, {"day": [1], "v": [9]})
    write(tmp_path, {"day": [2], "v": [3]})
    assert values(tmp_path) == [1, 2, 3]


def test_a_folder_may_hold_its_own_input(tmp_path):
    put(tmp_path / "input.parquet", day=[1], v=[1])
    write(tmp_path, pl.scan_parquet(tmp_path / "input.parquet"))
    assert values(tmp_path / "day=1") == [1]


def meanwhile(rows, action):
    return rows.map_batches(lambda frame: (action(), frame)[1])


@pytest.mark.parametrize("mode", ["overwrite", "overwrite_partitions", None])
@pytest.mark.parametrize("other_mode", ["append", "overwrite_partitions"])
def test_a_rewrite_that_would_lose_a_commit_is_a_conflict(lake, mode, other_mode):
    write(lake, {"day": [1], "v": [1]})
    late = {"day": [1, 1], "v": [2, 3]}
    rows = meanwhile(pl.scan_parquet(lake), lambda: write(lake, late, mode=other_mode))
    with pytest.raises(ComputeError, match="conflict"):
        write(lake, rows, mode=mode)
    assert values(lake) == ([1, 2, 3] if other_mode == "append" else [2, 3])


@pytest.mark.parametrize("source", ["", "/*/*.parquet", "/day=1", "/day=1/00000000.parquet"])
def test_conflicts_of_lazy_sinks_and_any_path_into_the_folder(tmp_path, source):
    write(tmp_path, {"day": [1], "v": [1]})
    numbers = [2]
    rows = meanwhile(
        pl.scan_parquet(f"{tmp_path}{source}"),
        lambda: numbers and write(tmp_path, {"day": [1], "v": [numbers.pop()]}, mode="append"),
    )
    sink = rows.sink_parquet(pl.PartitionBy(tmp_path, key="day", mode="overwrite"), lazy=True)
    with pytest.raises(ComputeError, match="conflict"):
        pl.collect_all([sink])
    assert values(tmp_path) == [1, 2]
    pl.collect_all([sink])
    assert paths(tmp_path) == ["day=1/00000000.parquet"]


def test_other_partitions_and_writes_that_read_nothing_are_no_conflict(tmp_path):
    def append():
        write(tmp_path, {"day": [2], "v": [2]}, mode="append")

    write(tmp_path, {"day": [1], "v": [1]})
    write(tmp_path, meanwhile(pl.scan_parquet(tmp_path), append), mode="overwrite_partitions")
    assert values(tmp_path) == [1, 2]
    write(tmp_path, meanwhile(pl.LazyFrame({"day": [2], "v": [5]}), append), mode="overwrite")
    assert values(tmp_path) == [5]


def test_a_rewrite_of_one_file_is_a_conflict_too(lake):
    put(path := f"{lake}/a.parquet", v=[1])
    with pytest.raises(ComputeError, match="conflict"):
        meanwhile(pl.scan_parquet(path), lambda: put(path, v=[2])).sink_parquet(path)
    assert values(path) == [2]


def test_no_append_is_lost_among_compactions(tmp_path):
    lake = tmp_path / "lake"
    write(lake, {"day": [1], "v": [0]})

    def work(number):
        if number % 3:
            return write(lake, {"day": [1], "v": [number]}, mode="append")
        try:
            write(lake, pl.scan_parquet(lake), mode="overwrite")
        except (ComputeError, OSError) as error:
            assert any(word in str(error) for word in ("conflict", "changed", "No such")), error

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 40)))
    assert values(lake) == [0] + [number for number in range(40) if number % 3]


@pytest.mark.parametrize(("key", "mode"), [("day", "overwrite"), (None, "overwrite_partitions")])
def test_commit_ids_survive_a_compaction(lake, key, mode):
    night = {"day": [1], "v": [7]}
    write(lake, night, key, max_rows_per_file=9, mode="append", commit_id="night")
    write(lake, pl.scan_parquet(lake), key, max_rows_per_file=9, mode=mode, commit_id="compact")
    for commit_id in ("night", "compact"):
        write(lake, night, key, max_rows_per_file=9, mode="append", commit_id=commit_id)
    assert values(lake) == [7]


@pytest.mark.parametrize("key", [c("day").dt.year(), {"v": c("day")}, c("day").alias("v")])
def test_a_key_does_not_replace_a_column(tmp_path, key):
    rows = {"day": [date(2024, 3, 5)], "v": [1]}
    with pytest.raises(InvalidOperationError, match="alias"):
        write(tmp_path, rows, key)
    write(tmp_path, rows, {"year": c("day").dt.year(), "v": c("v")})
    assert pl.read_parquet(tmp_path).rows() == [(date(2024, 3, 5), 1, 2024)]


def test_files_are_not_added_behind_the_log_of_a_table(tmp_path):
    pl.DataFrame({"day": [1], "v": [1]}).write_delta(tmp_path)
    with pytest.raises(InvalidOperationError, match="Delta"):
        write(tmp_path, {"day": [1], "v": [2]}, mode="append")


def test_overwriting_deletes_nothing_behind_a_link(tmp_path, monkeypatch):
    put(tmp_path / "archive/part.parquet", day=[0], v=[0])
    write(tmp_path / "lake", {"day": [1], "v": [1]})
    (tmp_path / "lake/day=0").symlink_to(tmp_path / "archive")
    monkeypatch.chdir(tmp_path / "lake")  # So that it goes file by file.
    write(".", {"day": [2], "v": [2]}, mode="overwrite")
    assert (os.listdir(), values(tmp_path / "archive")) == (["day=2"], [0])
