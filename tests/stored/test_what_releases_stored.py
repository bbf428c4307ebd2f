"""Plans, pickles and commit records of each release open, and mean what they did."""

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

INDEXES = {
    path.name: json.loads(zipfile.Path(path, "index.json").read_text())
    for path in sorted(Path(__file__).parent.glob("frazil-*.zip"))
}
SAMPLES = [(release, name) for release, index in INDEXES.items() for name in index["expected"]]
CLASSES = {"frame": pl.DataFrame, "expression": pl.Expr}


@pytest.fixture(autouse=True)
def _unpacked(release, tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name(release)) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("release", "name"), SAMPLES)
def test_plans_and_pickles(release, name):
    kind = name.partition("/")[0]
    if kind == "functions":
        if INDEXES[release]["python"] != list(sys.version_info[:2]):
            pytest.skip("pickled code runs only on the version of Python that stored it")
        fill_memory()
    loaded = [pickle.loads(Path(f"{name}.pickle").read_bytes())]
    if kind != "other":
        keywords = {"allow_functions": True} if kind == "functions" else {}
        loaded.append(CLASSES.get(kind, pl.LazyFrame).deserialize(f"{name}.plan", **keywords))
    if Path(f"{name}.json").exists():
        loaded.append(CLASSES.get(kind, pl.LazyFrame).deserialize(f"{name}.json", format="json"))
    for thing in loaded:
        assert describe(thing) == INDEXES[release]["expected"][name]
        assert TOKEN.encode() not in pickle.dumps(thing)


@pytest.mark.parametrize("release", ["frazil-0.1.0.zip"])
def test_stored_keys_are_used_but_not_stored_again(s3_options):
    with serving() as web:
        query = pl.LazyFrame.deserialize("later/s3.plan", storage_options={"endpoint": web.url})
        assert query.collect().item() == 1
        assert "Credential=stored/" in web.requests[-1].headers["Authorization"]
    assert TOKEN.encode() not in query.serialize()


@pytest.mark.parametrize("release", sorted(INDEXES.keys() - {"frazil-0.1.0.zip"}))
def test_keys_that_were_left_out_are_given_again(s3_options):
    with serving() as web:
        options = {"endpoint": web.url, "aws_access_key_id": "given", "aws_secret_access_key": "x"}
        query = pl.LazyFrame.deserialize("later/s3.plan", storage_options=options)
        assert query.collect().item() == 1
        assert "Credential=given/" in web.requests[-1].headers["Authorization"]


@pytest.mark.parametrize("release", INDEXES)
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
