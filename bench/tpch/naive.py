"""The queries with most joins, written without thought: the largest table first, filters last."""

from collections.abc import Callable
from datetime import date
from typing import Any

from bench.tpch import queries


def _join(frame: Any, *others: tuple[Any, str, str]) -> Any:
    for other, left_on, right_on in others:
        frame = frame.join(
            other, left_on=left_on.split(), right_on=right_on.split(), coalesce=False
        )
    return frame


def _sales(db: Any) -> Any:
    return _join(
        db.lineitem,
        (db.orders, "l_orderkey", "o_orderkey"),
        (db.customer, "o_custkey", "c_custkey"),
    )


def _supplied(db: Any, frame: Any) -> Any:
    return _join(
        frame, (db.supplier, "l_suppkey", "s_suppkey"), (db.nation, "s_nationkey", "n_nationkey")
    )


def _q3(pl: Any, db: Any) -> Any:
    return queries.report_q3(pl, _sales(db).filter(pl.col("c_mktsegment") == "BUILDING"))


def _q5(pl: Any, db: Any) -> Any:
    rows = _join(_supplied(db, _sales(db)), (db.region, "n_regionkey", "r_regionkey")).filter(
        pl.col("c_nationkey") == pl.col("s_nationkey"),
        pl.col("r_name") == "ASIA",
        pl.col("o_orderdate").is_between(date(1994, 1, 1), date(1994, 12, 31)),
    )
    return queries.report_q5(pl, rows)


def _q7(pl: Any, db: Any) -> Any:
    rows = _join(_supplied(db, _sales(db)), (db.nation, "c_nationkey", "n_nationkey"))
    rows = rows.rename({"n_name": "supp_nation", "n_name_right": "cust_nation"}).filter(
        pl.col("supp_nation", "cust_nation").is_in(["FRANCE", "GERMANY"]).pipe(pl.all_horizontal),
        pl.col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
    )
    return queries.report_q7(pl, rows)


def _q8(pl: Any, db: Any) -> Any:
    rows = _join(
        _supplied(db, _sales(db)),
        (db.nation, "c_nationkey", "n_nationkey"),
        (db.region, "n_regionkey_right", "r_regionkey"),
        (db.part, "l_partkey", "p_partkey"),
    ).filter(
        pl.col("r_name") == "AMERICA",
        pl.col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)),
        pl.col("p_type") == "ECONOMY ANODIZED STEEL",
    )
    return queries.report_q8(pl, rows)


def _q9(pl: Any, db: Any) -> Any:
    rows = _join(
        _supplied(db, _join(db.lineitem, (db.orders, "l_orderkey", "o_orderkey"))),
        (db.partsupp, "l_partkey l_suppkey", "ps_partkey ps_suppkey"),
        (db.part, "l_partkey", "p_partkey"),
    )
    return queries.report_q9(pl, rows.filter(pl.col("p_name").str.contains("green")))


def _q10(pl: Any, db: Any) -> Any:
    rows = _join(_sales(db), (db.nation, "c_nationkey", "n_nationkey")).filter(
        pl.col("o_orderdate").is_between(date(1993, 10, 1), date(1993, 12, 31)),
        pl.col("l_returnflag") == "R",
    )
    return queries.report_q10(pl, rows)


NAIVE_QUERIES: dict[str, Callable[[Any, Any], Any]] = {
    "q3": _q3,
    "q5": _q5,
    "q7": _q7,
    "q8": _q8,
    "q9": _q9,
    "q10": _q10,
}
