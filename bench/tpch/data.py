"""The tables: made by tpchgen-cli, and rewritten by pyarrow with its default settings."""

import importlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")

# Beside pyarrow's files: those of other writers, with their defaults; money as Decimal; and two
# foreign keys that are skewed and partly null.
VARIANTS = ("pyarrow", "polars", "duckdb", "decimal", "skewed")

# pyarrow's default, which a writer that is fed in parts has to keep to by itself.
ROW_GROUP_ROWS = 1024 * 1024

# Each skewed key, with its greatest value at scale 1.
_SKEWED_KEYS = {"o_custkey": 150_000, "l_partkey": 200_000}


def prepare(root: Path, scale: float, variant: str = "pyarrow") -> Path:
    """Return the folder under `root` with a Parquet file for each table, making those missing."""
    folder = root / (f"sf{scale:g}" if variant == "pyarrow" else f"sf{scale:g}-{variant}")
    folder.mkdir(parents=True, exist_ok=True)
    for table in TABLES:
        name = f"{table}.parquet"
        if (folder / name).exists():
            continue
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            target = Path(scratch, "rewritten")
            if variant == "polars":
                source = prepare(root, scale) / name
                importlib.import_module("polars").scan_parquet(source).sink_parquet(target)
            elif variant == "duckdb":
                source = prepare(root, scale) / name
                connection = importlib.import_module("duckdb").connect()
                connection.execute("set enable_progress_bar = false")
                connection.read_parquet(str(source)).to_parquet(str(target))
            else:
                options = [
                    f"--scale-factor={scale}",
                    f"--tables={table}",
                    f"--output-dir={scratch}",
                ]
                subprocess.run([_generator(), "parquet", "--quiet", *options], check=True)
                _rewrite(Path(scratch, name), target, scale, variant)
            target.rename(folder / name)
    return folder


def _generator() -> str:
    beside_python = shutil.which("tpchgen-cli", path=Path(sys.executable).parent)
    return beside_python or "tpchgen-cli"


def _rewrite(source: Path, target: Path, scale: float, variant: str) -> None:
    # Imported here, to keep pyarrow out of the engines' processes.
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    def convert(name: str, column: pa.Array) -> pa.Array:
        if variant == "skewed" and name in _SKEWED_KEYS:
            keys, most = column.to_numpy(), _SKEWED_KEYS[name] * scale
            return pa.array(
                ((keys / most) ** 4 * (most - 1)).astype("int64") + 1, mask=keys % 50 == 7
            )
        if pa.types.is_decimal(column.type) and variant != "decimal":
            # Rounding gives the float nearest to each amount, which the cast alone may miss.
            return pc.round(column.cast(pa.float64()), column.type.scale)
        return column.cast(pa.string()) if pa.types.is_string_view(column.type) else column

    with pq.ParquetFile(source) as file:
        schema = pa.schema(
            (field.name, convert(field.name, pa.array([], field.type)).type)
            for field in file.schema_arrow
        )
        with pq.ParquetWriter(target, schema, compression="snappy") as writer:
            for batch in file.iter_batches(ROW_GROUP_ROWS):
                columns = list(map(convert, schema.names, batch.columns))
                writer.write_batch(pa.record_batch(columns, schema))
