"""The requests that scans of Delta and Iceberg tables make."""

import os

import pyarrow as pa
import pytest
from spec_tables import DeltaLog, IcebergLog, delta_field, iceberg_field, table_of, with_id

import frazil as pl

pytestmark = pytest.mark.once
FILES = 16


def part(file):
    return table_of((with_id("n", pa.int64(), 1), range(10 * file, 10 * file + 10)))


def upload(remote, folder):
    for path in filter(os.path.isfile, folder.rglob("*")):
        remote.store.put(f"data/t/{path.relative_to(folder)}", path.read_bytes())


def check_requests(remote, scan, delete_suffix):
    """Each file has lost its row 1, through a delete file of its own."""
    remote.store.latency, remote.store.most_at_once = 0.05, 0
    rows, requests = remote.requests_of(scan)
    assert sorted(rows["n"]) == [n for n in range(10 * FILES) if n % 10 != 1]
    names = [request.name for request in requests if not request.is_listing]
    names = [name for name in names if name.endswith((".parquet", delete_suffix))]
    assert len(names) == len(set(names)) == 2 * FILES
    assert remote.store.most_at_once >= FILES / 2


@pytest.mark.parametrize("remote", ["s3", "az"], indirect=True)
def test_delta_fetches_each_file_once_and_side_by_side(remote, tmp_path):
    log = DeltaLog(tmp_path / "t", [delta_field("n", "long")], ["deletionVectors"])
    adds = [
        log.write(part(f), statistics={"minValues": {"n": 10 * f}, "maxValues": {"n": 10 * f + 9}})
        for f in range(FILES)
    ]
    log.commit(*({"add": add | {"deletionVector": log.describe_vector([1])}} for add in adds))
    upload(remote, log.folder)
    options = {name: str(value) for name, value in remote.options.items()} | {"allow_http": "true"}
    scan = pl.scan_delta(f"{remote.base}/t", storage_options=options)
    count, requests = remote.requests_of(scan.select(pl.len()))
    assert (count.item(), requests) == (9 * FILES, [])
    row, requests = remote.requests_of(scan.filter(n=25))
    assert (row.item(), len(requests)) == (25, 2)
    check_requests(remote, pl.scan_delta(f"{remote.base}/t", storage_options=options), ".bin")


@pytest.mark.parametrize("kind", ["positions", "vectors", "equalities"])
def test_iceberg_fetches_each_file_once_and_side_by_side(remote, tmp_path, kind):
    def moved(entry):
        return entry | {"file_path": f"{remote.base}/t/{os.path.basename(entry['file_path'])}"}

    log = IcebergLog(tmp_path / "t", [iceberg_field(1, "n", "long")], version=3)
    files = [moved(log.data(part(file))) for file in range(FILES)]
    log.commit(*files)
    deletes = {
        "positions": lambda at: log.positions([(files[at], 1)]),
        "vectors": lambda at: log.vectors([(files[at], [1])])[0],
        "equalities": lambda at: log.equalities(part(at).slice(1, 1), [1]),
    }
    log.commit(*(moved(deletes[kind](at)) for at in range(FILES)))
    upload(remote, log.folder)
    options = {name: value for name, value in remote.options.items() if name.startswith("aws_")}
    check_requests(remote, pl.scan_iceberg(log.path, storage_options=options), ".puffin")


@pytest.mark.parametrize("remote", ["s3"], indirect=True)
def test_delta_url_with_escapes_has_its_files_beside_its_log(remote):
    options = {name: str(value) for name, value in remote.options.items()} | {"allow_http": "true"}
    frame = pl.DataFrame({"n": [1]})
    with pytest.raises(ValueError, match="'%41' for an escape"):
        frame.write_delta(f"{remote.base}/a%2541", storage_options=options)
    for _ in range(2):
        frame.write_delta(f"{remote.base}/a%20b", mode="append", storage_options=options)
    assert {key.split("/")[1] for key in remote.store.objects} == {"a b"}
    assert pl.read_delta(f"{remote.base}/a%20b", storage_options=options)["n"].to_list() == [1, 1]
