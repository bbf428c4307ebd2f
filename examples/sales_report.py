"""Joins and aggregates generated Parquet files: python examples/sales_report.py [ORDERS]."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import frazil as pl

CUSTOMERS = 100_000
REGIONS = ["north", "east", "south", "west", "overseas"]


def generate(folder: Path, orders: int) -> None:
    """Write customers.parquet and orders.parquet."""
    random = np.random.default_rng(1)
    regions = pl.Series(REGIONS)[random.integers(len(REGIONS), size=CUSTOMERS)]
    pl.DataFrame({"customer": range(CUSTOMERS), "region": regions}).write_parquet(
        folder / "customers.parquet"
    )
    pl.DataFrame(
        {
            "customer": random.integers(CUSTOMERS, size=orders),
            "quantity": random.integers(1, 20, size=orders),
            "price": random.integers(100, 10_000, size=orders) / 100,
        }
    ).write_parquet(folder / "orders.parquet")


def revenue_by_region(folder: Path) -> pl.LazyFrame:
    """The number and the value of large orders in each region."""
    return (
        pl.scan_parquet(folder / "orders.parquet")
        .filter(pl.col("quantity") >= 5)
        .join(pl.scan_parquet(folder / "customers.parquet"), on="customer")
        .group_by("region")
        .agg(orders=pl.len(), revenue=(pl.col("quantity") * pl.col("price")).sum().round(2))
        .sort("revenue", descending=True)
    )


def main(orders: int) -> None:
    """Print the report and its time."""
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder), orders)
        start = time.perf_counter()
        report = revenue_by_region(Path(folder)).collect()
        seconds = time.perf_counter() - start
    with pl.Config(float_precision=2, thousands_separator=",", tbl_cell_numeric_alignment="RIGHT"):
        print(report)
    print(f"{orders:,} orders in {seconds * 1000:.0f} ms on {pl.thread_pool_size()} threads")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
