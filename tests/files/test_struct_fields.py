"""A scan of Parquet reads only the fields of a struct that the query uses."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import frazil as pl
from frazil.exceptions import ComputeError

EVENTS = [
    {"n": 1, "body": "unreadable", "at": {"x": 1.5, "tags": ["a"], "note": "unreadable"}},
    None,
    {"n": 3, "body": None, "at": None},
    {"n": None, "body": "b", "at": {"x": None, "tags": None, "note": None}},
] * 3
event = pl.col("event").struct


def written(events):
    table = pa.table({"id": range(len(events)), "event": events})
    pq.write_table(table, file := io.BytesIO(), compression="none", row_group_size=5)
    return file.getvalue()


SOUND = written(EVENTS)
# Reading `body` or `note` from this fails.
DAMAGED = SOUND.replace(b"unreadable", b"\xff" * 10)

SOME_FIELDS = {
    "field": lambda q: q.select(event.field("n")),
    "by position": lambda q: q.select(event[0], event[-1].struct[0]),
    "sum": lambda q: q.select(event.field("n").sum()),
    "deeper": lambda q: q.select(event.field("at").struct.field("x", "tags")),
    "unnest": lambda q: q.unnest("event").select("n", "id"),
    "unnest twice": lambda q: q.unnest("event").unnest("at").filter(pl.col("n") < 3).select("x"),
    "renamed": lambda q: q.select(a=event.field("at")).head(7).select(pl.col("a").struct["x"]),
    "filter": lambda q: q.filter(event.field("n") > 1).select("id"),
    "groups": lambda q: q.group_by(event.field("n"), maintain_order=True).agg(event["at"].struct["x"]),
    "sort": lambda q: q.sort("id", descending=True).select(event.field("n")),
    "join": lambda q: (
        pl.LazyFrame({"id": [0, 99]}).join(q, on="id", how="left").select(event.field("n"))
    ),
    "sql": lambda q: q.sql("SELECT event.n, event.at.x FROM self WHERE event.n IS NOT NULL"),
}  # fmt: skip
WHOLE_STRUCTS = {
    "beside a field": lambda q: q.select("event", event.field("n")),
    "null test": lambda q: q.select(event.field("n"), pl.col("event").is_null()),
    "key": lambda q: q.group_by("event", maintain_order=True).len().select(event.field("n")),
    "inner key": lambda q: (
        q.unnest("event").unique("at", maintain_order=True).select(pl.col("at").struct["x"])
    ),
}


@pytest.mark.parametrize("query", SOME_FIELDS.values(), ids=SOME_FIELDS)
@pytest.mark.parametrize("files", [1, 3])
def test_other_fields_are_not_read(query, files):
    expected = query(pl.read_parquet([SOUND] * files).lazy()).collect()
    assert query(pl.scan_parquet([DAMAGED] * files)).collect().equals(expected)


@pytest.mark.parametrize("query", WHOLE_STRUCTS.values(), ids=WHOLE_STRUCTS)
def test_struct_that_is_used_whole_is_read_whole(query):
    expected = query(pl.read_parquet(SOUND).lazy()).collect()
    assert query(pl.scan_parquet(SOUND)).collect().equals(expected)
    with pytest.raises(ComputeError, match="column 'event'"):
        query(pl.scan_parquet(DAMAGED)).collect()


def test_fields_are_matched_by_name_in_each_file():
    files = [written([{"a": 1, "b": "x"}]), written([{"c": 0, "a": 2.5}]), written([None])]
    query = pl.scan_parquet(files, schema_mode="merge").select(event.field("a", "b"))
    assert query.collect().rows() == [(1.0, "x"), (2.5, None), (None, None)]
    assert query.filter(pl.col("b").is_null()).collect().rows() == [(2.5, None), (None, None)]


@pytest.mark.once
def test_bounds_of_a_field_prune_row_groups():
    content = written([{"n": n, "body": "unreadable" if n < 5 else "b"} for n in range(10)])
    query = pl.scan_parquet(content.replace(b"unreadable", b"\xff" * 10))
    late = query.filter(event.field("body").str.len_bytes() == 1, event.field("n") > 7).select("id")
    assert late.collect()["id"].to_list() == [8, 9]
