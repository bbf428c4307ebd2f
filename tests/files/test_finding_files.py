"""A scan reads all the rows of its sources, of one version each, and no others."""

import gzip
import io
import os

import fsspec
import pytest

import frazil as pl
from frazil.exceptions import ComputeError

ROW = pl.DataFrame({"k": ["a"], "n": [1]})


@pytest.mark.parametrize("link", ["k=b", "k=a/b.parquet"])
@pytest.mark.parametrize("source", ["", "*/*.parquet", "**/*.parquet"])
def test_a_link_that_leads_nowhere_is_an_error(tmp_path, link, source):
    ROW.write_parquet(tmp_path, partition_by="k")
    (tmp_path / link).symlink_to(tmp_path / "unmounted")
    with pytest.raises(FileNotFoundError, match=link):
        pl.read_parquet(tmp_path / source)


def test_links_that_are_not_asked_for_do_not_matter(tmp_path):
    ROW.write_parquet(tmp_path / "a.parquet")
    for name in ("notes.txt", "old-b.parquet", "_latest.parquet"):
        (tmp_path / name).symlink_to(tmp_path / "gone")
    assert (
        pl.scan_parquet(tmp_path / "**/*.parquet", hidden_file_prefix=["old", "_"])
        .collect()
        .equals(ROW)
    )


@pytest.fixture(params=["local", "s3", "memory"])
def place(request, tmp_path):
    """A folder's path or URL, and a function that copies a local folder there."""
    if request.param == "s3":
        bucket = request.getfixturevalue("bucket")
        base, put = (
            f"s3://{bucket.name}/top",
            lambda k, b: bucket.put_object(Key=f"top/{k}", Body=b),
        )
    else:
        base = f"{'memory://' * (request.param == 'memory')}{tmp_path}/top".replace(":///", "://")
        system, root = fsspec.url_to_fs(base, **{"auto_mkdir": True} if base[0] == "/" else {})
        put = lambda key, content: system.pipe(f"{root}/{key}", content)  # noqa: E731

    def copy(folder):
        for path in filter(os.path.isfile, folder.rglob("*")):
            put(str(path.relative_to(folder)), path.read_bytes())

    yield base, copy
    fsspec.filesystem("memory").store.clear()


def test_a_listed_source_that_finds_nothing_is_an_error(tmp_path, place):
    base, copy = place
    (tmp_path / "made").mkdir()
    ROW.write_csv(tmp_path / "made/sales[1].csv")
    copy(tmp_path / "made")
    assert pl.read_csv([f"{base}/sales[1].csv", f"{base}/*.tsv"]).equals(ROW)
    for missing in ("sales.csv", "sales[2].csv", "what?.csv", "unmounted/*.csv"):
        with pytest.raises(FileNotFoundError):
            pl.read_csv([f"{base}/sales[1].csv", f"{base}/{missing}"])


@pytest.mark.parametrize(
    ("log", "data", "name"),
    [
        ("_delta_log/00000000000000000000.json", "", "scan_delta"),
        ("metadata/00001-a.metadata.json", "data/", "scan_iceberg"),
        (".hoodie/hoodie.properties", "", "Hudi"),
    ],
)
def test_the_files_of_a_table_with_a_log_are_not_simply_read(tmp_path, place, log, data, name):
    base, copy = place
    table = tmp_path / "made/table"
    ROW.write_parquet(table / data, partition_by="k")
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    copy(tmp_path / "made")
    for source in ("", "/table", f"/table/{data}k=a", "/**/*.parquet", f"/table/{data}*/*.parquet"):
        with pytest.raises(ComputeError, match=name):
            pl.read_parquet(base + source)
    assert pl.read_parquet([f"{base}/table/{data}k=a/00000000.parquet"]).equals(ROW)


def test_a_delta_log_and_other_data_beside_it_can_be_read(tmp_path):
    ROW.write_delta(tmp_path)
    ROW.write_parquet(tmp_path / "exports/a.parquet", mkdir=True)
    assert pl.read_parquet(tmp_path / "exports").equals(ROW)
    assert pl.read_lines(tmp_path / "_delta_log/*.json").height > 0


@pytest.mark.once
@pytest.mark.parametrize("file_format", ["csv", "parquet", "ipc"])
def test_a_file_that_is_replaced_during_a_scan_is_never_mixed(tmp_path, place, file_format):
    base, copy = place
    (tmp_path / "made").mkdir()
    options = {"parquet": {"row_group_size": 500}, "ipc": {"record_batch_size": 500}}

    def store(digit):
        rows = pl.select(
            v=pl.repeat(str(digit) * 50 + "x", 100_000 if file_format == "csv" else 2000)
        )
        getattr(rows, f"write_{file_format}")(tmp_path / "made/a", **options.get(file_format, {}))
        copy(tmp_path / "made")

    store(1)
    digits = [2]
    watched = pl.col("v").map_batches(
        lambda column: (digits and store(digits.pop()), column)[1], pl.String, is_elementwise=True
    )
    query = getattr(pl, f"scan_{file_format}")(f"{base}/a").select(watched)
    try:
        with pl.Config(streaming_chunk_size=500):
            seen = query.collect(n_threads=1)["v"].unique().to_list()
        # All of a remote file may have been fetched before the change.
        assert "://" in base and seen == ["1" * 50 + "x"]
    except (OSError, ComputeError) as error:
        assert "changed while" in str(error)
    assert query.collect()["v"].unique().to_list() == ["2" * 50 + "x"]


def test_file_urls_are_unescaped_unless_the_name_has_the_escapes(tmp_path):
    path = tmp_path / "my data é%.csv"
    ROW.write_csv(path.as_uri())
    ROW.write_avro(path.with_suffix(".avro").as_uri())
    assert sorted(os.listdir(tmp_path)) == ["my data é%.avro", "my data é%.csv"]
    assert pl.read_csv(path.as_uri()).equals(ROW)
    assert pl.read_avro(path.with_suffix(".avro").as_uri()).equals(ROW)
    rows = ROW.with_columns(k=pl.lit("a b"))
    rows.write_parquet((tmp_path / "my lake").as_uri(), partition_by="k")
    [file] = (tmp_path / "my lake").rglob("*.parquet")
    for url in (file.as_uri(), f"file://{file}", (tmp_path / "my lake").as_uri()):
        assert pl.read_parquet(url).equals(rows)


@pytest.mark.parametrize("file_format", ["csv", "ndjson", "parquet", "ipc", "avro"])
@pytest.mark.parametrize("kind", ["memory", "binary", "text"])
def test_an_open_file_is_written_and_read_from_where_it_stands(tmp_path, file_format, kind):
    with io.BytesIO() if kind == "memory" else open(tmp_path / "a", f"w+{kind[0]}") as file:
        file.write("an envelope\n" if kind == "text" else b"an envelope\n")
        start = file.tell()
        getattr(ROW, f"write_{file_format}")(file)
        file.seek(start)
        assert getattr(pl, f"read_{file_format}")(file).equals(ROW)


def test_a_buffer_at_its_end():
    buffer = io.StringIO()
    ROW.write_csv(buffer)
    assert pl.read_csv(buffer).equals(ROW)
    assert pl.read_csv(buffer, raise_if_empty=False).shape == (0, 0)


def test_compressed_text_needs_the_bytes_below_a_text_file(tmp_path):
    with open(tmp_path / "a", "w") as file:
        ROW.write_csv(file, compression="gzip")
    assert gzip.decompress((tmp_path / "a").read_bytes()) == b"k,n\na,1\n"
    with pytest.raises(TypeError, match="binary"):
        ROW.write_parquet(io.StringIO())
