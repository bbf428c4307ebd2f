"""Delta, Iceberg and Avro."""

import io
import uuid
from datetime import time

import fastavro
import polars
import pytest

import frazil as pl
from frazil.testing import assert_frame_equal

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


@pytest.fixture
def catalog(tmp_path):
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog(
        "test", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=tmp_path.as_uri()
    )
    yield catalog
    catalog.close()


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


def test_failed_avro_write_leaves_the_old_file(sales, tmp_path, monkeypatch):
    sales.write_avro(tmp_path / "a.avro")
    monkeypatch.setattr(fastavro, "writer", lambda file, *_, **__: file.write(b"half") / 0)
    with pytest.raises(ZeroDivisionError):
        sales.head(1).write_avro(tmp_path / "a.avro")
    assert [pl.read_avro(path).height for path in tmp_path.iterdir()] == [4]
