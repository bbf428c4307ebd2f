"""A month of messy CSV exports into a partitioned Parquet set. It is safe to run again.

python examples/monthly_exports.py FOLDER [--crash-on DAY]
"""

import argparse
import os
import random
from pathlib import Path

import frazil as pl


def write_exports(folder: Path) -> None:
    """One file a day, as three different programs would have saved it."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(0)
    for day in range(1, 32):
        rows = [["order", "day", "shop", "amount"]]
        for number in range(200):
            shop = rng.choice(["Oslo", " oslo", "Tromsø", "BERGEN "])
            amount = f"{rng.randrange(100, 9000) / 100:.2f}"
            rows.append([str(day * 1000 + number), f"2025-03-{day:02}", shop, amount])
        rows += rows[-2:]  # Exported twice.
        if day % 7 == 0:
            rows[9][3] = "unknown"
        if day > 20:
            rows = [[*row, "web" if row is not rows[0] else "channel"] for row in rows]
        if day % 3 == 0:
            text = "\r\n".join(";".join(row).replace(".", ",") for row in rows)
        else:
            text = "\n".join(",".join(row) for row in rows)
        encoding = "utf-16" if day % 5 == 0 else "utf-8-sig"
        (folder / f"{day:02}.csv").write_bytes(text.encode(encoding))


def cleaned(export: Path, rejects: pl.Rejects) -> pl.LazyFrame:
    """Separators, decimal commas and encodings are detected."""
    rows = pl.scan_csv(
        export,
        schema_overrides={"day": pl.Date, "amount": pl.Float64},
        on_bad_lines="skip",
        rejects=rejects,
    )
    shop = pl.col("shop").str.strip_chars().str.to_titlecase()
    return rows.unique("order").with_columns(shop).check(pl.col("amount") > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--crash-on", type=int, metavar="DAY")
    arguments = parser.parse_args()
    exports, sales = arguments.folder / "exports", arguments.folder / "sales"
    write_exports(exports)

    rejects = pl.Rejects()
    for export in sorted(exports.iterdir()):
        rows = cleaned(export, rejects)
        if int(export.stem) == arguments.crash_on:
            rows = rows.filter(pl.col("order").map_batches(lambda _: os._exit(1), pl.Boolean))
        # A file whose name the set has recorded is skipped.
        rows.sink_parquet(pl.PartitionBy(sales, key="shop", mode="append", commit_id=export.name))
    print(rejects.to_frame().select("line", "column", "text"))

    # Later exports have one more column.
    month = pl.scan_parquet(sales, schema_mode="merge")
    totals = month.group_by("shop").agg(pl.col("amount").sum(), orders=pl.len())
    print(totals.sort("shop").collect())


if __name__ == "__main__":
    main()
