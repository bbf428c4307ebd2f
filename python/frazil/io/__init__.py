"""Reading and writing files. `__all__` lists what `frazil` itself exports."""

from frazil.io.csv import read_csv, scan_csv
from frazil.io.ipc import read_ipc, read_ipc_schema, read_ipc_stream, scan_ipc
from frazil.io.json import read_json, read_ndjson, scan_ndjson
from frazil.io.options import Rejects, ScanCastOptions
from frazil.io.parquet import read_parquet, read_parquet_metadata, read_parquet_schema, scan_parquet
from frazil.io.targets import PartitionBy

__all__ = [
    "PartitionBy",
    "Rejects",
    "ScanCastOptions",
    "read_csv",
    "read_ipc",
    "read_ipc_schema",
    "read_ipc_stream",
    "read_json",
    "read_ndjson",
    "read_parquet",
    "read_parquet_metadata",
    "read_parquet_schema",
    "scan_csv",
    "scan_ipc",
    "scan_ndjson",
    "scan_parquet",
]
