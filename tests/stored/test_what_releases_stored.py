"""Plans, pickles and commit records of the first release open, and mean what they did."""

import json
import pickle
import sys
import zipfile
from pathlib import Path

import pytest
from stored_samples import TOKEN, describe, fill_memory, rows
from web_server import serving

import frazil as pl

pytestmark = pytest.mark.once

ARCHIVE = Path(__file__).with_name("frazil-0.1.0.zip")
INDEX = json.loads(zipfile.Path(ARCHIVE, "index.json").read_text())
CLASSES = {"frame": pl.DataFrame, "expression": pl.Expr}


@pytest.fixture(autouse=True)
def _unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", INDEX["expected"])
def test_plans_and_pickles(name):
    kind = name.partition("/")[0]
    if kind == "functions":
        if INDEX["python"] != list(sys.version_info[:2]):
            pytest.skip("pickled code runs only on the version of Python that stored it")
        fill_memory()
    loaded = [pickle.loads(Path(f"{name}.pickle").read_bytes())]
    if kind != "other":
        keywords = {"allow_functions": True} if kind == "functions" else {}
        loaded.append(CLASSES.get(kind, pl.LazyFrame).deserialize(f"{name}.plan", **keywords))
    for thing in loaded:
        assert describe(thing) == INDEX["expected"][name]
        assert TOKEN.encode() not in pickle.dumps(thing)


def test_stored_keys_are_used_but_not_stored_again(s3_options):
    with serving() as web:
        query = pl.LazyFrame.deserialize("later/s3.plan", storage_options={"endpoint": web.url})
        assert query.collect().item() == 1
        assert "Credential=stored/" in web.requests[-1].headers["Authorization"]
    assert TOKEN.encode() not in query.serialize()


def test_commit_records():
    def append(night):
        rows().drop("list").write_parquet("lake", partition_by="k", mode="append", commit_id=night)
        return pl.read_parquet("lake").height

    assert append("night/1") == 6
    # As if the release had been killed while it published.
    Path("lake/_frazil_commit_v1_night%2F2").unlink()
    assert append("night/2") == 6
    pl.scan_parquet("lake").sink_parquet(pl.PartitionBy("lake", key="k", mode="overwrite"))
    assert [append(night) for night in ("night/1", "night/2", "night/3")] == [6, 6, 9]
