"""What frazil writes to an Iceberg table, as PyIceberg reads it."""

import uuid
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spec_tables
from lake_writers import by_repr
from pyiceberg import transforms
from pyiceberg.conversions import from_bytes
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.partitioning import partition_record_value

import frazil as pl
from frazil.exceptions import SchemaError

ROWS = pl.DataFrame({"k": [1, 2, 3], "p": ["a", "a", None]})
CALENDAR = ["year", "month", "day"]
UUIDS = pa.array([uuid.UUID(int=n**9).bytes for n in (3, 999)] + [None], pa.uuid())


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (pl.Series([-11, 34, None], dtype=pl.Int32), ["bucket[1000]", "truncate[10]"]),
        ([-(2**62), 2**63 - 1, None], ["bucket[1000]", "truncate[7]"]),
        (["", "é/€ =%a", "x" * 300, "iceberg", None], ["bucket[1000]", "truncate[2]"]),
        ([b"", b"\xff\x00abc", None], ["bucket[1000]", "truncate[2]"]),
        ([*map(Decimal, ["-1.28", "1.28", "-1.29", "0"]), None], ["bucket[1000]", "truncate[50]"]),
        ([date(1969, 12, 31), date(2024, 2, 29), None], ["bucket[1000]", *CALENDAR]),
        ([datetime(1969, 12, 31, 23, 59, 59, 9), None], ["bucket[1000]", *CALENDAR, "hour"]),
        ([datetime(2024, 1, 1, tzinfo=UTC), None], ["bucket[1000]", *CALENDAR, "hour"]),
        ([time(1, 2, 3, 4), None], ["bucket[1000]"]),
        (UUIDS, ["bucket[1000]"]),
        ([True, False, None], []),
        ([1.5, float("nan"), None], ["void"]),
    ],
    ids=lambda values: type(values[0]).__name__ if len(values) else "",
)
def test_partition_values_are_those_of_pyiceberg(iceberg, values, names):
    names, values = ["identity", *names], pl.Series(values)
    rows = pl.DataFrame({"k": range(len(values))} | {f"c{n}": values for n in range(len(names))})
    keys = [(f"c{n}", transforms.parse_transform(name)) for n, name in enumerate(names)]
    iceberg.create(rows, keys)
    iceberg.upsert(rows)
    table = iceberg.table()
    schema, field = table.schema(), table.spec().fields[0]
    for file in iceberg.data_files():
        [value] = pq.ParquetFile(file.file_path.removeprefix("file://")).read()["c0"].to_pylist()
        value = partition_record_value(field, value, schema)
        wanted = [key.transform(schema.find_type("c0"))(value) for _, key in keys]
        stored = [getattr(file.partition[n], "bytes", file.partition[n]) for n in range(len(keys))]
        assert repr(stored) == repr(wanted)
    assert by_repr(iceberg.scan().collect().rows()) == by_repr(rows.rows())


def test_field_ids_and_metrics(iceberg):
    huge = Decimal("12345678901234567890.12")
    rows = pl.DataFrame(
        {
            "x": [1.5, float("nan"), 2.5],
            "y": [None, -2.5, 1.0],
            "d": [Decimal("0.01"), -huge, huge],
            "short": pl.Series([Decimal(-300), Decimal(2), None], dtype=pl.Decimal(9, 1)),
            "s": ["b" * 20, None, "c" * 15 + "\U0010ffffz"],
            "clock": [time(1), time(0, 0, 0, 1), None],
            "nested": [{"tags": ["a"], "n": 1}, None, {"tags": [], "n": 2}],
        }
    )
    iceberg.create(rows, properties={"write.parquet.row-group-limit": "1"})
    [file], schema = iceberg.data_files(), iceberg.table().schema()

    def named(facts, convert=lambda _, value: value):
        return {
            schema.find_column_name(i): convert(schema.find_type(i), v) for i, v in facts.items()
        }

    assert named(file.lower_bounds, from_bytes) == {
        "y": -2.5, "d": -huge, "short": -300, "s": "b" * 16, "clock": 1,
    }  # fmt: skip
    assert named(file.upper_bounds, from_bytes) == {
        "y": 1.0, "d": huge, "short": 2, "s": "c" * 14 + "d", "clock": 3600 * 10**6,
    }  # fmt: skip
    assert named(file.nan_value_counts) == {"y": 0}
    assert named(file.null_value_counts)["nested.n"] == 1
    assert pq.read_metadata(file.file_path).num_row_groups == 3
    with iceberg.table().update_schema() as update:
        update.rename_column("nested.tags", "labels").rename_column("x", "z")
    assert pl.DataFrame(iceberg.library_read("z is nan")).height == 1
    assert iceberg.library_read()["nested"][0].as_py() == {"labels": ["a"], "n": 1}


def test_changes_across_partition_specs(iceberg):
    iceberg.create(ROWS)
    iceberg.table().update_spec().add_identity("p").commit()
    iceberg.write(pl.DataFrame({"k": [4, 5], "p": ["b", None]}), "append")
    new = pl.DataFrame({"k": [6], "p": [None]})
    iceberg.write(new, "overwrite", partition_overwrite="dynamic")
    assert iceberg.rows() == [(1, "a"), (2, "a"), (4, "b"), (6, None)]
    iceberg.table().update_spec().remove_field("p").commit()
    iceberg.compact()
    assert (len(iceberg.data_files()), len(iceberg.rows())) == (1, 4)
    iceberg.delete(pl.col("k") > 0)
    operations = [each.summary.operation.value for each in iceberg.table().snapshots()]
    assert operations == ["append", "append", "overwrite", "replace", "delete"]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("p != 'b'", [3]),
        ("NOT (k IN (1, 3) OR p IS NULL)", [1, 3]),
        ("day >= '2024-01-02' AND p LIKE 'a%'", [1, 3]),
        ("place.x < 2", [2, 3]),
        (pl.col("k") % 2 == 1, [2]),
    ],
    ids=str,
)
def test_overwrite_filter(iceberg, condition, kept):
    rows = ROWS.with_columns(day=pl.date(2024, 1, "k"), place=pl.struct(x="k"))
    iceberg.create(rows)
    iceberg.write(rows.clear(), "overwrite", overwrite_filter=condition)
    assert [row[0] for row in iceberg.rows()] == kept


def test_types_required_columns_and_sort_order(iceberg):
    iceberg.catalog.create_namespace("n")
    schema = pa.schema([pa.field("k", pa.int32(), nullable=False), ("p", pa.string())])
    table = iceberg.catalog.create_table("n.t", schema, properties={"format-version": "1"})
    table.update_sort_order().desc("k", transforms.IdentityTransform()).commit()
    with pytest.raises(SchemaError, match="'k'"):
        iceberg.write(ROWS.drop("k"), "append")
    with pytest.raises(SchemaError, match="'p' is Int64, but String"):
        iceberg.write(ROWS.with_columns(p="k"), "append")
    ROWS.write_iceberg(table, "upsert", on="k")
    assert table.scan().to_arrow()["k"].to_pylist() == [3, 2, 1]
    assert iceberg.data_files()[0].sort_order_id == table.sort_order().order_id
    iceberg.upsert(pl.DataFrame({"k": [2, 2**40], "p": "z"}), schema_mode="merge")
    assert iceberg.rows() == [(1, "a"), (2, "z"), (3, None), (2**40, "z")]


def test_rows_that_delete_files_removed_stay_removed(iceberg):
    key = spec_tables.with_id("k", pa.int64(), 1)
    log = spec_tables.IcebergLog(iceberg.folder / "t", [spec_tables.iceberg_field(1, "k", "long")])
    first, second = (log.data(spec_tables.table_of((key, keys))) for keys in ([1, 2, 3], [4, 5, 6]))
    log.commit(first, second)
    log.commit(log.positions([(first, 0)]), log.equalities(spec_tables.table_of((key, [5])), [1]))
    iceberg.catalog.create_namespace("n")
    iceberg.catalog.register_table("n.t", log.path)
    iceberg.delete(pl.col("k") == 2)
    iceberg.upsert(pl.DataFrame({"k": [5]}))
    assert sorted(iceberg.scan().collect()["k"]) == [3, 4, 5, 6]
    iceberg.compact()
    assert sorted(iceberg.scan().collect()["k"]) == [3, 4, 5, 6]
    assert iceberg.table().current_snapshot().summary["deleted-data-files"] == "3"


def test_files_that_only_the_users_own_io_can_reach(iceberg, monkeypatch):
    written = []

    class Recording(PyArrowFileIO):
        def new_output(self, location):
            written.append(location)
            return super().new_output(location)

    iceberg.create(ROWS)
    monkeypatch.setattr(spec_tables, "Recording", Recording, raising=False)
    options = {"py-io-impl": "spec_tables.Recording"}
    iceberg.upsert(pl.DataFrame({"k": [2], "p": ["z"]}), storage_options=options)
    assert iceberg.rows() == [(1, "a"), (2, "z"), (3, None)]
    assert {file.file_path for file in iceberg.data_files()} <= set(written)


def test_schema_is_replaced(iceberg):
    iceberg.create(ROWS)
    iceberg.write(pl.DataFrame({"p": [0.5]}), "overwrite", schema_mode="overwrite")
    assert iceberg.rows() == [(0.5,)]


def test_other_file_format_is_refused(iceberg):
    with pytest.raises(NotImplementedError, match="write.format.default=orc"):
        iceberg.create(ROWS, properties={"write.format.default": "orc"})
