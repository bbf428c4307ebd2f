"""What a scan asks an object store for, counted at a server on loopback."""

import gzip

import pytest
from object_stores import STORES, noise, sent_bytes

import frazil as pl
from frazil.testing import assert_frame_equal

pytestmark = pytest.mark.once
on_stores = pytest.mark.parametrize("remote", STORES, indirect=True)
everywhere = pytest.mark.parametrize("remote", [*STORES, "http"], indirect=True)

ROW = pl.DataFrame({"n": [1]})


@pytest.fixture(scope="module")
def large():
    return noise(1_500_000)


@everywhere
@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson", "lines"])
def test_a_small_file_is_one_request(remote, file_format):
    rows = pl.DataFrame({"line": ["a", "b"]})
    written = {"file_format": "csv", "include_header": False} if file_format == "lines" else {}
    remote.put("a.x", rows, **{"file_format": file_format} | written)
    result, requests = remote.requests_of(remote.scan("a.x", file_format))
    assert result.equals(rows) and len(requests) == 1


@pytest.mark.parametrize("remote", ["s3", "http"], indirect=True)
def test_one_request_gets_a_footer(remote):
    remote.put("a.parquet", noise(100_000), row_group_size=5000)
    result, requests = remote.requests_of(remote.scan("a.parquet").select(pl.len()))
    assert result.item() == 100_000 and len(requests) == 1


@pytest.mark.parametrize(
    ("remote", "file_format", "keywords"),
    [
        ("s3", "parquet", {"row_group_size": 10_000}),
        ("az", "parquet", {"row_group_size": 1_500_000}),
        ("gs", "ipc", {"record_batch_size": 10_000}),
        ("http", "ipc", {"compression": "lz4"}),
        ("az", "ipc_stream", {}),
        ("http", "csv", {}),
        ("s3", "ndjson", {}),
    ],
    indirect=["remote"],
)
def test_a_large_file_comes_once_in_a_few_requests_at_once(remote, large, file_format, keywords):
    rows = large.head(400_000) if file_format in ("csv", "ndjson") else large
    size = remote.put("a.x", rows, file_format, **keywords)
    remote.store.latency = 0.02
    result, requests = remote.requests_of(remote.scan("a.x", file_format.removesuffix("_stream")))
    assert_frame_equal(result, rows)
    assert len(requests) <= 20 and sent_bytes(requests) < 1.3 * size
    assert remote.store.most_at_once >= (2 if file_format == "ipc_stream" else 3)


def test_compressed_text_is_fetched_ahead_of_its_decompressor(remote):
    rows = noise(300_000)
    remote.store.put("data/a.csv.gz", packed := gzip.compress(rows.write_csv().encode(), 1))
    result, requests = remote.requests_of(remote.scan("a.csv.gz", "csv"))
    assert_frame_equal(result, rows)
    assert len(requests) <= 8 and sent_bytes(requests) < 1.1 * len(packed)


@pytest.mark.parametrize(
    ("remote", "file_format"),
    [("s3", "parquet"), ("gs", "ipc"), ("az", "csv"), ("s3", "ndjson"), ("http", "parquet")],
    indirect=["remote"],
)
def test_small_files_are_one_request_each_and_dozens_at_once(remote, file_format):
    keys = [f"many/{n:03} é+.x" for n in range(150)]
    for n, key in enumerate(keys):
        remote.put(key, pl.DataFrame({"n": [n]}), file_format)
    remote.store.latency, remote.store.page_size = 0.05, 100
    is_listed = remote.scheme != "http"
    result, requests = remote.requests_of(remote.scan("many/" if is_listed else keys, file_format))
    assert result["n"].to_list() == list(range(150))
    assert len(requests) == 150 + 2 * is_listed and remote.store.most_at_once >= 24


@everywhere
def test_footers_are_fetched_once_while_their_files_are_unchanged(remote):
    keys = [f"t/{n}.parquet" for n in range(3)]
    for key in keys:
        remote.put(key, noise(20_000))
    query = remote.scan(keys if remote.scheme == "http" else "t/").select(pl.len())

    def fetched():
        result, requests = remote.requests_of(query)
        reads = [each for each in requests if each.method == "GET" and not each.is_listing]
        return result.item(), sorted({each.name for each in reads})

    assert fetched() == (60_000, [f"data/{key}" for key in keys])
    assert fetched() == (60_000, [])
    remote.put(keys[1], noise(30_000))
    assert fetched() == (70_000, [f"data/{keys[1]}"])


@pytest.mark.parametrize(
    ("file_format", "keywords"),
    [
        ("parquet", {"row_group_size": 50_000}),
        ("parquet", {"row_group_size": 1_500_000}),
        ("ipc", {"record_batch_size": 20_000}),
        ("csv", {}),
    ],
)
def test_a_query_that_wants_few_rows_fetches_little(remote, large, file_format, keywords):
    size = remote.put("a.x", large, file_format, **keywords)
    queries = [lambda rows: rows.head(5), lambda rows: rows.filter(pl.col("a") > 0).head(5)]
    if file_format == "parquet":
        queries += [lambda rows: rows.filter(id=1_000_000), lambda rows: rows.select("id").max()]
    for query in queries:
        # How far a second worker gets before the first has its rows is up to the machine.
        with pl.Config(max_threads=1):
            result, requests = remote.requests_of(query(remote.scan("a.x", file_format)))
        assert_frame_equal(result, query(large))
        assert sent_bytes(requests) < size / 3


def test_other_columns_are_fetched_only_where_rows_survive(remote):
    rows = noise(1_000_000, "abcdefgh").with_columns(key=pl.col("id") * 7919 % 1_000_000)
    size = remote.put("a.parquet", rows, row_group_size=20_000, compression="uncompressed")
    wanted = pl.col("key") * 2 == 10
    result, requests = remote.requests_of(remote.scan("a.parquet").filter(wanted))
    assert_frame_equal(result, rows.filter(wanted))
    assert sent_bytes(requests) < size / 2


@pytest.mark.parametrize("remote", ["s3", "az"], indirect=True)
def test_the_page_index_skips_pages(remote, large):
    size = remote.put("a.parquet", large, row_group_size=750_000, data_page_size=50_000)
    for wanted in (pl.col("id") == 1_000_000, pl.col("id").is_between(700_000, 900_000)):
        result, requests = remote.requests_of(remote.scan("a.parquet").filter(wanted))
        assert_frame_equal(result, large.filter(wanted))
        assert len(requests) <= 20 and sent_bytes(requests) < size * (
            0.1 + len(result) / len(large)
        )


def test_bloom_filters_are_fetched_side_by_side(remote, large):
    rows = large.with_columns(key=pl.col("id") * 7919 % len(large))
    size = remote.put("a.parquet", rows, row_group_size=50_000, bloom_filters=["key"])
    remote.store.latency = 0.05
    result, requests = remote.requests_of(remote.scan("a.parquet").filter(key=750_000))
    assert_frame_equal(result, rows.filter(key=750_000))
    assert sent_bytes(requests) < size / 4 and len(requests) < 45


def test_only_the_wanted_columns_of_ipc_are_fetched(remote, large):
    size = remote.put("a.ipc", large, "ipc", record_batch_size=300_000)
    result, requests = remote.requests_of(remote.scan("a.ipc", "ipc").select("b"))
    assert result.equals(large.select("b")) and sent_bytes(requests) < size / 3


def test_the_optimizers_samples_of_a_small_table_are_not_fetched_again(remote, large):
    remote.put("facts.parquet", large.select("id", key=pl.col("id") % 40_000))
    size = remote.put("keys.parquet", keys := noise(40_000, "a"), row_group_size=1000)
    positive = remote.scan("keys.parquet").filter(pl.col("a") > 9e18)
    query = remote.scan("facts.parquet").join(positive, left_on="key", right_on="id")
    result, requests = remote.requests_of(query.select(pl.col("key").n_unique()))
    assert result.item() == (keys["a"] > 9e18).sum()
    assert sent_bytes(r for r in requests if "keys" in r.name) < 1.1 * size


def put_partitions(remote, stores_keys, years=range(2000, 2010)):
    for year in years:
        for month in range(1, 7):
            keys = {"year": pl.lit(year), "month": month} if stores_keys else {}
            remote.put(first := f"t/year={year}/month={month}/0.parquet", ROW.with_columns(**keys))
            for n in range(1, 4):
                remote.store.put(f"data/{first.replace('/0.', f'/{n}.')}", remote.get(first))
    remote.store.put("data/t/_SUCCESS", b"done")
    remote.store.page_size = 12


@on_stores
@pytest.mark.parametrize("stores_keys", [True, False])
def test_a_listing_leaves_out_the_folders_that_filters_do(remote, stores_keys):
    put_partitions(remote, stores_keys)
    for source, keywords in [("t/", {}), ("t/**/*.parquet", {"hive_partitioning": True})]:
        query = remote.scan(source, **keywords).filter(pl.col("year") == 2007, pl.col("month") > 4)
        result, requests = remote.requests_of(query.select("year", "month"))
        assert result.rows() == [(2007, 5)] * 4 + [(2007, 6)] * 4
        deep = [r.query["prefix"] for r in requests if r.is_listing and "delimiter" not in r.query]
        assert sorted(deep) == ["t/", "t/year=2007/month=5/", "t/year=2007/month=6/"]


def test_a_pruned_listing_gives_what_a_whole_one_does(remote):
    put_partitions(remote, False, [*range(2000, 2005), "unknown"])
    queries = [
        lambda rows: rows,
        lambda rows: rows.head(3),
        lambda rows: rows.head(50),
        lambda rows: rows.filter(year="2003"),
        lambda rows: rows.filter(year="never"),
        lambda rows: rows.filter((pl.col("month") == 2) | (pl.col("n") == 0)),
        lambda rows: rows.with_row_index().filter(year="unknown", month=6),
    ]
    pruned = [query(remote.scan("t", include_file_paths="path")).collect() for query in queries]
    remote.store.page_size = 1000
    for query, result in zip(queries, pruned, strict=True):
        assert_frame_equal(result, query(remote.scan("t", include_file_paths="path")).collect())
    assert pruned[0].height == 144 and pruned[3].schema["year"] == pl.String


def test_a_table_is_refused_though_its_log_is_on_a_later_page(remote):
    for n in range(6):
        remote.put(f"t/K={n}/0.parquet", ROW.with_columns(K=n))
    remote.store.put("data/t/_delta_log/00000000000000000000.json", b"{}")
    remote.store.page_size = 2
    for query in (remote.scan("t/").head(1), remote.scan("t/").filter(K=1)):
        with pytest.raises(pl.exceptions.ComputeError, match="scan_delta"):
            query.collect()


@pytest.mark.parametrize(
    ("file_format", "keywords"),
    [("parquet", {}), ("parquet", {"row_group_size": 1_500_000}), ("ipc", {}), ("csv", {})],
)
def test_what_is_fetched_counts_against_the_limit(remote, large, file_format, keywords):
    size = remote.put("a.x", large, file_format, **keywords)
    query = remote.scan("a.x", file_format).max()
    assert size > 32_000_000 and query.collect(memory_limit="32MB").equals(large.max())


@everywhere
def test_an_empty_object_and_a_missing_one(remote):
    remote.store.put("data/empty.csv", b"")
    assert remote.scan("empty.csv", "csv", raise_if_empty=False).collect().shape == (0, 0)
    with pytest.raises(pl.exceptions.ComputeError, match="0 bytes"):
        remote.scan("empty.csv").collect()
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        remote.scan("absent.csv", "csv").collect()


def test_the_other_spellings_of_azure(store):
    store.put("box/a.csv", b"n\n1\n")
    account = f"AccountName=shop;SharedAccessSignature=sv=1&sig=a%2Bb;BlobEndpoint={store.url}/"
    for url in ("abfs://box", "abfss://box@shop.dfs.core.windows.net", "azure://box"):
        options = {"connection_string": account}
        assert pl.read_csv(f"{url}/*.csv", storage_options=options).item() == 1
        assert store.requests[-1].target == "/box/a.csv?sv=1&sig=a%2Bb"
