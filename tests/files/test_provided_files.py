"""A partitioned write without a folder, whose provider names each part's path or file."""

import io
import os

import pytest

import frazil as pl

ROWS = pl.LazyFrame({"k": [1, 2], "v": ["a", "é"]})


def parts(place_of):
    return pl.PartitionBy(
        "", key="k", file_path_provider=lambda part: place_of(part.partition_keys.item())
    )


def test_two_parts_cannot_have_one_path(tmp_path):
    paths = {1: tmp_path / "a.csv", 2: f"{tmp_path}/./a.csv"}
    with pytest.raises(pl.exceptions.ComputeError, match="two files would have the path"):
        ROWS.sink_csv(parts(paths.get))
    assert list(tmp_path.iterdir()) == []
    ROWS.sink_csv(parts(lambda _: os.devnull))


def test_mkdir_makes_the_folders(tmp_path):
    ROWS.sink_csv(parts(lambda key: tmp_path / str(key) / "a.csv"), mkdir=True)
    assert (tmp_path / "2" / "a.csv").read_text() == "k,v\n2,é\n"


def test_text_goes_to_text_files():
    files = {1: io.StringIO(), 2: io.StringIO()}
    ROWS.sink_csv(parts(files.get))
    assert [file.getvalue() for file in files.values()] == ["k,v\n1,a\n", "k,v\n2,é\n"]
    with pytest.raises(TypeError, match="binary"):
        ROWS.sink_parquet(parts(files.get))
