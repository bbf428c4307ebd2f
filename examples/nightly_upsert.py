"""Each night's changed orders into a Delta table. After a crash, simply run it again.

python examples/nightly_upsert.py FOLDER [--crash-on NIGHT]
"""

import argparse
import os
from pathlib import Path

from deltalake import CommitProperties, DeltaTable, Transaction

import frazil as pl

JOB = "nightly-orders"
NIGHTS = range(1, 6)


def write_export(path: Path, night: int) -> None:
    """The day's new orders, and then the closing of the day before's, some of them sent twice."""
    order = pl.col("order")
    orders = pl.LazyFrame().select(order=pl.int_range(max(night - 2, 0) * 1000, night * 1000))
    closing = pl.when(order % 10 == 0).then(pl.lit("cancelled")).otherwise(pl.lit("paid"))
    status = pl.when(order >= (night - 1) * 1000).then(pl.lit("open")).otherwise(closing)
    rows = orders.with_columns(status=status, amount=order % 90 + 0.5)
    pl.concat([rows, rows.head(5)]).sink_csv(path, mkdir=True)


def last_night_loaded(table: Path) -> int:
    """The table itself records it, in the same commit as the rows."""
    if not DeltaTable.is_deltatable(str(table)):
        return 0
    return DeltaTable(table).transaction_version(JOB) or 0


def load(export: Path, table: Path, night: int, crashes: bool) -> None:
    """All of a night's changes appear at once, or none does."""

    def progress(fraction: float) -> None:
        if crashes and fraction == 1:  # The files are written, but not yet committed.
            os._exit(1)

    # An upsert refuses a repeated key, since only you know which row is right.
    changes = pl.scan_csv(export).unique("order", keep="last")
    mark = CommitProperties(app_transactions=[Transaction(JOB, night)])
    changes.sink_delta(
        table,
        mode="upsert",
        on="order",  # An order whose status changes moves to that partition.
        delta_write_options={"partition_by": "status", "commit_properties": mark},
        memory_limit="256MB",
        progress=progress,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--crash-on", type=int, metavar="NIGHT")
    arguments = parser.parse_args()
    table = arguments.folder / "orders"

    for night in NIGHTS[last_night_loaded(table) :]:
        export = arguments.folder / "exports" / f"{night}.csv"
        write_export(export, night)
        load(export, table, night, crashes=night == arguments.crash_on)
        print(f"night {night} loaded", flush=True)

    pl.delete_delta(table, pl.col("status") == "cancelled")
    pl.compact_delta(table)
    # Replaced files, and those of a crash, go once they are older than the table's retention.
    DeltaTable(table).vacuum(dry_run=False, full=True)
    print(pl.scan_delta(table).group_by("status").len().sort("status").collect())


if __name__ == "__main__":
    main()
