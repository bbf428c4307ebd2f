"""Reading and writing files. `__all__` lists what `frazil` itself exports."""

from frazil.io.parquet import read_parquet, scan_parquet

__all__ = ["read_parquet", "scan_parquet"]
