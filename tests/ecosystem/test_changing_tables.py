"""Upserts, deletions and compaction, alike for Delta and Iceberg, alone and beside other writers."""

import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import deltalake
import pytest
from lake_writers import Delta, just_before_commit

import frazil as pl
from frazil.exceptions import (
    ComputeError,
    DuplicateError,
    InvalidOperationError,
    QueryTimeoutError,
    SchemaError,
)

K, V = pl.col("k"), pl.col("v")
START = [(1, "a", 10), (2, "a", None), (3, "b", 30), (4, None, 40)]


def frame(*rows):
    return pl.DataFrame(list(rows), {"k": pl.Int64, "p": pl.String, "v": pl.Int64}, orient="row")


@pytest.fixture
def table(lake):
    lake.create(frame(*START), ["p"])
    return lake


def test_upsert_moves_rows_and_rewrites_only_their_files(table):
    before, commits = table.live_files(), table.commits()
    table.upsert(frame((1, "b", 11), (5, "c", 50)))
    assert table.rows() == [(1, "b", 11), *START[1:], (5, "c", 50)]
    assert [path.parent.name for path in before - table.live_files()] == ["p=a"]
    table.upsert(frame())
    assert table.commits() == commits + 1


def test_null_keys_match_so_a_repeated_upsert_changes_nothing(table):
    for _ in range(2):
        table.upsert(frame((4, None, 41), (None, None, 0), (3, None, 31)), on=["k", "p"])
    assert table.rows() == [*START[:3], (3, None, 31), (4, None, 41), (None, None, 0)]


def test_refused_write_leaves_no_commit_and_no_file(table):
    files, commits = table.stored_files(), table.commits()
    with pytest.raises(DuplicateError, match=r"\(k=None\) is repeated in 2 rows"):
        table.upsert(frame((None, "a", 1), (7, "a", 1), (None, "b", 2)))
    with pytest.raises(SchemaError, match="lack the table's column 'v'"):
        table.upsert(frame((1, "a", 1)).drop("v"))
    with pytest.raises(SchemaError, match="no column 'w'"):
        table.write(frame((1, "a", 1)).with_columns(w=1), "append")
    with pytest.raises(InvalidOperationError, match="cannot hold the value 0.5 of column 'v'"):
        table.write(frame((1, "a", 1)).with_columns(v=0.5), "append")
    with pytest.raises(ValueError, match="needs the names"):
        table.upsert(frame(), on=None)
    with pytest.raises(ZeroDivisionError):
        table.upsert(frame((1, "z", 1)), progress=just_before_commit(lambda: 1 / 0))
    with pytest.raises(QueryTimeoutError, match="0.001 s"):
        table.upsert(frame((1, "z", 1)), timeout=0.001)
    assert (table.stored_files(), table.commits()) == (files, commits)


def test_upsert_runs_its_input_once(table):
    runs = itertools.count(1)
    changing = pl.defer(lambda: frame((next(runs), "a", 0)), schema=frame().schema)
    table.upsert(changing)
    assert table.rows() == [(1, "a", 0), *START[1:]]


def test_upsert_adds_a_column(table):
    table.upsert(frame((1, "a", 11)).with_columns(w=pl.lit("new")), schema_mode="merge")
    assert table.rows() == [(1, "a", 11, "new"), *[(*row, None) for row in START[1:]]]


def test_delete_keeps_rows_where_the_predicate_is_null(table):
    files, seen = table.stored_files(), []
    table.delete(pl.col("p") == "b")
    assert table.stored_files() == files
    table.delete(V < 20, progress=seen.append)
    assert table.rows() == [START[1], START[3]]
    assert seen == sorted(seen) and seen[-1] == 1
    commits = table.commits()
    table.delete(pl.lit(None, pl.Boolean))
    assert table.commits() == commits
    table.delete(pl.all_horizontal(pl.selectors.string().is_null()))
    assert table.rows() == [START[1]]


def test_compaction_joins_each_partitions_small_files(table):
    for k in (5, 6, 7):
        table.write(frame((k, "a", k), (-k, None, k)), "append")
    rows, [alone] = table.rows(), [path for path in table.live_files() if "p=b" in path.parts]
    commits = table.commits()
    table.compact(target_file_size=10)
    table.compact()
    table.compact()
    assert (table.rows(), len(table.live_files()), table.commits()) == (rows, 3, commits + 1)
    assert alone in table.live_files()


# What each writer does to a plain list of the rows.
WRITERS = {
    "append": (lambda t, **k: t.write(frame((9, "a", 1)), "append", **k), lambda r: [*r, (9, "a", 1)]),
    "upsert": (
        lambda t, **k: t.upsert(frame((9, "b", 2), (1, "a", 2)), **k),
        lambda r: [row for row in r if row[0] not in (1, 9)] + [(9, "b", 2), (1, "a", 2)],
    ),
    "delete": (
        lambda t, **k: t.delete(K.is_in([2, 9]), **k),
        lambda r: [row for row in r if row[0] not in (2, 9)],
    ),
    "overwrite": (lambda t, **k: t.write(frame((8, "a", 3)), "overwrite", **k), lambda r: [(8, "a", 3)]),
    "compact": (lambda t, **k: t.compact(**k), lambda r: r),
}  # fmt: skip


@pytest.mark.parametrize(
    ("slow", "fast"),
    [
        ("upsert", "upsert"),
        ("upsert", "append"),
        ("upsert", "compact"),
        ("delete", "append"),
        ("overwrite", "append"),
        ("compact", "delete"),
    ],
)
def test_overtaken_writer_acts_as_if_it_had_come_second(table, slow, fast):
    table.write(frame((5, "a", 5)), "append")
    known = table.stored_files()

    def overtake():
        WRITERS[fast][0](table)
        known.update(table.live_files())

    WRITERS[slow][0](table, progress=just_before_commit(overtake))
    assert table.rows() == sorted(WRITERS[slow][1](WRITERS[fast][1]([*START, (5, "a", 5)])))
    assert table.stored_files() == known | table.live_files()


def test_write_that_reads_its_table_never_undoes_another(table):
    def other():
        table.upsert(frame((1, "a", 100)))

    with pytest.raises(ComputeError, match="conflict"):
        table.upsert(table.scan().with_columns(V + 1), progress=just_before_commit(other))
    outdated = table.scan().with_columns(V + 1)
    other()
    with pytest.raises(ComputeError, match="conflict"):
        table.write(outdated, "overwrite")
    table.upsert(table.scan().filter(k=1).with_columns(V + 1))
    assert table.rows() == [(1, "a", 101), *START[1:]]


def test_schema_that_changes_meanwhile_is_a_conflict(table):
    def widen():
        table.write(frame().with_columns(w=1), "append", schema_mode="merge")

    files = table.stored_files()
    with pytest.raises(ComputeError, match="conflict.*schema"):
        table.upsert(frame((1, "a", 0)), progress=just_before_commit(widen))
    assert table.stored_files() == files


@pytest.mark.parametrize("has_landed", [True, False])
def test_commit_whose_answer_is_lost(table, monkeypatch, has_landed):
    is_delta = isinstance(table, Delta)
    owner = type(table.table() if is_delta else table.catalog)
    name = "create_write_transaction" if is_delta else "commit_table"
    commit = getattr(owner, name)

    def cut_off(*arguments, **keywords):
        if has_landed:
            commit(*arguments, **keywords)
        raise ConnectionError

    monkeypatch.setattr(owner, name, cut_off)
    files = table.stored_files()
    if has_landed:
        table.write(frame((5, "a", 5)), "append")
    else:
        with pytest.raises(ConnectionError):
            table.write(frame((5, "a", 5)), "append")
        # A catalog may yet act on the request, while a local folder will not.
        assert (table.stored_files() == files) == is_delta
    assert table.rows() == START + [(5, "a", 5)] * has_landed


def test_upsert_and_compaction_of_more_than_the_limit(lake):
    def rows(keys, mark):
        text = K.cast(pl.String).str.pad_end(200, mark)
        return pl.LazyFrame().select(k=keys).with_columns(p=K % 2, text=text)

    lake.create(rows(pl.int_range(0), "a").collect(), ["p"])
    lake.write(rows(pl.int_range(300_000), "a"), "append", memory_limit="32MB")
    lake.upsert(rows(pl.int_range(0, 400_000, 101), "b"), memory_limit="32MB")
    lake.compact(memory_limit="32MB")
    counts = lake.scan().select(pl.len(), K.n_unique(), pl.col("text").str.ends_with("b").sum())
    assert counts.collect().row(0) == (300_990, 300_990, 3961)


def test_delta_table_in_an_object_store(s3_options, bucket):
    url = f"s3://{bucket.name}/t"
    options = {"storage_options": {name: str(value) for name, value in s3_options.items()}}
    frame(*START).write_delta(url, delta_write_options={"partition_by": "p"}, **options)
    change, keys = frame((1, "x/ %é", 0)).lazy(), {each.key for each in bucket.objects.all()}
    with pytest.raises(ZeroDivisionError):
        fail = just_before_commit(lambda: 1 / 0)
        change.sink_delta(url, mode="upsert", on="k", progress=fail, **options)
    assert {each.key for each in bucket.objects.all() if each.size} == keys
    change.sink_delta(url, mode="upsert", on="k", **options)
    pl.delete_delta(url, K == 2, **options)
    rows = pl.DataFrame(deltalake.DeltaTable(url, **options).scan())
    assert rows.sort("k").rows() == [(1, "x/ %é", 0), *START[2:]]


def test_delta_table_with_keys_from_a_provider(s3_options, bucket, monkeypatch):
    url, asked = f"s3://{bucket.name}/t", []
    given = {name: str(value) for name, value in s3_options.items()}
    keys = {name: given.pop(name) for name in ("aws_access_key_id", "aws_secret_access_key")}
    for name in keys:
        monkeypatch.delenv(name.upper())

    def provider():
        asked.append(True)
        return keys, None

    options = {"storage_options": given, "credential_provider": provider}
    frame(*START).write_delta(url, **options)
    frame((1, "x", 0)).write_delta(url, mode="upsert", on="k", **options)
    pl.delete_delta(url, K == 2, **options)
    pl.compact_delta(url, **options)
    assert asked
    assert pl.read_delta(url, **options).sort("k").rows() == [(1, "x", 0), *START[2:]]


def test_delta_table_with_an_option_that_only_deltalake_has(s3_options, bucket):
    url, given = f"s3://{bucket.name}/t", {name: str(v) for name, v in s3_options.items()}
    options = {"storage_options": given | {"aws_server_side_encryption": "aws:kms"}}
    # deltalake keeps the GIL while it opens an upload, and the server runs in this process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        write = partial(pool.submit, pl.DataFrame.write_delta, target=url, **options)
        write(frame(*START)).result()
        write(frame((1, "x", 0)), mode="upsert", on="k").result()
    files = [each.Object() for each in bucket.objects.all() if each.key.endswith(".parquet")]
    assert {file.server_side_encryption for file in files} == {"aws:kms"}
    assert pl.read_delta(url, **options).sort("k").rows() == [(1, "x", 0), *START[1:]]


def test_iceberg_table_in_an_object_store(s3_options, bucket, iceberg):
    iceberg.catalog.properties |= {
        "warehouse": f"s3://{bucket.name}",
        "s3.endpoint": s3_options["aws_endpoint_url"],
        "s3.region": s3_options["aws_region"],
        "s3.access-key-id": s3_options["aws_access_key_id"],
        "s3.secret-access-key": s3_options["aws_secret_access_key"],
    }
    iceberg.create(frame(*START), ["p"])
    change, keys = frame((1, "x/ %é", 0)), {each.key for each in bucket.objects.all()}
    with pytest.raises(ZeroDivisionError):
        iceberg.upsert(change, progress=just_before_commit(lambda: 1 / 0))
    assert {each.key for each in bucket.objects.all() if each.size} <= keys
    iceberg.upsert(change)
    assert iceberg.rows() == [(1, "x/ %é", 0), *START[1:]]
