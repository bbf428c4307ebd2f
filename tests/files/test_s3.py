"""S3, against moto's server on the loopback interface."""

import io
import random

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
    with pytest.raises(NotImplementedError, match="memory://"):
        FRAME.lazy().sink_csv(pl.PartitionBy("memory://bucket/a", max_rows_per_file=1))
    with pytest.raises(NotImplementedError, match="colour"):
        pl.read_parquet(f"s3://{bucket.name}/a", storage_options=s3_options | {"colour": "red"})
