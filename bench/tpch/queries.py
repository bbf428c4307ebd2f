"""The 22 queries in the DataFrame API, with the specification's validation parameters.

Each takes the module to run on (frazil or polars) and `db`, which holds a LazyFrame for each table
and the scale factor. It returns a LazyFrame.
"""

from collections.abc import Callable
from datetime import date
from typing import Any


def _revenue(pl: Any) -> Any:
    return pl.col("l_extendedprice") * (1 - pl.col("l_discount"))


def _within(pl: Any, column: str, start: date, end: date) -> Any:
    return pl.col(column).is_between(start, end, closed="left")


def _nations_of(pl: Any, db: Any, region: str) -> Any:
    regions = db.region.filter(pl.col("r_name") == region)
    return db.nation.join(regions, left_on="n_regionkey", right_on="r_regionkey")


def _suppliers_of(pl: Any, db: Any, nation: str) -> Any:
    nations = db.nation.filter(pl.col("n_name") == nation)
    return db.supplier.join(nations, left_on="s_nationkey", right_on="n_nationkey")


def q1(pl: Any, db: Any) -> Any:
    """Pricing summary report."""
    return (
        db.lineitem.filter(pl.col("l_shipdate") <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=pl.col("l_quantity").sum(),
            sum_base_price=pl.col("l_extendedprice").sum(),
            sum_disc_price=_revenue(pl).sum(),
            sum_charge=(_revenue(pl) * (1 + pl.col("l_tax"))).sum(),
            avg_qty=pl.col("l_quantity").mean(),
            avg_price=pl.col("l_extendedprice").mean(),
            avg_disc=pl.col("l_discount").mean(),
            count_order=pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(pl: Any, db: Any) -> Any:
    """Minimum cost supplier."""
    suppliers = db.supplier.join(
        _nations_of(pl, db, "EUROPE"), left_on="s_nationkey", right_on="n_nationkey"
    )
    return (
        db.part.filter(pl.col("p_size") == 15, pl.col("p_type").str.ends_with("BRASS"))
        .join(db.partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
        .filter(pl.col("ps_supplycost") == pl.col("ps_supplycost").min().over("p_partkey"))
        .select(
            "s_acctbal",
            "s_name",
            "n_name",
            "p_partkey",
            "p_mfgr",
            "s_address",
            "s_phone",
            "s_comment",
        )
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(pl: Any, db: Any) -> Any:
    """Shipping priority."""
    rows = (
        db.customer.filter(pl.col("c_mktsegment") == "BUILDING")
        .join(db.orders, left_on="c_custkey", right_on="o_custkey")
        .join(db.lineitem, left_on="o_orderkey", right_on="l_orderkey")
    )
    return report_q3(pl, rows)


def report_q3(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 3."""
    day = date(1995, 3, 15)
    return (
        rows.filter(pl.col("o_orderdate") < day, pl.col("l_shipdate") > day)
        .group_by("o_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=_revenue(pl).sum())
        .select(
            pl.col("o_orderkey").alias("l_orderkey"), "revenue", "o_orderdate", "o_shippriority"
        )
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(pl: Any, db: Any) -> Any:
    """Order priority checking."""
    late = db.lineitem.filter(pl.col("l_commitdate") < pl.col("l_receiptdate"))
    return (
        db.orders.filter(_within(pl, "o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
        .join(late, left_on="o_orderkey", right_on="l_orderkey", how="semi")
        .group_by("o_orderpriority")
        .agg(order_count=pl.len())
        .sort("o_orderpriority")
    )


def q5(pl: Any, db: Any) -> Any:
    """Local supplier volume."""
    rows = (
        _nations_of(pl, db, "ASIA")
        .join(db.customer, left_on="n_nationkey", right_on="c_nationkey")
        .join(db.orders, left_on="c_custkey", right_on="o_custkey")
        .filter(_within(pl, "o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
        .join(db.lineitem, left_on="o_orderkey", right_on="l_orderkey")
        .join(
            db.supplier, left_on=["l_suppkey", "n_nationkey"], right_on=["s_suppkey", "s_nationkey"]
        )
    )
    return report_q5(pl, rows)


def report_q5(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 5."""
    return rows.group_by("n_name").agg(revenue=_revenue(pl).sum()).sort("revenue", descending=True)


def q6(pl: Any, db: Any) -> Any:
    """Forecasting revenue change."""
    return db.lineitem.filter(
        _within(pl, "l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
        pl.col("l_discount").is_between(0.05, 0.07),
        pl.col("l_quantity") < 24,
    ).select(revenue=(pl.col("l_extendedprice") * pl.col("l_discount")).sum())


def q7(pl: Any, db: Any) -> Any:
    """Volume shipping."""
    nations = db.nation.filter(pl.col("n_name").is_in(["FRANCE", "GERMANY"]))
    suppliers = db.supplier.join(nations, left_on="s_nationkey", right_on="n_nationkey")
    customers = db.customer.join(nations, left_on="c_nationkey", right_on="n_nationkey")
    orders = db.orders.join(
        customers.select("c_custkey", cust_nation="n_name"),
        left_on="o_custkey",
        right_on="c_custkey",
    )
    rows = (
        db.lineitem.filter(pl.col("l_shipdate").is_between(date(1995, 1, 1), date(1996, 12, 31)))
        .join(
            suppliers.select("s_suppkey", supp_nation="n_name"),
            left_on="l_suppkey",
            right_on="s_suppkey",
        )
        .join(orders, left_on="l_orderkey", right_on="o_orderkey")
    )
    return report_q7(pl, rows)


def report_q7(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 7."""
    return (
        rows.filter(pl.col("supp_nation") != pl.col("cust_nation"))
        .group_by("supp_nation", "cust_nation", l_year=pl.col("l_shipdate").dt.year())
        .agg(revenue=_revenue(pl).sum())
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(pl: Any, db: Any) -> Any:
    """National market share."""
    buyers = _nations_of(pl, db, "AMERICA").select("n_nationkey")
    rows = (
        db.part.filter(pl.col("p_type") == "ECONOMY ANODIZED STEEL")
        .join(db.lineitem, left_on="p_partkey", right_on="l_partkey")
        .join(db.orders, left_on="l_orderkey", right_on="o_orderkey")
        .filter(pl.col("o_orderdate").is_between(date(1995, 1, 1), date(1996, 12, 31)))
        .join(db.customer, left_on="o_custkey", right_on="c_custkey")
        .join(buyers, left_on="c_nationkey", right_on="n_nationkey")
        .join(db.supplier, left_on="l_suppkey", right_on="s_suppkey")
        .join(db.nation, left_on="s_nationkey", right_on="n_nationkey")
    )
    return report_q8(pl, rows)


def report_q8(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 8."""
    from_brazil = pl.when(pl.col("n_name") == "BRAZIL").then(_revenue(pl)).otherwise(0.0)
    return (
        rows.group_by(o_year=pl.col("o_orderdate").dt.year())
        .agg(mkt_share=from_brazil.sum() / _revenue(pl).sum())
        .sort("o_year")
    )


def q9(pl: Any, db: Any) -> Any:
    """Product type profit measure."""
    rows = (
        db.part.filter(pl.col("p_name").str.contains("green"))
        .join(db.partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(db.supplier, left_on="ps_suppkey", right_on="s_suppkey")
        .join(db.nation, left_on="s_nationkey", right_on="n_nationkey")
        .join(db.lineitem, left_on=["p_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .join(db.orders, left_on="l_orderkey", right_on="o_orderkey")
    )
    return report_q9(pl, rows)


def report_q9(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 9."""
    profit = _revenue(pl) - pl.col("ps_supplycost") * pl.col("l_quantity")
    return (
        rows.group_by(nation="n_name", o_year=pl.col("o_orderdate").dt.year())
        .agg(sum_profit=profit.sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(pl: Any, db: Any) -> Any:
    """Report customers who returned items."""
    rows = (
        db.orders.filter(_within(pl, "o_orderdate", date(1993, 10, 1), date(1994, 1, 1)))
        .join(db.lineitem, left_on="o_orderkey", right_on="l_orderkey")
        .filter(pl.col("l_returnflag") == "R")
        .join(db.customer, left_on="o_custkey", right_on="c_custkey")
        .join(db.nation, left_on="c_nationkey", right_on="n_nationkey")
    )
    return report_q10(pl, rows)


def report_q10(pl: Any, rows: Any) -> Any:
    """What follows the joins of query 10."""
    details = ["c_acctbal", "n_name", "c_address", "c_phone", "c_comment"]
    return (
        rows.group_by("o_custkey", "c_name", *details)
        .agg(revenue=_revenue(pl).sum())
        .select(pl.col("o_custkey").alias("c_custkey"), "c_name", "revenue", *details)
        .sort("revenue", descending=True)
        .head(20)
    )


def q11(pl: Any, db: Any) -> Any:
    """Important stock identification."""
    return (
        db.partsupp.join(
            _suppliers_of(pl, db, "GERMANY"), left_on="ps_suppkey", right_on="s_suppkey"
        )
        .group_by("ps_partkey")
        .agg(value=(pl.col("ps_supplycost") * pl.col("ps_availqty")).sum())
        .filter(pl.col("value") > pl.col("value").sum() * (0.0001 / db.scale))
        .sort("value", descending=True)
    )


def q12(pl: Any, db: Any) -> Any:
    """Shipping modes and order priority."""
    is_high = pl.col("o_orderpriority").is_in(["1-URGENT", "2-HIGH"])
    return (
        db.lineitem.filter(
            pl.col("l_shipmode").is_in(["MAIL", "SHIP"]),
            pl.col("l_commitdate") < pl.col("l_receiptdate"),
            pl.col("l_shipdate") < pl.col("l_commitdate"),
            _within(pl, "l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
        )
        .join(db.orders, left_on="l_orderkey", right_on="o_orderkey")
        .group_by("l_shipmode")
        .agg(high_line_count=is_high.sum(), low_line_count=(~is_high).sum())
        .sort("l_shipmode")
    )


def q13(pl: Any, db: Any) -> Any:
    """Customer distribution."""
    orders = db.orders.filter(~pl.col("o_comment").str.contains("special.*requests"))
    return (
        db.customer.join(orders, left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by("c_custkey")
        .agg(c_count=pl.col("o_orderkey").count())
        .group_by("c_count")
        .agg(custdist=pl.len())
        .sort("custdist", "c_count", descending=True)
    )


def q14(pl: Any, db: Any) -> Any:
    """Promotion effect."""
    promoted = pl.when(pl.col("p_type").str.starts_with("PROMO")).then(_revenue(pl)).otherwise(0.0)
    return (
        db.lineitem.filter(_within(pl, "l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .join(db.part, left_on="l_partkey", right_on="p_partkey")
        .select(promo_revenue=100.0 * promoted.sum() / _revenue(pl).sum())
    )


def q15(pl: Any, db: Any) -> Any:
    """Top supplier."""
    best = (
        db.lineitem.filter(_within(pl, "l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(total_revenue=_revenue(pl).sum())
        .filter(pl.col("total_revenue") == pl.col("total_revenue").max())
    )
    return (
        db.supplier.join(best, left_on="s_suppkey", right_on="l_suppkey")
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(pl: Any, db: Any) -> Any:
    """Parts/supplier relationship."""
    criticised = db.supplier.filter(pl.col("s_comment").str.contains("Customer.*Complaints"))
    return (
        db.part.filter(
            pl.col("p_brand") != "Brand#45",
            ~pl.col("p_type").str.starts_with("MEDIUM POLISHED"),
            pl.col("p_size").is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(db.partsupp, left_on="p_partkey", right_on="ps_partkey")
        .join(criticised, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=pl.col("ps_suppkey").n_unique())
        .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(pl: Any, db: Any) -> Any:
    """Small-quantity-order revenue."""
    return (
        db.part.filter(pl.col("p_brand") == "Brand#23", pl.col("p_container") == "MED BOX")
        .join(db.lineitem, left_on="p_partkey", right_on="l_partkey")
        .filter(pl.col("l_quantity") < 0.2 * pl.col("l_quantity").mean().over("p_partkey"))
        .select(avg_yearly=pl.col("l_extendedprice").sum() / 7.0)
    )


def q18(pl: Any, db: Any) -> Any:
    """Large volume customer."""
    large = (
        db.lineitem.group_by("l_orderkey")
        .agg(sum_quantity=pl.col("l_quantity").sum())
        .filter(pl.col("sum_quantity") > 300)
    )
    orders = db.orders.join(large, left_on="o_orderkey", right_on="l_orderkey")
    return (
        db.customer.join(orders, left_on="c_custkey", right_on="o_custkey")
        .select("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "sum_quantity")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(pl: Any, db: Any) -> Any:
    """Discounted revenue."""

    def offer(brand: str, containers: list[str], quantity: int, size: int) -> Any:
        return (
            (pl.col("p_brand") == brand)
            & pl.col("p_container").is_in(containers)
            & pl.col("l_quantity").is_between(quantity, quantity + 10)
            & pl.col("p_size").is_between(1, size)
        )

    return (
        db.lineitem.filter(
            pl.col("l_shipmode").is_in(["AIR", "AIR REG"]),
            pl.col("l_shipinstruct") == "DELIVER IN PERSON",
        )
        .join(db.part, left_on="l_partkey", right_on="p_partkey")
        .filter(
            offer("Brand#12", ["SM CASE", "SM BOX", "SM PACK", "SM PKG"], 1, 5)
            | offer("Brand#23", ["MED BAG", "MED BOX", "MED PKG", "MED PACK"], 10, 10)
            | offer("Brand#34", ["LG CASE", "LG BOX", "LG PACK", "LG PKG"], 20, 15)
        )
        .select(revenue=_revenue(pl).sum())
    )


def q20(pl: Any, db: Any) -> Any:
    """Potential part promotion."""
    parts = db.part.filter(pl.col("p_name").str.starts_with("forest"))
    shipped = (
        db.lineitem.filter(_within(pl, "l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by("l_partkey", "l_suppkey")
        .agg(shipped=pl.col("l_quantity").sum())
    )
    excess = (
        db.partsupp.join(parts, left_on="ps_partkey", right_on="p_partkey", how="semi")
        .join(shipped, left_on=["ps_partkey", "ps_suppkey"], right_on=["l_partkey", "l_suppkey"])
        .filter(pl.col("ps_availqty") > 0.5 * pl.col("shipped"))
    )
    return (
        _suppliers_of(pl, db, "CANADA")
        .join(excess, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(pl: Any, db: Any) -> Any:
    """Suppliers who kept orders waiting."""

    def orders_with_suppliers(lines: Any, several: bool) -> Any:
        lowest, highest = pl.col("l_suppkey").min(), pl.col("l_suppkey").max()
        return (
            lines.group_by("l_orderkey")
            .agg(several=lowest != highest)
            .filter(pl.col("several") if several else ~pl.col("several"))
        )

    late = db.lineitem.filter(pl.col("l_receiptdate") > pl.col("l_commitdate"))
    finished = db.orders.filter(pl.col("o_orderstatus") == "F")
    return (
        late.join(_suppliers_of(pl, db, "SAUDI ARABIA"), left_on="l_suppkey", right_on="s_suppkey")
        .join(finished, left_on="l_orderkey", right_on="o_orderkey")
        .join(orders_with_suppliers(db.lineitem, several=True), on="l_orderkey", how="semi")
        .join(orders_with_suppliers(late, several=False), on="l_orderkey", how="semi")
        .group_by("s_name")
        .agg(numwait=pl.len())
        .sort("numwait", "s_name", descending=[True, False])
        .head(100)
    )


def q22(pl: Any, db: Any) -> Any:
    """Global sales opportunity."""
    balance = pl.col("c_acctbal")
    return (
        db.customer.with_columns(cntrycode=pl.col("c_phone").str.slice(0, 2))
        .filter(pl.col("cntrycode").is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(balance > balance.filter(balance > 0.0).mean())
        .join(db.orders, left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("cntrycode")
        .agg(numcust=pl.len(), totacctbal=balance.sum())
        .sort("cntrycode")
    )


QUERIES: dict[str, Callable[[Any, Any], Any]] = {f"q{n}": globals()[f"q{n}"] for n in range(1, 23)}
