"""Delta, Iceberg and Avro."""

import io
import json
import uuid
from datetime import UTC, datetime, time
from decimal import Decimal

import deltalake
import fastavro
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.exceptions import InvalidOperationError
from frazil.testing import assert_frame_equal

TICKS = pl.Series("at", [1001, None], pl.Datetime("ns"))
NESTED = {"tags": [["a"], [], None, ["b", None]], "place": [{"x": 1}, None, {"x": None}, {"x": 4}]}


@pytest.fixture
def nested(sales):
    return sales.hstack(pl.DataFrame(NESTED))


def test_delta_round_trip_with_versions_and_partitions(nested, tmp_path):
    nested.write_delta(tmp_path, delta_write_options={"partition_by": "shop"})
    nested.lazy().with_columns(pl.col("id") + 4).sink_delta(tmp_path, mode="append")
    assert_frame_equal(pl.read_delta(tmp_path, version=0).sort("id"), nested)
    assert_frame_equal(pl.DataFrame(polars.read_delta(tmp_path, version=0)).sort("id"), nested)
    query = pl.scan_delta(tmp_path).filter(pl.col("shop") == "a'b=c/d").select("id")
    assert sorted(query.collect()["id"]) == [2, 6]
    with pytest.raises(Exception, match="already exists"):
        nested.write_delta(tmp_path)


def test_delta_merge_and_types_that_it_lacks(tmp_path):
    types = {"k": pl.UInt8, "v": pl.Categorical}
    pl.DataFrame({"k": [1, 200], "v": ["a", "b"]}, types).write_delta(tmp_path)
    options = {"predicate": "s.k = t.k", "source_alias": "s", "target_alias": "t"}
    changes = pl.DataFrame({"k": [200, 3], "v": ["B", "c"]}, types)
    merger = changes.write_delta(tmp_path, mode="merge", delta_merge_options=options)
    merger.when_matched_update_all().when_not_matched_insert_all().execute()
    assert pl.read_delta(tmp_path).sort("k").rows() == [(1, "a"), (3, "c"), (200, "B")]
    with pytest.raises(TypeError, match="clock"):
        pl.DataFrame({"clock": [time(1)]}).write_delta(tmp_path / "other")
    with pytest.raises(FileNotFoundError):
        pl.scan_delta(tmp_path / "other")


def test_delta_table_with_deletion_vectors_enabled(sales, tmp_path):
    options = {"configuration": {"delta.enableDeletionVectors": "true"}}
    sales.write_delta(tmp_path, delta_write_options=options)
    assert_frame_equal(pl.read_delta(tmp_path).sort("id"), sales)
    assert sorted(pl.read_delta(tmp_path, columns=["id"])["id"]) == [1, 2, 3, 4]


def test_time_travel_leaves_the_callers_delta_table_as_it_was(tmp_path):
    options = {"configuration": {"delta.enableDeletionVectors": "true"}}
    pl.DataFrame({"n": [1]}).write_delta(tmp_path, delta_write_options=options)
    table = deltalake.DeltaTable(tmp_path)
    earlier = pl.scan_delta(table)
    pl.DataFrame({"n": [2]}).write_delta(table, mode="append")
    assert pl.read_delta(table, version=0).height == earlier.collect().height == 1
    assert (table.version(), pl.read_delta(table).height) == (1, 2)


@pytest.mark.parametrize("features", [None, ["deletionVectors"]])
def test_delta_table_from_spark_with_a_timestamp_in_the_year_9999(tmp_path, features):
    never = datetime(9999, 12, 31, tzinfo=UTC)
    rows = pa.table({"until": [never], "all": [[never]]})
    pq.write_table(rows, tmp_path / "a", use_deprecated_int96_timestamps=True, store_schema=False)
    types = ["timestamp", {"type": "array", "elementType": "timestamp", "containsNull": True}]
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {}}
        for name, kind in zip(rows.column_names, types)
    ]
    table = {"id": "t", "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    table |= {"configuration": {}, "schemaString": json.dumps({"type": "struct", "fields": fields})}
    protocol = {"minReaderVersion": 3 if features else 1, "minWriterVersion": 7 if features else 2}
    protocol |= {"readerFeatures": features, "writerFeatures": features} if features else {}
    file = {"path": "a", "partitionValues": {}, "size": (tmp_path / "a").stat().st_size}
    file |= {"modificationTime": 0, "dataChange": True}
    actions = [{"protocol": protocol}, {"metaData": table}, {"add": file}]
    (tmp_path / "_delta_log").mkdir()
    (tmp_path / "_delta_log" / f"{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    current = pl.scan_delta(tmp_path).filter(pl.col("until") > datetime(2025, 1, 1, tzinfo=UTC))
    assert current.collect().rows() == [(never, [never])]


@pytest.mark.parametrize(
    "values",
    [
        [datetime(2024, 1, 1, 0, 0, 0, micros) for micros in (100, 900)],
        [datetime(2024, 1, 1, 0, 0, 0, micros, UTC) for micros in (100, 900)],
        ["a" * 100 + "b", "a" * 100 + "\U0001f600"],
        [1.0, float("nan")],
        [2**53 + 1, 2**63 - 1],
        [Decimal("12345678901234567.89"), Decimal("12345678901234567.91")],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_delta_statistics_change_no_result(tmp_path, values):
    rows = pl.DataFrame({"x": [*values, None]})
    rows.write_delta(tmp_path)
    rows.head(2).write_delta(tmp_path, mode="append")
    rows = pl.concat([rows, rows.head(2)])
    x = pl.col("x")
    tests = [test for v in values for test in (x == v, x != v, x < v, x <= v, x > v, x >= v)]
    for test in (*tests, x.is_null(), x.is_not_null(), x.is_in(values[1:])):
        read = pl.scan_delta(tmp_path).filter(test).collect()
        assert_frame_equal(read.sort("x"), rows.filter(test).sort("x"))


@pytest.mark.parametrize("column", [TICKS, TICKS.implode()], ids=["flat", "nested"])
def test_nanoseconds_are_kept_by_avro_and_refused_by_delta_and_iceberg(column, catalog, tmp_path):
    column.to_frame().write_avro(tmp_path / "a.avro")
    assert_frame_equal(pl.read_avro(tmp_path / "a.avro"), column.to_frame())
    catalog.create_namespace("n")
    for write in (
        lambda rows: rows.sink_delta(tmp_path / "delta"),
        lambda rows: rows.sink_iceberg(
            "n.t", mode="append", catalog=catalog, create_if_not_exists=True
        ),
    ):
        with pytest.raises(InvalidOperationError, match="00:00:00.000001001 of column 'at'"):
            write(column.to_frame().lazy())


@pytest.mark.parametrize("mode", ["append", "overwrite", "merge"])
@pytest.mark.parametrize(
    ("stored", "fitting", "unfit"),
    [
        (1, 2.0, 2.5),
        (0.5, 2, 2**53 + 1),
        (Decimal("1.25"), Decimal("1.500"), Decimal("1.255")),
        ([{"n": 1}], [{"n": 2.0}], [{"n": 2.5}]),
    ],
    ids=["integer", "float", "decimal", "nested"],
)
def test_delta_write_is_not_rounded_to_the_tables_type(tmp_path, mode, stored, fitting, unfit):
    def write(value):
        keys = {"predicate": "s.k = t.k", "source_alias": "s", "target_alias": "t"}
        rows = pl.DataFrame({"k": [2], "x": [value]})
        if merger := rows.write_delta(tmp_path, mode=mode, delta_merge_options=keys):
            merger.when_not_matched_insert_all().execute()

    pl.DataFrame({"k": [1], "x": [stored]}).write_delta(tmp_path)
    with pytest.raises(Exception, match="cannot hold the value"):
        write(unfit)
    write(fitting)
    assert pl.read_delta(tmp_path).filter(k=2)["x"].to_list() == [fitting]


def test_empty_text_as_a_delta_partition_is_refused(tmp_path):
    with pytest.raises(InvalidOperationError, match="read as null"):
        rows = pl.DataFrame({"k": ["a", ""], "n": [1, 2]})
        rows.write_delta(tmp_path, delta_write_options={"partition_by": "k"})


def test_iceberg_delete_appends_no_rows(catalog):
    rows = pl.DataFrame({"n": [1, 2, 3], "clock": [time(10, 30, 0, 1)] * 3})
    catalog.create_namespace("n")
    rows.lazy().sink_iceberg("n.t", mode="append", catalog=catalog, create_if_not_exists=True)
    table = catalog.load_table("n.t")
    before = table.current_snapshot().snapshot_id
    pl.delete_iceberg(table, pl.col("n") == 2)
    assert pl.scan_iceberg(table, from_snapshot_id_exclusive=before).collect().height == 0
    assert [s.summary.operation.value for s in table.snapshots()] == ["append", "overwrite"]
    assert_frame_equal(pl.scan_iceberg(table).collect(), rows.remove(n=2))


def test_iceberg_round_trip_with_snapshots(nested, catalog):
    creating = {"create_if_not_exists": True, "create_namespace_if_not_exists": True}
    written = nested.lazy().sink_iceberg("shop.sales", mode="append", catalog=catalog, **creating)
    assert_frame_equal(pl.scan_iceberg(written.item()).collect(), nested)
    table = catalog.load_table("shop.sales")
    first = table.current_snapshot().snapshot_id
    nested.with_columns(pl.col("id") + 4).write_iceberg(table, "append")
    query = pl.scan_iceberg("shop.sales", catalog=catalog)
    wanted = (
        (pl.col("id") > 3) & pl.col("shop").is_in(["Oslo"]) & (pl.col("day") > pl.date(2024, 1, 1))
    )
    assert sorted(query.filter(wanted).select("id").collect()["id"]) == [4, 8]
    assert query.head(3).collect().height == 3
    assert_frame_equal(pl.scan_iceberg(table, snapshot_id=first).collect(), nested)
    added = pl.scan_iceberg(table, from_snapshot_id_exclusive=first).collect()
    assert added["id"].to_list() == [5, 6, 7, 8]


def test_iceberg_deletes_by_any_predicate(catalog):
    rows = pl.DataFrame({"k": [1, 1, 2, 2, 3], "v": ["a", "bb", "cc", "dd", None]})
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", rows.to_arrow().schema)
    table.update_spec().add_identity("k").commit()
    rows.write_iceberg(table, "append")
    pl.delete_iceberg(table, pl.col("v").str.len_chars() == 2)
    assert pl.scan_iceberg(table).sort("k").collect().rows() == [(1, "a"), (3, None)]
    before = table.metadata_location
    pl.delete_iceberg(table, pl.col("k") > 5)
    assert catalog.load_table("n.t").metadata_location == before
    with pytest.raises(pl.exceptions.InvalidOperationError, match="each row by itself"):
        pl.delete_iceberg(table, pl.col("k") > pl.col("k").mean())


def test_iceberg_overwrites_and_evolves(catalog):
    rows = pl.LazyFrame({"k": [1, 2], "v": ["a", "b"]})
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", rows.collect().to_arrow().schema)
    table.update_spec().add_identity("k").commit()
    rows.sink_iceberg(table, mode="append")
    pl.LazyFrame({"k": [2], "v": ["B"]}).sink_iceberg(
        table, mode="overwrite", partition_overwrite="dynamic"
    )
    wider = pl.LazyFrame({"k": [3], "v": ["c"], "w": [0.5]})
    wider.sink_iceberg(table, mode="overwrite", overwrite_filter="k = 1", schema_mode="merge")
    assert pl.scan_iceberg(table).sort("k").collect().rows() == [(2, "B", None), (3, "c", 0.5)]


@pytest.mark.parametrize("compression", ["uncompressed", "deflate", "snappy"])
def test_avro_round_trip(nested, tmp_path, compression):
    path = tmp_path / "sales.avro"
    nested.write_avro(path, compression)
    assert_frame_equal(pl.read_avro(path), nested)
    assert polars.read_avro(path).rows() == nested.rows()
    assert_frame_equal(pl.read_avro(path, columns=[1, 0], n_rows=2), nested[:2, :2])
    polars.DataFrame(nested.drop("at")).write_avro(path, compression, name="sales")
    assert_frame_equal(pl.read_avro(path.read_bytes()), nested.drop("at"))


def test_avro_types_of_other_writers():
    fields = {
        "id": ({"type": "string", "logicalType": "uuid"}, uuid.UUID(int=1)),
        "kind": ({"type": "enum", "name": "Kind", "symbols": ["A", "B"]}, "B"),
        "again": ("Kind", "A"),
        "number": (["int", "double"], 1),
        "clock": ({"type": "int", "logicalType": "time-millis"}, time(1, 2)),
        "pairs": ({"type": "map", "values": "long"}, {"x": 1}),
    }
    schema = [{"name": name, "type": kind} for name, (kind, _) in fields.items()]
    record, file = {name: value for name, (_, value) in fields.items()}, io.BytesIO()
    fastavro.writer(file, {"type": "record", "name": "R", "fields": schema}, [record])
    assert pl.read_avro(file).to_dicts() == [record | {"id": str(record["id"])}]
    with pytest.raises(pl.exceptions.ComputeError):
        pl.read_avro(file.getvalue()[:-20])


def test_avro_names_are_legal_and_come_back():
    rows = pl.DataFrame({"unit price": [1], "unit_price": [2], "2ä": [[{"a-b": 3, "": 4}]]})
    file = io.BytesIO()
    rows.write_avro(file)
    [record] = fastavro.reader(io.BytesIO(file.getvalue()))
    assert record == {"unit_price_": 1, "unit_price": 2, "_2_": [{"a_b": 3, "_": 4}]}
    assert_frame_equal(pl.read_avro(file.getvalue()), rows)
    with pytest.raises(ValueError, match="letters, digits"):
        rows.write_avro(file, name="my rows")


def test_avro_refuses_what_it_would_round():
    with pytest.raises(InvalidOperationError, match="keeps microseconds"):
        pl.Series("clock", [1]).cast(pl.Time).to_frame().write_avro(io.BytesIO())
    file, fields = io.BytesIO(), [{"name": "n", "type": ["long", "double"]}]
    fastavro.writer(file, {"type": "record", "name": "R", "fields": fields}, [{"n": 2**53 + 1}])
    with pytest.raises(InvalidOperationError, match="9007199254740993"):
        pl.read_avro(file.getvalue())


def test_many_avro_blocks_agree_with_fastavro():
    records = [
        {"n": (-3) ** (i % 39), "text": None if i % 7 == 0 else "é" * (i % 20), "xs": [i] * (i % 4)}
        for i in range(30_000)
    ]
    file = io.BytesIO()
    pl.DataFrame(records).write_avro(file)
    reader = fastavro.reader(io.BytesIO(file.getvalue()))
    assert list(reader) == records
    theirs = io.BytesIO()
    fastavro.writer(theirs, reader.writer_schema, records)
    assert pl.read_avro(theirs.getvalue()).to_dicts() == records


@pytest.mark.once
def test_damaged_avro_records_give_rows_or_a_typed_error():
    file = io.BytesIO()
    pl.DataFrame({"text": ["abc", None, "défg" * 9], "xs": [[1.5], [], None]}).write_avro(file)
    whole = file.getvalue()
    first_block = whole.index(whole[-16:]) + 16
    refused = 0
    for place in range(first_block, len(whole) - 16):
        for byte in (0, 1, 0x7E, 0xFF):
            try:
                frame = pl.read_avro(whole[:place] + bytes([byte]) + whole[place + 1 :])
                assert frame.columns == ["text", "xs"]
            except pl.exceptions.ComputeError:
                refused += 1
    assert refused > 50


def test_failed_avro_write_leaves_the_old_file(sales, tmp_path, monkeypatch):
    sales.write_avro(tmp_path / "a.avro")
    monkeypatch.setattr(fastavro.write, "Writer", lambda file, *_, **__: file.write(b"half") / 0)
    with pytest.raises(ZeroDivisionError):
        sales.head(1).write_avro(tmp_path / "a.avro")
    assert [pl.read_avro(path).height for path in tmp_path.iterdir()] == [4]


def test_avro_takes_any_name_and_no_negative_count(tmp_path):
    frame = pl.DataFrame({"a": [{"b": 1}, {"b": 2}]})
    for name in ("record1", "shop.record1"):
        frame.write_avro(tmp_path / "a", name=name)
        assert pl.read_avro(tmp_path / "a").rows() == frame.rows()
    with pytest.raises(ValueError, match="n_rows"):
        pl.read_avro(tmp_path / "a", n_rows=-1)
