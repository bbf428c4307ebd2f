"""S3, against moto's server on the loopback interface."""

import io
import logging
import random
import uuid

import boto3
import pytest
from moto.server import ThreadedMotoServer

import frazil as pl

FRAME = pl.DataFrame({"k": ["a", "b c", "a"], "n": [1, 2, 3], "list": [[1], [], None]})


@pytest.fixture(scope="module")
def options():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        # No client may look for credentials or a region anywhere else.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", "/dev/null")
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("NO_PROXY", "127.0.0.1")
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        yield {
            "aws_endpoint_url": endpoint,
            "aws_region": "us-east-1",
            "aws_access_key_id": "dummy",
            "aws_secret_access_key": "dummy/+secret",
            "aws_allow_http": True,
        }
        server.stop()


@pytest.fixture
def bucket(options):
    resource = boto3.resource("s3", endpoint_url=options["aws_endpoint_url"])
    return resource.create_bucket(Bucket=uuid.uuid4().hex)


@pytest.mark.parametrize("file_format", ["parquet", "ipc", "csv", "ndjson"])
def test_objects_folders_and_globs(bucket, options, file_format):
    base = f"s3://{bucket.name}"
    frame = FRAME.drop("list") if file_format == "csv" else FRAME
    for name in ["in/a b.x", "in/deep/b.x", "in/_marker", "inner.x"]:
        getattr(frame.lazy(), f"sink_{file_format}")(f"{base}/{name}", storage_options=options)

    def scan(path):
        return getattr(pl, f"scan_{file_format}")(base + path, storage_options=options).collect()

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


def test_upload_in_parts_and_its_failure(bucket, options):
    rng = random.Random(0)
    frame = pl.DataFrame({"n": range(300), "blob": [rng.randbytes(50_000) for _ in range(300)]})
    url = f"s3://{bucket.name}/big"
    frame.write_parquet(url, storage_options=options, row_group_size=10)
    failing = frame.lazy().with_columns((pl.col("n") // 2).cast(pl.Int8))
    with pytest.raises(pl.exceptions.InvalidOperationError):
        failing.sink_parquet(url, storage_options=options, row_group_size=10)
    assert pl.read_parquet(io.BytesIO(bucket.Object("big").get()["Body"].read())).equals(frame)
    assert list(bucket.multipart_uploads.all()) == []


def test_partitions(bucket, options):
    url = f"s3://{bucket.name}/table"

    def write(frame, **keywords):
        frame.write_parquet(url, partition_by="k", storage_options=options, **keywords)
        return pl.read_parquet(url, storage_options=options)["n"].to_list()

    assert write(FRAME, mode="error") == [1, 3, 2]
    for _ in range(2):
        assert write(FRAME.head(1), mode="append", commit_id="x") == [1, 3, 1, 2]
    assert write(FRAME.tail(1), mode="overwrite_partitions") == [3, 2]
    assert write(FRAME.head(1), mode="overwrite") == [1]
    with pytest.raises(FileExistsError):
        write(FRAME, mode="error")


def test_what_is_not_supported_is_refused(bucket, options):
    with pytest.raises(NotImplementedError, match="memory://"):
        FRAME.lazy().sink_csv(pl.PartitionBy("memory://bucket/a", max_rows_per_file=1))
    with pytest.raises(NotImplementedError, match="colour"):
        pl.read_parquet(f"s3://{bucket.name}/a", storage_options=options | {"colour": "red"})
