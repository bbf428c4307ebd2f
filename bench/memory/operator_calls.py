"""The sweep's queries for each operator, over the table of shapes.py."""

from collections.abc import Callable
from functools import partial
from typing import Any

import frazil as pl
from frazil import col

Query = Callable[[pl.LazyFrame], pl.LazyFrame]

_KEYS = ("row", "id", "few", "key")


def _join(how: Any, order: Any, rows: pl.LazyFrame) -> pl.LazyFrame:
    others = rows.filter(col("id") % 10 > 0).drop("id").rename({"row": "id"})
    return rows.join(others, on="id", how=how, maintain_order=order)


def _chain(rows: pl.LazyFrame) -> pl.LazyFrame:
    query = rows.select(_KEYS)
    for i, key in enumerate(["id", "key", "row", "id"]):
        lookup = rows.filter(col("few") == i).select(col("payload").alias(f"p{i}"), k="id")
        query = query.join(lookup, left_on=key, right_on="k", how="left")
    return query


def _read_twice(rows: pl.LazyFrame) -> pl.LazyFrame:
    shared = rows.sort("id").cache()
    return pl.concat([shared.filter("flag"), shared.filter(~col("flag"))])


def _sql(text: str, rows: pl.LazyFrame) -> pl.LazyFrame:
    return rows.sql(text)


_SQL = {
    "rollup": "SELECT few, key, count(*) AS n, first(payload) FROM self GROUP BY ROLLUP (few, key)",
    "except": "FROM self EXCEPT ALL FROM self WHERE flag",
    "in": "SELECT *, id IN (SELECT key FROM self) AS found FROM self",
    "scalar subquery": "SELECT row, (SELECT payload FROM self b WHERE b.id = a.row) FROM self a",
    "qualify": "FROM self QUALIFY row_number() OVER (PARTITION BY key ORDER BY id) = 1",
    "recursion": "WITH RECURSIVE r AS (SELECT *, 0 AS n FROM self UNION ALL"
    " SELECT * REPLACE (n + 1 AS n) FROM r WHERE n < few - 2) FROM r",
}

CASES: dict[str, Query] = {
    "copy": lambda rows: rows,
    "head": lambda rows: rows.head(5),
    "tail": lambda rows: rows.filter("flag").tail(20_000),
    "filter": lambda rows: rows.filter(col("x") > 1000),
    "derived columns": lambda rows: rows.head(100_000).with_columns(
        (col("x") + i).alias(f"d{i}") for i in range(400)
    ),
    "row index": lambda rows: rows.with_row_index(),
    "reverse": lambda rows: rows.reverse(),
    "shift": lambda rows: rows.shift(3),
    "gather_every": lambda rows: rows.gather_every(2),
    "explode": lambda rows: rows.with_columns(n=pl.int_ranges("few")).explode("n"),
    "explode payload": lambda rows: rows.select("row", "payload").explode("payload"),
    "unpivot": lambda rows: rows.unpivot(["id", "key"], index=["row", "payload"]),
    "concat": lambda rows: pl.concat([rows, rows.filter("flag")]),
    "concat horizontally": lambda rows: pl.concat(
        [rows, rows.select(pl.all().name.suffix("_2"))], how="horizontal"
    ),
    "sort": lambda rows: rows.sort("id"),
    "sort by few": lambda rows: rows.sort("few"),
    "sort by payload": lambda rows: rows.sort("payload", "row"),
    "top_k": lambda rows: rows.top_k(10_000, by="id"),
    "unique": lambda rows: rows.unique(),
    "unique, in order": lambda rows: rows.unique("key", keep="last", maintain_order=True),
    "unique payload": lambda rows: rows.unique("payload", keep="none"),
    "many groups": lambda rows: rows.group_by("id").first(),
    "few groups": lambda rows: rows.group_by("few").last(),
    "ascending groups": lambda rows: rows.group_by(col("row") // 2).last(),
    "groups of payload": lambda rows: rows.group_by("payload").len(),
    "lists": lambda rows: rows.group_by("key").agg(pl.all()),
    "group heads": lambda rows: rows.group_by("key").head(2),
    "distinct counts": lambda rows: rows.group_by("few").agg(pl.all().n_unique()),
    "over": lambda rows: rows.with_columns(pl.exclude("key").shift().over("key")),
    "over few": lambda rows: rows.with_columns(col("payload").shift().over("few")),
    "windows of time": lambda rows: rows.group_by_dynamic("time", every="5s", period="10s").agg(
        pl.all().last()
    ),
    "rolling": lambda rows: rows.rolling("time", period="3s").agg(col("payload").first(), pl.len()),
    **{
        f"{how} join{', in order' if order else ''}": partial(_join, how, order)
        for how in ("inner", "left", "right", "full", "semi", "anti")
        for order in (None, "left")
    },
    "join on payload": lambda rows: rows.join(
        rows.select("payload", "id"), on="payload", how="semi"
    ),
    "join on one key": lambda rows: (
        rows.head(2)
        .select(k=0, n="row")
        .join(rows.with_columns(k=0), on="k", how="left", maintain_order="left_right")
    ),
    "head of a join": lambda rows: _join("inner", None, rows).head(5),
    "look-up": lambda rows: rows.select("row", "few").join(
        rows.head(4).drop("few"), left_on="few", right_on="row", how="left"
    ),
    "chain of joins": _chain,
    "cross join": lambda rows: rows.head(2).select(n="row").join(rows, how="cross"),
    "join_where": lambda rows: rows.select(low="row").join_where(
        rows, col("key") == col("low"), col("id") > col("low")
    ),
    "as-of join": lambda rows: rows.join_asof(rows.filter("flag"), on="time"),
    "as-of join by key": lambda rows: rows.join_asof(rows, on="time", by="key"),
    "merge_sorted": lambda rows: rows.filter("flag").merge_sorted(rows.filter(~col("flag")), "row"),
    "update": lambda rows: rows.update(rows.filter("flag").reverse(), on="id"),
    "plan read twice": _read_twice,
    **{f"SQL {name}": partial(_sql, text) for name, text in _SQL.items()},
}
