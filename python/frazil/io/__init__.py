"""Reading and writing files and databases. `__all__` lists what `frazil` itself exports."""

import importlib
from typing import TYPE_CHECKING

from frazil.frame.rejects import Rejects
from frazil.io.any_format import read, scan
from frazil.io.csv import read_csv, scan_csv
from frazil.io.ipc import read_ipc, read_ipc_schema, read_ipc_stream, scan_ipc
from frazil.io.json import read_json, read_ndjson, scan_json, scan_ndjson
from frazil.io.lines import read_lines, scan_lines
from frazil.io.options import ScanCastOptions
from frazil.io.parquet import read_parquet, read_parquet_metadata, read_parquet_schema, scan_parquet
from frazil.io.plugins import scan_arrow_c_stream
from frazil.io.targets import FileProviderArgs, PartitionBy
from frazil.storage.providers import (
    CredentialProvider,
    CredentialProviderAWS,
    CredentialProviderAzure,
    CredentialProviderFunction,
    CredentialProviderFunctionReturn,
    CredentialProviderGCP,
)

__all__ = [
    "CredentialProvider",
    "CredentialProviderAWS",
    "CredentialProviderAzure",
    "CredentialProviderFunction",
    "CredentialProviderFunctionReturn",
    "CredentialProviderGCP",
    "FileProviderArgs",
    "PartitionBy",
    "Rejects",
    "ScanCastOptions",
    "read",
    "read_csv",
    "read_ipc",
    "read_ipc_schema",
    "read_ipc_stream",
    "read_json",
    "read_lines",
    "read_ndjson",
    "read_parquet",
    "read_parquet_metadata",
    "read_parquet_schema",
    "scan",
    "scan_arrow_c_stream",
    "scan_csv",
    "scan_ipc",
    "scan_json",
    "scan_lines",
    "scan_ndjson",
    "scan_parquet",
]

# The readers that need other libraries, by their modules, which are imported on first use.
ON_FIRST_USE = {
    "read_avro": "avro",
    "read_database": "database",
    "read_database_uri": "database",
    "read_delta": "lakes.delta_reading",
    "read_excel": "excel_reading",
    "read_ods": "excel_reading",
    "scan_database": "database",
    "scan_delta": "lakes.delta_reading",
    "scan_iceberg": "lakes.iceberg_reading",
    "compact_delta": "lakes.maintenance",
    "compact_iceberg": "lakes.maintenance",
    "delete_delta": "lakes.maintenance",
    "delete_iceberg": "lakes.maintenance",
    "scan_pyarrow_dataset": "pyarrow_dataset",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in ON_FIRST_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{ON_FIRST_USE[name]}"), name)
