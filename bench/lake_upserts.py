"""An upsert of 1% of the rows into a table of ten times the memory limit, beside deltalake's merge.

The table's size is that of its files. In "scattered", the changed rows are in every file. In
"recent", they are among the newest tenth. A tenth of the input's keys are new in both.
"""

import importlib
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bench.memory.watched import Outcome, watch

RUNS = ("frazil, Delta", "frazil, Iceberg", "deltalake")
JOBS = ("scattered", "recent")

# What a row takes in the files, a little less than measured, so that the table is large enough.
_ROW_BYTES = 33
_FILE_BYTES = 32 * 10**6
# As in the memory suites.
_ALLOWED_PEAK = 1.15


def _rows(pl: Any, keys: Any, edition: int) -> Any:
    key = pl.col("id")
    noise = (key + edition).hash(seed=1)
    return (
        pl.LazyFrame()
        .select(id=keys)
        .with_columns(
            account=(noise % 10**9).cast(pl.Int64),
            amount=(key.hash(seed=2) % 10**7).cast(pl.Float64) / 100,
            day=(key // 50_000).cast(pl.Date),
            status=pl.format("status {}", noise % 5),
            reference=noise.cast(pl.String),
            edition=pl.lit(edition, pl.Int32),
        )
    )


def _changed_keys(pl: Any, job: str, rows: int) -> Any:
    new, changed = rows // 1000, rows * 9 // 1000
    first = 0 if job == "scattered" else rows - rows // 10
    old = first + pl.int_range(changed) * ((rows - first) // changed)
    return old.append(pl.int_range(rows, rows + new)).shuffle(seed=0)


def _catalog(folder: Path) -> Any:
    catalog = importlib.import_module("pyiceberg.catalog.sql").SqlCatalog
    return catalog("bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=folder.as_uri())


def _upsert(run: str, folder: Path, changes: Path, limit: int) -> Callable[[], object]:
    """Each has its libraries loaded, and the table opened once, before it is measured."""
    if run == "deltalake":
        table = importlib.import_module("deltalake").DeltaTable(folder / "delta")
        read = importlib.import_module("pyarrow.parquet").read_table

        def merge() -> None:
            merger = table.merge(read(changes), "s.id = t.id", source_alias="s", target_alias="t")
            merger.when_matched_update_all().when_not_matched_insert_all().execute()

        return merge
    pl = importlib.import_module("frazil")
    pl.Config.set_memory_limit(limit)
    rows = pl.scan_parquet(changes)
    if run == "frazil, Delta":
        sink = partial(pl.LazyFrame.sink_delta, target=folder / "delta")
    else:
        sink = partial(pl.LazyFrame.sink_iceberg, target=_catalog(folder).load_table("n.t"))
    sink(rows.clear(), mode="upsert", on="id")
    return partial(sink, rows, mode="upsert", on="id")


def _measure(pl: Any, run: str, scratch: Path, changes: Path, limit: int) -> tuple[Outcome, Any]:
    """On a copy of the table that shares its files. Also returns a digest of the result."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        shutil.copytree(scratch / "delta", folder / "delta", copy_function=os.link)
        if run == "frazil, Iceberg":
            catalog = _catalog(folder)
            catalog.create_namespace("n")
            schema = pl.scan_parquet(changes).clear().collect().to_arrow().schema
            properties = {"write.parquet.compression-codec": "snappy"}  # As Delta has it.
            table = catalog.create_table("n.t", schema, properties=properties)
            table.add_files(sorted(map(str, folder.glob("delta/*.parquet"))))
        outcome = watch(partial(_upsert, run, folder, changes, limit), "spawn")
        is_iceberg = run == "frazil, Iceberg"
        rows = pl.scan_iceberg(table.refresh()) if is_iceberg else pl.scan_delta(folder / "delta")
        sums = pl.col("id", "account", "edition").sum()
        return outcome, rows.select(pl.len(), sums).collect().row(0)


def run_upserts(limit: int) -> bool:
    """Print the times and peaks, and return whether the limit held and all results agree."""
    pl = importlib.import_module("frazil")
    rows, faults = 10 * limit // _ROW_BYTES, []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        options = {"target_file_size": _FILE_BYTES}
        _rows(pl, pl.int_range(rows), 0).sink_delta(scratch / "delta", delta_write_options=options)
        size = sum(path.stat().st_size for path in scratch.glob("delta/*.parquet"))
        print(
            f"Upserts of {rows // 100:,} rows into {size / 1e6:.0f} MB, limit {limit / 1e6:.0f} MB"
        )
        print(
            f"{'seconds, peak MB':<18}" + "".join(f"{run:>20}" for run in RUNS) + "   Delta / merge"
        )
        for job in JOBS:
            changes = scratch / f"{job}.parquet"
            _rows(pl, _changed_keys(pl, job, rows), 1).sink_parquet(changes)
            results = [_measure(pl, run, scratch, changes, limit) for run in RUNS]
            outcomes = [outcome for outcome, _ in results]
            cells = [o.error or f"{o.seconds:.2f} {o.peak / 1e6:>6.0f}" for o in outcomes]
            ratio = outcomes[0].seconds / (outcomes[-1].seconds or float("nan"))
            print(f"{job:<18}" + "".join(f"{cell:>20}" for cell in cells) + f"{ratio:>16.2f}")
            faults += [f"{job}: {o.error}: {o.message}" for o in outcomes if o.error]
            if len({digest for _, digest in results}) > 1:
                faults.append(f"{job}: the tables differ")
            if max(outcome.peak for outcome in outcomes[:-1]) > _ALLOWED_PEAK * limit:
                faults.append(f"{job}: frazil passed the limit")
    print("\n".join(faults) or "All tables agree.")
    return not faults
