"""Scans of Delta tables."""

import os
import pickle
import random
import shutil
from datetime import UTC, date, datetime
from decimal import Decimal

import deltalake
import polars
import pyarrow as pa
import pytest
from lake_checks import check_scan, comparisons
from spec_tables import DeltaLog, delta_field, table_of, with_id, z85

import frazil as pl
from frazil.exceptions import ComputeError, SchemaError
from frazil.io.lakes.delta_snapshot import DeltaSnapshot
from frazil.io.lakes.snapshot import read_by
from frazil.storage import secrets
from frazil.testing import assert_frame_equal

c = pl.col
N = [delta_field("n", "long")]


def numbers(first, end):
    return pa.table({"n": pa.array(range(first, end), pa.int64())})


def remove_data(folder, keep=lambda rows: False):
    for path in folder.rglob("*.parquet"):
        if "_delta_log" not in path.parts and not keep(pl.read_parquet([path], glob=False)):
            path.unlink()


def test_partitions_of_every_type(tmp_path):
    keys = {
        "text": ["a b/%2F=é+#?", "01", None],
        "small": pl.Series([-1, 2, None], dtype=pl.Int8),
        "long": [2**63 - 1, -5, None],
        "real": [1.5, float("inf"), None],
        "flag": [True, False, None],
        "bytes": [b"\0\xff", b"a", None],
        "day": [date(1969, 12, 31), date(2024, 2, 29), None],
        "at": [datetime(2024, 1, 2, 3, 4, 5, 6, UTC), datetime(1900, 1, 1, tzinfo=UTC), None],
        "local": [datetime(2024, 1, 2, 3, 4, 5, 6), datetime(1900, 1, 1), None],
        "price": pl.Series([Decimal("1.50"), Decimal("0.05"), None], dtype=pl.Decimal(5, 2)),
    }
    rows = pl.DataFrame(keys).insert_column(3, pl.Series("n", [0, 1, 2]))
    folder = tmp_path / "a table é"
    deltalake.write_deltalake(folder, rows.to_arrow(), partition_by=list(keys))
    scan = pl.scan_delta(folder)
    assert_frame_equal(scan.sort("n").collect(), rows)
    remove_data(folder, keep=lambda rows: rows["n"][0] == 0)
    for key in keys:
        assert_frame_equal(scan.filter(c(key) == rows[key][0]).collect(), rows.head(1))
    assert scan.filter(c("text").str.contains("é"), c("n") >= 0).collect().height == 1


def test_counts_and_partitions_come_from_the_log(tmp_path):
    rows = pl.DataFrame({"k": ["a", "b", "a", None], "n": range(4)})
    deltalake.write_deltalake(tmp_path, rows.to_arrow(), partition_by="k")
    scan = pl.scan_delta(tmp_path)
    check_scan(scan, pl.DataFrame(polars.read_delta(tmp_path)))
    remove_data(tmp_path)
    assert scan.select(pl.len()).collect().item() == 4
    assert scan.filter(k="a").select(pl.len()).collect().item() == 2
    assert dict(scan.group_by("k").len().collect().rows()) == {"a": 2, "b": 1, None: 1}
    with pytest.raises(FileNotFoundError, match="parquet"):
        scan.collect()


def test_files_are_skipped_by_statistics_and_by_a_head(tmp_path):
    def part(n):
        at = datetime(2024, 1, 1 + n, tzinfo=UTC)
        values = {"n": n, "x": n / 2, "s": f"k{n}", "at": at, "day": at.date(), "d": Decimal(n)}
        return pl.DataFrame([values], schema_overrides={"d": pl.Decimal(38, 2)})

    for n in (0, 2, 1):
        deltalake.write_deltalake(tmp_path, part(n).to_arrow(), mode="append")
    remove_data(tmp_path, keep=lambda rows: rows["n"][0] == 1)
    scan = pl.scan_delta(tmp_path)
    for column in part(1):
        assert_frame_equal(scan.filter(c(column.name) == column[0]).collect(), part(1))
    assert_frame_equal(scan.head(1).collect(), part(1))
    assert scan.filter(c("n").is_null() | (c("n") > 2)).collect().is_empty()


@pytest.mark.parametrize(
    ("kind", "values", "lower", "upper"),
    [
        ("string", ["abc", "abd\U0001f600"], "ab", "abd\ufffd"),
        ("string", ["abc", "abdé"], "ab", "abd\x7f"),
        ("string", ["abc", "abdz"], "ab", "abd"),
        ("double", [1.0, float("nan")], 1.0, 1.0),
        ("double", [1.0, float("nan")], "NaN", "NaN"),
        (
            "timestamp",
            [datetime(1969, 1, 1, 0, 0, 0, micros, UTC) for micros in (1500, 2999)],
            "1969-01-01T00:00:00.002Z",
            "1969-01-01T00:00:00.002Z",
        ),
        ("decimal(20,0)", [Decimal(10**19 - 1), Decimal(10**19 + 1)], 10**19, 10**19),
    ],
)
def test_rounded_statistics_lose_no_row(tmp_path, kind, values, lower, upper):
    log = DeltaLog(tmp_path, [delta_field("x", kind)])
    statistics = {"minValues": {"x": lower}, "maxValues": {"x": upper}, "nullCount": {"x": 0}}
    log.append(pa.table({"x": values}), statistics=statistics)
    rows = pl.read_delta(tmp_path)
    assert rows["x"][0] == values[0]
    for test in comparisons("x", values):
        assert_frame_equal(pl.scan_delta(tmp_path).filter(test).collect(), rows.filter(test))


def test_added_columns_and_fields_are_null_in_older_files(tmp_path):
    old = pl.DataFrame({"n": [1, 2], "s": [{"a": 1}, None], "l": [[{"a": 1}], None]})
    new = pl.DataFrame({"s": [{"b": "x", "a": 3}], "n": 3, "l": [[{"a": 3, "b": "y"}]], "m": 0.5})
    deltalake.write_deltalake(tmp_path, old.to_arrow())
    deltalake.write_deltalake(tmp_path, new.to_arrow(), mode="append", schema_mode="merge")
    expected = pl.concat([old, new], how="diagonal_relaxed")
    scan = pl.scan_delta(tmp_path)
    assert_frame_equal(scan.sort("n").collect(), expected)
    assert scan.sort("n").select(c("s").struct["b"]).collect()["b"].to_list() == [None, None, "x"]
    assert scan.filter(c("m").is_null()).select(pl.len()).collect().item() == 2
    assert_frame_equal(pl.read_delta(tmp_path, version=0), old)


@pytest.mark.parametrize("mapping", ["name", "id"])
def test_column_mapping(tmp_path, mapping):
    def stored(number, kind):
        return with_id(f"c{number}" if mapping == "name" else f"other{number}", kind, number)

    pair = {"type": "struct", "fields": [delta_field("y", "long", 5), delta_field("x", "long", 4)]}
    items = {"type": "struct", "fields": [delta_field("c9", "long", 8)]}
    fields = [
        delta_field("n", "long", 2),
        delta_field("c2", "string", 10),  # Added after 1 was dropped.
        delta_field("pair", pair, 3),
        delta_field("list", {"type": "array", "elementType": items, "containsNull": True}, 7),
        delta_field("k", "string", 6),
    ]
    log = DeltaLog(tmp_path, fields, partition_by=["k"], mapping=mapping)
    long = pa.int64()
    for n in (2, 1):
        rows = table_of(
            (stored(1, pa.string()), ["dropped"]),
            (stored(3, pa.struct([stored(4, long), stored(5, long)])), [(4, 5)]),
            (stored(2, long), [n]),
            (stored(7, pa.list_(pa.struct([stored(9, long), stored(8, long)]))), [[(9, 8), None]]),
        )
        log.append(rows, {"c6": "key"}, {"minValues": {"c2": n}, "maxValues": {"c2": n}})
    row = {"c2": None, "pair": {"y": 5, "x": 4}, "list": [{"c9": 8}, None], "k": "key"}
    expected = pl.DataFrame([{"n": n} | row for n in (1, 2)], schema_overrides={"c2": pl.String})
    scan = pl.scan_delta(tmp_path)
    check_scan(scan, expected)
    if mapping == "name":
        by_library = pl.DataFrame(pa.table(deltalake.DeltaTable(tmp_path).scan()))
        assert_frame_equal(by_library.sort("n"), expected)
    query = scan.filter(c("n") == 1).select(c("pair").struct["x"])
    (tmp_path / "0.parquet").unlink()
    assert "pair.x" in query.explain()
    assert query.collect().item() == 4


def test_widened_types_and_other_spellings(tmp_path):
    widened = {"delta.typeChanges": [{"fromType": "float", "toType": "double"}]}
    longs = {"type": "map", "keyType": "long", "valueType": "double", "valueContainsNull": True}
    kinds = {"n": "long", "d": "decimal(12,3)", "at": "timestamp_ntz", "m": longs, "s": "string"}
    fields = [*map(delta_field, kinds, kinds.values()), delta_field("t", "timestamp")]
    fields.append(delta_field("x", "double", **widened))
    log = DeltaLog(tmp_path, fields, ["typeWidening", "timestampNtz"])
    rows = {
        "N": pa.array([1], pa.int16()),
        "d": pa.array([Decimal("1.5")]),
        "at": [date(2024, 1, 2)],
        "m": pa.array([[(1, 2)]], pa.map_(pa.int32(), pa.int32())),
        "s": pa.array(["a"]).dictionary_encode(),
        "t": pa.array([-1], pa.timestamp("ns")),
        "x": pa.array([0.1], pa.float32()),
    }
    statistics = {"minValues": {"x": 0.1}, "maxValues": {"x": 0.1}}
    log.append(pa.table(rows), statistics=statistics, store_schema=True)
    x, t = rows["x"][0].as_py(), datetime(1969, 12, 31, 23, 59, 59, 999999, UTC)
    read = pl.scan_delta(tmp_path).filter(c("x") == x, c("n") == 1, c("d") > 1).collect()
    assert read.rows() == [(1, Decimal("1.5"), datetime(2024, 1, 2), {1: 2.0}, "a", t, x)]


def test_a_file_of_another_type_is_refused(tmp_path):
    DeltaLog(tmp_path, [*N, delta_field("m", "long")]).append(pa.table({"n": [1.5], "m": [1]}))
    with pytest.raises(SchemaError, match=r"0\.parquet.*'n' is Int64 in the table, but Float64"):
        pl.read_delta(tmp_path)
    assert pl.read_delta(tmp_path, columns=["m"]).item() == 1


@pytest.mark.parametrize("storage", ["u", "i", "p"])
def test_deletion_vectors(tmp_path, storage):
    log = DeltaLog(tmp_path, N, ["deletionVectors"])
    whole = log.append(numbers(40, 43))
    add = log.append(numbers(0, 40), row_group_size=10)
    log.delete(whole, [0, 1, 2], storage)
    add = log.delete(add, [3], storage)
    log.delete(add, deleted := [0, 3, *range(10, 20), 39], storage)
    expected = pl.DataFrame({"n": [n for n in range(40) if n not in deleted]})
    check_scan(pl.scan_delta(tmp_path), expected)
    assert_frame_equal(pl.DataFrame(polars.read_delta(tmp_path)), expected)
    assert pl.read_delta(tmp_path, version=4).height == 39
    deltalake.DeltaTable(tmp_path).create_checkpoint()
    assert_frame_equal(pl.read_delta(tmp_path), expected)
    remove_data(tmp_path)
    assert pl.scan_delta(tmp_path).select(pl.len()).collect().item() == expected.height


def test_deletion_vector_with_every_kind_of_container(tmp_path):
    chance = random.Random(0)
    sparse, dense = chance.sample(range(65536), 50), chance.sample(range(65536, 131072), 30_000)
    for name, deleted in {"runs": range(140_000, 270_000), "none": []}.items():
        deleted = sorted([*sparse, *dense, *deleted])
        log = DeltaLog(tmp_path / name, N, ["deletionVectors"])
        log.delete(log.append(numbers(0, 270_001), write_page_index=True), deleted)
        expected = pl.DataFrame(numbers(0, 270_001)).filter(~c("n").is_in(deleted))
        check_scan(pl.scan_delta(log.folder), expected)
        assert pl.scan_delta(log.folder).filter(n=270_000).collect().item() == 270_000


def test_damaged_deletion_vectors_are_refused(tmp_path):
    log = DeltaLog(tmp_path, N, ["deletionVectors"])
    add = log.append(numbers(0, 4))
    for rows, storage, changes, message in [
        ([4], "i", {}, "row 4 of a file with 4 rows"),
        ([2**32], "u", {}, "row 4294967296 of"),
        ([1], "u", {"cardinality": 2}, "deletes 1 rows, but 2"),
        ([1], "u", {"offset": 2}, "bytes, but"),
        ([1], "i", {"sizeInBytes": 20}, "ends too early"),
        ([1], "i", {"pathOrInlineDv": z85(bytes(40))}, "magic number"),
    ]:
        add = log.delete(add, rows, storage, **changes)
        with pytest.raises(ComputeError, match=f"deletion vector.*0.parquet.*{message}"):
            pl.read_delta(tmp_path)
    shutil.rmtree(tmp_path / "ab")
    log.delete(add, [1])
    [path] = tmp_path.glob("ab/*")
    path.write_bytes(path.read_bytes()[:-6] + b"\2" + path.read_bytes()[-5:])
    with pytest.raises(ComputeError, match="checksum"):
        pl.read_delta(tmp_path)
    path.unlink()
    with pytest.raises(FileNotFoundError, match="deletion_vector_"):
        pl.read_delta(tmp_path)


def test_unsupported_features_are_refused_by_name(tmp_path):
    DeltaLog(tmp_path / "a", N, ["timeMachine"])
    with pytest.raises(Exception, match="'timeMachine' is not supported"):
        pl.scan_delta(tmp_path / "a")
    DeltaLog(tmp_path / "b", [delta_field("v", "variant")], ["variantType", "variantShredding"])
    with pytest.raises(NotImplementedError, match="variantShredding"):
        pl.scan_delta(tmp_path / "b")


def test_empty_table_and_files_without_statistics_or_elsewhere(tmp_path):
    log = DeltaLog(tmp_path / "t", [*N, delta_field("k", "long")], partition_by=["k"])
    check_scan(pl.scan_delta(log.folder), pl.DataFrame(schema={"n": pl.Int64, "k": pl.Int64}))
    add = log.write(numbers(0, 3), {"k": "7"})
    moved = (log.folder / add["path"]).rename(tmp_path / "a b%.parquet")
    log.commit({"add": add | {"path": moved.as_uri(), "stats": None}})
    check_scan(pl.scan_delta(log.folder), pl.DataFrame({"n": range(3), "k": [7] * 3}))


def test_time_travel_by_timestamp(tmp_path):
    log = DeltaLog(tmp_path, N)
    log.append(numbers(0, 1))
    log.append(numbers(1, 2))
    for year, path in enumerate(sorted(tmp_path.glob("_delta_log/*")), 2020):
        os.utime(path, (datetime(year, 1, 1, tzinfo=UTC).timestamp(),) * 2)
    for version in (1, datetime(2021, 6, 1), "2021-06-01T00:00:00Z"):
        scan = pl.scan_delta(tmp_path, version=version)
        assert scan.collect().item() == 0
        assert [(each.version, each.is_pinned) for each in read_by(scan.head())] == [(1, True)]


def test_a_time_before_the_first_commit_is_refused(tmp_path):
    deltalake.write_deltalake(tmp_path, numbers(0, 1))
    assert pl.read_delta(tmp_path, version=datetime.now(UTC)).height == 1
    with pytest.raises(ValueError, match="no version as of 2001-01-01"):
        pl.scan_delta(tmp_path, version=datetime(2001, 1, 1))


def test_a_table_that_is_used_twice_is_scanned_twice(tmp_path):
    deltalake.write_deltalake(tmp_path, numbers(0, 3))
    scan = pl.scan_delta(tmp_path)
    query = scan.join(scan.filter(c("n") > 1), on="n")
    assert query.explain().count("SCAN delta") == 2
    assert query.collect().item() == 2


def test_stored_scan_keeps_its_version_its_order_and_its_table(tmp_path):
    log = DeltaLog(tmp_path / "t", N)
    log.commit(*({"add": log.write(numbers(n, n + 1))} for n in range(12)))
    scan = pl.scan_delta(log.folder)
    expected, stored = scan.collect(), pickle.dumps(scan)
    commit = log.folder / f"_delta_log/{1:020}.json"
    commit.write_text("\n".join(reversed(commit.read_text().splitlines())))
    log.append(numbers(20, 21))
    assert_frame_equal(pickle.loads(stored).collect(), expected)
    shutil.rmtree(log.folder)
    DeltaLog(log.folder, N).append(numbers(0, 1))
    with pytest.raises(ComputeError, match="was replaced"):
        pickle.loads(stored).collect()


def test_snapshot_reads_chosen_files_and_names_them(tmp_path):
    log = DeltaLog(tmp_path, N, ["deletionVectors"])
    log.append(numbers(0, 2))
    log.delete(log.append(numbers(2, 4)), [0])
    log.append(numbers(4, 6))
    snapshot = DeltaSnapshot.of(deltalake.DeltaTable(tmp_path), None, "auto", is_pinned=False)
    first, second, _ = sorted(snapshot.files)
    assert (first.deletes, len(second.deletes), second.rows) == ((), 1, 2)
    rows = snapshot.scan([first, second], file_column="file").collect()
    assert rows.rows() == [(0, first.path), (1, first.path), (3, second.path)]


def test_pyarrow_reads_when_asked(tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"n": [1, 2], "k": ["a", "b"]}), partition_by="k")
    assert pl.read_delta(tmp_path, use_pyarrow=True).height == 2
    options = {"file_pruning_predicate": [("k", "=", "b")]}
    assert pl.read_delta(tmp_path, pyarrow_options=options).rows() == [(2, "b")]


def test_table_in_an_object_store(tmp_path, s3_options, bucket):
    log = DeltaLog(tmp_path, N, ["deletionVectors"])
    add = log.write(numbers(0, 4))
    (tmp_path / add["path"]).rename(tmp_path / "a b%2F+.parquet")
    log.delete(add | {"path": "a%20b%252F+.parquet"}, [1])
    for path in filter(os.path.isfile, tmp_path.rglob("*")):
        bucket.put_object(Key=f"t/{path.relative_to(tmp_path)}", Body=path.read_bytes())
    options = {name.upper(): str(value) for name, value in s3_options.items()}
    options["AWS_S3_ALLOW_UNSAFE_RENAME"] = "true"
    assert pl.read_delta(f"s3://{bucket.name}/t", storage_options=options)["n"].to_list() == [
        0,
        2,
        3,
    ]


def test_credential_provider_serves_the_log_and_the_files(s3_options, bucket):
    url, options = f"s3://{bucket.name}/t", {name: str(v) for name, v in s3_options.items()}
    deltalake.write_deltalake(url, numbers(0, 2), storage_options=options)
    keys = {name: options.pop(name) for name in ("aws_access_key_id", "aws_secret_access_key")}
    calls = []

    def provider():
        calls.append(None)
        return keys, None

    scan = pl.scan_delta(url, storage_options=options, credential_provider=provider)
    assert len(calls) == 1
    assert scan.collect().height == len(calls) == 2
    assert b"secret" not in pickle.dumps(scan).replace(b"secrets", b"")
    with secrets.withholding([]):
        sent = pickle.loads(pickle.dumps(scan))
    assert (sent.collect().height, len(calls)) == (2, 4)
