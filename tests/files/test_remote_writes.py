"""Uploads to each store, and what a failed one leaves."""

import dataclasses
import io

import fsspec
import pytest
from object_stores import STORES, Remote, noise

import frazil as pl
from bench.remote.server import Answer, error

pytestmark = pytest.mark.once
on_stores = pytest.mark.parametrize("remote", STORES, indirect=True)

KEYED = pl.DataFrame({"k": ["a", "b c", "a"], "n": [1, 2, 3]})


@pytest.fixture(scope="module")
def rows():
    """Four parts of IPC."""
    return noise(1_000_000)


def write(remote, query, **keywords):
    query.lazy().sink_ipc(f"{remote.base}/a", storage_options=remote.options, **keywords)


def is_part(request):
    return "partNumber" in request.query or "blockid" in request.query


@on_stores
def test_a_small_object_is_one_request(remote):
    write(remote, KEYED)
    assert pl.read_ipc(remote.get("a")).equals(KEYED) and len(remote.store.requests) == 1


@on_stores
@pytest.mark.parametrize("limit", [None, "30MB"])
def test_parts_are_sent_while_the_query_runs(remote, limit):
    parts_before = []

    def watch(column):
        parts_before.append(sum(map(is_part, remote.store.requests)))
        return column

    remote.put("source", rows := noise(2_000_000))
    watched = pl.col("id").map_batches(watch, pl.Int64, is_elementwise=True)
    write(remote, remote.scan("source").with_columns(watched), memory_limit=limit)
    assert pl.read_ipc(remote.get("a")).equals(rows)
    assert max(parts_before) > 0 and remote.store.uploads == {}


@on_stores
@pytest.mark.parametrize("fault", ["throttled", "answer lost"])
def test_each_step_of_an_upload_is_repeated(remote, rows, fault):
    store, seen = remote.store, set()

    def intercept(request):
        if request.target in seen or request.method == "HEAD":
            return None
        seen.add(request.target)
        if fault == "throttled" or "uploads" in request.query:
            return error(503, "SlowDown")
        return dataclasses.replace(
            store.answer(request), cut_after=1 if request.method == "POST" else 0
        )

    store.intercept = intercept
    write(remote, rows)
    assert pl.read_ipc(remote.get("a")).equals(rows) and store.uploads == {}


@on_stores
@pytest.mark.parametrize("fault", ["query", "part", "end", "late end", "timeout"])
def test_a_failed_write_leaves_the_old_object_and_no_upload(remote, rows, fault):
    if (fault, remote.scheme) == ("late end", "az"):
        fault = "end"
    remote.store.put("data/a", b"old")

    def intercept(request):
        is_end = not is_part(request) and request.body.startswith(b"<")
        if (fault == "part" and is_part(request)) or (fault == "end" and is_end):
            return error(403, "AccessDenied")
        if fault == "timeout" and is_end:
            return Answer(503, headers={"Retry-After": "10"})
        return error(200, "InternalError") if fault == "late end" and is_end else None

    remote.store.intercept = intercept
    query = rows.lazy().with_columns(
        (pl.col("id") // 7800).cast(pl.Int8 if fault == "query" else int)
    )
    with pytest.raises((OSError, pl.exceptions.PolarsError)):
        write(remote, query, timeout=0.5 if fault == "timeout" else None)
    assert remote.get("a") == b"old"
    assert fault == "timeout" or remote.store.uploads == {}
    remote.store.intercept = lambda _: None
    write(remote, KEYED)
    assert remote.store.uploads == {}


@pytest.fixture(params=[*STORES, "memory"])
def folder(request, store):
    """A URL, and its options."""
    if request.param != "memory":
        remote = Remote(store, request.param)
        yield f"{remote.base}/table", remote.options
        return
    yield "memory://bucket/table", None
    fsspec.filesystem("memory").store.clear()


def test_partitions_on_every_scheme(folder):
    url, options = folder

    def write_folder(frame, **keywords):
        target = pl.PartitionBy(url, key="k", **keywords)
        frame.lazy().sink_parquet(target, storage_options=options, lazy=True).collect()
        return pl.read_parquet(url, storage_options=options)["n"].to_list()

    assert write_folder(KEYED, mode="error") == [1, 3, 2]
    for _ in range(2):
        assert write_folder(KEYED.head(1), mode="append", commit_id="x") == [1, 3, 1, 2]
    with pytest.raises(pl.exceptions.SchemaError):
        write_folder(KEYED.cast({"n": pl.String}), mode="append")
    assert write_folder(KEYED.tail(1), mode="overwrite_partitions") == [3, 2]
    assert write_folder(KEYED.head(1), mode="overwrite") == [1]
    with pytest.raises(FileExistsError):
        write_folder(KEYED, mode="error")


def test_partitions_are_sent_side_by_side_and_taken_back_if_one_fails(remote):
    frame, store = pl.DataFrame({"k": range(60), "n": 1}), remote.store
    store.latency = 0.05
    frame.write_parquet(f"{remote.base}/t", partition_by="k", storage_options=remote.options)
    assert len(before := dict(store.objects)) == 60 and store.most_at_once >= 12
    store.latency = 0
    store.intercept = lambda r: (
        r.method == "PUT" and "k=40" in r.name and error(403, "AccessDenied")
    )
    with pytest.raises(PermissionError, match="k=40"):
        frame.write_parquet(
            f"{remote.base}/t", partition_by="k", mode="append", storage_options=remote.options
        )
    assert store.objects == before


@pytest.mark.parametrize("remote", ["s3", "az"], indirect=True)
def test_polars_and_frazil_agree_on_the_store(remote, rows):
    import polars

    options = remote.options | {"allow_http": "true"}
    remote.store.page_size = 1
    KEYED.write_parquet(f"{remote.base}/t", partition_by="k", storage_options=options)
    read = polars.read_parquet(
        f"{remote.base}/t/", storage_options=options, credential_provider=None
    )
    assert sorted(read.rows()) == sorted(KEYED.rows())
    rows.write_ipc(file := io.BytesIO())
    polars.read_ipc(file.getvalue()).write_parquet(
        f"{remote.base}/a.parquet", storage_options=options, credential_provider=None
    )
    assert remote.scan("a.parquet").collect().equals(rows)
