"""Reading and writing files and databases. `__all__` lists what `frazil` itself exports."""

from frazil.io.avro import read_avro
from frazil.io.csv import read_csv, scan_csv
from frazil.io.database import read_database, read_database_uri, scan_database
from frazil.io.delta import read_delta, scan_delta
from frazil.io.excel_reading import read_excel, read_ods
from frazil.io.iceberg import scan_iceberg
from frazil.io.ipc import read_ipc, read_ipc_schema, read_ipc_stream, scan_ipc
from frazil.io.json import read_json, read_ndjson, scan_ndjson
from frazil.io.lines import read_lines, scan_lines
from frazil.io.options import Rejects, ScanCastOptions
from frazil.io.parquet import read_parquet, read_parquet_metadata, read_parquet_schema, scan_parquet
from frazil.io.plugins import scan_arrow_c_stream
from frazil.io.pyarrow_dataset import scan_pyarrow_dataset
from frazil.io.targets import FileProviderArgs, PartitionBy

__all__ = [
    "FileProviderArgs",
    "PartitionBy",
    "Rejects",
    "ScanCastOptions",
    "read_avro",
    "read_csv",
    "read_database",
    "read_database_uri",
    "read_delta",
    "read_excel",
    "read_ipc",
    "read_ipc_schema",
    "read_ipc_stream",
    "read_json",
    "read_lines",
    "read_ndjson",
    "read_ods",
    "read_parquet",
    "read_parquet_metadata",
    "read_parquet_schema",
    "scan_arrow_c_stream",
    "scan_csv",
    "scan_database",
    "scan_delta",
    "scan_iceberg",
    "scan_ipc",
    "scan_lines",
    "scan_ndjson",
    "scan_parquet",
    "scan_pyarrow_dataset",
]
