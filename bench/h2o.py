"""The ten group-bys and five joins of H2O's db-benchmark, written from its description."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench.jobs import Job

ROWS = 10_000_000


def _labels(numbers: np.ndarray, digits: int = 0) -> pa.ChunkedArray:
    # In pieces, since Arrow pads at most 2 GB of text at once.
    pieces = pa.chunked_array(np.array_split(numbers, len(numbers) // ROWS + 1))
    text = pc.utf8_lpad(pieces.cast(pa.string()), digits, "0")
    return pc.binary_join_element_wise("id", text, "")


def generate(scale: float) -> Iterator[tuple[str, pa.Table]]:
    """The tables, seeded. Nine in ten of the keys on each side of a join have a partner."""
    rows = int(ROWS * scale)
    random = np.random.default_rng(1)

    def up_to(most: int) -> np.ndarray:
        return random.integers(1, most + 1, rows, dtype=np.int32)

    def amounts(count: int) -> np.ndarray:
        return (random.random(count) * 100).round(6)

    many = max(rows // 100, 1)
    groups = {"id1": _labels(up_to(100), 3), "id2": _labels(up_to(100), 3)}
    groups |= {"id3": _labels(up_to(many), 10), "id4": up_to(100), "id5": up_to(100)}
    yield (
        "g",
        pa.table(
            groups | {"id6": up_to(many), "v1": up_to(5), "v2": up_to(15), "v3": amounts(rows)}
        ),
    )

    sizes = [max(rows // 10**6, 10), max(rows // 10**3, 10), rows]
    keys = [random.permutation(size * 11 // 10).astype(np.int32) + 1 for size in sizes]

    def side(levels: int, is_left: bool) -> dict[str, Any]:
        count = sizes[levels - 1]
        own = [k[:size] if is_left else k[-size:] for k, size in zip(keys, sizes, strict=True)]
        numbers = [random.permutation(np.resize(values, count)) for values in own[:levels]]
        columns = {f"id{i + 1}": values for i, values in enumerate(numbers)}
        columns |= {f"id{i + 4}": _labels(values) for i, values in enumerate(numbers)}
        return columns | {"v1" if is_left else "v2": amounts(count)}

    yield "x", pa.table(side(3, True))
    for levels, name in enumerate(("small", "medium", "big"), 1):
        yield name, pa.table(side(levels, False))


def _grouping(keys: str, aggregate: Any, sql: str) -> Job:
    return Job(
        lambda pl, db: db.g.group_by(keys.split(", ")).agg(aggregate(pl)),
        f"select {keys}, {sql} from g group by {keys}",
    )


def _join(table: str, key: str, how: str = "inner") -> Job:
    levels = ("small", "medium", "big").index(table) + 1
    names = [f"id{first + i}" for first in (1, 4) for i in range(levels)]
    others = "".join(f"y.{name} as {name}_right, " for name in names if name != key)
    return Job(
        lambda pl, db: db.x.join(getattr(db, table), on=key, how=how),
        f"select x.*, {others}v2 from x {how} join {table} y using ({key})",
    )


def _two_largest(pl: Any, db: Any) -> Any:
    return db.g.drop_nulls("v3").group_by("id6").agg(pl.col("v3").top_k(2)).explode("v3")


_EVERY_KEY = "id1, id2, id3, id4, id5, id6"
JOBS = {
    "g1": _grouping("id1", lambda pl: pl.sum("v1"), "sum(v1) v1"),
    "g2": _grouping("id1, id2", lambda pl: pl.sum("v1"), "sum(v1) v1"),
    "g3": _grouping("id3", lambda pl: [pl.sum("v1"), pl.mean("v3")], "sum(v1) v1, avg(v3) v3"),
    "g4": _grouping(
        "id4", lambda pl: pl.mean("v1", "v2", "v3"), "avg(v1) v1, avg(v2) v2, avg(v3) v3"
    ),
    "g5": _grouping(
        "id6", lambda pl: pl.sum("v1", "v2", "v3"), "sum(v1) v1, sum(v2) v2, sum(v3) v3"
    ),
    "g6": _grouping(
        "id4, id5",
        lambda pl: [pl.median("v3"), pl.std("v3").alias("spread")],
        "median(v3) v3, stddev(v3) spread",
    ),
    "g7": _grouping("id3", lambda pl: pl.max("v1") - pl.min("v2"), "max(v1) - min(v2) v1"),
    "g8": Job(
        _two_largest, "select id6, unnest(max(v3, 2)) v3 from g where v3 is not null group by id6"
    ),
    "g9": _grouping("id2, id4", lambda pl: pl.corr("v1", "v2") ** 2, "pow(corr(v1, v2), 2) v1"),
    "g10": _grouping(_EVERY_KEY, lambda pl: [pl.sum("v3"), pl.len()], "sum(v3) v3, count(*) len"),
    "j1": _join("small", "id1"),
    "j2": _join("medium", "id2"),
    "j3": _join("medium", "id2", "left"),
    "j4": _join("medium", "id5"),
    "j5": _join("big", "id3"),
}
