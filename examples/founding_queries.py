"""The two queries that frazil exists to get right: neither may crash."""

import tempfile
from pathlib import Path

import frazil as pl

# A left join carries a Categorical column that holds only nulls.
keys = pl.LazyFrame({"key": pl.Series([0], dtype=pl.UInt32)})
labels = pl.LazyFrame(
    {"key": [0, 1], "label": [None, None]}, schema={"key": pl.UInt32, "label": pl.Categorical}
)
print(keys.join(labels, on="key", how="left").collect())

# One file saw no value in `note`, so that column's type is Null there, and String in the other.
with tempfile.TemporaryDirectory() as folder:
    empty, filled = Path(folder, "empty.parquet"), Path(folder, "filled.parquet")
    pl.DataFrame({"id": [8], "note": [None]}).write_parquet(empty)
    pl.DataFrame({"id": [7], "note": ["kept"]}).write_parquet(filled)
    scans = [pl.scan_parquet(empty), pl.scan_parquet(filled)]
    try:
        pl.concat(scans).collect()
    except pl.exceptions.SchemaError as error:
        print("SchemaError:", error)
    print(pl.concat(scans, how="vertical_relaxed").collect())
