"""Scans of Iceberg tables."""

import json
import os
import pickle
import random
import struct
import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import polars
import pyarrow as pa
import pytest
from lake_checks import check_scan, comparisons
from pyiceberg import transforms, types
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import StaticTable
from spec_tables import IcebergLog, iceberg_field, table_of, with_id

import frazil as pl
from frazil.exceptions import ComputeError
from frazil.io.lakes.iceberg_reading import snapshot_of
from frazil.testing import assert_frame_equal

c = pl.col
N, K = iceberg_field(1, "n", "long"), iceberg_field(2, "k", "string")
N_FIELD, K_FIELD = with_id("n", pa.int64(), 1), with_id("k", pa.string(), 2)


def numbers(values):
    return table_of((N_FIELD, list(values)))


def keyed(values, key):
    return table_of((N_FIELD, list(values)), (K_FIELD, [key] * len(values)))


def create(catalog, rows, **keywords):
    catalog.create_namespace("n")
    return catalog.create_table("n.t", rows.schema, **keywords)


def by_pyiceberg(source):
    return pl.scan_iceberg(source, reader_override="pyiceberg").collect()


def remove_data(table, keep=lambda rows: False):
    for file in snapshot_of(table).files:
        if not keep(pl.read_parquet([file.path], glob=False)):
            os.remove(file.path)


def test_identity_partitions_and_bounds_of_every_type(catalog):
    columns = {
        "text": ["a b/%2F=é+#?", "", None],
        "small": pa.array([-1, 2, None], pa.int32()),
        "real": [1.5, 2.5, None],
        "flag": [True, False, None],
        "day": [date(1969, 12, 31), date(2024, 2, 29), None],
        "clock": [time(1, 2, 3, 4), time(23), None],
        "at": [datetime(2024, 1, 2, 3, 4, 5, 6, UTC), datetime(1900, 1, 1, tzinfo=UTC), None],
        "price": [Decimal("-1.50"), Decimal("0.05"), None],
        "bytes": [b"\0\xff", b"a", None],
    }
    rows = pa.table({"n": [0, 1, 2]} | columns)
    table = create(catalog, rows)
    for row in range(2):
        table.append(rows.slice(row, 1))
    with table.update_spec() as spec:
        for name in columns:
            spec.add_identity(name)
    before = table.current_snapshot().snapshot_id
    table.append(rows)
    expected = pl.DataFrame(rows)
    check_scan(pl.scan_iceberg(table), by_pyiceberg(table))
    added = pl.scan_iceberg(table, from_snapshot_id_exclusive=before)
    assert_frame_equal(added.sort("n").collect(), expected)
    remove_data(table, keep=lambda rows: rows["n"][0] != 1)
    for name, values in expected.to_dict().items():
        read = pl.scan_iceberg(table).filter(c(name) == values[0]).collect()
        assert_frame_equal(read, expected[[0, 0]])
    assert_frame_equal(added.drop("n").collect(), expected.drop("n"), check_row_order=False)
    assert pl.scan_iceberg(table).select(pl.len()).collect().item() == 5
    with pytest.raises(FileNotFoundError):
        pl.scan_iceberg(table, use_metadata_statistics=False).select(pl.len()).collect()


@pytest.mark.parametrize(
    ("transform", "values"),
    [
        (transforms.BucketTransform(1000), [1, 2, 3]),
        (transforms.TruncateTransform(10), [-11, -10, 25]),
        (transforms.TruncateTransform(2), ["abc", "b", "cé"]),
        (transforms.MonthTransform(), [date(1969, 12, 31), date(1970, 1, 1), date(9999, 12, 31)]),
        (transforms.HourTransform(), [datetime(1969, 12, 31, h, 59, 59, 9) for h in (1, 2, 23)]),
    ],
    ids=str,
)
def test_transformed_partitions_prune_and_lose_no_row(catalog, transform, values):
    rows = pa.table({"x": [*values, None]})
    table = create(catalog, rows)
    table.update_spec().add_field("x", transform).commit()
    table.append(rows)
    scan = pl.scan_iceberg(table, use_metadata_statistics=False)
    for test in comparisons("x", values):
        expected = pl.DataFrame(rows).filter(test)
        assert_frame_equal(scan.filter(test).collect(), expected, check_row_order=False)
    remove_data(table, keep=lambda rows: rows.item() == values[0])
    assert scan.filter(c("x") == values[0]).collect().item() == values[0]


@pytest.mark.parametrize(
    "values", [["a" * 40 + "b", "a" * 40 + "\U0001f600"], [1.0, float("nan")], [-0.0, 0.0]]
)
def test_bounds_change_no_result(catalog, values):
    rows = pa.table({"x": [*values, None]})
    table = create(catalog, rows)
    table.append(rows)
    for test in comparisons("x", values):
        read = pl.scan_iceberg(table).filter(test).collect()
        assert_frame_equal(read, pl.DataFrame(rows).filter(test))


def test_schema_evolution_at_every_depth(catalog):
    pair = pa.struct([("a", pa.int32()), ("b", pa.float32())])
    rows = pa.table(
        {
            "n": pa.array([1, 2], pa.int32()),
            "gone": ["x", "y"],
            "d": [Decimal("1.5"), None],
            "s": pa.array([(1, 0.5), None], pair),
            "l": pa.array([[(2, 1.5), None], []], pa.list_(pair)),
            "m": pa.array([[("k", (3, 2.5))], []], pa.map_(pa.string(), pair)),
        }
    )
    table = create(catalog, rows)
    table.append(rows)
    first = table.current_snapshot().snapshot_id
    parents = [("s",), ("l", "element"), ("m", "value")]
    with table.update_schema() as change:
        change.delete_column("gone").update_column("n", types.LongType())
        change.update_column("d", types.DecimalType(20, 1))
        for parent in parents:
            change.rename_column((*parent, "a"), "z").delete_column((*parent, "b"))
    with table.update_schema() as change:
        change.add_column("gone", types.StringType()).move_first("s")
        for parent in parents:
            change.update_column((*parent, "z"), types.LongType())
            change.add_column((*parent, "a"), types.StringType()).move_first((*parent, "a"))
    scan = pl.scan_iceberg(table)
    pairs = [{"a": None, "z": z} for z in (1, 2, 3)]
    assert scan.collect().rows() == [
        (pairs[0], 1, Decimal("1.5"), [pairs[1], None], {"k": pairs[2]}, None),
        (None, 2, None, [], {}, None),
    ]
    check_scan(scan, by_pyiceberg(table))
    fields = scan.filter(c("n") == 1).select(c("s").struct["z"], c("s").struct["a"])
    assert "s.z" in fields.explain()
    assert fields.collect().rows() == [(1, None)]
    assert_frame_equal(pl.scan_iceberg(table, snapshot_id=first).collect(), pl.DataFrame(rows))


def test_fields_of_one_type_that_swap_names(tmp_path):
    def schema(first, second):
        pair = {"type": "struct", "fields": [iceberg_field(first, "a", "long"), iceberg_field(second, "b", "long")]}  # fmt: skip
        return [N, iceberg_field(2, "s", pair)]

    log = IcebergLog(tmp_path, schema(3, 4))
    pair = pa.struct([with_id("a", pa.int64(), 3), with_id("b", pa.int64(), 4)])
    log.commit(log.data(table_of((N_FIELD, [0]), (with_id("s", pair, 2), [(3, 4)]))))
    log.evolve(schema(4, 3))
    check_scan(pl.scan_iceberg(log.path), pl.DataFrame({"n": [0], "s": [{"a": 4, "b": 3}]}))


def test_initial_defaults(tmp_path):
    inner = [iceberg_field(3, "a", "long")]
    log = IcebergLog(
        tmp_path, [N, iceberg_field(2, "s", {"type": "struct", "fields": inner})], version=3
    )
    stored = with_id("s", pa.struct([with_id("a", pa.int64(), 3)]), 2)
    log.commit(log.data(table_of((N_FIELD, [0, 1]), (stored, [(5,), None]))))
    name = uuid.UUID(int=1)
    defaults = {"date": "2024-02-29", "decimal(5, 2)": "1.50", "uuid": str(name), "boolean": False}
    added = [
        iceberg_field(10 + at, kind, kind, **{"initial-default": value})
        for at, (kind, value) in enumerate(defaults.items())
    ]
    inner = [*inner, iceberg_field(4, "b", "string", **{"initial-default": "x"})]
    log.evolve([N, iceberg_field(2, "s", {"type": "struct", "fields": inner}), *added])
    scan = pl.scan_iceberg(log.path)
    values = date(2024, 2, 29), Decimal("1.50"), name.bytes, False
    assert scan.collect().rows() == [(0, {"a": 5, "b": "x"}, *values), (1, None, *values)]
    assert scan.select(c("s").struct["b"]).collect()["b"].to_list() == ["x", None]
    assert scan.filter(date=values[0]).collect().height == 2
    assert scan.filter(c("date").is_null()).collect().height == 0


def test_files_without_field_ids_need_a_name_mapping(tmp_path):
    mapping = [{"field-id": 1, "names": ["n", "older"]}, {"field-id": 2, "names": ["k"]}]
    properties = {"schema.name-mapping.default": json.dumps(mapping)}
    log = IcebergLog(tmp_path / "mapped", [N, K], "k", **properties)
    log.commit(log.data(pa.table({"older": [1]}), ["from the partition"]))
    check_scan(pl.scan_iceberg(log.path), pl.DataFrame({"n": [1], "k": ["from the partition"]}))
    log.commit(log.data(pa.table({"k": ["stored"], "n": [2]})))
    expected = pl.DataFrame({"n": [1, 2], "k": ["from the partition", "stored"]})
    check_scan(pl.scan_iceberg(log.path), expected)
    assert_frame_equal(by_pyiceberg(log.path), expected)
    log = IcebergLog(tmp_path / "unmapped", [N])
    log.commit(log.data(pa.table({"n": [1]})))
    with pytest.raises(ComputeError, match="no field ids.*name mapping"):
        pl.scan_iceberg(log.path).collect()


def test_bounds_of_a_former_type_or_of_nan(tmp_path):
    log = IcebergLog(tmp_path, [iceberg_field(1, "at", "timestamp"), iceberg_field(2, "x", "double")], version=3)  # fmt: skip
    rows = table_of((with_id("at", pa.date32(), 1), [2]), (with_id("x", pa.float32(), 2), [1.5]))
    bounds = [{"key": 1, "value": struct.pack("<i", 2)}]
    bounds.append({"key": 2, "value": struct.pack("<f", float("nan"))})
    log.commit(log.data(rows, lower_bounds=bounds, upper_bounds=bounds))
    assert pl.scan_iceberg(log.path).filter(at=datetime(1970, 1, 3), x=1.5).collect().height == 1


def test_position_deletes(tmp_path):
    log = IcebergLog(tmp_path, [N, K], "k")
    a, b = (log.data(keyed(range(n, n + 20), "x"), ["x"], group=6) for n in (0, 20))
    other = log.data(keyed(range(40, 43), "y"), ["y"])
    before = log.commit(a, b, other, log.positions([(a, 0)], ["x"]))
    unsorted = [(b, 19), *((a, row) for row in range(6, 12)), (b, 3), (a, 0)]
    log.commit(log.positions(unsorted, ["x"], group=5), log.positions([(b, 3), (b, 4)], ["x"]))
    deleted = [0, *range(6, 12), 23, 24, 39]
    expected = pl.DataFrame({"n": range(43), "k": ["x"] * 40 + ["y"] * 3}).remove(
        c("n").is_in(deleted)
    )
    check_scan(pl.scan_iceberg(log.path), expected)
    assert_frame_equal(by_pyiceberg(log.path), expected)
    assert pl.scan_iceberg(log.path, snapshot_id=before).collect().height == 42
    files = snapshot_of(StaticTable.from_metadata(log.path)).files
    assert [len(file.deletes) for file in files] == [3, 3, 0]
    log.commit(log.positions([(other, 3)], ["y"]))
    with pytest.raises(ComputeError, match="position deletes.*row 3 of a file with 3 rows"):
        pl.scan_iceberg(log.path).collect()


@pytest.mark.filterwarnings("ignore:Iceberg scan planning")
def test_deletion_vectors(tmp_path):
    log = IcebergLog(tmp_path, [N], version=3)
    a, b, untouched = (log.data(numbers(range(n, n + 10))) for n in (0, 10, 20))
    log.commit(a, b, untouched)
    log.commit(*log.vectors([(a, [0, 5]), (b, range(10))]))
    expected = pl.DataFrame({"n": [1, 2, 3, 4, 6, 7, 8, 9, *range(20, 30)]})
    scan = pl.scan_iceberg(log.path)
    check_scan(scan, expected)
    assert_frame_equal(by_pyiceberg(log.path), expected)
    assert_frame_equal(pl.DataFrame(polars.scan_iceberg(log.path).collect()), expected)
    for path in [*tmp_path.glob("*.parquet"), *tmp_path.glob("*.puffin")]:
        path.unlink()
    assert scan.select(pl.len()).collect().item() == 18


def test_equality_deletes_by_a_nested_column_that_was_dropped(tmp_path):
    inner = [iceberg_field(4, "a", "long"), iceberg_field(5, "b", "long")]
    log = IcebergLog(tmp_path, [N, iceberg_field(3, "s", {"type": "struct", "fields": inner})])
    a, b = with_id("a", pa.int64(), 4), with_id("b", pa.int64(), 5)
    pairs = with_id("s", pa.struct([a, b]), 3), [(1, 1), (1, 2), (2, None)]
    log.commit(log.data(table_of((N_FIELD, [0, 1, 2]), pairs)))
    keys = table_of((with_id("s", pa.struct([b]), 3), [(1,), (None,)]))
    log.commit(log.equalities(keys, [5]))
    check_scan(pl.scan_iceberg(log.path), pl.DataFrame({"n": [1], "s": [{"a": 1, "b": 2}]}))
    log.evolve([N])
    check_scan(pl.scan_iceberg(log.path), pl.DataFrame({"n": [1]}))


@pytest.mark.parametrize("seed", range(3))
def test_random_deletes_against_a_model(tmp_path, seed):
    chance, log = random.Random(seed), IcebergLog(tmp_path, [N, K], "k")
    files = []  # Each entry, with its partition and its live rows by position.
    for _ in range(12):
        key, new = chance.choice(["x", "y", None]), []
        partition = chance.choice([[key], [key], []])
        # Equality deletes pass over the rows of their own commit, and position deletes do not.
        values = chance.sample([None, *range(30)], 4)
        by_key = chance.random() < 0.5
        if chance.random() < 0.6:
            new.append(log.equalities(keyed(values, key), [1, 2] if by_key else [1], partition))
            for _, place, rows in files:
                for row, (n, k) in list(rows.items()):
                    if partition in ([], place) and n in values and (k == key or not by_key):
                        del rows[row]
        values = chance.choices([None, *range(30)], k=25)
        new.append(log.data(keyed(values, key), partition, group=10))
        files.append((new[-1], partition, {row: (n, key) for row, n in enumerate(values)}))
        entry, place, rows = chance.choice(files)
        positions = sorted(chance.sample(range(25), 3))
        log.commit(*new, log.positions([(entry, row) for row in positions], place))
        for row in positions:
            rows.pop(row, None)
    live = [row for _, _, rows in files for row in rows.values()]
    expected = pl.DataFrame(live, {"n": pl.Int64, "k": pl.String}, orient="row")
    scan = pl.scan_iceberg(log.path)
    check_scan(scan, expected)
    assert_frame_equal(scan.filter(k="x").collect(), expected.filter(k="x"))


def test_equality_deletes_beyond_the_memory_limit(tmp_path):
    def spread(first, end, step):
        return table_of((N_FIELD, np.arange(first, end, step) * 7919))

    log = IcebergLog(tmp_path, [N])
    log.commit(log.data(spread(0, 100, 1)))
    log.commit(log.equalities(spread(0, 6_000_000, 2), [1]), log.data(spread(0, 10, 1)))
    log.commit(log.equalities(spread(1, 2, 1), [1]))
    read = pl.scan_iceberg(log.path).select(c("n") // 7919).collect(memory_limit="32MB")
    assert read["n"].to_list() == [*range(3, 100, 2), 0, *range(2, 10)]


def test_deletion_vectors_beyond_their_share_of_memory(tmp_path):
    rows, log = 2_000_000, IcebergLog(tmp_path, [N], version=3)
    first = log.data(table_of((N_FIELD, np.ones(rows, np.int64))))
    files = [first]
    for number in range(15):
        os.link(first["file_path"].removeprefix("file://"), tmp_path / f"copy{number}")
        files.append(first | {"file_path": f"file://{tmp_path}/copy{number}"})
    log.commit(*files, *log.vectors([(file, range(n, rows - 1)) for n, file in enumerate(files)]))
    total = pl.scan_iceberg(log.path).select(c("n").sum()).collect(memory_limit="16MB")
    assert total.item() == sum(range(1, 17))


def test_version_1_with_a_partition_field_that_was_dropped(catalog):
    rows = pa.table({"k": ["a", "b"], "n": [1, 2]})
    table = create(catalog, rows, properties={"format-version": "1"})
    table.update_spec().add_identity("k").commit()
    table.append(rows)
    table.update_spec().remove_field("k").commit()
    table.append(rows)
    check_scan(pl.scan_iceberg(table), by_pyiceberg(table))
    assert pl.scan_iceberg(table).filter(k="b").collect().rows() == [("b", 2)] * 2
    with pytest.raises(FileNotFoundError, match="its `catalog`, or a '.metadata.json'"):
        pl.scan_iceberg(table.location())


def test_filter_of_a_plan_from_the_first_release(catalog):
    rows = pa.table({"n": [1, 2]})
    table = create(catalog, rows)
    table.append(rows)
    filtered = pickle.loads(b"cfrazil.io.iceberg\n_filtered\n.")
    assert filtered(table.scan(), c("n") > 1, {"n": pl.Int64}).to_arrow() == rows.slice(1)


@pytest.mark.parametrize(
    ("change", "message"), [({"file_format": "ORC"}, "ORC"), ({"key_metadata": b"k"}, "encrypted")]
)
def test_unsupported_files_are_refused_by_name(tmp_path, change, message):
    log = IcebergLog(tmp_path, [N])
    check_scan(pl.scan_iceberg(log.path), pl.DataFrame(schema={"n": pl.Int64}))
    log.commit(log.data(numbers([1]), **change))
    with pytest.raises(NotImplementedError, match=message):
        pl.scan_iceberg(log.path).select(pl.len()).collect()


def test_table_in_an_object_store(tmp_path, s3_options, bucket):
    keys = {"s3.endpoint": s3_options["aws_endpoint_url"], "s3.region": "us-east-1"}
    keys |= {"s3.access-key-id": "dummy", "s3.secret-access-key": "dummy", "token": "the catalog's"}
    catalog = SqlCatalog(
        "s3", uri=f"sqlite:///{tmp_path}/c.db", warehouse=f"s3://{bucket.name}", **keys
    )
    rows = pa.table({"k": ["a b/c", "d"], "n": [1, 2]})
    table = create(catalog, rows)
    table.update_spec().add_identity("k").commit()
    table.append(rows)
    catalog.close()
    by_path = pl.scan_iceberg(table.metadata_location, storage_options=s3_options)
    for scan in (pl.scan_iceberg(table), by_path):
        assert_frame_equal(scan.sort("n").collect(), pl.DataFrame(rows))
