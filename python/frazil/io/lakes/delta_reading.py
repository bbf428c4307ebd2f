"""Reading Delta Lake tables. docs/lakes.md explains the keywords."""

from __future__ import annotations

import os
from datetime import datetime
from typing import Any

from frazil._extras import require
from frazil.dataframe import DataFrame
from frazil.io.lakes import store_options
from frazil.io.lakes.delta_opening import open_table, with_keys
from frazil.io.lakes.delta_snapshot import DeltaSnapshot
from frazil.io.lakes.library_scans import DeltaScan
from frazil.io.plugins import register_io_source
from frazil.lazyframe import LazyFrame
from frazil.storage.credentials import Place, hidden_in_errors
from frazil.storage.files import StorageOptions


def scan_delta(
    source: Any,
    *,
    version: int | str | datetime | None = None,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    delta_table_options: dict[str, Any] | None = None,
    use_pyarrow: bool = False,
    pyarrow_options: dict[str, Any] | None = None,
) -> LazyFrame:
    """A query over a Delta table, by path or as a `DeltaTable`, as it is now or at `version`."""
    deltalake = require("deltalake", "deltalake")
    is_pinned = version is not None
    table, options = None, delta_table_options or {}
    if isinstance(source, deltalake.DeltaTable):
        place = Place(source.table_uri, source._storage_options or storage_options)
        # The caller's table must not travel in time.
        table, options = None if is_pinned else source, {}
    else:
        place = Place(os.path.expanduser(source), storage_options)
        if "://" not in place.url:
            os.stat(place.url)  # For its FileNotFoundError.
    keyed = with_keys(place, credential_provider)
    with hidden_in_errors(keyed.url, keyed.options):
        if table is None:
            table = open_table(keyed, version, options)
        needs_pyarrow = use_pyarrow or bool(pyarrow_options)
        own = store_options.to_read(store_options.from_deltalake(place.options))
        if not needs_pyarrow and store_options.engine_reaches(table.table_uri, own):
            return DeltaSnapshot.of(
                table, place.options, credential_provider, is_pinned or "version" in options
            ).scan()
        if table is source:  # It may move on.
            table = open_table(keyed, table.version(), {})
        scan = DeltaScan(table, keyed, needs_pyarrow, pyarrow_options or {})
    return register_io_source(scan.read, schema=scan.schema, explain_name="delta")


def read_delta(
    source: Any,
    *,
    version: int | str | datetime | None = None,
    columns: list[str] | None = None,
    storage_options: StorageOptions = None,
    credential_provider: Any = "auto",
    delta_table_options: dict[str, Any] | None = None,
    use_pyarrow: bool = False,
    pyarrow_options: dict[str, Any] | None = None,
) -> DataFrame:
    """The rows of a Delta table."""
    query = scan_delta(
        source,
        version=version,
        storage_options=storage_options,
        credential_provider=credential_provider,
        delta_table_options=delta_table_options,
        use_pyarrow=use_pyarrow,
        pyarrow_options=pyarrow_options,
    )
    return (query if columns is None else query.select(columns)).collect()
