"""The suite's seeded tables."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

ROWS = 16_000_000
_GROUP_ROWS = 250_000


def prepare(root: Path, scale: float) -> Path:
    """Write `events` and `accounts` unless they are there, and return their folder."""
    folder = root / f"memory-{scale:g}"
    if (folder / "complete").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    rows = int(ROWS * scale)
    random = np.random.default_rng(4)
    owners = random.permutation(rows * 3 // 4)

    def text(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    def events(start: int, count: int) -> pa.Table:
        accounts = random.integers(0, rows, count)
        return pa.table(
            {
                "id": np.arange(start, start + count),
                "account": accounts * 1021,
                "visit": random.integers(0, max(rows // 8, 1), count),
                "amount": random.integers(0, 1_000_000, count) / 4,
                "note": text("a note on account ", accounts),
            }
        )

    def accounts(start: int, count: int) -> pa.Table:
        numbers = owners[start : start + count]
        return pa.table(
            {
                "account": numbers * 1021,
                "balance": random.integers(0, 1_000_000, count) / 4,
                "owner": text("the owner numbered ", numbers),
                "tier": np.zeros(count, np.int64),
            }
        )

    for name, make, total in (("events", events, rows), ("accounts", accounts, len(owners))):
        with pq.ParquetWriter(folder / f"{name}.parquet", make(0, 1).schema) as writer:
            for start in range(0, total, _GROUP_ROWS):
                writer.write_table(make(start, min(_GROUP_ROWS, total - start)))
    (folder / "complete").touch()
    return folder
