"""S3, against moto's server on the loopback interface."""

import io
import random
import re

import pytest

import frazil as pl

FRAME = pl.DataFrame({"k": ["a", "b c", "a"], "n": [1, 2, 3], "list": [[1], [], None]})


@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson"])
def test_objects_folders_and_globs(bucket, s3_options, file_format):
    base = f"s3://{bucket.name}"
    frame = FRAME.drop("list") if file_format == "csv" else FRAME
    for name in ["in/a b.x", "in/deep/b.x", "in/_marker", "inner.x"]:
        getattr(frame.lazy(), f"sink_{file_format}")(f"{base}/{name}", storage_options=s3_options)

    def scan(path):
        return getattr(pl, f"scan_{file_format}")(base + path, storage_options=s3_options).collect()

    assert scan("/in/a b.x").equals(frame)
    assert [scan(path).height for path in ["/in", "/in/", "/in/*.x", "/**/*.x", ""]] == [
        6,
        6,
        3,
        9,
        9,
    ]
    with pytest.raises(FileNotFoundError, match="absent"):
        scan("/absent")


def test_settings_come_from_the_environment_and_the_process_ends_cleanly(bucket, run_child):
    bucket.put_object(Key="a.csv", Body=b"n\n5\n")
    assert run_child(f"print(pl.read_csv('s3://{bucket.name}/a.csv').item())") == "5"


def test_upload_in_parts_and_its_failure(bucket, s3_options):
    rng = random.Random(0)
    frame = pl.DataFrame({"n": range(300), "blob": [rng.randbytes(50_000) for _ in range(300)]})
    url = f"s3://{bucket.name}/big"
    frame.write_parquet(url, storage_options=s3_options, row_group_size=10)
    failing = frame.lazy().with_columns((pl.col("n") // 2).cast(pl.Int8))
    with pytest.raises(pl.exceptions.InvalidOperationError):
        failing.sink_parquet(url, storage_options=s3_options, row_group_size=10)
    assert pl.read_parquet(io.BytesIO(bucket.Object("big").get()["Body"].read())).equals(frame)
    assert list(bucket.multipart_uploads.all()) == []


def test_partitions(bucket, s3_options):
    url = f"s3://{bucket.name}/table"

    def write(frame, **keywords):
        frame.write_parquet(url, partition_by="k", storage_options=s3_options, **keywords)
        return pl.read_parquet(url, storage_options=s3_options)["n"].to_list()

    assert write(FRAME, mode="error") == [1, 3, 2]
    for _ in range(2):
        assert write(FRAME.head(1), mode="append", commit_id="x") == [1, 3, 1, 2]
    assert write(FRAME.tail(1), mode="overwrite_partitions") == [3, 2]
    assert write(FRAME.head(1), mode="overwrite") == [1]
    with pytest.raises(FileExistsError):
        write(FRAME, mode="error")


def test_what_is_not_supported_is_refused(bucket, s3_options):
    with pytest.raises(NotImplementedError, match="web server"):
        FRAME.lazy().sink_ipc(pl.PartitionBy(f"{s3_options['aws_endpoint_url']}/a", key="k"))
    with pytest.raises(NotImplementedError, match="colour"):
        pl.read_parquet(f"s3://{bucket.name}/a", storage_options=s3_options | {"colour": "red"})


@pytest.mark.parametrize(
    "option",
    [
        {"max_retries": 3, "retry_init_backoff_ms": 1},
        {"timeout": "1m 30s", "aws_connect_timeout": "500ms"},
        {"aws_virtual_hosted_style_request": "false", "aws_request_payer": False},
        {"pool_idle_timeout": "1s", "file_cache_ttl": 5, "aws_unsigned_payload": "true"},
    ],
)
def test_the_storage_options_of_polars(bucket, s3_options, option):
    url = f"s3a://{bucket.name}/table"
    FRAME.write_parquet(url, partition_by="k", storage_options=s3_options | option)
    assert pl.read_parquet(url, storage_options=s3_options | option).sort("n").equals(FRAME)


def test_other_libraries_formats_go_through_the_same_client(bucket):
    FRAME.write_avro(f"s3://{bucket.name}/a.avro")
    assert pl.read_avro(f"s3://{bucket.name}/a.avro").equals(FRAME)


def test_options_that_reach_the_requests(web, s3_options):
    def read(**options):
        web.requests.clear()
        return pl.read_csv("s3://data/a", storage_options={"endpoint": web.url} | options).item()

    assert read(aws_skip_signature="true") == 1
    assert not any("Authorization" in request.headers for request in web.requests)
    assert read(region="eu-west-2", default_region="us-west-1") == 1
    assert "/eu-west-2/" in web.requests[-1].headers["Authorization"]
    assert read(endpoint="http://127.0.0.1:1", proxy_url=web.url) == 1
    web.refuse = lambda request: 503
    with pytest.raises(OSError, match="503|SERVICE_UNAVAILABLE"):
        read(max_retries=4, retry_init_backoff_ms=1)
    assert len(web.requests) == 5
    for option in ({"timeout": "soon"}, {"skip_signature": "maybe"}, {"allow_http": False}):
        with pytest.raises(ValueError, match=next(iter(option))):
            read(**option)
    with pytest.raises(NotImplementedError, match="server_side_encryption"):
        read(aws_server_side_encryption="aws:kms")


def test_the_region_and_keys_of_a_profile(web, s3_options, tmp_path, monkeypatch):
    (tmp_path / "config").write_text(
        "[default]\nregion = eu-west-2\ns3 =\n  region = nested\n[profile work]\nregion=ap-south-1\n"
    )
    (tmp_path / "keys").write_text(
        "[work]\naws_access_key_id = id\naws_secret_access_key = dummy\n"
    )
    monkeypatch.delenv("AWS_DEFAULT_REGION")
    monkeypatch.setenv("AWS_ENDPOINT_URL", web.url)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    for options, scope in [
        (None, "=dummy/.*/eu-west-2/"),
        ({"aws_profile": "work"}, "=id/.*/ap-south-1/"),
    ]:
        assert pl.read_csv("s3://data/a.csv", storage_options=options).item() == 1
        assert re.search(scope, web.requests[-1].headers["Authorization"])


@pytest.mark.once
def test_the_first_parts_are_of_one_size(bucket):
    pl.select(v=pl.repeat("x" * 1023, 35 << 10)).write_csv(f"s3://{bucket.name}/a")
    stored = bucket.meta.client.head_object(Bucket=bucket.name, Key="a", PartNumber=2)
    assert (stored["ContentLength"], stored["PartsCount"]) == (10 << 20, 4)
