"""The tables: made by tpchgen-cli, and rewritten by pyarrow with its default settings."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TABLES = ("customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier")

# pyarrow's default, which a writer that is fed in parts has to keep to by itself.
ROW_GROUP_ROWS = 1024 * 1024


def prepare(root: Path, scale: float) -> Path:
    """Return the folder under `root` with a Parquet file for each table, making those missing."""
    folder = root / f"sf{scale:g}"
    folder.mkdir(parents=True, exist_ok=True)
    for table in TABLES:
        name = f"{table}.parquet"
        if (folder / name).exists():
            continue
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            options = [f"--scale-factor={scale}", f"--tables={table}", f"--output-dir={scratch}"]
            subprocess.run([_generator(), "parquet", "--quiet", *options], check=True)
            _rewrite(Path(scratch, name), Path(scratch, "rewritten"))
            Path(scratch, "rewritten").rename(folder / name)
    return folder


def _generator() -> str:
    beside_python = shutil.which("tpchgen-cli", path=Path(sys.executable).parent)
    return beside_python or "tpchgen-cli"


def _rewrite(source: Path, target: Path) -> None:
    # Imported here, to keep pyarrow out of the engines' processes.
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    def convert(column: pa.Array) -> pa.Array:
        if pa.types.is_decimal(column.type):
            # Rounding gives the float nearest to each amount, which the cast alone may miss.
            return pc.round(column.cast(pa.float64()), column.type.scale)
        return column.cast(pa.string()) if pa.types.is_string_view(column.type) else column

    with pq.ParquetFile(source) as file:
        schema = pa.schema(
            (field.name, convert(pa.array([], field.type)).type) for field in file.schema_arrow
        )
        with pq.ParquetWriter(target, schema, compression="snappy") as writer:
            for batch in file.iter_batches(ROW_GROUP_ROWS):
                writer.write_batch(pa.record_batch(list(map(convert, batch.columns)), schema))
