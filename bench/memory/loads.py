"""Awkward work that users bring, each under a limit of its own."""

import contextlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import frazil as pl
from bench.memory.load_inputs import DOCUMENTS, FACTS, SKEWED_ROWS, VECTORS, WIDE_ROWS
from frazil import col

# Each takes the folder of inputs, and says whether its answer was right.
_Load = Callable[[Path], bool]
LOADS: dict[str, tuple[_Load, int]] = {}


def _under(megabytes: int) -> Callable[[_Load], None]:
    return lambda load: LOADS.update({load.__name__: (load, megabytes * 10**6)})


def _rows_written(query: pl.LazyFrame) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "result.parquet")
        query.sink_parquet(path, compression="uncompressed")
        return int(pl.scan_parquet(path).select(pl.len()).collect().item())


def _cpu_seconds(query: pl.LazyFrame, threads: int | None = None) -> float:
    start = time.process_time()
    query.collect(n_threads=threads)
    return time.process_time() - start


@_under(128)
def head_of_many_files(inputs: Path) -> bool:
    """Footers are opened as they are needed."""
    return pl.scan_parquet(inputs / "small_files").head(5).collect().shape == (5, 100)


@_under(128)
def partition_into_small_frames(inputs: Path) -> bool:
    """The frames' own headers count, so a refusal is right too."""
    frame = pl.select(pl.int_range(100_000).alias(f"c{i}") for i in range(10))
    with contextlib.suppress(pl.exceptions.MemoryLimitError):
        return len(frame.partition_by("c0")) == 100_000
    return True


@_under(128)
def diagonal_concat(inputs: Path) -> bool:
    """The plan does not hold each column for each frame."""
    frames = [pl.DataFrame({"id": [i], f"c{i % 200}": [i]}) for i in range(1000)]
    return pl.concat(frames, how="diagonal").shape == (1000, 201)


@_under(128)
def header_of_millions(inputs: Path) -> bool:
    """It is past the stated limit on columns."""
    with contextlib.suppress(pl.exceptions.ComputeError):
        pl.read_csv(inputs / "commas.zst")
        return False
    return True


@_under(200)
def head_of_embeddings(inputs: Path) -> bool:
    """Lists are decoded in windows."""
    return pl.scan_parquet(inputs / "embeddings").head(5).collect().height == 5


@_under(128)
def one_struct_field(inputs: Path) -> bool:
    """The other field is not read."""
    total = col("event").struct.field("count").sum()
    return bool(pl.scan_parquet(inputs / "structs").select(total).collect().item() == VECTORS)


@_under(128)
def sum_of_wide_file(inputs: Path) -> bool:
    """A window counts the width of all columns."""
    return set(pl.scan_parquet(inputs / "wide").sum().collect().row(0)) == {WIDE_ROWS}


@_under(128)
def stream_documents(inputs: Path) -> bool:
    """The query runs only so many bytes ahead of a slow reader."""
    rows = 0
    for part in pl.scan_parquet(inputs / "documents").collect_batches(chunk_size=100):
        rows += part.height
        time.sleep(0.005)
    return rows == DOCUMENTS


@_under(100)
def copy_documents(inputs: Path) -> bool:
    """A row group is bounded in bytes."""
    return _rows_written(pl.scan_parquet(inputs / "documents")) == DOCUMENTS


@_under(128)
def explode_beside_documents(inputs: Path) -> bool:
    """Each long string is repeated twenty times."""
    rows = pl.scan_parquet(inputs / "documents").head(2000)
    return _rows_written(rows.with_columns(chunk=pl.int_ranges(20)).explode("chunk")) == 40_000


@_under(128)
def explode_ranges(inputs: Path) -> bool:
    """A function's result is far larger than its arguments."""
    days = pl.LazyFrame({"length": [3000] * 20_000}).select(day=pl.int_ranges("length"))
    return bool(days.explode("day").sum().collect().item() == 20_000 * sum(range(3000)))


@_under(128)
def sort_skewed_cells(inputs: Path) -> bool:
    """A few cells of a megabyte hide among short ones."""
    return _rows_written(pl.scan_parquet(inputs / "skewed").sort("id")) == SKEWED_ROWS


@_under(128)
def lazy_map_groups(inputs: Path) -> bool:
    """It holds one group at a time."""
    groups = pl.scan_parquet(inputs / "facts").group_by("shop")
    return groups.map_groups(lambda group: group.head(1), schema=None).collect().height == 1000


@_under(128)
def dropped_categoricals(inputs: Path) -> bool:
    """Labels that no column uses are freed, though their type lives on."""
    kept = pl.Series(["red"], dtype=pl.Categorical)
    for day in range(10):
        labels = pl.format("visitor-number-{}", pl.int_range(400_000) + day * 400_000)
        pl.select(labels.cast(kept.dtype))
    return kept.to_list() == ["red"]


@_under(200)
def spilled_join_on_64_threads(inputs: Path) -> bool:
    """More threads than the limit can feed add little work."""
    side = pl.scan_parquet(inputs / "facts").head(FACTS // 2)
    query = side.join(side, on="id").select(pl.all().max())
    return _cpu_seconds(query, 64) < 2.5 * _cpu_seconds(query, 2)


@_under(128)
def sixteen_left_joins(inputs: Path) -> bool:
    """Four times the joins take far less than sixteen times as long."""
    facts = pl.scan_parquet(inputs / "facts")

    def enriched(joins: int) -> pl.LazyFrame:
        query = facts.head(1_000_000).select("key")
        for i in range(joins):
            lookup = facts.slice(i * 100_000, 300_000).select(col("text").alias(f"t{i}"))
            query = query.join(
                lookup.with_columns(key=pl.int_range(pl.len())), on="key", how="left"
            )
        return query.select(pl.all().max())

    return 8 * _cpu_seconds(enriched(4)) > _cpu_seconds(enriched(16))
